//! `?` in a machine with `error:`.

use crate::support::*;

#[derive(Debug, PartialEq)]
struct Broken(&'static str);

impl From<&'static str> for Broken {
    fn from(part: &'static str) -> Self {
        Self(part)
    }
}

/// Logs `part`, or fails if it is among the `broken`.
fn work(broken: &str, part: &'static str) -> Result<bool, &'static str> {
    if broken.split(' ').any(|word| word == part) {
        return Err(part);
    }
    log(part);
    Ok(true)
}

everywhere! {
    mod chains;
    machine M(broken: &str);
    root {
        error: Broken;
        events { Go, Guarded, Jump, Note }
        on_transition(_from, to) { if to == B1 { work(broken, "hook")?; } }
    }
    body {
        state A {
            let a: Noisy = Noisy("a");
            enter { work(broken, ">A")?; }
            exit { work(broken, "<A")?; }
            on Guarded { work(broken, "parent")?; }
            state A1 {
                enter { work(broken, ">A1")?; }
                exit { work(broken, "<A1")?; }
                on Go => B1(take!(a)) { raise!(Note); work(broken, "action")?; }
                on Guarded if work(broken, "guard")? => C;
                on Jump { work(broken, "block")?; goto!(B1(Noisy(work(broken, "argument").map(|_| "b")?))) }
            }
        }
        state B {
            enter { work(broken, ">B")?; }
            on Note { work(broken, "note")?; }
            state B1(kept: Noisy) { enter { work(broken, ">B1")?; } }
        }
        state C;
    }
    tests {
        use MEvent::*;

        fn started() -> M {
            quietly(M::new("").unwrap())
        }

        #[test]
        fn an_error_at_any_step_ends_that_block_alone() {
            let steps = ["hook", "<A1", "<A", "action", ">B", ">B1", "note"];
            for broken in steps {
                let mut m = started();
                let others = names(steps.into_iter().filter(|&step| step != broken));
                assert_eq!(logs(m.send(broken, Go), &others).err(), Some(Broken(broken)));
                assert_eq!(m.data::<MB1Data>().unwrap().kept.0, "a");
                assert_eq!(m.update(""), Ok(Status::Running));
            }
        }

        #[test]
        fn the_call_returns_its_first_error() {
            assert_eq!(started().send("note >B <A", Go).err(), Some(Broken("<A")));
        }

        #[test]
        fn a_failed_guard_ends_the_choice() {
            let mut m = started();
            assert_eq!(logs(m.send("guard", Guarded), "").err(), Some(Broken("guard")));
            assert!(m.is_in(A1));
        }

        #[test]
        fn an_error_before_a_goto_or_in_its_arguments_stays_in_the_state() {
            let mut m = started();
            assert!(logs(m.send("block", Jump), "").is_err());
            assert!(logs(m.send("argument", Jump), "block").is_err());
            assert!(m.is_in(A1));
        }

        #[test]
        fn a_failed_new_exits_what_it_entered() {
            assert_eq!(logs(M::new(">A <A1"), ">A1 <A -a").err(), Some(Broken(">A")));
            assert_eq!(logs(M::start_in(">A1", A1), ">A <A1 <A -a").err(), Some(Broken(">A1")));
            assert!(matches!(M::start_in("", B1), Ok(None)));
        }

        #[test]
        fn a_failed_first_update_leaves_the_machine_started() {
            let mut m = M::unstarted();
            assert_eq!(logs(m.update(">A"), ">A1"), Err(Broken(">A")));
            assert!(m.is_in(A1));
        }

        #[test]
        fn a_failed_stop_still_finishes() {
            let mut m = started();
            assert_eq!(logs(m.stop("<A1"), "<A -a"), Err(Broken("<A1")));
            assert!(m.is_finished());
            assert_eq!(m.stop("<A"), Ok(()));
        }
    }
}

everywhere! {
    mod updating;
    machine M(broken: &str);
    root { error: Broken; }
    body {
        state Sensing {
            execute { if broken == "return" { return; } work(broken, "sensor")?; }
            when !work(broken, "when")? => Safe;
            after 2 frames => Safe { log("timeout"); }
        }
        state Safe { always if broken.contains("always") && work(broken, "always")? => Sensing; }
        state Homing {
            run {
                finally!({ log(cancelled!()); });
                finally!({ work(broken, "finally")?; });
                wait!(until work(broken, "until")?);
                work(broken, "home")?;
            }
            done if work(broken, "done")? => Safe;
            after 4 frames => Safe { log("timeout"); }
        }
    }
    tests {
        fn trace(state: MState, broken: &str, updates: usize) -> String {
            let mut m = M::start_in("", state).unwrap().unwrap();
            each(updates, || m.update(broken).map_err(|Broken(part)| log(format!("{part}!"))))
        }

        #[test]
        fn a_broken_sensor_cannot_starve_a_timeout() {
            assert_eq!(trace(Sensing, "sensor when", 3), "sensor!|timeout sensor!|");
            assert_eq!(trace(Sensing, "when", 1), "sensor when!");
        }

        #[test]
        fn a_bare_return_is_no_error() {
            assert_eq!(trace(Sensing, "return", 1), "when");
        }

        #[test]
        fn a_failed_always_or_done_guard_counts_as_false() {
            assert_eq!(trace(Safe, "always", 2), "always!|always!");
            assert_eq!(trace(Homing, "done", 4), "|until home finally false done!||timeout");
        }

        #[test]
        fn a_failed_run_is_cancelled_without_done() {
            assert_eq!(trace(Homing, "", 3), "|until home finally false done|");
            assert_eq!(trace(Homing, "home", 4), "|until finally true home!||timeout");
            assert_eq!(trace(Homing, "until finally", 4), "|true until!||timeout");
        }

        #[test]
        fn an_error_in_a_finally_ends_that_block_alone() {
            assert_eq!(trace(Homing, "finally", 2), "|until home false done finally!");
        }
    }
}

state_machine! {
    machine Scenes(broken: &str) {
        error: Broken;
        events { Open, Close }
        state Game {
            pause { work(broken, "pause")?; }
            resume { work(broken, "resume")?; }
            on Open => push Menu;
        }
        state Menu { on Close => pop; }
    }
}

#[test]
fn a_failed_pause_or_resume_does_not_stop_the_stack() {
    let mut scenes = Scenes::new("").unwrap();
    let error = scenes.send("pause", ScenesEvent::Open).err();
    assert_eq!(
        (error, scenes.state()),
        (Some(Broken("pause")), ScenesState::Menu)
    );
    let error = scenes.send("resume", ScenesEvent::Close).err();
    assert_eq!(
        (error, scenes.state()),
        (Some(Broken("resume")), ScenesState::Game)
    );
}
