//! The compiler behind `state_machine!` and `sequence!`. Depend on `statechart-runtime`, which
//! re-exports both.

#![forbid(unsafe_code)]

mod errors;
mod input;
mod literal;
