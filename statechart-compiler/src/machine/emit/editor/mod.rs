//! What only rust-analyzer is given, so that it knows the names that are no Rust.

mod completion;
mod references;

pub use completion::{at_cursor, lists};
pub use references::paths;
