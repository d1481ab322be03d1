//! The wait of one turn.

use core::future::{Pending, poll_fn};
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

use super::order::{EVENTS, Order};
use crate::clock::Clock;

/// One in so many polls of a wait begins with the events, and so ends with the `async` block. On
/// tokio a busy block uses up the task's budget, and what is polled after it never looks ready.
const POLLS_PER_REORDER: u8 = 16;

/// What has ended a wait.
pub enum Woke<W, E> {
    /// An `await` rule or an `async` block.
    Source(W),
    Event(E),
    Alarm,
}

/// The sleep until `deadline`, and whether that has come: a clock may take until its next tick to say so.
#[inline]
pub fn alarm<C: Clock>(clock: &C, deadline: Option<Duration>) -> (Option<C::Sleep>, bool) {
    let ahead = deadline.filter(|left| !left.is_zero());
    (ahead.map(|left| clock.sleep(left)), deadline != ahead)
}

/// For a machine without a clock.
pub const NO_ALARM: (Option<Pending<()>>, bool) = (None, false);

/// Waits for the first of `sources`, the next event and the alarm, which loses a tie.
#[inline]
pub fn wait<W, E>(
    order: &Order,
    mut sources: Pin<&mut impl Future<Output = W>>,
    mut poll_event: impl FnMut(&mut Context<'_>) -> Poll<E>,
    mut sleep: Pin<&mut Option<impl Future<Output = ()>>>,
    is_due: bool,
) -> impl Future<Output = Woke<W, E>> {
    let usual_first = order.first();
    let mut polls = 0;
    poll_fn(move |context| {
        // Polled before the sources can use up the task's budget.
        let sleep = sleep.as_mut().as_pin_mut();
        let has_rung = is_due || sleep.is_some_and(|sleep| sleep.poll(context).is_ready());
        polls = (polls + 1) % POLLS_PER_REORDER;
        let first = if polls == 0 { EVENTS } else { usual_first };
        for is_second_pass in [false, true] {
            order.begin_pass(first, is_second_pass);
            if let Poll::Ready(result) = sources.as_mut().poll(context) {
                return Poll::Ready(Woke::Source(result));
            }
            if let Poll::Ready(event) = order.poll_with(EVENTS, || poll_event(context)) {
                return Poll::Ready(Woke::Event(event));
            }
        }
        order.begin_pass(usual_first, false);
        if has_rung {
            Poll::Ready(Woke::Alarm)
        } else {
            Poll::Pending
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
