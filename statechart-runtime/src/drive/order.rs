//! Sources that are ready together take turns.

use core::future::poll_fn;
use core::pin::Pin;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU16};
use core::task::{Context, Poll};

/// The sources are nested futures, which can only be polled in the order of their numbers. So they
/// are gone through twice: for those from `first` on, and then for those before it.
///
/// All of them refer to it. A `Cell` would keep them from being `Send`.
#[derive(Default)]
pub struct Order {
    first: AtomicU16,
    /// How often this pass polls a source from `first` on, and one before it.
    polls: [AtomicU8; 2],
}

impl Order {
    #[inline]
    pub(super) fn begin_pass(&self, first: u16, polls: [u8; 2]) {
        self.first.store(first, Relaxed);
        self.polls[0].store(polls[0], Relaxed);
        self.polls[1].store(polls[1], Relaxed);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn polls_of(&self, source: u16) -> u8 {
        self.polls[usize::from(source < self.first.load(Relaxed))].load(Relaxed)
    }

    /// Waits for a source that has no others above or below it.
    #[inline]
    pub fn wait_for<F: Future>(
        &self,
        source: u16,
        mut future: Pin<&mut F>,
    ) -> impl Future<Output = F::Output> {
        poll_fn(move |context| self.poll(source, future.as_mut(), context))
    }

    /// Polls `future` if this is the pass for `source`.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn poll<F: Future>(
        &self,
        source: u16,
        mut future: Pin<&mut F>,
        context: &mut Context<'_>,
    ) -> Poll<F::Output> {
        for _ in 0..self.polls_of(source) {
            if let ready @ Poll::Ready(_) = future.as_mut().poll(context) {
                return ready;
            }
        }
        Poll::Pending
    }
}
