//! Timed waits, and how a machine or another sequence reaches them.

use core::time::Duration;

use super::support::Resumed;
use crate::machine::{Cuts, Lap, Nanos, Piece};

/// A sequence's timed waits, which are reached without its context.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a sequence")]
pub trait Timed {
    /// Zero before the start, and then the earliest of the waits.
    fn __deadline(&self) -> Nanos;
    fn __pass_time(&mut self, lap: Lap);
    #[cfg(feature = "explore")]
    fn __visit(&mut self, visit: crate::explore::Visitor<'_>) {
        visit(crate::explore::Part::CLOSED);
    }
}

/// Whether the time is up.
#[inline(always)]
pub fn tick(left: &mut Nanos, piece: Piece) -> bool {
    *left = left.less(piece.unspent());
    left.0 == 0
}

#[inline(always)]
pub fn pass(left: &mut Nanos, lap: Lap) {
    if !lap.skips_waits {
        *left = left.less(lap.passed);
    }
}

/// The `t` of `over!`, which is 1 only on its last update.
#[inline]
pub fn fraction(left: Nanos, total: Nanos, done: bool) -> f32 {
    if done {
        1.0
    } else if left >= total {
        0.0
    } else {
        ((total.0 - left.0) as f32 / total.0 as f32).min(1f32.next_down())
    }
}

/// One update under `#[carry_time]`, as plain ones that `resume` runs.
#[inline]
pub fn carry<S: Timed, T>(
    sequence: &mut S,
    mut cuts: Cuts,
    mut resume: impl FnMut(&mut S, Duration, Piece) -> Resumed<T>,
) -> Resumed<T> {
    while let Some((piece, dt)) = cuts.next(|| sequence.__deadline()) {
        match resume(sequence, dt, piece) {
            Resumed::Running => {}
            ended => return ended,
        }
    }
    Resumed::Running
}
