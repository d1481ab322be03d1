//! Seeded charts, and the source that a user of each library would write for them.
//!
//! One chart printed several ways keeps the contenders on the same work, at any size.

mod chart;
mod contenders;

pub use chart::Chart;
pub use contenders::Library;
