//! What the next call makes of a future that was dropped.

use crate::support::*;

const INTERRUPTED: &str = "a future was dropped in a transition or an `async` block";

#[track_caller]
fn assert_interrupted(call: impl Future) {
    let message = panic_of(|| finish(call)).expect("there is a fault");
    assert!(message.contains(INTERRUPTED), "{message}");
}

state_machine! {
    async machine Motor {
        events { Halt }
        state On { exit { pending::<()>().await; } on Halt => Off; }
        state Off;
    }
}

fn cut_in_a_transition() -> Motor {
    let mut m = Motor::unstarted();
    assert!(poll_times(5, m.send(MotorEvent::Halt)).is_none());
    m
}

#[test]
fn a_dropped_transition_is_a_fault_in_the_next_call_but_stop() {
    assert_interrupted(cut_in_a_transition().update());
    assert_interrupted(cut_in_a_transition().send(MotorEvent::Halt));
    assert_interrupted(cut_in_a_transition().drive(&mut at_once([])));
    assert_interrupted(cut_in_a_transition().step(&mut at_once([])));

    let mut m = cut_in_a_transition();
    finish(m.stop());
    assert_eq!(finish(m.update()), Status::Finished);
}

#[test]
fn a_transition_into_a_final_is_not_over_until_the_root_has_exited() {
    state_machine! {
        async machine M {
            exit { pending::<()>().await; }
            state A { always => End; }
            final End;
        }
    }
    let mut m = M::unstarted();
    assert!(poll_times(5, m.drive()).is_none());
    assert_interrupted(m.drive());
}

#[test]
fn with_on_fault_it_is_reported_once_and_the_machine_stays_finished() {
    state_machine! {
        async machine M {
            on_fault(fault) { log(format!("{:?}", later(fault).await)); }
            state A { enter { pending::<()>().await; } }
        }
    }
    let mut m = M::unstarted();
    assert!(poll_times(5, m.drive()).is_none());
    assert_eq!(
        each(2, || assert_eq!(finish(m.drive()), Status::Finished)),
        "Interrupted|"
    );
}

state_machine! {
    async machine Payment {
        events { Cancel }
        state Paying { async { log("charge"); pending::<()>().await; } on Cancel => Cancelled; }
        final Cancelled;
    }
}

fn cut_in_a_block() -> Payment {
    let mut m = Payment::unstarted();
    assert!(poll_times(5, m.drive(&mut at_once([]))).is_none());
    logs(m, "charge")
}

#[test]
fn a_dropped_block_is_a_fault_in_each_turn_that_would_start_it_again() {
    let mut m = cut_in_a_block();
    assert_interrupted(m.drive(&mut at_once([])));
    assert_interrupted(m.step(&mut at_once([])));
    assert_eq!(logged(), "");
}

#[test]
fn it_is_no_fault_if_its_state_is_left_first() {
    let mut m = cut_in_a_block();
    finish(m.update());
    finish(m.send(PaymentEvent::Cancel));
    assert_eq!(finish(m.drive(&mut at_once([]))), Status::Finished);
}

#[test]
fn a_pending_done_and_deferred_events_outlive_a_dropped_block() {
    state_machine! {
        async machine M {
            events { Go, Report, Later }
            on Report { pending::<()>().await; }
            on Later { log("later"); }
            state Job {
                state Working { defer Later; on Go => Worked { raise!(Report); } }
                final Worked;
                done { log("done"); }
            }
        }
    }
    let (mut m, mut events) = (M::unstarted(), at_once([MEvent::Later, MEvent::Go]));
    assert!(logs(poll_times(5, m.drive(&mut events)), "").is_none());
    finish(m.drive(&mut events));
    assert_eq!(logged(), "done later");
}

#[test]
fn the_turn_after_a_dropped_wait_updates_first_so_an_overdue_timer_leaves_the_block() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            state Paying { async { work("pay", 9000).await; } after 100ms => Late { at("timeout"); } }
            final Late;
        }
    }
    paused(async {
        let (mut m, mut clock) = (M::unstarted(), TokioClock::new());
        cut_after(50, m.drive(&mut clock)).await;
        nap(250).await;
        m.drive(&mut clock).await;
    });
    assert_eq!(logged(), "0:pay( 50:pay! 300:timeout");
}
