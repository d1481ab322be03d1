//! The ways in which an inner machine acts as its state's children would.

use crate::support::keys::{Broken, has, work};
use crate::support::*;

#[derive(Clone)]
enum Input {
    Shot(u32),
    Load,
    Jam,
    Leave,
    Menu,
}

// The settings import the events under the name of their machine.
#[cfg(feature = "async")]
use Input as AsyncEvent;
use {Input as InnerEvent, Input as MEvent};

state_machine! {
    machine Gun(keys: &str) {
        events: Input;
        queue 2;
        pub let rounds: u32 = 6;
        state Empty {
            pause { log("pause:Empty"); }
            resume { log("resume:Empty"); }
            defer Input::Shot(_) if has(keys, "keep");
            on Input::Load => Loaded;
            when has(keys, "load") => Loaded;
            on Input::Jam => Jammed;
        }
        state Loaded { pub let heat: u32 = 40; on Input::Shot(shot) { log(format!("gun{shot}")); } }
        final Jammed;
    }
}

plain_and_async! {
    mod deferring;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events: Input; queue 3; on_fault(_) { log("fault"); } }
    starts [Armed, Translating]
    body {
        state Armed {
            machine gun: Gun(keys) { events; }
            defer Input::Shot(_) if has(keys, "wait");
            on Input::Shot(shot) { log(format!("armed{shot}")); }
            on Input::Leave => Unarmed { log("action"); }
        }
        state Translating {
            machine gun: Gun(keys) { events { Input::Shot(shot) => Input::Shot(*shot), } }
            on Input::Leave => Unarmed;
        }
        state Unarmed { enter { log(">Unarmed"); } on Input::Shot(shot) { log(format!("unarmed{shot}")); } }
    }
    tests {
        fn with_shots(start: &str, shots: &[(&str, u32)]) -> M {
            let mut m = M::new(start).unwrap();
            for &(keys, shot) in shots {
                assert!(matches!(m.send(keys, Shot(shot)), Ok(Outcome::Deferred)));
            }
            m
        }

        #[test]
        fn its_transitions_offer_the_outer_deferred_events_again() {
            let waiting = || with_shots("Armed", &[("wait", 1), ("wait", 2)]);
            logs(waiting().send("", Load), "gun1 gun2").unwrap();
            logs(waiting().update("load", NO_TIME), "gun1 gun2").unwrap();
            logs(waiting().update("", NO_TIME), "").unwrap();
        }

        #[test]
        fn an_event_that_its_full_queue_refuses_goes_no_further() {
            let mut m = with_shots("Armed", &[("keep", 1), ("keep", 2)]);
            assert!(matches!(logs(m.send("keep", Shot(3)), ""), Ok(Outcome::Ignored(Shot(3)))));
            logs(m.send("", Load), "gun1 gun2").unwrap();
        }

        #[test]
        fn what_it_keeps_is_offered_after_the_transition_that_stops_it() {
            let mut m = with_shots("Armed", &[("wait", 1), ("keep", 2), ("keep", 3)]);
            logs(m.send("", Leave), "action >Unarmed unarmed1 unarmed2 unarmed3").unwrap();
        }

        #[test]
        fn and_after_its_own_final() {
            logs(with_shots("Armed", &[("keep", 1)]).send("", Jam), "armed1").unwrap();
        }

        #[test]
        fn one_that_the_outer_queue_has_no_room_for_is_a_fault() {
            let mut m = with_shots("Armed", &[("wait", 1), ("wait", 2), ("wait", 3), ("keep", 4), ("keep", 5)]);
            m.send("", Leave).unwrap();
            let log = logged();
            assert!(log.contains("fault unarmed1 unarmed2 unarmed3"), "{log}");
            assert_eq!(log.matches("fault").count() + log.matches("unarmed").count(), 5, "{log}");
        }

        #[test]
        fn translated_events_are_dropped_with_it() {
            logs(with_shots("Translating", &[("keep", 1)]).send("", Leave), ">Unarmed").unwrap();
        }
    }
}

#[test]
fn what_it_keeps_is_dropped_without_a_fault_once_the_outer_machine_finishes() {
    state_machine! {
        machine Hero(keys: &str) {
            events: Input;
            queue 1;
            on Input::Shot(shot) { log(shot); }
            state Armed { machine gun: Gun(keys) { events; } on Input::Leave => Gone; }
            final Gone;
        }
    }
    let mut hero = Hero::new("");
    for event in [Input::Shot(1), Input::Shot(2), Input::Leave] {
        logs(hero.send("keep", event), "");
    }
    assert!(hero.is_finished());
}

plain_and_async! {
    mod among_regions;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events: Input; queue 4; }
    starts [Armed]
    body {
        parallel Armed {
            done => Unarmed;
            state Before { run {} on Input::Shot(_) if has(keys, "before") { log("before"); } }
            state Left { machine left: Gun(keys) { events; } }
            state Right { machine right: Gun(keys) { events; } }
            state After {
                run { wait!(until !has(keys, "busy")); }
                on Input::Shot(_) if has(keys, "panic") { panic!("planned"); }
                on Input::Shot(_) if has(keys, "after") { log("after"); }
            }
        }
        state Unarmed { enter { log(">Unarmed"); } on Input::Shot(shot) { log(format!("unarmed{shot}")); } }
    }
    tests {
        #[test]
        fn it_defers_an_event_only_if_no_region_handles_it() {
            for region in ["before", "after"] {
                let mut m = M::new("Armed").unwrap();
                assert!(logs(m.send(&format!("keep {region}"), Shot(1)), region).unwrap().is_handled());
                logs(m.send("", Load), "").unwrap();
            }
        }

        #[test]
        fn also_if_that_region_panics() {
            let mut m = M::new("Armed").unwrap();
            assert!(panic_of(|| m.send("keep panic", Shot(1))).is_some());
            logs(m.send("", Load), "").unwrap();
        }

        #[test]
        fn an_event_that_two_defer_reaches_both() {
            let mut m = M::new("Armed").unwrap();
            assert!(matches!(m.send("keep", Shot(1)), Ok(Outcome::Deferred)));
            logs(m.send("", Load), "gun1 gun1").unwrap();
        }

        #[test]
        fn and_is_left_once_when_they_stop() {
            let mut m = M::new("Armed").unwrap();
            m.send("keep", Shot(1)).unwrap();
            each(3, || m.update("keep", NO_TIME));
            logs(m.send("keep", Jam), ">Unarmed unarmed1").unwrap();
        }

        #[test]
        fn a_region_without_children_is_done_when_its_run_or_inner_machine_has_ended() {
            let mut m = M::new("Armed").unwrap();
            assert_eq!(each(3, || m.update("", NO_TIME)), "||");
            logs(m.send("", Jam), ">Unarmed").unwrap();

            let mut m = M::new("Armed").unwrap();
            logs(m.send("", Jam), "").unwrap();
            assert_eq!(each(3, || m.update("busy", NO_TIME)), "||");
            logs(m.update("", NO_TIME), ">Unarmed").unwrap();
        }
    }
}

plain_and_async! {
    mod covered_and_left;
    machine M(keys: &str) fails with Broken;
    root {
        update(dt: Duration);
        events: Input;
        queue 2;
        state Paused { enter { log(">Paused"); } on Input::Menu => pop; }
    }
    starts [Armed]
    body {
        state Armed {
            machine gun: Gun(keys) { events; }
            pause { log("pause:Armed"); }
            resume { log("resume:Armed"); }
            on Input::Menu => push Paused;
            on Input::Leave => Unarmed(gun.data::<GunData>().unwrap().rounds, gun.data::<GunLoadedData>().map(|it| it.heat));
        }
        state Unarmed(rounds: u32, heat: Option<u32>) { enter { log(format!("{rounds} {heat:?}")); } }
    }
    tests {
        #[test]
        fn its_pause_and_resume_blocks_run() {
            let mut m = M::new("Armed").unwrap();
            m.send("keep", Shot(1)).unwrap();
            logs(m.send("", Menu), "pause:Empty pause:Armed >Paused").unwrap();
            logs(m.send("keep", Menu), "resume:Armed resume:Empty").unwrap();
            logs(m.send("", Load), "gun1").unwrap();
        }

        #[test]
        fn its_data_can_be_read_in_the_arguments_of_a_target() {
            let mut m = M::new("Armed").unwrap();
            m.send("", Load).unwrap();
            logs(m.send("", Leave), "6 Some(40)").unwrap();
        }
    }
}

#[test]
fn once_paused_it_tries_no_always_or_on_error_rule() {
    state_machine! {
        machine Music(keys: &str) {
            error: Broken;
            state Silent {
                pause { work(keys, "pause")?; }
                always if has(keys, "play") => Playing;
                on_error _ => Playing;
            }
            state Playing { enter { log(">Playing"); } }
        }
    }
    state_machine! {
        machine Game(keys: &str) {
            events: Input;
            error: Broken;
            state Level { machine music: Music(keys); on Input::Menu => push Paused; }
            state Paused { on Input::Menu => pop; }
        }
    }
    let mut game = Game::new("").unwrap();
    let result = logs(game.send("pause play", Input::Menu), "");
    assert_eq!(result.err(), Some(Broken("pause")));
    logs(game.send("play", Input::Menu), ">Playing").unwrap();
}

#[test]
fn the_fault_for_an_event_that_it_leaves_outlives_a_panic() {
    state_machine! {
        machine Hero(keys: &str) {
            events: Input;
            error: Broken;
            queue 1;
            on_fault(_) { log("fault"); }
            state Armed { machine gun: Gun(keys) { events; } on Input::Leave => Unarmed; }
            state Unarmed {
                enter { work(keys, "enter")?; }
                on_error _ { panic!("planned"); }
                on Input::Shot(shot) { log(shot); }
            }
        }
    }
    let mut hero = Hero::new("").unwrap();
    for shot in [1, 2] {
        hero.send("keep", Input::Shot(shot)).unwrap();
    }
    assert!(panic_of(|| hero.send("enter", Input::Leave)).is_some());
    logs(hero.update(""), "fault 1").unwrap();
}
