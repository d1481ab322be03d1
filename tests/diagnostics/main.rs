//! What the compiler reports of `state_machine!`, what it accepts in silence, and its limits.

mod accepted;
mod edges;

#[test]
fn messages() {
    test_support::assert_messages("tests/ui/machine");
}

#[cfg(feature = "async")]
#[test]
fn messages_of_async_machines() {
    test_support::assert_messages("tests/ui/async");
}
