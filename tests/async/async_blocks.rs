//! `async` blocks.

use crate::support::*;

in_settings! {
    mod never_restarted: flat nested stacked;
    machine M(length: u64);
    root { update(dt: Duration); events { Keep(u8), Key(u8), Junk(Noisy), Again } queue 2; on_fault(fault) { at(format!("{fault:?}")); } final End; }
    body {
        state Busy {
            async { work("job", length).await; }
            exit { at("<Busy"); }
            defer Keep(_);
            on Key(0) => End;
            on Again => Busy;
            done => Idle;
            after 100ms => End;
        }
        state Idle {
            on Keep(number) { at(number); }
            on Key(_) { at("key"); }
            after 10ms => End;
        }
    }
    tests {
        use MEvent::*;

        fn run<const N: usize>(length: u64, events: [(u64, MEvent); N]) -> String {
            paused(async { M::unstarted().drive(length, &mut TokioClock::new(), &mut timed(events)).await });
            logged()
        }

        #[test]
        fn it_goes_on_past_events_that_are_deferred_or_dropped() {
            let events = [(1, Keep(1)), (2, Junk(Noisy("junk"))), (3, Key(1)), (25, Key(1))];
            assert_eq!(run(20, events), "0:job( -junk 20:) 20:<Busy 20:1 25:key");
        }

        #[test]
        fn an_event_or_a_timer_drops_it_before_the_exit() {
            assert_eq!(run(20, [(5, Key(0))]), "0:job( 5:job! 5:<Busy");
            assert_eq!(run(200, []), "0:job( 100:job! 100:<Busy");
        }

        #[test]
        fn it_beats_a_timer_that_is_due_with_its_end() {
            assert_eq!(run(100, [(101, Key(1))]), "0:job( 100:) 100:<Busy 101:key");
        }

        #[test]
        fn it_runs_once_for_each_entry() {
            assert_eq!(run(20, [(5, Again)]), "0:job( 5:job! 5:<Busy 5:job( 25:) 25:<Busy");
        }

        #[test]
        fn no_event_is_lost_while_the_queue_is_full() {
            let events = [1, 2, 3, 4, 5].map(|number| (1, Keep(number)));
            assert_eq!(run(20, events), "0:job( 20:) 20:<Busy 20:1 20:2 20:3 20:4 20:5");
        }

        #[test]
        fn an_event_that_is_deferred_or_dropped_does_not_end_the_turn() {
            paused(async {
                let mut m = M::new(20).await;
                let mut clock = TokioClock::new();
                let mut events = timed([(1, Keep(1)), (2, Key(1))]);
                m.step(20, &mut clock, &mut events).await;
                assert_eq!(logged(), "");
                m.step(20, &mut clock, &mut events).await;
                assert_eq!(logged(), "0:job( 20:) 20:<Busy 20:1");
            });
        }

        #[test]
        fn with_on_fault_it_starts_again_after_drive_is_dropped() {
            paused(async {
                let mut m = M::unstarted();
                let mut clock = TokioClock::new();
                cut_after(5, m.drive(20, &mut clock, &mut timed([(1, Keep(1))]))).await;
                assert!(m.is_in(Busy));
                m.drive(20, &mut clock, &mut timed([])).await;
            });
            assert_eq!(logged(), "0:job( 5:job! 5:Interrupted 5:job( 25:) 25:<Busy 25:1");
        }
    }
}

#[derive(Clone, Copy)]
enum Ending {
    Reach,
    Return,
    Fail,
    Goto,
    Push,
}

state_machine! {
    async machine Ends(ending: Ending) {
        events { Raised }
        error: &'static str;
        state A {
            let runs: u8 = 0;
            async {
                *runs += 1;
                log(later(*runs).await);
                match ending {
                    Ending::Reach => {}
                    Ending::Return => return Ok(()),
                    Ending::Fail => later(Err("failed")).await?,
                    Ending::Goto => { raise!(Raised); goto!(B(later(7).await)) }
                    Ending::Push => goto!(push Menu),
                }
            }
            done { log("done"); }
            resume { log("resume"); }
        }
        state B(number: u8) { on Raised { log(format!("B{number}")); } }
        state Menu { async { log("menu"); } done => pop; }
    }
}

/// The log and the errors of driving until the machine has nothing left to do.
fn ended_by(ending: Ending) -> String {
    let mut m = Ends::unstarted();
    while let Err(error) = finish(m.drive(ending, &mut at_once([]))) {
        log(error);
    }
    assert_eq!(
        finish(m.drive(ending, &mut at_once([]))),
        Ok(Status::Running)
    );
    logged()
}

#[test]
fn it_runs_once_however_it_ends_and_only_its_end_fires_done() {
    assert_eq!(ended_by(Ending::Reach), "1 done");
    assert_eq!(ended_by(Ending::Return), "1 done");
    assert_eq!(ended_by(Ending::Fail), "1 failed");
    assert_eq!(ended_by(Ending::Goto), "1 B7");
    assert_eq!(ended_by(Ending::Push), "1 menu resume");
}

#[test]
fn its_error_goes_to_on_error() {
    state_machine! {
        async machine M {
            error: u8;
            on_error code => End(code);
            state A { async { later(Err(3u8)).await?; } done { log("done"); } }
            final End(pub code: u8);
        }
    }
    let mut m = M::unstarted();
    assert_eq!(logs(finish(m.drive()), ""), Ok(Status::Finished));
    assert_eq!(m.data::<MEndData>().unwrap().code, 3);
}

#[test]
fn what_it_has_raised_is_handled_when_it_ends_or_its_state_is_left() {
    state_machine! {
        async machine M(length: u64) {
            update(dt: Duration);
            events { Note(u8), Leave }
            state Job {
                async { raise!(Note(1)); nap(length).await; raise!(Note(2)); }
                defer Note(_);
                done => Next;
                on Leave => Next;
                after 50ms => Next;
            }
            state Next { on Note(number) { at(number); } after 1ms => End; }
            final End;
        }
    }
    for (length, leave_at, expected) in [(10, 99, "10:1 10:2"), (80, 99, "50:1"), (80, 20, "20:1")]
    {
        paused(async {
            let events = &mut timed([(leave_at, MEvent::Leave)]);
            M::unstarted()
                .drive(length, &mut TokioClock::new(), events)
                .await
        });
        assert_eq!(logged(), expected);
    }
}

#[test]
fn the_done_rule_reads_how_long_it_took() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            state Job { async { nap(20).await; } done { log(elapsed!().as_millis()); } }
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "20");
}

#[test]
fn an_inner_rule_hides_an_outer_one_that_would_restart_it() {
    state_machine! {
        async machine M {
            events { Poke(u8) }
            on Poke(number) { at(number); if number == 2 { goto!(End) } }
            state A { async { work("job", 10).await; } defer Poke(_); done => B; }
            state B;
            final End;
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut timed([(1, MEvent::Poke(1)), (2, MEvent::Poke(2))]))
            .await
    });
    assert_eq!(logged(), "0:job( 10:) 10:1 10:2");
}

#[test]
fn an_await_rule_gets_through_while_the_queue_is_full() {
    state_machine! {
        async machine M {
            events { Say }
            queue 2;
            await nap(50) => End;
            state A { async { work("job", 100).await; } defer Say; }
            final End;
        }
    }
    let left = paused(async {
        let mut events = timed([1, 2, 3, 4, 5].map(|time| (time, MEvent::Say)));
        M::unstarted().drive(&mut events).await;
        events.left.len()
    });
    assert_eq!(logs(left, "0:job( 50:job!"), 2);
}

#[test]
fn it_sorts_events_of_an_existing_type_by_their_patterns() {
    const QUIT: char = 'q';
    state_machine! {
        async machine M {
            events: char;
            on QUIT => End;
            state A { async { work("job", 10).await; } defer '0'..='9'; done => B; }
            state B { on key @ ('0'..='9' | 'x') { at(key); } }
            final End;
        }
    }
    paused(async {
        M::unstarted()
            .drive(&mut timed([(1, 'x'), (2, '7'), (11, 'x'), (12, 'q')]))
            .await
    });
    assert_eq!(logged(), "0:job( 10:) 10:7 11:x");
}

#[test]
fn a_flood_of_dropped_events_holds_up_neither_the_block_nor_other_tasks() {
    state_machine! {
        #[allow(unused)]
        async machine M {
            events { Noise }
            state A { async { for _ in 0..5 { later(()).await; } goto!(End) } }
            final End;
        }
    }
    let mut taken = 0;
    let mut flood = at_once(std::iter::repeat_with(|| MEvent::Noise).inspect(|_| taken += 1));
    finish(M::unstarted().drive(&mut flood));
    assert_eq!(taken, 4);
}

#[test]
fn a_block_that_uses_up_the_budget_of_its_task_can_still_be_cancelled() {
    struct Quits(tokio::sync::mpsc::Receiver<MEvent>);

    impl Stream for Quits {
        type Item = MEvent;

        fn poll_next(
            mut self: std::pin::Pin<&mut Self>,
            context: &mut std::task::Context<'_>,
        ) -> std::task::Poll<Option<MEvent>> {
            self.0.poll_recv(context)
        }
    }

    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Quit }
            state Busy {
                async {
                    for _ in 0..100_000 { tokio::task::consume_budget().await; }
                    panic!("nothing has got through");
                }
                on Quit => Quit;
                after 5ms => TimedOut;
            }
            final Quit;
            final TimedOut;
        }
    }
    for expected in [MState::Quit, MState::TimedOut] {
        let state = paused(async {
            let (sender, receiver) = tokio::sync::mpsc::channel(1);
            let task = tokio::spawn(async {
                let mut m = M::unstarted();
                m.drive(&mut TokioClock::new(), &mut Quits(receiver)).await;
                m.state()
            });
            for _ in 0..3 {
                tokio::task::yield_now().await;
            }
            match expected {
                MState::Quit => assert!(sender.try_send(MEvent::Quit).is_ok()),
                _ => tokio::time::advance(ms(10)).await,
            }
            task.await.unwrap()
        });
        assert_eq!(state, expected);
    }
}

#[test]
fn a_defer_of_a_whole_variant_hides_an_ancestors_rule_for_part_of_it() {
    state_machine! {
        async machine M {
            events: Option<u8>;
            on Some(1) { log("one"); }
            state Working { async { later(()).await; later(()).await; log("end"); } defer Some(_); done => Rested; }
            state Rested;
        }
    }
    finish(M::unstarted().drive(&mut at_once([Some(1)])));
    assert_eq!(logged(), "end one");
}
