//! Saving and loading with `#[snapshot]`.

mod adventure;
mod callers;
mod changes;
mod data;
mod fixtures;
mod formats;
mod generated;
mod inner;
mod on_load;
mod panics;
mod patched_data;
mod patched_locals;
mod patched_mixes;
mod patched_runs;
mod patched_states;
mod patched_timers;
mod patching;
mod raid;
mod random;
mod refusals;
mod strict;
mod time;
mod wrappers;

#[test]
fn messages() {
    test_support::assert_messages("tests/ui/snapshot");
}
