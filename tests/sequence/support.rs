use statechart_runtime::Sequence;
pub use test_support::*;

pub const TICK: Duration = Duration::from_millis(100);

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
