//! Several inner machines that defer one event, and one whose stack refuses it.

use crate::support::*;

#[derive(Clone, Debug)]
enum Order {
    Job(u8),
    Brief,
    Wake(u8),
    Open,
}

state_machine! {
    #[can_send]
    machine Worker(id: u8) {
        update(dt: Duration);
        events: Order;
        queue 1;
        stack 1;
        on_fault(_) { log("fault"); }
        state Asleep {
            on Order::Job(9) if id == 2 { panic!("planned"); }
            defer Order::Job(job) if job != 5 || id == 2;
            defer Order::Brief for 10ms;
            on Order::Wake(woken) if woken == id => Awake;
            on Order::Open => push Awake;
        }
        state Awake { on Order::Job(job) { log(format!("{id}:{job}")); } on Order::Brief { log("brief"); } }
    }
}

state_machine! {
    machine Shared {
        update(dt: Duration);
        events: Order;
        queue 2;
        parallel Both {
            state One { machine one: Worker(1) { update(dt); events; } }
            state Two { machine two: Worker(2) { update(dt); events; } }
        }
    }
}

state_machine! {
    machine Translated {
        update(dt: Duration);
        events: Order;
        parallel Both {
            state One { machine one: Worker(1) { update(dt); events { order => order.clone(), } } }
            state Two { machine two: Worker(2) { update(dt); events { order => order.clone(), } } }
        }
    }
}

#[test]
fn under_events_it_goes_to_the_first_that_can_take_it_as_among_children() {
    let mut m = Shared::new();
    assert!(matches!(m.send(Order::Job(1)), Outcome::Deferred));
    logs(m.send(Order::Wake(2)), "2:1");
    logs(m.send(Order::Wake(1)), "");
}

#[test]
fn and_keeps_its_expiry() {
    for (wait, expected) in [(10, "brief"), (11, "")] {
        let mut m = Shared::new();
        m.send(Order::Brief);
        m.update(ms(wait));
        logs(m.send(Order::Wake(2)), expected);
    }
}

#[test]
fn each_keeps_its_own_translation() {
    let mut m = Translated::new();
    assert!(matches!(m.send(Order::Job(1)), Outcome::Deferred));
    logs(m.send(Order::Wake(2)), "2:1");
    logs(m.send(Order::Wake(1)), "1:1");
}

#[test]
fn none_keeps_it_if_one_has_no_room() {
    let mut m = Translated::new();
    m.send(Order::Job(5));
    assert!(matches!(
        m.send(Order::Job(1)),
        Outcome::Ignored(Order::Job(1))
    ));
    logs(m.send(Order::Wake(1)), "");
}

#[test]
fn none_keeps_it_if_a_later_one_panics() {
    let mut m = Shared::new();
    assert!(panic_of(|| m.send(Order::Job(9))).is_some());
    logs(m.send(Order::Wake(1)), "");
}

everywhere! {
    mod refused;
    machine M();
    root { update(dt: Duration); events: Order; queue 1; }
    body {
        state Holder { machine worker: Worker(1) { update(dt); events; } on Order::Open { log("holder"); } }
    }
    tests {
        #[test]
        fn an_event_that_its_stack_refuses_goes_no_further() {
            assert!(matches!(logs(M::new().send(Order::Open), "fault"), Outcome::Ignored(Order::Open)));
        }
    }
}

#[test]
fn can_send_knows_that() {
    state_machine! {
        #[can_send]
        machine M {
            update(dt: Duration);
            events: Order;
            queue 1;
            state Holder { machine worker: Worker(1) { update(dt); events; } on Order::Open {} }
        }
    }
    assert!(!M::new().can_send(&Order::Open));
}
