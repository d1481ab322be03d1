//! Where a body stands while it is updated.

use core::mem;

use super::support::Progress;

/// Where a body or a branch stands during an update. Unless that update leaves it waiting, it has
/// ended; so it has after a panic too, which may have lost its kept locals.
pub struct Position<'a, N: Copy> {
    pub now: &'a mut N,
    pub ended: N,
}

impl<N: Copy> Position<'_, N> {
    /// Marks the way from one wait to the next as rare and opaque. Around named sequences, the
    /// optimiser would otherwise load the fields of them all before it looks which one runs.
    #[inline(always)]
    pub fn hide_from_optimiser(&self) {
        rare();
        core::hint::black_box(&*self.now);
    }

    #[inline(always)]
    pub fn keep_if_running(self, progress: Progress) -> Progress {
        if matches!(progress, Progress::Running) {
            mem::forget(self);
        }
        progress
    }
}

impl<N: Copy> Drop for Position<'_, N> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.now = self.ended;
    }
}

/// Hides `point`, which is not a wait, from the optimiser. The `match` on a body's waits then stays
/// a comparison or two, and sequences that call each other do not each pay for an indirect jump.
#[inline(always)]
pub const fn rare_point(point: u32) -> u32 {
    rare();
    core::hint::black_box(point)
}

#[cold]
#[inline]
const fn rare() {}
