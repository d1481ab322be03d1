//! The workloads of the benchmarks, each written for this library and for its peers.
