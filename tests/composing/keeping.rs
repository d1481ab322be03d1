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

#[test]
fn the_update_that_leaves_or_covers_its_state_ages_a_kept_event() {
    state_machine! {
        machine Keeper { events: u8; state Keeping { defer 1 for 2 frames; on 2 => Ready; } state Ready { on job { log(job); } } }
    }
    state_machine! {
        machine M(frames: u32, covers: bool) {
            events: u8;
            queue 2;
            state Down {
                machine keeper: Keeper { events; }
                after (frames) frames { if covers { goto!(push Cover) } else { goto!(Up) } }
            }
            state Cover { always => pop; }
            state Up { on 1 { log(1); } }
        }
    }
    for covers in [false, true] {
        for (frames, expected) in [(2, "1"), (3, "")] {
            let mut m = M::new(frames, covers);
            m.send(frames, covers, 1);
            (0..frames).for_each(|_| _ = m.update(frames, covers));
            m.send(frames, covers, 2);
            assert_eq!(logged(), expected, "{frames} {covers}");
        }
    }
}

#[test]
fn what_a_panic_has_left_inside_is_taken_up_before_the_next_call() {
    state_machine! {
        machine Keeper {
            events: u8;
            state Keeping { defer 1 | 2; on 0 => Ready; }
            state Ready { on 1 { panic!("planned"); } on 2 => End { log("kept"); } }
            final End;
        }
    }
    state_machine! {
        machine Middle {
            events: u8;
            state Holding { machine keeper: Keeper { events { &job if job < 3 => job } } done => End; }
            final End;
        }
    }
    state_machine! {
        machine M {
            events: u8;
            on 9 { log("sent"); }
            state Down {
                machine middle: Middle { events { &job if job < 3 => job } }
                execute { log("updated"); }
                done => Up { log("done"); }
            }
            state Up;
        }
    }
    for (is_sent, expected) in [(true, "kept done sent"), (false, "kept done")] {
        let mut m = M::new();
        m.send(1);
        m.send(2);
        assert!(panic_of(|| m.send(0)).is_some());
        if is_sent {
            m.send(9);
        } else {
            m.update();
        }
        assert_eq!(logged(), expected);
    }
}
