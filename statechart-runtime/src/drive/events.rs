//! Taking events from the stream.

use core::pin::Pin;
use core::task::{Context, Poll, ready};

use futures_core::Stream;

use crate::machine::{Expiry, Leaves, Shape};

/// What becomes of an event that arrives while an `await` rule or an `async` block waits.
#[derive(Clone, Copy)]
pub enum Sorted {
    /// Some of the user's code has to run.
    Wake,
    /// This rule, a `defer` without a guard, keeps it.
    Defer(usize, Expiry),
    Drop,
}

/// What the regions between them make of an event. `of_state` says what one state's own rules do, if they match.
#[inline]
pub fn sort<S: Shape, const R: usize>(
    leaves: Leaves<S, R>,
    mut of_state: impl FnMut(usize) -> Option<Sorted>,
) -> Sorted {
    let mut sorted = Sorted::Drop;
    for (slot, leaf) in leaves.each().into_iter().enumerate() {
        let path = S::ancestry(leaf)
            .chain([0])
            .take_while(|_| slot == 0 || leaf != 0);
        match ({ path }.find_map(&mut of_state), sorted) {
            (Some(Sorted::Wake), _) => return Sorted::Wake,
            (Some(first), Sorted::Drop) => sorted = first,
            _ => {}
        }
    }
    sorted
}

/// The next event that `sort` hands back, or `None` if there will be no more. `stream` becomes `None` at its end,
/// past which it may not be polled.
#[inline]
pub fn poll_event<S: Stream + Unpin + ?Sized>(
    context: &mut Context<'_>,
    stream: &mut Option<&mut S>,
    sort: impl FnOnce(S::Item) -> Option<S::Item>,
) -> Poll<Option<S::Item>> {
    let Some(open) = stream else {
        return Poll::Ready(None);
    };
    let Some(event) = ready!(Pin::new(&mut **open).poll_next(context)) else {
        *stream = None;
        return Poll::Ready(None);
    };
    if let Some(event) = sort(event) {
        return Poll::Ready(Some(event));
    }
    // One event for each poll, so that a flood holds up neither the futures nor other tasks.
    context.waker().wake_by_ref();
    Poll::Pending
}
