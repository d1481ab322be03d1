//! `#[can_send]`.

use crate::support::keys::{Broken, has, work};
use crate::support::*;

in_every_setting! {
    mod answers;
    #[can_send]
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Go, Coin(u32), Parcel(Noisy), Later, Both, Read, Unknown } }
    starts [Open]
    body {
        state Shop {
            on Coin(0) { log("parent"); }
            on Both { log("parent"); }
            on_error _ { log("caught"); }

            state Open {
                exit { log("<Open"); }
                always if has(keys, "always") => Closed;
                on Go => Closed { log("action"); }
                on Coin(cents) if noted("guard", cents >= 50) { log("block"); }
                on Parcel(parcel) if let Some(n) = keys.find('!') => Holding(parcel, noted("argument", n));
                on Read if work(keys, "sensor")? {}
                defer Later;
                defer Both for 2 frames;
            }
        }
        state Holding(parcel: Noisy, n: usize);
        state Closed { on Later { log("later"); } }
    }
    tests {
        fn open() -> M {
            M::new("Open").unwrap()
        }

        #[test]
        fn it_runs_guards_and_nothing_else() {
            let mut m = open();
            assert!(logs(m.can_send("always", &Go), ""));
            assert!(logs(m.can_send("", &Coin(50)), "guard"));
            assert!(!logs(m.can_send("", &Coin(20)), "guard"));
            assert!(logs(m.can_send("", &Coin(0)), "guard"));
            logs(m.send("", Go), "<Open action").unwrap();
        }

        #[test]
        fn a_guard_that_binds_takes_no_payload_and_evaluates_no_arguments() {
            let mut m = open();
            let parcel = Parcel(Noisy("parcel"));
            assert!(logs(m.can_send("!", &parcel), ""));
            assert!(!logs(m.can_send("", &parcel), ""));
        }

        #[test]
        fn an_event_that_would_be_deferred_is_not_handled_and_is_not_kept() {
            let mut m = open();
            assert!(!m.can_send("", &Later));
            assert!(!m.can_send("", &Both));
            logs(m.send("", Go), "<Open action").unwrap();
        }

        #[test]
        fn an_error_counts_as_false_and_is_forgotten() {
            let mut m = open();
            assert!(logs(m.can_send("", &Read), "sensor"));
            assert!(!logs(m.can_send("sensor", &Read), ""));
            logs(m.update("", NO_TIME), "").unwrap();
        }

        #[test]
        fn an_unstarted_or_stopped_machine_answers_false() {
            assert!(!M::unstarted().can_send("Open", &Go));
            let mut m = open();
            m.stop("").unwrap();
            assert!(!m.can_send("", &Go));
        }

        #[test]
        fn it_agrees_with_send() {
            let events = || [Go, Coin(0), Coin(1), Coin(50), Parcel(Noisy("")), Later, Both, Read, Unknown];
            for keys in ["", "!", "sensor"] {
                for first in 0..events().len() {
                    for (second, event) in events().into_iter().enumerate() {
                        let mut m = open();
                        m.send(keys, events().into_iter().nth(first).unwrap()).unwrap();
                        let answer = m.can_send(keys, &event);
                        let outcome = m.send(keys, event).unwrap();
                        assert_eq!(answer, outcome.is_handled(), "{keys:?}, events {first} and {second}");
                    }
                }
            }
        }
    }
}

state_machine! {
    #[can_send]
    machine Browser {
        events { Open, Close }
        stack 2;
        on_fault(_fault) { log("fault"); }
        state Page { on Open => push Page; on Close => pop; }
    }
}

#[test]
fn what_the_stack_would_refuse_is_false_and_no_fault() {
    let answers = |browser: &mut Browser| {
        [BrowserEvent::Open, BrowserEvent::Close].map(|event| browser.can_send(&event))
    };
    let mut browser = Browser::new();
    assert_eq!(logs(answers(&mut browser), ""), [true, false]);
    browser.send(BrowserEvent::Open);
    assert_eq!(logs(answers(&mut browser), ""), [false, true]);
}

state_machine! {
    #[can_send]
    machine Soldier(loaded: bool) {
        events { Fire }
        parallel Both {
            state Legs { defer Fire; }
            state Gun { on Fire if loaded {} }
        }
    }
}

#[test]
fn one_region_that_handles_it_is_enough() {
    let mut soldier = Soldier::new(false);
    assert!(soldier.can_send(true, &SoldierEvent::Fire));
    assert!(!soldier.can_send(false, &SoldierEvent::Fire));
}

state_machine! {
    #[can_send]
    machine Lock {
        events { Key(u32) }
        state Locked { on Key(7) {} defer Key(8); }
    }
}

state_machine! {
    #[can_send]
    machine Door {
        events { Try(u32) }
        state Shut {
            machine lock: Lock() { events { Try(n) => LockEvent::Key(*n), } }
            on Try(8 | 9) {}
        }
    }
}

#[test]
fn an_inner_machine_is_asked_first_through_its_arms() {
    for (key, expected) in [(6, false), (7, true), (8, false), (9, true)] {
        let mut door = Door::new();
        assert_eq!(door.can_send(&DoorEvent::Try(key)), expected, "{key}");
        assert_eq!(door.send(DoorEvent::Try(key)).is_handled(), expected);
    }
}
