use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use statechart_runtime::Sequence;

pub const TICK: Duration = Duration::from_millis(100);

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn log(entry: impl ToString) {
    LOG.with_borrow_mut(|log| log.push(entry.to_string()));
}

/// What has been logged since the last call.
pub fn logged() -> String {
    LOG.take().join(" ")
}

/// Logs `-name` when dropped.
pub struct Noisy(pub &'static str);

impl Noisy {
    pub fn touch(&self) {
        log(self.0);
    }
}

impl Drop for Noisy {
    fn drop(&mut self) {
        log(format!("-{}", self.0));
    }
}

/// The log of each update to the end, with `|` between updates. The context counts them from 1.
pub fn trace<T>(sequence: impl Sequence<u32, T>) -> String {
    trace_at(TICK, sequence)
}

pub fn trace_at<T>(dt: Duration, mut sequence: impl Sequence<u32, T>) -> String {
    let mut updates = Vec::new();
    for mut update in 1..1000 {
        let status = sequence.update(&mut update, dt);
        updates.push(logged());
        if status.is_finished() {
            return updates.join("|");
        }
    }
    panic!("the sequence did not end: {}", updates.join("|"));
}

/// The log of cancelling after some updates.
pub fn cancelled_after<T>(updates: u32, mut sequence: impl Sequence<u32, T>) -> String {
    for mut update in 1..=updates {
        assert!(sequence.update(&mut update, TICK).is_running());
    }
    logged();
    sequence.cancel(&mut 0);
    sequence.cancel(&mut 0);
    assert!(sequence.update(&mut 0, TICK).is_finished());
    logged()
}

pub fn temporary_source(name: &str, program: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("sequence_{name}.rs"));
    std::fs::write(&path, program).unwrap();
    path
}

/// Compiles `program` as a user's crate, and runs it.
pub fn build_and_run(name: &str, program: &str) {
    trybuild::TestCases::new().pass(temporary_source(name, program));
}
