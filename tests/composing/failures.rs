//! Errors and panics in an inner machine.

use crate::support::*;

#[derive(Debug, PartialEq)]
struct Low(&'static str);

#[derive(Debug, PartialEq)]
struct High(&'static str);

impl From<Low> for High {
    fn from(low: Low) -> Self {
        Self(low.0)
    }
}

enum Order {
    Start,
    Move,
    Ask,
    Leave,
}

/// Logs `place`, and fails or panics there if `plan` says so.
fn reach(place: &'static str, plan: &str) -> Result<bool, Low> {
    log(place);
    assert!(plan.strip_prefix("panic ") != Some(place), "planned");
    if plan == place {
        Err(Low(place))
    } else {
        Ok(true)
    }
}

state_machine! {
    machine Worker(plan: &str) {
        events: Order;
        error: Low;
        state First {
            let _tool: Noisy = Noisy("tool");
            enter { reach("enter", plan)?; }
            execute { reach("execute", plan)?; }
            exit { reach("exit", plan)?; }
            on Order::Move => Second;
            on Order::Ask if reach("guard", plan)? {}
        }
        state Second;
    }
}

everywhere! {
    mod unhandled;
    machine M(plan: &str);
    root { events: Order; error: High; }
    body {
        state Idle { on Order::Start => Working; }
        state Working {
            machine worker: Worker(plan) { events; }
            exit { log("<Working"); }
            on Order::Ask { log("outer"); }
            on Order::Leave => Idle;
        }
    }
    tests {
        fn working() -> M {
            let mut m = M::new("").unwrap();
            assert!(logs(m.send("", Order::Start), "enter").is_ok());
            m
        }

        #[test]
        fn an_error_is_converted_and_the_inner_machine_goes_on() {
            let mut m = working();
            assert_eq!(logs(m.update("execute"), "execute"), Err(High("execute")));
            assert_eq!(logs(m.update(""), "execute"), Ok(Status::Running));
        }

        #[test]
        fn also_after_an_error_in_starting() {
            let mut m = M::new("").unwrap();
            assert_eq!(logs(m.send("enter", Order::Start), "enter").err(), Some(High("enter")));
            assert_eq!(logs(m.update(""), "execute"), Ok(Status::Running));
        }

        #[test]
        fn an_error_in_stopping_ends_no_transition() {
            let mut m = working();
            let result = logs(m.send("exit", Order::Leave), "exit <Working -tool");
            assert_eq!(result.err(), Some(High("exit")));
            assert!(m.is_in(Idle));
        }

        #[test]
        fn an_event_whose_guard_failed_does_not_go_on_to_the_state() {
            let mut m = working();
            assert_eq!(logs(m.send("guard", Order::Ask), "guard").err(), Some(High("guard")));
        }

        #[test]
        fn a_panic_that_finishes_it_finishes_the_outer_machine() {
            let mut m = working();
            assert!(panic_of(|| m.send("panic exit", Order::Move)).is_some());
            assert!(m.is_finished());
            assert_eq!(m.update(""), Ok(Status::Finished));
            logs(drop(m), "exit -tool");
        }

        #[test]
        fn another_panic_leaves_both_where_they_were() {
            let mut m = working();
            assert!(logs(panic_of(|| m.update("panic execute")), "execute").is_some());
            assert!(logs(panic_of(|| m.send("panic guard", Order::Ask)), "guard").is_some());
            assert!(m.is_in(Working));
            assert_eq!(logs(m.update(""), "execute"), Ok(Status::Running));
        }
    }
}

everywhere! {
    mod caught;
    machine M(plan: &str);
    root { events: Order; error: High; }
    body {
        state Idle { on Order::Start => Working; }
        state Working {
            machine worker: Worker(plan) { events {} }
            on_error High(place) => Idle { log(format!("caught:{place}")); }
        }
    }
    tests {
        #[test]
        fn its_error_is_one_of_its_state() {
            let mut m = M::new("").unwrap();
            assert!(logs(m.send("enter", Order::Start), "enter exit caught:enter -tool").is_ok());
            assert!(logs(m.send("", Order::Start), "enter").is_ok());
            assert!(logs(m.update("execute"), "execute exit caught:execute -tool").is_ok());
        }
    }
}

#[test]
fn an_error_in_starting_fails_new() {
    state_machine! {
        machine Boss(plan: &str) { error: High; state Working { machine worker: Worker(plan) { events {} } } }
    }
    assert_eq!(
        logs(Boss::new("enter"), "enter exit -tool").err(),
        Some(High("enter"))
    );
}

#[test]
fn a_machine_that_can_fail_may_hold_one_that_cannot() {
    state_machine! { machine Sure { state Only { execute { log("sure"); } } } }
    state_machine! { machine Boss { error: High; state Working { machine sure: Sure; } } }
    assert_eq!(
        logs(Boss::new().unwrap().update(), "sure"),
        Ok(Status::Running)
    );
}
