//! `await` rules.

use std::pin::Pin;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::support::*;

in_settings! {
    mod interrupting: flat nested regions stacked;
    machine M();
    root { update(dt: Duration); events { Poke, Leave, Unknown } final End; }
    body {
        state A {
            let _kept: Noisy = Noisy("data");
            await work("a", 10) => B;
            on Poke { at("poke"); }
            on Leave => End;
            exit { at("<A"); }
        }
        state B {
            await work("b", 10) => A;
            every 4ms { at("tick"); }
            after 9ms => End;
        }
    }
    tests {
        #[test]
        fn the_future_is_made_again_only_after_other_code_has_run() {
            let events = [(3, MEvent::Poke), (5, MEvent::Unknown)];
            paused(async { M::unstarted().drive(&mut TokioClock::new(), &mut timed(events)).await });
            assert_eq!(
                logged(),
                "0:a( 3:a! 3:poke 3:a( 13:) 13:<A -data \
                 13:b( 17:b! 17:tick 17:b( 21:b! 21:tick 21:b( 22:b!"
            );
        }

        #[test]
        fn the_future_is_dropped_before_the_exit() {
            paused(async { M::unstarted().drive(&mut TokioClock::new(), &mut timed([(3, MEvent::Leave)])).await });
            assert_eq!(logged(), "0:a( 3:a! 3:<A -data");
        }

        #[test]
        fn only_drive_and_step_make_the_future() {
            paused(async {
                let mut m = M::new().await;
                m.update(ms(50)).await;
                m.send(MEvent::Poke).await;
                assert_eq!(logged(), "0:poke");
            });
        }
    }
}

struct Ports {
    left: UnboundedReceiver<(u8, String)>,
    right: UnboundedReceiver<u8>,
}

in_settings! {
    mod binding: flat nested regions stacked;
    machine M(ports: &mut Ports);
    root { error: &'static str; final End(pub text: String, pub sum: u8); }
    body {
        state Summing {
            let sum: u8 = 0;
            await number = ports.right.recv() { *sum += number.ok_or("closed")?; }

            state First {
                await (_, text) = async { ports.left.recv().await.unwrap() } => Second(text) { log("action"); }
                exit { log("<First"); }
            }
            state Second(text: String) {
                await mut next = ports.left.recv() {
                    let (0, more) = next.take().unwrap() else { return Ok(()) };
                    goto!(End(format!("{text} {}", later(more).await), *sum))
                }
            }
        }
    }
    tests {
        #[test]
        fn blocks_and_arguments_see_the_result_and_futures_share_the_context() {
            let (to_left, left) = unbounded_channel();
            let (to_right, right) = unbounded_channel();
            for (number, text) in [(1, "one"), (2, "two"), (0, "three")] {
                to_left.send((number, text.into())).unwrap();
            }
            to_right.send(3).unwrap();
            to_right.send(4).unwrap();
            let mut m = M::unstarted();
            paused(m.drive(&mut Ports { left, right })).unwrap();
            let end = m.data::<MEndData>().unwrap();
            assert_eq!(logs((end.text.as_str(), end.sum), "<First action"), ("one three", 7));
        }

        #[test]
        fn an_error_in_the_block_is_returned() {
            let (_to_left, left) = unbounded_channel();
            let (_, right) = unbounded_channel();
            let mut m = M::unstarted();
            assert_eq!(paused(m.drive(&mut Ports { left, right })), Err("closed"));
            assert!(m.is_in(First));
        }
    }
}

struct Counter(u32);

impl Counter {
    async fn next(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }

    async fn peek(&self) -> u32 {
        self.0
    }
}

#[test]
fn futures_that_wait_together_borrow_as_the_branches_of_select_do() {
    state_machine! {
        async machine M {
            let shared: Counter = Counter(100);
            await seen = shared.peek() { log(format!("root{seen}")); }
            parallel Both {
                let pair: (Counter, Counter) = (Counter(0), Counter(10));
                state Left {
                    let own: Counter = Counter(20);
                    await n = pair.0.next() { log(n); }
                    await n = own.next() { log(n); }
                }
                state Right {
                    state One { await n = pair.1.next() => Two(n); }
                    state Two(first: u32) {
                        await n = async { pair.1.next().await + shared.peek().await + *first } { log(n); }
                    }
                }
            }
        }
    }
    let mut m = finish(M::new());
    assert_eq!(
        each(9, || finish(m.step())),
        "|root100|1|21||123|root100|2|22"
    );
}

#[test]
fn the_arguments_are_evaluated_before_the_exit_and_may_take_data() {
    state_machine! {
        async machine M {
            state A {
                let kept: Noisy = Noisy("kept");
                await (got, _spare) = ready((Noisy("got"), Noisy("spare"))) => B(noted("argument", got), take!(kept));
                exit { kept.touch(); }
            }
            final B(_got: Noisy, _kept: Noisy);
        }
    }
    let mut m = M::unstarted();
    finish(m.drive());
    let log = logged();
    assert_eq!(log.replace(" -spare", ""), "argument kept");
    assert_eq!(log.matches("-spare").count(), 1);
    drop(m);
    assert_eq!(logged(), "-got -kept");
}

#[test]
fn a_rule_is_followed_by_always_rules_and_raised_events() {
    state_machine! {
        async machine M {
            events { Echo }
            state A {
                let count: u8 = 0;
                await later(()) { *count += 1; raise!(Echo); }
                always if *count == 1 => B;
            }
            state B { on Echo => End; }
            final End;
        }
    }
    let mut m = finish(M::new());
    let statuses = [(); 2].map(|()| finish(m.step(&mut at_once([]))));
    assert_eq!(statuses, [Status::Running, Status::Finished]);
}

#[test]
fn it_takes_any_target_and_the_stack_may_refuse_it() {
    state_machine! {
        async machine M {
            stack 2;
            on_fault(_) { log("fault"); }
            on_transition(_, to) { log(to); }
            state A { await ready(()) => push B(1); }
            state B(depth: u8) {
                let has_tried: bool = false;
                await n = async { if *has_tried { pending().await } else { *has_tried = true; *depth } } => push B(noted("argument", n + 1));
                await ready(()) => pop;
            }
        }
    }
    let mut m = finish(M::new());
    assert_eq!(each(5, || finish(m.step())), "|B|fault|A|B");
}

#[test]
fn it_takes_what_await_takes_and_reads_the_state() {
    async fn borrowing(_: &str) {}

    struct Later;

    impl IntoFuture for Later {
        type Output = u8;
        type IntoFuture = std::future::Ready<u8>;

        fn into_future(self) -> Self::IntoFuture {
            ready(5)
        }
    }

    state_machine! {
        async machine M {
            update(dt: Duration);
            state A { await Later => Named; }
            state Named { await borrowing(&String::from("a temporary")) => B; }
            state B { await seen = ready((in_state!(B), frame!(), elapsed!(), previous!())) { log(format!("{seen:?}")); goto!(End) } }
            final End;
        }
    }
    paused(async { M::unstarted().drive(&mut TokioClock::new()).await });
    assert_eq!(logged(), "(true, 1, 0ns, Some(Named))");
}

#[test]
fn the_future_and_the_block_see_an_inner_machine() {
    state_machine! { machine Lamp { state Dark; } }
    state_machine! {
        async machine M {
            state A { machine lamp: Lamp(); await seen = later(lamp.state()) { log(seen == lamp.state()); goto!(End) } }
            final End;
        }
    }
    finish(M::unstarted().drive());
    assert_eq!(logged(), "true");
}

#[test]
fn a_defer_drops_the_future_only_if_it_has_a_guard() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Plain, Brief, Guarded }
            state A {
                await work("a", 10) => B;
                defer Plain;
                defer Brief for 2ms;
                defer Guarded if now() > 0;
            }
            state B { on Plain { at("plain"); } on Brief { at("brief"); } on Guarded { at("guarded"); } after 1ms => End; }
            final End;
        }
    }
    for (event, expected) in [
        ((3, MEvent::Plain), "0:a( 10:) 10:plain"),
        ((3, MEvent::Brief), "0:a( 10:)"),
        ((9, MEvent::Brief), "0:a( 10:) 10:brief"),
        ((3, MEvent::Guarded), "0:a( 3:a! 3:a( 13:) 13:guarded"),
    ] {
        paused(async {
            M::unstarted()
                .drive(&mut TokioClock::new(), &mut timed([event]))
                .await
        });
        assert_eq!(logged(), expected);
    }
}

#[test]
fn a_future_that_is_ready_on_its_second_poll_is_not_starved() {
    state_machine! {
        async machine M {
            events { Ping }
            await later(()) => End;
            state A { on Ping { log("ping"); } }
            final End;
        }
    }
    let mut flood = at_once(std::iter::repeat_with(|| MEvent::Ping));
    assert_eq!(
        logs(finish(M::unstarted().drive(&mut flood)), ""),
        Status::Finished
    );
}

#[test]
fn jobs_in_the_data_of_two_regions_each_run_once() {
    type Job = Pin<Box<dyn Future<Output = ()>>>;
    state_machine! {
        async machine M {
            update(dt: Duration);
            events { Poke }
            on Poke { at("poke"); }
            parallel Both {
                done => End;
                state Left { state A { let job: Job = Box::pin(work("a", 10)); await job => DoneA; } final DoneA; }
                state Right { state B { let job: Job = Box::pin(work("b", 20)); await job => DoneB; } final DoneB; }
            }
            final End;
        }
    }
    paused(async {
        let (mut m, mut clock) = (M::unstarted(), TokioClock::new());
        let mut events = timed([(5, MEvent::Poke)]);
        cut_after(7, m.drive(&mut clock, &mut events)).await;
        m.drive(&mut clock, &mut events).await
    });
    assert_eq!(logged(), "0:a( 0:b( 5:poke 10:) 20:)");
}
