//! The value of a `sequence!` that is written as a closure.

use core::time::Duration;
use core::{fmt, mem};

use super::Sequence;
use super::support::{Call, Lap, Nanos, Piece, Resumed, Sealed, Timed, carry, update};
use crate::Status;

/// `CARRIES` says whether it has `#[carry_time]`.
#[derive(Clone)]
#[must_use = "a sequence does nothing until it is updated"]
pub struct ClosureSequence<F, const CARRIES: bool> {
    body: F,
    /// The body's waits are among its captures, so it reports their deadline after each update.
    deadline: Nanos,
    /// What has passed since then, for the next update to count.
    passed: Nanos,
}

impl<F, const CARRIES: bool> ClosureSequence<F, CARRIES> {
    // A bound here would fix the lifetimes inside the context's type.
    #[inline]
    pub const fn new(body: F) -> Self {
        Self {
            body,
            deadline: Nanos::ZERO,
            passed: Nanos::ZERO,
        }
    }

    /// Reports a body that consumes a capture where it is written, not where it is first used.
    #[inline]
    pub const fn checked<C: ?Sized, T>(self) -> Self
    where
        F: FnMut(&mut C, Call, &mut Nanos) -> Resumed<T>,
    {
        self
    }
}

impl<F, const CARRIES: bool> fmt::Debug for ClosureSequence<F, CARRIES> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Sequence").finish_non_exhaustive()
    }
}

impl<F, const CARRIES: bool> Timed for ClosureSequence<F, CARRIES> {
    #[inline]
    fn __deadline(&self) -> Nanos {
        self.deadline.less(self.passed)
    }

    #[inline]
    fn __pass_time(&mut self, lap: Lap) {
        if !(lap.skips_waits || CARRIES && lap.skips_carriers) {
            self.passed = self.passed.plus(lap.passed);
        }
    }
}

impl<C: ?Sized, T, F: FnMut(&mut C, Call, &mut Nanos) -> Resumed<T>, const CARRIES: bool>
    Sealed<C, T> for ClosureSequence<F, CARRIES>
{
    #[inline]
    fn __resume(&mut self, ctx: &mut C, dt: Duration, piece: Piece) -> Resumed<T> {
        let mut resume = |this: &mut Self, dt, piece: Piece| {
            let piece = piece.lasting(piece.unspent().plus(mem::take(&mut this.passed)));
            this.deadline = Nanos::NEVER;
            (this.body)(ctx, Call::Update(dt, piece), &mut this.deadline)
        };
        if CARRIES {
            carry(self, piece, resume)
        } else {
            resume(self, dt, piece)
        }
    }
}

impl<C: ?Sized, T, F: FnMut(&mut C, Call, &mut Nanos) -> Resumed<T>, const CARRIES: bool>
    Sequence<C, T> for ClosureSequence<F, CARRIES>
{
    #[inline]
    fn update(&mut self, ctx: &mut C, dt: Duration) -> Status {
        update(self, ctx, dt).status()
    }

    #[inline]
    fn cancel(&mut self, ctx: &mut C) {
        self.deadline = Nanos::NEVER;
        (self.body)(ctx, Call::Cancel, &mut self.deadline);
    }
}
