//! Telling that a machine's future has been dropped before its end.

use core::future::poll_fn;
use core::pin::Pin;

/// Calls its function with its value when it is dropped, as it is at the end of a call or with the call's future.
pub struct OnDrop<T, F: FnMut(&mut T)>(pub T, pub F);

impl<T, F: FnMut(&mut T)> Drop for OnDrop<T, F> {
    #[inline]
    fn drop(&mut self) {
        (self.1)(&mut self.0);
    }
}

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
