//! What the compiler reports of `state_machine!`, what it accepts in silence, and its limits.

mod accepted;
mod edges;

#[test]
fn messages() {
    trybuild::TestCases::new().compile_fail("tests/ui/machine/*.rs");
}

#[cfg(feature = "async")]
#[test]
fn messages_of_async_machines() {
    trybuild::TestCases::new().compile_fail("tests/ui/async/*.rs");
}
