//! `cargo statechart`: tools for programs that use statechart-runtime.

fn main() {}
