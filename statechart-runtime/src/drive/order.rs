//! Sources that are ready together take turns.

use core::pin::Pin;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU16};
use core::task::{Context, Poll};

/// The number of the stream of events. The `await` rules and `async` blocks count up from zero.
pub(super) const EVENTS: u16 = u16::MAX;

/// The sources are nested futures, which can only be polled in the order of their numbers. So they
/// are gone through twice: for those from `first` on, and then for those before it.
///
/// All of them refer to it. A `Cell` would keep them from being `Send`.
pub struct Order {
    first: AtomicU16,
    is_second_pass: AtomicBool,
    is_first_poll: AtomicBool,
}

impl Order {
    #[inline]
    pub(super) fn new(first: u16) -> Self {
        Self {
            first: AtomicU16::new(first),
            is_second_pass: AtomicBool::new(false),
            is_first_poll: AtomicBool::new(true),
        }
    }

    /// Once a source is ready, the one after it.
    #[inline]
    pub(super) fn first(&self) -> u16 {
        self.first.load(Relaxed)
    }

    #[inline]
    pub(super) fn begin_pass(&self, first: u16, is_second: bool) {
        self.first.store(first, Relaxed);
        self.is_second_pass.store(is_second, Relaxed);
    }

    /// Calls `poll` if this is the pass for `source`.
    #[inline]
    pub(super) fn poll_with<T>(&self, source: u16, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        if (source < self.first()) != self.is_second_pass.load(Relaxed) {
            return Poll::Pending;
        }
        let result = poll();
        if result.is_ready() {
            self.first.store(source.wrapping_add(1), Relaxed);
        }
        result
    }

    #[inline]
    pub(super) fn end_poll(&self) {
        self.is_first_poll.store(false, Relaxed);
    }

    /// A new future is polled twice, since some are never ready at once, and would lose to every event.
    #[inline]
    pub fn poll<F: Future>(
        &self,
        source: u16,
        mut future: Pin<&mut F>,
        context: &mut Context<'_>,
    ) -> Poll<F::Output> {
        self.poll_with(source, || {
            let polls = 1 + u8::from(self.is_first_poll.load(Relaxed));
            (0..polls)
                .map(|_| future.as_mut().poll(context))
                .find(Poll::is_ready)
                .unwrap_or(Poll::Pending)
        })
    }
}
