//! The compiler behind `state_machine!` and `sequence!`: tokens in, tokens out. It reads no
//! environment and writes no file, and reads only the source of a traced machine.
//!
//! Programs depend on `statechart-runtime`. This crate serves the project's own macros and tools,
//! and any release may change it.

#![doc(hidden)]
#![forbid(unsafe_code)]

#[cfg(feature = "diagrams")]
pub mod diagram;
mod editor;
mod errors;
mod input;
mod jumps;
mod literal;
pub mod machine;
mod options;
#[cfg(any(feature = "diagrams", feature = "trace"))]
pub mod outline;
mod saving;
#[cfg(feature = "sequence")]
pub mod sequence;
mod sorted;

pub use options::{Diagrams, Options};

/// With `trace`, each machine leaves its chart in the binary as JSON, after this text.
pub const CHART_MARKER: &str = "\0statechart chart 1\0";
