//! Timers under `drive`.

use crate::support::*;

in_settings! {
    mod slow_blocks: flat nested regions stacked;
    machine M();
    root { update(dt: Duration); events { Go, Slow(u64) } final End; }
    body {
        on Slow(length) { nap(length).await; }
        state A {
            exit { nap(30).await; }
            on Go => B;
            after 100ms => B;
        }
        state B {
            enter { nap(30).await; at(">B"); }
            every 20ms { at(format!("tick{}", elapsed!().as_millis())); nap(7).await; }
            after 70ms => End { at("end"); }
        }
    }
    tests {
        fn run<const N: usize>(events: [(u64, MEvent); N]) -> String {
            paused(async { M::unstarted().drive(&mut TokioClock::new(), &mut timed(events)).await });
            logged()
        }

        #[test]
        fn a_clock_starts_when_the_entry_is_complete_and_every_does_not_drift() {
            assert_eq!(run([]), "160:>B 180:tick20 200:tick40 220:tick60 230:end");
            assert_eq!(run([(10, MEvent::Go)]), "70:>B 90:tick20 110:tick40 130:tick60 140:end");
        }

        #[test]
        fn the_time_that_a_block_takes_counts_for_the_states_that_stay() {
            assert_eq!(run([(10, MEvent::Slow(50))]), run([]));
            assert!(run([(10, MEvent::Slow(500))]).starts_with("570:>B"));
        }

        #[test]
        fn an_event_beats_a_timer_that_is_due() {
            assert!(run([(100, MEvent::Slow(5))]).starts_with("165:>B"));
        }

        #[test]
        fn time_counts_between_calls() {
            paused(async {
                let mut m = M::unstarted();
                let mut clock = TokioClock::new();
                m.step(&mut clock, &mut timed([])).await;
                nap(20).await;
                for _ in 0..3 {
                    cut_after(15, m.drive(&mut clock, &mut timed([]))).await;
                    nap(5).await;
                }
                m.drive(&mut clock, &mut timed([])).await;
            });
            assert_eq!(logged(), run([]));
        }

        #[test]
        fn a_state_that_send_has_entered_is_not_charged_for_the_time_before() {
            paused(async {
                let mut m = M::unstarted();
                let mut clock = TokioClock::new();
                m.step(&mut clock, &mut timed([])).await;
                nap(10).await;
                m.send(MEvent::Go).await;
                m.drive(&mut clock, &mut timed([])).await;
            });
            assert_eq!(logged(), run([(10, MEvent::Go)]));
        }
    }
}

#[test]
fn a_clock_that_is_older_than_the_machine_makes_no_timer_early() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            enter { nap(40).await; }
            after 50ms => End { at("end"); }
            state A { after 10ms { at("a"); } }
            final End;
        }
    }
    paused(async {
        let mut clock = TokioClock::new();
        nap(60).await;
        M::new().await.drive(&mut clock).await;
    });
    assert_eq!(logged(), "110:a 150:end");
}

#[test]
fn what_a_new_state_does_after_its_entry_counts_on_its_clock() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Go, Later }
            state A { defer Later; on Go => B; }
            state B { on Later { nap(20).await; } execute { if frame!() == 1 { nap(20).await; } } after 100ms => End { at("end"); } }
            final End;
        }
    }
    let events = [(0, MEvent::Later), (10, MEvent::Go)];
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut timed(events))
            .await
    });
    assert_eq!(logged(), "110:end");
}

#[test]
fn a_covered_state_is_not_charged_for_the_slow_exit_of_its_cover() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Open }
            state Game { on Open => push Menu; after 100ms => End { at("end"); } }
            state Menu { exit { nap(500).await; } after 10ms => pop; }
            final End;
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut timed([(30, MEvent::Open)]))
            .await
    });
    assert_eq!(logged(), "610:end");
}

#[test]
fn the_waits_of_a_run_wake_the_machine() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            state A { enter { nap(100).await; } run { at("start"); wait!(30ms); at("middle"); wait!(5ms); } done => End { at("end"); } }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "100:start 130:middle 135:end");
}

#[test]
fn a_wait_of_a_run_that_begins_after_a_slow_block_is_not_early() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            state A {
                execute { if frame!() == 1 { nap(100).await; } }
                run { at("start"); wait!(30ms); }
                done => End { at("end"); }
            }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "100:start 130:end");
}

#[test]
fn the_timer_of_an_inner_machine_that_moves_after_a_slow_block_is_not_early() {
    state_machine! {
        machine Lamp {
            update(dt: Duration);
            state Cold { when true => On { at("on"); } }
            state On { after 30ms => Off { at("off"); } }
            final Off;
        }
    }
    state_machine! {
        async machine M {
            update(dt: Duration);
            state Lit { execute { if frame!() == 1 { nap(100).await; } } machine lamp: Lamp() { update(dt); } done => End; }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "100:on 130:off");
}

#[test]
fn a_flood_of_events_does_not_hold_up_a_timer() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Noise }
            state A { on Noise { nap(1).await; } after 10ms => End { at("end"); } }
            final End;
        }
    }
    let mut flood = at_once(std::iter::repeat_with(|| MEvent::Noise));
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut flood)
            .await
    });
    assert_eq!(logged(), "10:end");
}

#[test]
fn the_longest_timer_can_be_waited_for() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            state A { async { work("job", 10).await; } done => End; after (Duration::MAX) => End; }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "0:job( 10:)");
}

#[test]
fn an_event_that_is_kept_for_a_while_is_not_aged_by_the_block_that_raised_it() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Load, Fire }
            state Cooling { on Load { nap(60).await; raise!(Fire); } defer Fire for 50ms; after 70ms => Armed; }
            state Armed { on Fire { at("fire"); } }
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut at_once([MEvent::Load]))
            .await
    });
    assert_eq!(logged(), "70:fire");
}

#[test]
fn an_inner_timer_does_not_count_the_block_that_raised_its_event() {
    enum Wire {
        Connect,
        Connected,
    }
    state_machine! {
        machine Port {
            update(dt: Duration);
            events: Wire;
            state Idle { on Wire::Connected => Settling; }
            state Settling { after 100ms => Up { at("up"); } }
            final Up;
        }
    }
    state_machine! {
        async machine M {
            update(dt: Duration);
            events: Wire;
            state A { machine port: Port() { update(dt); events; } on Wire::Connect { nap(90).await; raise!(Wire::Connected); } }
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut at_once([Wire::Connect]))
            .await
    });
    assert_eq!(logged(), "190:up");
}

#[test]
fn time_reaches_a_sequence_that_is_run_by_name() {
    statechart_runtime::sequence! { fn blink() |_context: &mut ()| { wait!(30ms); at("blink"); } }
    state_machine! {
        async machine M(context: &mut ()) {
            update(dt: Duration);
            state A {
                let stored: blink = blink();
                let boxed: Box<blink> = Box::new(blink());
                run { run!(stored); run!(boxed); }
            }
        }
    }
    paused(async { M::unstarted().drive(&mut (), &mut TokioClock::new()).await });
    assert_eq!(logged(), "30:blink 60:blink");
}

#[test]
fn a_wait_counts_on_while_another_region_is_slow_and_begins_waits() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            parallel Both {
                state Busy { run { loop { wait!(1 frame); wait!(0s); } } execute { nap(50).await; } every 10ms {} }
                state Watch { run { wait!(1s); at("end"); goto!(End) } }
            }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "1050:end");
}

#[test]
fn a_timer_counts_the_block_of_an_event_that_its_entry_raised() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Save }
            state Idle { after 10ms => Pulse { raise!(Save); } }
            state Pulse { on Save { nap(80).await; } after 100ms => End { at("end"); } }
            final End;
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut at_once([]))
            .await
    });
    assert_eq!(logged(), "110:end");
}

#[test]
fn the_time_before_an_event_has_passed_when_it_is_handled_and_no_update_has_run() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Ask }
            state A { execute { at(format!("{dt:?}")); } on Ask { at(elapsed!().as_millis()); goto!(End) } }
            final End;
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut timed([(30, MEvent::Ask)]))
            .await
    });
    assert_eq!(logged(), "0:0ns 30:30");
}

#[test]
fn the_time_of_a_wait_that_is_dropped_is_in_the_machine() {
    state_machine! { async machine M { update(dt: Duration); state A { after 60ms => A; } } }
    let mut m = M::unstarted();
    paused(async { cut_after(59, m.drive(&mut TokioClock::new())).await });
    assert_eq!(m.next_deadline(), Some(ms(1)));
}

#[test]
fn the_update_after_a_slow_block_has_had_its_time() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Work }
            state Waiting {
                on Work { nap(300).await; }
                await async { if now() < 200 { pending().await } } => End { at("answer"); }
                execute { at(elapsed!().as_millis()); }
                after 100ms => End { at("timeout"); }
            }
            final End;
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut TokioClock::new(), &mut timed([(10, MEvent::Work)]))
            .await
    });
    assert_eq!(logged(), "0:0 310:310 310:timeout");
}
