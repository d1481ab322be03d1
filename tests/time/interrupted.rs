//! An update that a rule or a panic ends takes no time from what it has not reached.

use statechart_runtime::{Sequence, sequence};

use crate::support::keys::has;
use crate::support::*;

sequence! {
    #[carry_time]
    fn fuse() |_count: &mut u32| { wait!(100ms); log("first"); wait!(100ms); log("second"); }
}

fn boxed_fuse() -> Box<dyn Sequence<u32>> {
    Box::new(sequence!(
        #[carry_time]
        |_: &mut u32| {
            wait!(100ms);
            log("first");
            wait!(100ms);
            log("second");
        }
    ))
}

state_machine! {
    #[carry_time]
    machine Fuse {
        update(dt: Duration);
        events { Relight }
        state First { after 100ms => Second { log("first"); } on Relight => reenter First { log(elapsed!().as_millis()); } }
        state Second { after 100ms { log("second"); } }
    }
}

state_machine! {
    machine Level(keys: &str) {
        update(dt: Duration);
        events: FuseEvent;
        stack 2;
        state Start {
            always if has(keys, "Timer") => Timer;
            always if has(keys, "Wait") => Wait;
            always if has(keys, "Named") => Named;
            always if has(keys, "Boxed") => Boxed;
            always => Inner;
        }
        state Playing {
            execute { assert!(!has(keys, "panic"), "planned"); }
            when has(keys, "pause") => push Paused;
            when has(keys, "relight") { raise!(FuseEvent::Relight); }
            state Timer { after 100ms { log("first"); } }
            state Wait { run { wait!(100ms); log("first"); } }
            state Named { let count: u32 = 0; run { run!(fuse(), count); } }
            state Boxed { let count: u32 = 0; let script: Box<dyn Sequence<u32>> = boxed_fuse(); run { run!(script, count); } }
            state Inner { machine fuse: Fuse() { update(dt); events; } }
        }
        state Paused { after 1s => pop; }
    }
}

fn started(start: &str) -> Level {
    let mut level = Level::new(start);
    level.update("", NO_TIME);
    level
}

#[test]
fn what_carries_time_gets_that_of_the_update_that_covers_it() {
    for start in ["Named", "Boxed", "Inner"] {
        let mut level = started(start);
        level.update("pause", ms(40));
        level.update("", ms(1000));
        assert_eq!(level.next_deadline(), Some(ms(60)), "{start}");
        logs(level.update("", ms(160)), "first second");
    }
}

#[test]
fn it_still_cuts_an_update_that_reaches_it_late() {
    for start in ["Named", "Boxed", "Inner"] {
        let mut level = started(start);
        logs(level.update("", ms(150)), "first");
        assert_eq!(level.next_deadline(), Some(ms(50)), "{start}");
    }
}

#[test]
fn what_an_event_begins_in_it_gets_none_of_that_update() {
    let mut level = started("Inner");
    logs(level.update("relight", ms(40)), "40");
    assert_eq!(level.next_deadline(), Some(ms(100)));
}

#[test]
fn a_panic_above_takes_no_time() {
    for start in ["Timer", "Wait", "Named", "Boxed", "Inner"] {
        let mut level = started(start);
        assert!(panic_of(|| level.update("panic", ms(40))).is_some());
        assert_eq!(level.next_deadline(), Some(ms(60)), "{start}");
        logs(level.update("", ms(60)), "first");
    }
}

#[test]
fn a_panic_in_one_piece_takes_no_time_of_the_others() {
    state_machine! {
        #[carry_time]
        machine M { update(dt: Duration); state Only { after 10ms { panic!("planned"); } after 100ms {} } }
    }
    let mut m = M::new();
    assert!(panic_of(|| m.update(ms(70))).is_some());
    assert_eq!(m.next_deadline(), Some(ms(30)));
}

#[cfg(feature = "serde")]
#[test]
fn a_save_has_the_time_of_the_update_that_was_ended() {
    sequence! {
        #[carry_time] #[snapshot]
        fn saved_fuse() |_count: &mut u32| { wait!(100ms); }
    }
    state_machine! {
        #[snapshot]
        machine M(count: &mut u32) {
            update(dt: Duration);
            state Lit { after 30ms => Dark; after 60ms => push Paused; run { run!(saved_fuse(), count); } state Dark; }
            state Paused { after 1s => pop; }
        }
    }
    let mut m = M::new(&mut 0);
    for (dt, deadline) in [(0, 30), (40, 20), (30, 1000), (1000, 30)] {
        m.update(&mut 0, ms(dt));
        m = serde_json::from_str(&serde_json::to_string(&m).unwrap()).unwrap();
        assert_eq!(m.next_deadline(), Some(ms(deadline)));
    }
}
