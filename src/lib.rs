//! Runs the Rust examples of the manual as tests.
