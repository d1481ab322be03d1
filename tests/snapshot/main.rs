//! Saving and loading with `#[snapshot]`.

mod adventure;
mod callers;
mod changes;
mod data;
mod fixtures;
mod formats;
mod inner;
mod panics;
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
