//! In seeded random machines with regions, inner machines, errors and a stack, each event that is
//! sent or raised is handled, ignored, expired, still queued or named by a fault, exactly once.

#[allow(dead_code, reason = "the generated program uses it")]
mod ledger;
mod source;

use crate::support::*;

#[test]
fn every_event_is_accounted_for_exactly_once() {
    let case = |seed| {
        let (machines, has_stack) = source::machines(seed);
        format!(
            "{{ mod case {{ use crate::ledger::*; {machines} }} ledger::audit::<case::M0>({seed}, {has_stack}) }},\n"
        )
    };
    let cases: String = seeds(5).map(case).collect();
    let ledger = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/events/generated/ledger.rs"
    );
    let program = format!(
        "#![allow(unused)]
        #[path = {ledger:?}] mod ledger;
        fn main() {{ ledger::assert_covered(&[{cases}].concat()); }}"
    );
    build_and_run("counted_events", &program);
}
