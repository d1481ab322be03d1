//! How large a machine may be. The runtime's ids and slots are sized to these.

pub(crate) const STATES: usize = 8192;
pub(crate) const DEPTH: usize = 64;
/// Leaves active at once.
pub(crate) const REGIONS: usize = 128;
/// The most rules of a machine, and the most transitions.
pub(crate) const RULES: usize = 30_000;
/// The greatest `N` of `stack N;` and `queue N;`.
pub(crate) const CAPACITY: usize = 4096;
/// The different options that its `cfg`s test. Each takes one of the 128 levels of expansion that
/// rustc allows by default.
pub(crate) const CFG_OPTIONS: usize = 64;
