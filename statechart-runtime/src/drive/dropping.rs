//! Telling that a machine's future has been dropped before its end.

use core::pin::Pin;
use core::task::{Context, Poll};

/// Runs `future`, with `is_suspended` set between its polls. That tells a dropped future from a panic.
#[inline]
pub fn watch<T>(
    future: Pin<&mut impl Future<Output = T>>,
    is_suspended: &mut bool,
) -> impl Future<Output = T> {
    Watch(future, is_suspended)
}

/// Not a `poll_fn`, whose `poll` would be compiled apart from the machine's code and slow every call.
struct Watch<'a, 'b, F>(Pin<&'a mut F>, &'b mut bool);

impl<F: Future> Future for Watch<'_, '_, F> {
    type Output = F::Output;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Self(future, is_suspended) = self.get_mut();
        **is_suspended = false;
        let poll = future.as_mut().poll(context);
        **is_suspended = poll.is_pending();
        poll
    }
}
