//! The wait of one turn.

use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::Stopwatch;
use super::order::{EVENTS, Order};
use crate::clock::Clock;
use crate::machine::Nanos;

/// One in so many polls of a wait begins with the events, and so ends with the `async` block. On
/// tokio a busy block uses up the task's budget, and what is polled after it never looks ready.
const POLLS_PER_REORDER: u8 = 16;

/// What has ended a wait.
pub enum Woke<V, E> {
    Source(Fired<V>),
    Event(E),
    Alarm,
    /// Nothing ever could.
    Never,
}

/// An `await` rule or an `async` block whose future has ended.
pub enum Fired<V> {
    /// Its number, and whether it has ended without an error.
    Plain(u16, bool),
    /// The result of a rule that binds it, in a tree of `Result`s that tells which rule.
    Bound(V),
}

/// What a turn waits for, besides events.
pub struct Awaited {
    pub deadline: Nanos,
    /// Whether any `await` rule or `async` block is active.
    pub has_sources: bool,
    /// Whether to go on waiting when nothing can end the wait.
    pub is_patient: bool,
}

/// Waits for the first of `sources`, the next event and the deadline, which loses a tie.
#[inline]
pub fn wait<'a, V, E, C: Clock>(
    order: &Order,
    awaited: Awaited,
    mut sources: Pin<&mut impl Future<Output = Fired<V>>>,
    mut poll_event: impl FnMut(&mut Context<'_>, &mut Stopwatch<'a, C>) -> Poll<Option<E>>,
    clock: &mut Stopwatch<'a, C>,
    mut sleep: Pin<&mut Option<C::Sleep>>,
) -> impl Future<Output = Woke<V, E>> {
    let usual_first = order.first();
    let mut polls = 0u8;
    poll_fn(move |context| {
        // Setting an alarm is slow, so it comes last, unless busy sources might use up the task's budget first.
        let is_alarm_first = awaited.has_sources && polls % 2 == 1;
        let has_rung = is_alarm_first
            && clock
                .poll_alarm(awaited.deadline, sleep.as_mut(), context)
                .is_ready();
        polls = (polls + 1) % POLLS_PER_REORDER;
        let first = if polls == 0 { EVENTS } else { usual_first };
        let mut has_events = true;
        for is_second_pass in [false, true] {
            order.begin_pass(first, is_second_pass);
            if awaited.has_sources
                && let Poll::Ready(fired) = sources.as_mut().poll(context)
            {
                return Poll::Ready(Woke::Source(fired));
            }
            let event = order.poll_with(EVENTS, || match poll_event(context, clock) {
                Poll::Ready(Some(event)) => Poll::Ready(event),
                poll => {
                    has_events = poll.is_pending();
                    Poll::Pending
                }
            });
            if let Poll::Ready(event) = event {
                return Poll::Ready(Woke::Event(event));
            }
        }
        order.begin_pass(usual_first, false);
        order.end_poll();
        if has_rung
            || !is_alarm_first
                && clock
                    .poll_alarm(awaited.deadline, sleep.as_mut(), context)
                    .is_ready()
        {
            Poll::Ready(Woke::Alarm)
        } else if has_events
            || awaited.has_sources
            || awaited.is_patient
            || awaited.deadline != Nanos::NEVER
        {
            Poll::Pending
        } else {
            Poll::Ready(Woke::Never)
        }
    })
}

/// Lets the executor run its other tasks once.
#[inline]
pub fn yield_now() -> impl Future<Output = ()> {
    let mut has_yielded = false;
    poll_fn(move |context| {
        if core::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
}
