//! A word that begins an item only in some places is an ordinary name in the others.

#![allow(
    clippy::match_like_matches_macro,
    reason = "the spelling is what is tested"
)]
#![allow(non_camel_case_types)]

use statechart_runtime::state_machine;

#[test]
fn views_may_have_the_names_of_items() {
    state_machine! {
        machine Views {
            view machine(log: &mut Vec<u8>);
            view on_error(log: &mut Vec<u8>);
            view r#async(log: &mut Vec<u8>);
            view r#await(log: &mut Vec<u8>);
            state Only {
                machine { log.push(1); }
                on_error { log.push(2); }
                r#async { log.push(3); }
                r#await { log.push(4); }
            }
        }
    }
    let views = Views::new();
    let mut log = Vec::new();
    views.machine(&mut log);
    views.on_error(&mut log);
    views.r#async(&mut log);
    views.r#await(&mut log);
    assert_eq!(log, [1, 2, 3, 4]);
}

#[test]
fn so_may_states_events_and_data() {
    state_machine! {
        machine Names(machine: u8, scope: bool) {
            events { on_error, machine(u8) }
            let on_error: u8 = machine;
            state on_error { on on_error if machine as u16 > 0 && scope => machine { *on_error += 1; } }
            state machine { defer on_error; on machine(n) if n == *on_error => on_error; }
        }
    }
    let mut names = Names::new(1, true);
    assert!(names.send(1, true, NamesEvent::on_error).is_handled());
    assert!(!names.send(1, true, NamesEvent::machine(1)).is_handled());
    assert!(names.send(1, true, NamesEvent::machine(2)).is_handled());
    assert_eq!(names.state(), NamesState::on_error);
}

#[test]
fn commas_and_braces_within_rust_end_nothing() {
    struct Pair {
        left: u8,
    }
    fn sum<const A: u8, const B: u8>() -> u8 {
        A + B
    }
    state_machine! {
        machine Nested(pair: &Pair) {
            state Start {
                when if let Pair { left: 1 } = pair { true } else { false } => End(sum::<1, 2>(), |a, b| a < b, 1 < 2);
            }
            final End(pub sum: u8, pub less: fn(u8, u8) -> bool, pub flag: bool);
        }
    }
    let pair = Pair { left: 1 };
    let mut nested = Nested::new(&pair);
    nested.update(&pair);
    let end = nested.data::<NestedEndData>().unwrap();
    assert_eq!((end.sum, (end.less)(2, 1), end.flag), (3, false, true));
}
