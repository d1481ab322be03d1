//! Taking events from the stream.

use core::pin::Pin;
use core::task::{Context, Poll, ready};

use futures_core::Stream;

/// What becomes of an event that arrives while an `async` block waits.
pub enum Sorted {
    /// Its rule leaves the block's state.
    Wake,
    Defer,
    Drop,
}

/// The next event that `sort` hands back. `stream` becomes `None` at its end, past which it may not
/// be polled.
#[inline]
pub fn poll_event<S: Stream + Unpin + ?Sized>(
    context: &mut Context<'_>,
    stream: &mut Option<&mut S>,
    sort: impl FnOnce(S::Item) -> Option<S::Item>,
) -> Poll<S::Item> {
    let Some(open) = stream else {
        return Poll::Pending;
    };
    match ready!(Pin::new(&mut **open).poll_next(context)).map(sort) {
        Some(Some(event)) => return Poll::Ready(event),
        // One event for each poll, so that a flood holds up neither the block nor other tasks.
        Some(None) => context.waker().wake_by_ref(),
        None => *stream = None,
    }
    Poll::Pending
}

/// For a machine without events.
#[inline]
pub fn no_event(_: &mut Context<'_>) -> Poll<core::convert::Infallible> {
    Poll::Pending
}
