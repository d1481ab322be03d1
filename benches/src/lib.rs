//! The workloads of the benchmarks, each written for this library and for its peers.

mod agents;
pub mod client;
mod driving;
mod events;
mod features;
mod inner;
mod rows;
mod saves;
mod sentries;
mod sequences;
mod tasks;
mod trace;

pub use rows::{Contender, ROWS, Row};
pub use saves::postcard_bytes;

/// A contender at work.
pub trait Run {
    /// Makes ready what the next `advance` of so many steps is to find. This is not timed.
    fn prepare(&mut self, _steps: usize) {}

    /// Takes so many steps: events, updates or frames of a crowd. This is what is timed.
    fn advance(&mut self, steps: usize);

    /// A digest of the work so far, equal between contenders that did the same.
    fn outcome(&self) -> u64;

    /// The size of one machine in bytes, with what it owns on the heap.
    fn machine_size(&self) -> usize;
}

/// Sets a contender up.
pub type Start = fn() -> Box<dyn Run>;

/// Checks that runs of a row's contenders, advanced alike, have the same outcome.
///
/// # Errors
///
/// Names the first contender that differs from the row's first.
pub fn agree(row: &Row, runs: &[Box<dyn Run>]) -> Result<(), String> {
    let outcomes: Vec<u64> = runs.iter().map(|run| run.outcome()).collect();
    match outcomes.iter().position(|&outcome| outcome != outcomes[0]) {
        None => Ok(()),
        Some(index) => Err(format!(
            "{}: {} and {} give different results",
            row.name, row.contenders[0].name, row.contenders[index].name
        )),
    }
}

/// Folds values into one that depends on each of them and on their order.
fn digest(values: impl IntoIterator<Item = u32>) -> u64 {
    let mix = |sum: u64, value: u32| (sum ^ u64::from(value)).wrapping_mul(0x0100_0000_01b3);
    values.into_iter().fold(1, mix)
}
