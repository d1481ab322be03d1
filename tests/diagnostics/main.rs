//! What the compiler reports of `state_machine!`, what it accepts in silence, and its limits.

mod accepted;
mod edges;

#[test]
fn messages() {
    trybuild::TestCases::new().compile_fail("tests/ui/machine/*.rs");
}
