//! Telling that a machine's future has been dropped before its end.

use core::future::poll_fn;
use core::pin::Pin;

/// Runs `future`, with `is_suspended` set between its polls. That tells a dropped future from a panic.
#[inline]
pub fn watch<T>(
    mut future: Pin<&mut impl Future<Output = T>>,
    is_suspended: &mut bool,
) -> impl Future<Output = T> {
    poll_fn(move |context| {
        *is_suspended = false;
        let poll = future.as_mut().poll(context);
        *is_suspended = poll.is_pending();
        poll
    })
}
