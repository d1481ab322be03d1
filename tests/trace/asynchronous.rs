//! Async machines report what others do.

use std::collections::VecDeque;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::thread;

use statechart_runtime::clock::TokioClock;
use tokio::time::sleep;

use crate::support::*;

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    runtime.block_on(future)
}

struct Events<E>(VecDeque<E>);

impl<E: Unpin> futures_core::Stream for Events<E> {
    type Item = E;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<E>> {
        Poll::Ready(self.0.pop_front())
    }
}

/// Is pending once.
async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|_| match std::mem::replace(&mut has_paused, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
    .await;
}

#[test]
fn the_same_chart_reports_the_same_steps() {
    macro_rules! both {
        ($($body:tt)*) => {
            state_machine! { machine Plain(go: bool) { events: u8; $($body)* } }
            state_machine! { async machine Waiting(go: bool) { events: u8; $($body)* } }
        };
    }
    both! {
        state A { defer 2; on 0 if false => B; on 1 => B { raise!(3); } }
        parallel B { state B1 { on 2 {} } state B2 { after 1 frame => push C; } }
        state C { on 4 => End; }
        final End;
    }
    let plain = steps(|| {
        let mut m = Plain::new(true);
        for event in [0, 2, 1, 4, 4] {
            m.send(true, event);
            m.update(true);
        }
    });
    let waiting = steps(|| {
        block_on(async {
            let mut m = Waiting::new(true).await;
            for event in [0, 2, 1, 4, 4] {
                m.send(true, event).await;
                m.update(true).await;
            }
        });
    });
    assert!(plain.contains("deferred event 2") && plain.contains("finished in End"));
    assert_eq!(waiting, plain);
}

#[test]
fn a_driven_machine_reports_the_events_that_do_not_wake_it() {
    state_machine! {
        async machine M {
            update(dt: Duration);
            events: char;
            state Connecting { async { sleep(ms(5)).await; goto!(Online) } defer 's'; }
            state Online { on 's' {} await () = sleep(ms(5)) => Closed; }
            final Closed;
        }
    }
    let all = steps(|| {
        block_on(async {
            let mut events = Events(['x', 's'].into());
            M::new()
                .await
                .drive(&mut TokioClock::new(), &mut events)
                .await;
        });
    });
    assert_eq!(
        all,
        "enter Connecting; event 'x'; ignored 'x' in Connecting: no rule matches; \
         event 's'; fire `defer 's'`; deferred 's'; take `goto!(Online)`; exit Connecting; enter Online; \
         deferred event 's'; fire `on 's'`; handled 's'; \
         fire `await () = sleep(ms(5))`; take `=> Closed`; exit Online; enter Closed; finished in Closed"
    );
}

#[test]
fn a_report_has_the_time_that_the_clock_has_given() {
    state_machine! { async machine M { update(dt: Duration); state A { await sleep(ms(70)) {} } } }
    let report = block_on(async {
        let mut m = M::new().await;
        let mut clock = TokioClock::new();
        m.step(&mut clock).await;
        m.step(&mut clock).await;
        m.report()
    });
    assert_eq!(report.state("A").unwrap().elapsed, Some(ms(70)));
}

state_machine! {
    async machine Slow { events { Go } state A { on Go => B { pause().await; } } state B; }
}

fn poll<T>(future: Pin<&mut impl Future<Output = T>>) -> Poll<T> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

#[test]
fn a_step_may_end_on_another_thread() {
    let mut m = block_on(Slow::new());
    let mut send = pin!(m.send(SlowEvent::Go));
    assert_eq!(
        steps(|| poll(send.as_mut())),
        "event Go; fire `on Go`; take `=> B`; exit A"
    );
    let rest = thread::scope(|scope| scope.spawn(|| steps(|| poll(send))).join());
    assert_eq!(rest.unwrap(), "enter B; handled Go");
}

#[test]
fn a_future_dropped_in_a_transition_reports_the_finish() {
    let mut m = block_on(Slow::new());
    assert_eq!(
        steps(|| poll(pin!(m.send(SlowEvent::Go))).is_ready()),
        "event Go; fire `on Go`; take `=> B`; exit A; finished"
    );
}
