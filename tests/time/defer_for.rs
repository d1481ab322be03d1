//! `defer .. for`.

use crate::support::keys::has;
use crate::support::*;

in_every_setting! {
    mod buffers;
    machine M(keys: &str);
    root {
        update(dt: Duration);
        events { Jab(u32), Kick, Throw, Grab, Parcel(Noisy), Plain, Free, Wander, Linger }
        queue 3;
    }
    starts [Busy, Guarded, Raising]
    body {
        state Waiting {
            when has(keys, "free") => Ready;
            on Free => Ready;
            on Wander => Deaf;
            on Linger => Patient;

            state Busy {
                defer Jab(_) | Parcel(_) for 3 frames;
                defer Kick for 100ms if !has(keys, "no");
                defer Throw for (noted("limit", keys.len() as u32)) frames;
                defer Grab for (ms(keys.len() as u64));
                defer Plain;
            }
            state Deaf;
            state Patient { defer Jab(_) for 100 frames; defer Kick; defer Plain for 1 frame; }
        }
        state Ready {
            on Jab(0) => Deaf { log("jab0"); }
            on Jab(n) { log(format!("jab{n}")); }
            on Kick { log("kick"); }
            on Throw { log("throw"); }
            on Grab { log("grab"); }
            on Plain { log("plain"); }
        }
        state Guarded {
            execute { log("."); }
            on Kick if has(keys, "open") { log("kick"); }
            defer Kick for 2 frames;
        }
        state Raising {
            on Free { raise!(Jab(1)); }
            defer Jab(_) for 1 frame;
            when has(keys, "free") => Ready;
        }
    }
    tests {
        /// What is logged if the machine becomes ready in the last of `updates` of 10 ms.
        fn ready_in(updates: usize, m: &mut M) -> String {
            each(updates - 1, || m.update("", ms(10)));
            each(1, || m.update("free", ms(10)))
        }

        #[test]
        fn an_event_kept_for_three_frames_is_last_offered_by_the_third_update() {
            for (updates, expected) in [(1, "jab1"), (3, "jab1"), (4, "")] {
                let mut m = M::new("Busy");
                assert!(matches!(m.send("", Jab(1)), Outcome::Deferred));
                assert_eq!(ready_in(updates, &mut m), expected, "{updates} updates");
            }
        }

        #[test]
        fn an_event_kept_for_a_time_lasts_exactly_that_long() {
            for (dt, expected) in [(ms(100), "kick"), (ms(100) + NANOSECOND, ""), (Duration::MAX, "")] {
                let mut m = M::new("Busy");
                m.send("", Kick);
                logs(m.update("free", dt), expected);
            }
        }

        #[test]
        fn the_moment_past_its_limit_is_a_deadline() {
            let mut m = M::new("Busy");
            m.send("", Jab(1));
            assert_eq!(m.next_deadline(), None);
            m.send("", Kick);
            m.update("", ms(30));
            assert_eq!(m.next_deadline(), Some(ms(70) + NANOSECOND));
            m.update("", ms(70) + NANOSECOND);
            assert_eq!(m.next_deadline(), None);
            logs(m.send("", Free), "jab1");
        }

        #[test]
        fn events_are_offered_oldest_first_and_taken_once() {
            let mut m = M::new("Busy");
            for event in [Jab(1), Plain, Jab(2)] {
                m.send("", event);
            }
            logs(m.send("", Free), "jab1 plain jab2");
            logs(m.update("", NO_TIME), "");
        }

        #[test]
        fn each_event_has_its_own_age() {
            let mut m = M::new("Busy");
            m.send("", Jab(1));
            m.update("", NO_TIME);
            m.send("", Jab(2));
            assert_eq!(ready_in(3, &mut m), "jab2");
        }

        #[test]
        fn it_stays_through_a_state_that_ignores_it_unlike_a_plain_defer() {
            let mut m = M::new("Busy");
            for event in [Plain, Jab(1), Wander] {
                m.send("", event);
            }
            assert_eq!(ready_in(3, &mut m), "jab1");
        }

        #[test]
        fn what_a_transition_leaves_in_the_buffer_waits_for_the_next() {
            let mut m = M::new("Busy");
            m.send("", Jab(0));
            m.send("", Jab(1));
            assert_eq!(each(2, || m.send("", Free)), "jab0|jab1");
        }

        #[test]
        fn the_rule_that_first_keeps_it_fixes_its_limit() {
            let mut m = M::new("Busy");
            for event in [Jab(1), Kick, Linger, Jab(2)] {
                m.send("", event);
            }
            assert_eq!(ready_in(11, &mut m), "jab2");
        }

        #[test]
        fn an_expression_is_evaluated_when_the_event_is_first_kept() {
            for (updates, expected) in [(2, "throw"), (3, "")] {
                let mut m = logs(M::new("Busy"), "");
                logs(m.send("ab", Throw), "limit");
                assert_eq!(each(updates - 1, || m.update("a longer text", NO_TIME)).replace('|', ""), "");
                logs(m.update("free", NO_TIME), expected);
            }
            for (dt, expected) in [(ms(2), "grab"), (ms(3), "")] {
                let mut m = M::new("Busy");
                m.send("ab", Grab);
                logs(m.update("free", dt), expected);
            }
        }

        #[test]
        fn a_guard_can_refuse_to_keep_it() {
            assert!(matches!(M::new("Busy").send("no", Kick), Outcome::Ignored(Kick)));
        }

        #[test]
        fn it_is_offered_at_the_end_of_an_update_that_takes_no_transition() {
            for (updates, expected) in [(1, ". kick|."), (2, ".|.")] {
                let mut m = M::new("Guarded");
                m.send("", Kick);
                each(updates, || m.update("", NO_TIME));
                assert_eq!(each(2, || m.update("open", NO_TIME)), expected);
            }
        }

        #[test]
        fn an_event_past_its_limit_is_dropped_and_makes_room() {
            let mut m = M::new("Busy");
            for name in ["a", "b", "c"] {
                m.send("", Parcel(Noisy(name)));
            }
            assert!(matches!(m.send("", Kick), Outcome::Ignored(Kick)));
            assert_eq!(each(4, || m.update("", NO_TIME)), "|||-a -b -c");
            assert!(matches!(m.send("", Kick), Outcome::Deferred));
        }

        #[test]
        fn a_raised_event_is_kept_too() {
            for (updates, expected) in [(1, "jab1"), (2, "")] {
                let mut m = M::new("Raising");
                m.send("", Free);
                assert_eq!(ready_in(updates, &mut m), expected);
            }
        }
    }
}

state_machine! {
    #[derive(Clone)]
    machine Fighter {
        update(dt: Duration);
        #[derive(Clone)]
        events { Jab, Kick, Pause, Free }
        state Fighting {
            on Pause => push Paused;
            state Busy { defer Jab for 2 frames; defer Kick for 20ms; on Free => Ready; }
            state Ready { on Jab { log("jab"); } on Kick { log("kick"); } }
        }
        state Paused { on Pause => pop; on Jab | Kick { log("stolen"); } }
    }
}

fn with_two_kept() -> Fighter {
    let mut fighter = Fighter::new();
    fighter.send(FighterEvent::Jab);
    fighter.send(FighterEvent::Kick);
    fighter.update(ms(10));
    fighter
}

#[test]
fn a_covered_layers_events_are_neither_aged_nor_offered() {
    let mut fighter = with_two_kept();
    fighter.send(FighterEvent::Pause);
    assert_eq!(fighter.next_deadline(), None);
    assert_eq!(each(3, || fighter.update(ms(1000))), "||");
    fighter.send(FighterEvent::Pause);
    fighter.update(ms(10));
    logs(fighter.send(FighterEvent::Free), "jab kick");
}

#[test]
fn a_clone_keeps_the_ages() {
    for (updates, expected) in [(1, "jab kick"), (2, "")] {
        let original = with_two_kept();
        let mut copy = original.clone();
        each(updates, || copy.update(ms(10)));
        logs(copy.send(FighterEvent::Free), expected);
        assert!(original.is_in(FighterState::Busy));
    }
}

state_machine! {
    machine Soldier {
        events { Fire, Loaded }
        parallel Both {
            state Legs { defer Fire for 5 frames; }
            state Gun {
                state Empty { on Loaded => Full; }
                state Full { on Fire { log("fire"); } }
            }
        }
    }
}

#[test]
fn another_region_takes_what_one_region_keeps() {
    let mut soldier = Soldier::new();
    assert!(matches!(
        soldier.send(SoldierEvent::Fire),
        Outcome::Deferred
    ));
    logs(soldier.send(SoldierEvent::Loaded), "fire");
    assert!(logs(soldier.send(SoldierEvent::Fire), "fire").is_handled());
    logs(soldier.update(), "");
}
