//! Seeded random charts, and the harness that drives them in a generated program.

pub mod chart;
pub mod harness;
pub mod hosts;
pub mod source;
