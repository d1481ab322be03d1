//! The size of an async machine at work.

use crate::markdown::{line, verdict};

const TARGET: f64 = 1.75;

/// A line of the table of comparisons.
pub fn compare() {
    let [ours, theirs] = statechart_benches::client::sizes();
    let ratio = ours as f64 / theirs as f64;
    line(&[
        "a client's machine, clock and `drive` future",
        "hand-written",
        &format!("{ours} bytes"),
        &format!("{theirs} bytes"),
        &format!("{ratio:.3}"),
        "",
        &TARGET.to_string(),
        verdict(ratio, TARGET),
    ]);
}
