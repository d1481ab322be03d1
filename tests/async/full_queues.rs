//! Events from the stream while the queue of deferred events is full.

use crate::support::*;

#[test]
fn one_more_event_is_held_and_then_the_stream_is_not_read() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Say(u8) }
            queue 2;
            state Down { defer Say(_); after 10ms => Up; }
            state Up { on Say(number) { at(number); } }
        }
    }
    paused(async {
        let mut m = M::unstarted();
        let mut clock = TokioClock::new();
        let mut events = timed([1, 2, 3, 4].map(|number| (0, MEvent::Say(number))));
        cut_after(5, m.drive(&mut clock, &mut events)).await;
        assert_eq!(events.left.len(), 1);
        cut_after(50, m.drive(&mut clock, &mut events)).await;
    });
    assert_eq!(logged(), "10:1 10:2 10:3 10:4");
}

#[test]
fn a_queue_full_of_events_that_keep_for_a_while_opens_when_one_is_dropped() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Jump, Quit }
            queue 2;
            state Air { defer Jump for 20ms; on Quit => End; }
            final End;
        }
    }
    let events = [
        (0, MEvent::Jump),
        (5, MEvent::Jump),
        (6, MEvent::Jump),
        (7, MEvent::Quit),
    ];
    let ended = paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut timed(events))
            .await;
        now()
    });
    assert_eq!(ended, 21);
}

#[derive(Debug)]
enum Order {
    Job(u8),
    Ready,
}

fn jobs_then_ready(count: u8) -> impl Stream<Item = Order> + Unpin {
    at_once((0..count).map(Order::Job).chain([Order::Ready]))
}

state_machine! {
    async machine Shop {
        events: Order;
        queue 2;
        state Shut { defer Order::Job(_); on Order::Ready => Open; }
        state Open { on Order::Job(number) { log(number); } }
    }
}

#[test]
fn an_event_that_needs_no_room_gets_through() {
    finish(Shop::unstarted().drive(&mut jobs_then_ready(2)));
    assert_eq!(logged(), "0 1");
}

#[test]
fn a_held_event_with_nothing_else_to_wait_for_is_a_fault_in_drive_and_step() {
    let mut m = Shop::unstarted();
    let driven = panic_of(|| finish(m.drive(&mut jobs_then_ready(3))));
    let stepped = panic_of(|| finish(m.step(&mut jobs_then_ready(0))));
    assert!(
        driven
            .unwrap()
            .contains("a queue of events is full (limit 2)")
    );
    assert_eq!(logs(stepped, "0 1"), None);

    let (mut m, mut events) = (Shop::unstarted(), jobs_then_ready(3));
    let stepped = panic_of(|| each(5, || finish(m.step(&mut events))));
    assert!(
        stepped
            .unwrap()
            .contains("a queue of events is full (limit 2)")
    );
}

#[test]
fn with_on_fault_each_such_event_is_dropped_and_the_stream_is_read_on() {
    state_machine! {
        async machine M {
            events: Order;
            queue 2;
            on_fault(fault) { log(matches!(fault, Fault::QueueFull { limit: 2, .. })); }
            state Shut { defer Order::Job(_); on Order::Ready => Open; }
            state Open { on Order::Job(number) { log(number); } }
        }
    }
    finish(M::unstarted().drive(&mut jobs_then_ready(4)));
    assert_eq!(logged(), "true true 0 1");
}

#[test]
fn the_full_queue_of_an_inner_machine_holds_events_back_too() {
    state_machine! {
        machine Clerk {
            update(dt: Duration);
            events: Order;
            queue 2;
            state Away { defer Order::Job(_); on Order::Ready => Back; after 10ms => Back; }
            state Back { on Order::Job(number) { at(number); } }
        }
    }
    state_machine! {
        async machine M {
            update(dt: Duration);
            events: Order;
            queue 2;
            state Open { machine clerk: Clerk() { update(dt); events; } }
        }
    }
    for (count, expected) in [(2, "0:0 0:1"), (5, "10:0 10:1 10:2 10:3 10:4")] {
        paused(async {
            M::unstarted()
                .drive(&mut TokioClock::new(), &mut jobs_then_ready(count))
                .await
        });
        assert_eq!(logged(), expected);
    }
}

#[test]
fn an_expiry_makes_room_while_a_future_waits_and_does_not_drop_it() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Press, Note, Work, Quit }
            queue 1;
            on Quit => End;
            state Awaiting { await work("rule", 9000) {} defer Press for 100ms; on Work => Working; }
            state Working { async { work("block", 9000).await; } defer Note; }
            final End;
        }
    }
    use MEvent::*;
    let run = |events: [_; 4]| {
        paused(async {
            M::unstarted()
                .drive(&mut TokioClock::new(), &mut timed(events))
                .await
        });
        logged()
    };
    assert_eq!(
        run([(10, Press), (50, Press), (60, Note), (70, Quit)]),
        "0:rule( 111:rule!"
    );
    for (late, end) in [(30, 111), (200, 200)] {
        let log = run([(10, Press), (20, Work), (late, Note), (late, Quit)]);
        assert_eq!(log, format!("0:rule( 20:rule! 20:block( {end}:block!"));
    }
}

#[test]
fn the_held_event_is_handed_over_through_a_plain_machine() {
    state_machine! { machine Keeper { events: u8; queue 2; state Keeping { defer _; } } }
    state_machine! { machine Middle { events: u8; queue 2; state Holding { machine keeper: Keeper { events; } } } }
    state_machine! {
        async machine M {
            update(dt: Duration);
            events: u8;
            queue 2;
            state Down { machine middle: Middle { events; } after 10ms => Up; }
            state Up { on job { log(job); } }
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut at_once(1..=5))
            .await
    });
    assert_eq!(logged(), "1 2 3 4 5");
}

#[test]
fn each_turn_ages_an_inner_machines_event_by_one_frame() {
    state_machine! { machine Keeper { events: u8; state Keeping { defer _ for 2 frames; } } }
    state_machine! {
        async machine M(frames: u32) {
            update(dt: Duration);
            events: u8;
            queue 2;
            state Down { machine keeper: Keeper { events; } every 1ms {} after (frames) frames => Up; }
            state Up { on job { log(job); } }
        }
    }
    for (frames, expected) in [(2, "7"), (3, "")] {
        paused(async {
            let mut m = M::new(frames).await;
            m.send(frames, 7).await;
            m.drive(frames, &mut TokioClock::new(), &mut at_once([]))
                .await;
        });
        assert_eq!(logged(), expected);
    }
}
