//! No event is lost in silence, for want of room or to a panic.

use crate::support::keys::{Broken, has};
use crate::support::*;

fn note(keys: &str, entry: impl ToString) {
    assert!(!has(keys, &entry.to_string()), "planned");
    log(entry);
}

plain_and_async! {
    mod full_queue;
    machine M(keys: &str) fails with Broken;
    root {
        update(dt: Duration);
        events { Order(u32), Job(u32), Open }
        queue 2;
        on_fault(fault) { log(matches!(fault, Fault::QueueFull { limit: 2, .. })); }
    }
    starts [Busy]
    body {
        state Busy { on Order(job) { raise!(Job(job)); } defer Job(_); on Open => Ready; }
        state Ready { on Job(job) { log(job); } }
    }
    tests {
        #[test]
        fn a_raised_event_is_a_fault_and_a_sent_one_is_handed_back() {
            let mut m = M::new("Busy").unwrap();
            let mut jobs = 1..;
            assert_eq!(each(4, || m.send("", Order(jobs.next().unwrap()))), "||true|true");
            assert!(matches!(logs(m.send("", Job(5)), ""), Ok(Outcome::Ignored(Job(5)))));
            logs(m.send("", Open), "1 2").unwrap();
        }
    }
}

#[test]
fn without_a_hook_that_fault_panics() {
    state_machine! {
        machine Desk { events { Order, Job } queue 1; state Busy { on Order { raise!(Job); } defer Job; } }
    }
    let mut desk = Desk::new();
    desk.send(DeskEvent::Order);
    let message = panic_of(|| desk.send(DeskEvent::Order)).unwrap();
    assert!(message.contains("is full (limit 1)"), "{message}");
}

plain_and_async! {
    mod after_a_panic;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Job(u32), Open, Finish, Alarm } }
    starts [Busy, Working]
    body {
        state Busy { defer Job(_); on Open => Ready; }
        state Ready { defer Job(0); on Job(job) { note(keys, job); } execute { log("execute"); } on Finish => Last; }
        state Last { on Job(job) { log(job); } }
        state Working {
            on Alarm { note(keys, "alarm"); }
            on Job(job) { log(job); }
            done { log("done"); }
            state Step { on Finish => Finished { raise!(Alarm); } }
            final Finished;
        }
    }
    tests {
        fn interrupted_at_job_2() -> M {
            let mut m = M::new("Busy").unwrap();
            for job in [1, 0, 2, 3, 4] {
                m.send("", Job(job)).unwrap();
            }
            assert!(logs(panic_of(|| m.send("2", Open)), "1").is_some());
            m
        }

        #[test]
        fn the_next_call_first_offers_the_events_that_were_left() {
            logs(interrupted_at_job_2().send("", Job(5)), "3 4 5").unwrap();
            logs(interrupted_at_job_2().update("", NO_TIME), "3 4 execute").unwrap();
        }

        #[test]
        fn they_outlive_a_second_panic_and_so_does_one_that_was_deferred_again() {
            let mut m = interrupted_at_job_2();
            assert!(logs(panic_of(|| m.update("3", NO_TIME)), "").is_some());
            logs(m.send("", Finish), "4 0").unwrap();
        }

        #[test]
        fn the_next_call_first_fires_a_pending_done() {
            let mut m = M::new("Working").unwrap();
            assert!(logs(panic_of(|| m.send("alarm", Finish)), "").is_some());
            logs(m.send("", Job(1)), "done 1").unwrap();
            logs(m.update("", NO_TIME), "").unwrap();
        }
    }
}

#[cfg(feature = "async")]
#[test]
fn events_and_a_pending_done_outlive_a_dropped_future() {
    use std::task::{Context, Waker};

    state_machine! {
        async machine Desk {
            events { Job(u32), Open, Stall }
            on Stall { std::future::pending::<()>().await; }
            state Busy { defer Job(_); on Open => Ready { raise!(Stall); } }
            state Ready { final Opened; done { log("done"); } on Job(job) { log(job); } }
        }
    }
    let mut desk = at_once(Desk::new());
    at_once(desk.send(DeskEvent::Job(1)));
    let mut stalled = Box::pin(desk.send(DeskEvent::Open));
    assert!(
        stalled
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_pending()
    );
    logs(drop(stalled), "");
    logs(at_once(desk.send(DeskEvent::Job(2))), "done 1 2");
}

#[test]
fn a_state_that_defers_everything_keeps_the_order_for_the_next() {
    state_machine! {
        machine Printer {
            #[derive(Clone, Copy)]
            events { Page(u32), Photo(u32), Printed, Jam, Mono }
            state Ready {
                on Page(job) => Busy { log(job); }
                on Photo(job) => Busy { log(job); }
            }
            state Busy {
                defer Page(_) | Photo(_);
                on Printed => Ready;
                on Jam => Jammed;
                on Mono => PagesOnly;
            }
            state Jammed { defer Page(_) | Photo(_); on Printed => Ready; }
            state PagesOnly { defer Photo(_); on Page(job) { log(job); } on Printed => Ready; }
        }
    }
    use PrinterEvent::*;
    let mut printer = Printer::new();
    let mut play = |events: &[PrinterEvent]| {
        events.iter().for_each(|&event| _ = printer.send(event));
        logged()
    };
    assert_eq!(play(&[Page(1), Photo(2), Photo(3), Page(4), Jam]), "1");
    assert_eq!(play(&[Page(5), Printed]), "2");
    assert_eq!(play(&[Photo(6), Mono]), "4 5");
    assert_eq!(play(&[Printed, Printed, Printed, Printed]), "3 6");
}
