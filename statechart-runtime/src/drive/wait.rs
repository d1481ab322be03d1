//! The wait of one turn.

use core::future::poll_fn;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::{Order, Stopwatch, Turns};
use crate::clock::Clock;
use crate::machine::Nanos;

/// One in so many polls of a wait reads the clock and begins with the events, and so ends with the `async` block.
/// On tokio a busy block uses up the task's budget, and what is polled after it never looks ready.
const POLLS_PER_REORDER: u8 = 16;

/// What has ended a wait.
pub enum Woke<V, E> {
    Source(u16, Fired<V>),
    Event(E),
    Alarm,
    /// Nothing ever could.
    Never,
}

/// How the future of an `await` rule or an `async` block has ended.
pub enum Fired<V> {
    /// Whether it has ended without an error.
    Plain(bool),
    /// The result of a rule that binds it, in a tree of `Result`s that tells which rule.
    Bound(V),
}

impl<V> Fired<V> {
    #[inline]
    pub fn map<W>(self, wrap: impl FnOnce(V) -> W) -> Fired<W> {
        match self {
            Self::Plain(is_ok) => Fired::Plain(is_ok),
            Self::Bound(result) => Fired::Bound(wrap(result)),
        }
    }
}

/// What a turn waits for, besides events.
pub struct Awaited {
    pub deadline: Nanos,
    /// Whether any `await` rule or `async` block is active.
    pub has_sources: bool,
    /// Whether to go on waiting when nothing can end the wait.
    pub is_patient: bool,
}

/// Waits for the first of `sources`, which gives its number, the next event and the deadline, which loses a tie.
#[inline]
pub fn wait<'a, const HAS_EXPIRY: bool, V, E, C: Clock>(
    turns: &mut Turns,
    order: &Order,
    awaited: Awaited,
    mut sources: Pin<&mut impl Future<Output = (u16, Fired<V>)>>,
    mut poll_event: impl FnMut(&mut Context<'_>, &mut Stopwatch<'a, C>) -> Poll<Option<E>>,
    clock: &mut Stopwatch<'a, C>,
    mut sleep: Pin<&mut Option<C::Sleep>>,
) -> impl Future<Output = Woke<V, E>> {
    turns.begin_wait();
    let deadline = clock.since_lap(awaited.deadline);
    let waits_without_events =
        awaited.has_sources || awaited.is_patient || deadline != Nanos::NEVER;
    let mut until_reorder = POLLS_PER_REORDER;
    // A new future is polled twice, since some are never ready at once, and would lose to every event.
    let mut polls = 2;
    poll_fn(move |context| {
        let mut first = turns.first;
        until_reorder -= 1;
        if until_reorder == 0 {
            (first, until_reorder) = (u16::MAX, POLLS_PER_REORDER);
            clock.read();
        }
        let mut may_wake = waits_without_events;
        let mut pass = [core::mem::replace(&mut polls, 1), 0];
        loop {
            order.begin_pass(first, pass);
            if awaited.has_sources
                && let Poll::Ready((source, fired)) = sources.as_mut().poll(context)
            {
                turns.first = source + 1;
                return Poll::Ready(Woke::Source(source, fired));
            }
            if pass[0] == 0 {
                break;
            }
            match poll_event(context, clock) {
                Poll::Ready(Some(event)) => {
                    turns.first = 0;
                    return Poll::Ready(Woke::Event(event));
                }
                poll => may_wake |= poll.is_pending(),
            }
            pass = [0, pass[0]];
        }
        if !may_wake {
            return Poll::Ready(Woke::Never);
        }
        clock
            .poll_alarm::<HAS_EXPIRY>(deadline, sleep.as_mut(), context)
            .map(|()| Woke::Alarm)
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
