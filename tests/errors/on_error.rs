//! `on_error`.

use crate::support::keys::{Broken, has, work};
use crate::support::*;

fn caught(by: &str, error: Broken) {
    log(format!("{by}:{}", error.0));
}

in_every_setting! {
    mod offers;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Go, Poke, Guarded, Note, Twice } }
    starts [A, Homing]
    body {
        state Parent {
            on_error error if has(keys, "parent") { caught("parent", error); work(keys, "handler")?; }
            execute { if has(keys, "above") { work(keys, "above")?; } }

            state A {
                on_error Broken("escape") => Safe { work(keys, "escaping")?; }
                on_error error if has(keys, "a") && (!has(keys, "asking") || work(keys, "asking")?) { caught("a", error); }
                exit { work(keys, "<A")?; }
                execute { work(keys, "execute")?; work(keys, "escape")?; }
                when work(keys, "when")? && has(keys, "never") => B;
                on Go => B { raise!(Note); work(keys, "action")?; }
                on Poke { work(keys, "block")?; log("rest"); }
                on Guarded if work(keys, "guard")? => B;
                on Guarded { log("next"); }
                on Twice if work(keys, "guard")? && has(keys, "never") => B;
            }
            state B {
                on_error error if has(keys, "b") { caught("b", error); }
                enter { work(keys, ">B")?; }
                always if has(keys, "onward") => Safe { log("always"); }
                on Note { work(keys, "note")?; }
            }
            state Homing {
                run { finally!({ log(cancelled!()); }); work(keys, "run")?; }
                done => Safe;
            }
            state Safe { enter { work(keys, ">Safe")?; } }
        }
    }
    tests {
        fn started() -> M {
            M::new("A").unwrap()
        }

        #[test]
        fn an_error_ends_its_block_and_goes_to_its_own_state_first() {
            assert!(logs(started().send("block a parent", Poke), "a:block").unwrap().is_handled());
        }

        #[test]
        fn an_error_goes_upward_and_then_to_the_caller() {
            assert!(logs(started().send("block parent", Poke), "parent:block handler").is_ok());
            assert_eq!(logs(started().send("block", Poke), "").err(), Some(Broken("block")));
        }

        #[test]
        fn a_parents_error_does_not_go_down_to_its_child() {
            let result = started().update("above a", NO_TIME);
            assert_eq!(logs(result, "execute escape when"), Err(Broken("above")));
        }

        #[test]
        fn the_error_of_an_exited_state_goes_to_its_nearest_active_ancestor() {
            logs(started().send("<A a b parent", Go), "action >B parent:<A handler note").unwrap();
            logs(started().send("action a b parent", Go), "<A >B parent:action handler note").unwrap();
        }

        #[test]
        fn an_error_is_offered_before_always_and_raised_events() {
            logs(started().send(">B b", Go), "<A action b:>B note").unwrap();
            logs(started().send(">B b onward", Go), "<A action b:>B always >Safe").unwrap();
        }

        #[test]
        fn an_event_whose_guard_failed_is_handed_back_if_a_rule_takes_the_error() {
            assert!(!logs(started().send("guard a", Guarded), "a:guard").unwrap().is_handled());
            let outcome = logs(started().send("guard a", Twice), "a:guard");
            assert!(matches!(outcome, Ok(Outcome::Ignored(Twice))));
        }

        #[test]
        fn an_update_offers_each_error_before_it_goes_on() {
            logs(started().update("execute a", NO_TIME), "a:execute when").unwrap();
            logs(started().update("execute when a", NO_TIME), "a:execute a:when").unwrap();
        }

        #[test]
        fn a_transition_for_an_error_ends_the_visit() {
            logs(started().update("escape", NO_TIME), "execute <A escaping >Safe").unwrap();
        }

        #[test]
        fn only_the_first_error_of_a_step_is_offered() {
            let result = started().send("<A >B b parent", Go);
            assert_eq!(logs(result, "action parent:<A handler note").err(), Some(Broken(">B")));
        }

        #[test]
        fn a_call_returns_the_first_error_that_no_rule_took() {
            let result = started().send("<A note b", Go);
            assert_eq!(logs(result, "action >B b:note").err(), Some(Broken("<A")));
            let result = started().send("<A >B", Go);
            assert_eq!(logs(result, "action note").err(), Some(Broken("<A")));
        }

        #[test]
        fn an_error_in_an_on_error_rule_or_its_transition_is_not_offered() {
            let result = started().send("block parent handler", Poke);
            assert_eq!(logs(result, "parent:block").err(), Some(Broken("handler")));
            let result = started().update("escape >Safe parent", NO_TIME);
            assert_eq!(logs(result, "execute <A escaping"), Err(Broken(">Safe")));
            let result = started().send("block a asking parent", Poke);
            assert_eq!(logs(result, "").err(), Some(Broken("block")));
        }

        #[test]
        fn an_error_in_stop_is_not_offered() {
            assert_eq!(logs(started().stop("<A a parent"), ""), Err(Broken("<A")));
        }

        #[test]
        fn a_failed_run_is_cancelled_and_then_its_error_is_offered() {
            let mut m = M::new("Homing").unwrap();
            assert_eq!(each(2, || m.update("run parent", NO_TIME).unwrap()), "true parent:run handler|");
        }
    }
}

in_every_setting! {
    mod recovering;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Go } }
    starts [Saving, Polling, Finishing]
    body {
        state Link {
            on_error Broken("timeout") => Reset;
            on_error error if error.0 == "fatal" => Failed(error);
            on_error Broken(part) if let Some(rest) = part.strip_prefix("disk-") { goto!(Failed(Broken(rest))) }

            state Saving {
                enter { work(keys, "timeout")?; work(keys, "fatal")?; work(keys, "disk-full")?; work(keys, "other")?; }
                always => Saved;
            }
            state Saved { enter { log(">Saved"); } }
            state Finishing {
                done => Saved;
                final Finished { enter { work(keys, "timeout")?; } }
            }
        }
        state Polling {
            always if has(keys, "poll") && work(keys, "poll")? => Reset;
            on_error error { caught("polling", error); }
        }
        state Reset { enter { log(">Reset"); } }
        state Failed(error: Broken) { enter { log(format!(">Failed({})", error.0)); } }
    }
    tests {
        #[test]
        fn an_error_that_is_taken_beats_always_and_does_not_fail_new() {
            logs(M::new("Saving"), "timeout fatal disk-full other >Saved").unwrap();
            logs(M::new("Saving timeout"), ">Reset").unwrap();
        }

        #[test]
        fn an_error_that_is_not_taken_fails_new() {
            let result = logs(M::new("Saving other"), "timeout fatal disk-full >Saved");
            assert_eq!(result.err(), Some(Broken("other")));
        }

        #[test]
        fn the_guard_borrows_the_error_and_the_target_owns_it() {
            logs(M::new("Saving fatal"), "timeout >Failed(fatal)").unwrap();
            logs(M::new("Saving disk-full"), "timeout fatal >Failed(full)").unwrap();
        }

        #[test]
        fn an_error_beats_done() {
            logs(M::new("Finishing"), "timeout >Saved").unwrap();
            logs(M::new("Finishing timeout"), ">Reset").unwrap();
        }

        #[test]
        fn an_unstarted_machine_offers_an_error_of_its_start() {
            logs(M::unstarted().update("Saving timeout", NO_TIME), ">Reset").unwrap();
        }

        #[test]
        fn a_block_that_takes_the_error_of_an_always_guard_does_not_try_it_again() {
            let mut m = M::new("Polling").unwrap();
            assert_eq!(each(2, || m.update("poll", NO_TIME).unwrap()), "polling:poll|polling:poll");
        }
    }
}

state_machine! {
    machine Scenes(keys: &str) {
        error: Broken;
        events { Open, Close, Quit }
        on_error error { caught("root", error); }
        state Game {
            on_error error { caught("game", error); }
            pause { work(keys, "pause")?; }
            resume { work(keys, "resume")?; }
            on Open => push Menu;
            on Quit => Over;
        }
        state Menu {
            on_error error { caught("menu", error); }
            exit { work(keys, "<Menu")?; }
            on Close => pop;
        }
        final Over { enter { work(keys, ">Over")?; } }
    }
}

#[test]
fn the_error_of_a_covered_or_popped_state_goes_to_the_root() {
    let mut scenes = Scenes::new("").unwrap();
    let mut send = |keys, event| scenes.send(keys, event).unwrap();
    logs(send("pause", ScenesEvent::Open), "root:pause");
    logs(send("<Menu", ScenesEvent::Close), "resume root:<Menu");
    logs(send("", ScenesEvent::Open), "pause");
    logs(send("resume", ScenesEvent::Close), "<Menu game:resume");
}

#[test]
fn a_finished_machine_offers_no_error() {
    let result = Scenes::new("").unwrap().send(">Over", ScenesEvent::Quit);
    assert_eq!(logs(result, "").err(), Some(Broken(">Over")));
}

state_machine! {
    machine Twins(keys: &str) {
        error: Broken;
        events { Go }
        parallel Both {
            on_error error { caught("both", error); }
            state Left {
                on_error error { caught("left", error); }
                on Go { work(keys, "left")?; }
            }
            state Right { on Go { work(keys, "right")?; } }
        }
    }
}

#[test]
fn an_error_stays_out_of_the_other_regions_and_waits_for_them() {
    let mut twins = Twins::new("").unwrap();
    logs(twins.send("left", TwinsEvent::Go), "right left:left").unwrap();
    logs(twins.send("right", TwinsEvent::Go), "left both:right").unwrap();
    let result = logs(twins.send("left right", TwinsEvent::Go), "left:left");
    assert_eq!(result.err(), Some(Broken("right")));
}

state_machine! {
    machine Sensor(keys: &str) {
        error: Broken;
        state Reading {
            execute { work(keys, "noise")?; work(keys, "cable")?; }
            on_error Broken("noise") { log("filtered"); }
        }
    }
}

state_machine! {
    machine Station(keys: &str) {
        error: Broken;
        state Measuring {
            machine sensor: Sensor(keys);
            on_error error { caught("station", error); }
        }
    }
}

#[test]
fn what_an_inner_machine_does_not_take_is_offered_to_its_state() {
    let mut station = Station::new("").unwrap();
    logs(station.update("noise"), "filtered").unwrap();
    logs(station.update("cable"), "noise station:cable").unwrap();
}
