//! Under `update(dt)`, all that is timed counts no time from before it began, and loses none.

use statechart_runtime::{Sequence, sequence};

use crate::support::keys::has;
use crate::support::*;

sequence! {
    fn nap(length: Duration) |_count: &mut u32| { wait!(length); log("woke"); }
}

in_every_setting! {
    mod updates;
    machine M(keys: &str);
    root { update(dt: Duration); events { Go } }
    starts [Parent, Scripted, Calling, Boxed]
    body {
        state Parent {
            when has(keys, "leave") => Target;
            state Child { exit { log(elapsed!().as_millis()); } on Go => Target; }
        }
        state Target { after 100ms { log("target"); } }
        state Scripted {
            every 10ms => Beat;
            run { wait!(100ms); log("waited"); }
            state Beat;
        }
        state Calling {
            let count: u32 = 0;
            run { wait!(10ms); run!(nap(ms(100)), count); }
        }
        state Boxed {
            let count: u32 = 0;
            let script: Box<dyn Sequence<u32>> = Box::new(nap(ms(100)));
            run { wait!(10ms); run!(script, count); }
        }
    }
    tests {
        #[test]
        fn a_state_that_its_parent_ends_has_had_the_time_of_that_update() {
            let mut m = M::new("Parent");
            m.update("", ms(30));
            logs(m.update("leave", ms(40)), "70");
            assert_eq!(m.next_deadline(), Some(ms(100)));
        }

        #[test]
        fn an_event_happens_where_the_last_update_ended() {
            let mut m = M::new("Parent");
            m.update("", ms(30));
            logs(m.send("", Go), "30");
            assert_eq!(each(2, || m.update("", ms(50))), "|target");
        }

        #[test]
        fn a_wait_counts_the_updates_that_a_transition_ends_before_its_turn() {
            let mut m = M::new("Scripted");
            m.update("", NO_TIME);
            assert_eq!(each(2, || m.update("", ms(48))), "|");
            logs(m.update("", ms(3)), "");
            assert_eq!(m.next_deadline(), Some(ms(1)));
            logs(m.update("", ms(1)), "");
            logs(m.update("", NO_TIME), "waited");
        }

        #[test]
        fn a_sequence_gets_no_time_from_the_update_that_starts_it() {
            for start in ["Calling", "Boxed"] {
                let mut m = M::new(start);
                m.update("", NO_TIME);
                logs(m.update("", ms(500)), "");
                assert_eq!(m.next_deadline(), Some(ms(100)));
                assert_eq!(each(2, || m.update("", ms(50))), "|woke");
            }
        }
    }
}

state_machine! {
    machine Fuse {
        update(dt: Duration);
        state Burning { after 100ms => Spent { log("bang"); } }
        final Spent;
    }
}

state_machine! {
    machine Level {
        update(is_paused: bool, dt: Duration);
        when is_paused => push Paused;
        parallel Playing {
            state Timer { after 110ms { log("timer"); } }
            state Script { run { wait!(120ms); log("script"); } }
            state Bomb { machine fuse: Fuse() { update(dt); } }
        }
        state Paused { after 1s => pop; }
        stack 2;
    }
}

#[test]
fn the_update_that_covers_a_layer_still_gives_it_its_time() {
    let mut level = Level::new();
    level.update(false, NO_TIME);
    level.update(true, ms(70));
    level.update(false, ms(1000));
    assert_eq!(level.next_deadline(), Some(ms(30)));
    assert_eq!(
        each(5, || level.update(false, ms(10))),
        "||bang|timer|script"
    );
}

state_machine! {
    machine SlowMotion {
        update(dt: Duration);
        state Slow { machine fuse: Fuse() { update(dt / 2); } after 1s {} }
    }
}

#[test]
fn an_inner_machine_whose_time_is_scaled_adds_no_deadline() {
    let mut slow = SlowMotion::new();
    assert_eq!(slow.next_deadline(), Some(ms(1000)));
    assert_eq!(each(2, || slow.update(ms(100))), "|bang");
}

state_machine! {
    machine Fixed {
        update(dt: Duration);
        state Counting { after 100ms { log("time"); } after 6 frames { log("frames"); } }
    }
}

#[test]
fn six_sixtieths_of_a_second_fall_short_of_100_ms() {
    let mut fixed = Fixed::new();
    assert_eq!(each(6, || fixed.update(ms(1000) / 60)), "|||||frames");
    assert_eq!(fixed.next_deadline(), Some(4 * NANOSECOND));
}
