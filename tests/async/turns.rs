//! What one turn of `drive` does, and when it waits.

use crate::support::*;

state_machine! {
    async machine Chain {
        update(limit: u8, seen: &mut Vec<u8>);
        events { Poke, Go }
        on Poke { log("poke"); }
        execute { log("update"); seen.push(limit); }
        state A { on Go => B; }
        state B { when true => C; }
        state C { when true => D; }
        state D { after 2 frames => End; }
        final End;
    }
}

#[test]
fn the_first_turn_and_one_after_an_update_that_moved_handle_nothing() {
    use ChainEvent::*;
    let mut m = finish(Chain::new());
    let mut seen = Vec::new();
    let mut events = at_once([Poke, Go, Poke]);
    let mut step = || {
        log(finish(m.step(7, &mut seen, &mut events)).is_running());
        log(m.state());
    };
    assert_eq!(
        each(6, &mut step),
        "update true A|poke update true A|update true C|update true D|update true D|poke update false End"
    );
    assert_eq!(seen, [7; 6]);
}

#[test]
fn nothing_wakes_the_machine_for_a_frame() {
    let mut m = finish(Chain::start_in(ChainState::D)).unwrap();
    paused(async { cut_after(10_000, m.drive(0, &mut Vec::new(), &mut timed([]))).await });
    assert_eq!(logs(m.state(), "update"), ChainState::D);
}

#[test]
fn a_finished_machine_takes_nothing_from_the_stream() {
    let mut m = finish(Chain::start_in(ChainState::End)).unwrap();
    let mut events = at_once([ChainEvent::Poke]);
    for _ in 0..2 {
        finish(m.drive(0, &mut Vec::new(), &mut events));
        assert_eq!(
            finish(m.step(0, &mut Vec::new(), &mut events)),
            Status::Finished
        );
    }
    assert_eq!(logs(events.0.unwrap().len(), ""), 1);
}

#[test]
fn drive_and_a_loop_of_steps_yield_once_in_32_turns() {
    let flood = || at_once(std::iter::repeat_with(|| ChainEvent::Poke));
    for (polls, updates) in [(1, 31), (2, 63), (10, 319)] {
        let (mut driven, mut stepped) = (Vec::new(), Vec::new());
        poll_times(
            polls,
            Chain::unstarted().drive(0, &mut driven, &mut flood()),
        );
        poll_times(polls, async {
            let mut m = Chain::unstarted();
            while m.step(0, &mut stepped, &mut flood()).await.is_running() {}
        });
        assert_eq!(quietly([driven.len(), stepped.len()]), [updates; 2]);
    }
}

#[test]
fn drive_returns_when_nothing_can_wake_the_machine_and_step_keeps_waiting() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Go }
            state Idle { on Go => Timed; }
            state Timed { after 10ms => Awaiting; }
            state Awaiting { await nap(10) => Busy; }
            state Busy { async { nap(10).await; } done => Idle; }
        }
    }
    paused(async {
        let (mut m, mut clock) = (M::unstarted(), TokioClock::new());
        let status = m.drive(&mut clock, &mut at_once([MEvent::Go])).await;
        assert_eq!(
            (status, m.state(), now()),
            (Status::Running, MState::Idle, 30)
        );
        cut_after(1000, m.step(&mut clock, &mut at_once([]))).await;
        cut_after(1000, m.drive(&mut clock, &mut timed([]))).await;
    });
}

#[test]
fn a_transition_by_send_is_followed_by_an_update_in_the_next_turn() {
    let mut m = Chain::unstarted();
    finish(m.drive(0, &mut Vec::new(), &mut at_once([])));
    finish(m.send(ChainEvent::Go));
    finish(m.step(0, &mut Vec::new(), &mut at_once([ChainEvent::Poke])));
    assert_eq!(logs(m.state(), "update update"), ChainState::C);
}

#[test]
fn a_transition_of_an_inner_machine_is_followed_by_an_update() {
    state_machine! {
        machine Oven {
            update(dt: Duration);
            state Warming { after 10ms => Checking; }
            state Checking { when true => Warm; }
            final Warm;
        }
    }
    state_machine! {
        async machine M {
            update(dt: Duration);
            state A { machine oven: Oven() { update(dt); } done => End { at("end"); } }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "10:end");
}

#[test]
fn nothing_wakes_the_machine_for_a_when_or_a_refused_after() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            state A {
                execute { at(format!("{dt:?}")); }
                when now() > 50 => End;
                after 10ms if now() > 50 => End;
            }
            final End;
        }
    }
    let status = paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logs(status, "0:0ns 10:0ns"), Status::Running);
}

#[test]
fn sources_that_are_ready_together_take_turns() {
    state_machine! {
        async machine M {
            events { Poke }
            await ready(()) { log("root"); }
            on Poke { log("event"); }
            parallel Both {
                state Left { await ready(()) { log("a"); } await pending::<()>() {} await ready(()) { log("b"); } }
                state Right { await ready(()) { log("c"); } }
            }
        }
    }
    let flood = || at_once(std::iter::repeat_with(|| MEvent::Poke));
    let mut m = M::unstarted();
    assert_eq!(
        each(11, || finish(m.step(&mut flood()))),
        "|root|a|b|c|event|root|a|b|c|event"
    );
    poll_times(1, M::unstarted().drive(&mut flood()));
    assert!(logged().starts_with("root a b c event root a b c event"));
}

#[test]
fn sources_that_become_ready_together_take_turns() {
    state_machine! {
        async machine M { state A { await nap(10) { at("a"); } await nap(10) { at("b"); } } }
    }
    paused(cut_after(45, M::unstarted().drive()));
    assert_eq!(logged(), "10:a 20:b 30:a 40:b");
}

#[test]
fn the_machine_goes_on_when_the_stream_ends() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events<'a> { Say(&'a str) }
            state A { on Say(text) { at(text); } every 10ms { at("tick"); } after 25ms => End; }
            final End;
        }
    }
    let text = String::from("hello");
    let events: &mut (dyn Stream<Item = MEvent<'_>> + Unpin) = &mut at_once([MEvent::Say(&text)]);
    paused(async { M::unstarted().drive(&mut TokioClock::new(), events).await });
    assert_eq!(logged(), "0:hello 10:tick 20:tick");
}

#[test]
fn an_error_ends_drive_after_its_turn_and_it_can_be_called_again() {
    state_machine! {
        async machine M {
            events { Fail(u8), Go }
            error: u8;
            on_error 0 { log("caught"); }
            state A { on Fail(code) { return Err(code); } on Go => B { return Err(8); } execute { log("update"); } }
            state B { execute { return Err(9); } when true => End; }
            final End;
        }
    }
    let mut m = M::unstarted();
    let mut events = at_once([
        MEvent::Fail(0),
        MEvent::Fail(1),
        MEvent::Fail(2),
        MEvent::Go,
    ]);
    assert_eq!(
        logs(finish(m.drive(&mut events)), "update caught update update"),
        Err(1)
    );
    assert_eq!(logs(finish(m.step(&mut events)), "update"), Err(2));
    assert_eq!(
        (finish(m.drive(&mut events)), m.state()),
        (Err(8), MState::End)
    );
    assert_eq!(finish(m.drive(&mut events)), Ok(Status::Finished));
}

#[test]
fn the_names_of_the_context_and_of_update_do_not_clash_with_those_of_drive() {
    fn limit() -> u8 {
        1
    }
    state_machine! {
        async machine M(clock: u8, events: &mut Vec<u8>) {
            update(limit: u8, dt: Duration);
            events { Poke }
            on Poke {}
            state A { await n = ready(limit()) { events.push(n + limit() + clock); } when events.len() == usize::from(limit) => End; }
            final End;
        }
    }
    let mut seen = Vec::new();
    finish(M::unstarted().drive(5, &mut seen, 2, &mut Leaping::default(), &mut at_once([])));
    assert_eq!(seen, [7, 7]);
}

#[test]
fn an_event_may_borrow_a_generic_type() {
    enum Order<'a, T> {
        Job(&'a T, u8),
    }
    state_machine! {
        async machine Borrowing<T: std::fmt::Display> {
            events: Order<'_, T>;
            state Only { on Order::Job(job, copies) { log(format!("{job}x{copies}")); } }
        }
    }
    finish(Borrowing::unstarted().drive(&mut at_once([Order::Job(&"a", 2)])));
    assert_eq!(logged(), "ax2");
}

#[test]
fn a_transition_in_every_update_starves_neither_the_stream_nor_a_future() {
    state_machine! {
        async machine M(signal: u64) {
            update(dt: Duration);
            events { Quit }
            on Quit => End { log("event"); }
            await async { if signal > 0 { pending::<()>().await } } => End { log("future"); }
            state Late { enter { nap(10).await; } after 0ms => Polled; }
            state Polled { when true => Late; }
            final End;
        }
    }
    state_machine! {
        async machine Jobs {
            update(dt: Duration);
            events { Quit }
            on Quit => End { log("event"); }
            every 5ms => Job;
            state Job { enter { nap(10).await; } async { nap(1).await; } }
            final End;
        }
    }
    for (signal, expected) in [(1, "event"), (0, "future")] {
        paused(async {
            let (mut m, mut clock) = (M::unstarted(), TokioClock::new());
            let quit = &mut timed((signal > 0).then_some((50, MEvent::Quit)));
            let driven = tokio::time::timeout(ms(1000), m.drive(signal, &mut clock, quit));
            assert!(driven.await.is_ok());
        });
        assert_eq!(logged(), expected);
    }
    paused(async {
        let quit = &mut timed([(50, JobsEvent::Quit)]);
        let (mut jobs, mut clock) = (Jobs::unstarted(), TokioClock::new());
        let driven = tokio::time::timeout(ms(1000), jobs.drive(&mut clock, quit));
        assert!(driven.await.is_ok());
    });
    assert_eq!(logged(), "event");
}
