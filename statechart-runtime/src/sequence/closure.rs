//! The value of a `sequence!` that is written as a closure.

use core::time::Duration;
use core::{fmt, mem};

use super::Sequence;
use super::support::{
    Call, Cuts, Lap, Nanos, OnDrop, Piece, Resumed, Sealed, Timed, carry, update,
};
use crate::Status;

/// `CARRIES` says whether it has `#[carry_time]`.
#[derive(Clone)]
#[must_use = "a sequence does nothing until it is updated"]
pub struct ClosureSequence<F, W, const CARRIES: bool> {
    body: F,
    waits: W,
}

/// What is known of a body's timed waits. They are among its captures, so it reports on them after each update.
#[derive(Clone)]
pub struct TimedWaits {
    deadline: Nanos,
    /// What has passed since the report, for the next update to count.
    passed: Nanos,
}

/// [`TimedWaits`], or `()` for a body that has none.
pub trait Waits {
    const UNSTARTED: Self;

    fn timed(&self) -> Option<&TimedWaits>;
    fn timed_mut(&mut self) -> Option<&mut TimedWaits>;
}

impl Waits for TimedWaits {
    const UNSTARTED: Self = Self {
        deadline: Nanos::ZERO,
        passed: Nanos::ZERO,
    };

    #[inline(always)]
    fn timed(&self) -> Option<&Self> {
        Some(self)
    }

    #[inline(always)]
    fn timed_mut(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

impl Waits for () {
    const UNSTARTED: Self = ();

    #[inline(always)]
    fn timed(&self) -> Option<&TimedWaits> {
        None
    }

    #[inline(always)]
    fn timed_mut(&mut self) -> Option<&mut TimedWaits> {
        None
    }
}

impl<F, W: Waits, const CARRIES: bool> ClosureSequence<F, W, CARRIES> {
    // A bound here would fix the lifetimes inside the context's type.
    #[inline]
    pub const fn new(body: F) -> Self {
        Self {
            body,
            waits: W::UNSTARTED,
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

    #[inline(always)]
    fn call<C: ?Sized, T>(&mut self, ctx: &mut C, mut call: Call) -> Resumed<T>
    where
        F: FnMut(&mut C, Call, &mut Nanos) -> Resumed<T>,
    {
        let deadline = match self.waits.timed_mut() {
            Some(TimedWaits { deadline, passed }) => {
                if let Call::Update(_, piece) = &mut call {
                    piece.add_owed(passed);
                }
                *deadline = Nanos::NEVER;
                deadline
            }
            None => &mut { Nanos::NEVER },
        };
        if const { !mem::needs_drop::<F>() } {
            return (self.body)(ctx, call, deadline);
        }
        let guard = OnDrop((&mut self.body, ctx), |(body, ctx)| {
            Self::after_panic(body, *ctx)
        });
        let resumed = (guard.0.0)(guard.0.1, call, deadline);
        mem::forget(guard);
        resumed
    }

    /// The body has ended, so this only drops its kept locals.
    #[cold]
    fn after_panic<C: ?Sized, T>(body: &mut F, ctx: &mut C)
    where
        F: FnMut(&mut C, Call, &mut Nanos) -> Resumed<T>,
    {
        body(ctx, Call::Cancel, &mut { Nanos::NEVER });
    }
}

impl<F, W, const CARRIES: bool> fmt::Debug for ClosureSequence<F, W, CARRIES> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Sequence").finish_non_exhaustive()
    }
}

impl<F, W: Waits, const CARRIES: bool> Timed for ClosureSequence<F, W, CARRIES> {
    #[inline]
    fn __deadline(&self) -> Nanos {
        let waits = self.waits.timed();
        waits.map_or(Nanos::NEVER, |it| it.deadline.less(it.passed))
    }

    #[inline]
    fn __pass_time(&mut self, lap: Lap) {
        if let Some(waits) = self.waits.timed_mut()
            && !lap.skips_waits
        {
            waits.passed = waits.passed.plus(lap.passed);
        }
    }
}

impl<C: ?Sized, T, F, W: Waits, const CARRIES: bool> Sealed<C, T> for ClosureSequence<F, W, CARRIES>
where
    F: FnMut(&mut C, Call, &mut Nanos) -> Resumed<T>,
{
    #[inline]
    fn __resume(&mut self, ctx: &mut C, dt: Duration, piece: Piece) -> Resumed<T> {
        if CARRIES {
            let mut none = Nanos::ZERO;
            // An outer loop has cut the time already, so what has passed is for the waits alone.
            let owed = self.waits.timed_mut().filter(|_| piece.lap().is_uncut);
            let cuts = Cuts::new(piece, owed.map_or(&mut none, |it| &mut it.passed));
            carry(self, cuts, |this, dt, piece| {
                this.call(ctx, Call::Update(dt, piece))
            })
        } else {
            self.call(ctx, Call::Update(dt, piece))
        }
    }
}

impl<C: ?Sized, T, F, W: Waits, const CARRIES: bool> Sequence<C, T>
    for ClosureSequence<F, W, CARRIES>
where
    F: FnMut(&mut C, Call, &mut Nanos) -> Resumed<T>,
{
    #[inline]
    fn update(&mut self, ctx: &mut C, dt: Duration) -> Status {
        update(self, ctx, dt).status()
    }

    #[inline]
    fn cancel(&mut self, ctx: &mut C) {
        self.call(ctx, Call::Cancel);
    }
}
