//! What the code generated for `sequence!` and `run` calls.

use core::time::Duration;
use core::{fmt, mem};

use super::Sequence;
pub use super::{inert::*, named::*, ranges::*, results::*, time::*};
use crate::Status;
pub use crate::machine::{Lap, Nanos, Piece};

/// The value of `sequence!`, with or without `#[carry_time]`.
#[derive(Clone)]
#[must_use = "a sequence does nothing until it is updated"]
pub struct Script<F, const CARRIES: bool> {
    body: F,
    /// The body's waits are among its captures, so it reports their deadline after each update.
    deadline: Nanos,
    /// What has passed since then, for the next update to count.
    passed: Nanos,
}

impl<F, const CARRIES: bool> Script<F, CARRIES> {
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
        F: FnMut(&mut C, Call, &mut Nanos) -> Step<T>,
    {
        self
    }
}

impl<F, const CARRIES: bool> fmt::Debug for Script<F, CARRIES> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Sequence").finish_non_exhaustive()
    }
}

/// Seals [`Sequence`], and holds the method that it must not show.
pub trait Sealed<C: ?Sized, T = ()>: Timed {
    fn __resume(&mut self, ctx: &mut C, dt: Duration, piece: Piece) -> Step<T>;
}

impl<F, const CARRIES: bool> Timed for Script<F, CARRIES> {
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

impl<C: ?Sized, T, F: FnMut(&mut C, Call, &mut Nanos) -> Step<T>, const CARRIES: bool> Sealed<C, T>
    for Script<F, CARRIES>
{
    #[inline]
    fn __resume(&mut self, ctx: &mut C, dt: Duration, piece: Piece) -> Step<T> {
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

impl<C: ?Sized, T, F: FnMut(&mut C, Call, &mut Nanos) -> Step<T>, const CARRIES: bool>
    Sequence<C, T> for Script<F, CARRIES>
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

/// An update that the host has called.
#[inline(always)]
pub fn update<C: ?Sized, T, S: Sealed<C, T> + ?Sized>(
    sequence: &mut S,
    ctx: &mut C,
    dt: Duration,
) -> Step<T> {
    sequence.__resume(ctx, dt, Piece::whole(Nanos::new(dt)))
}

#[derive(Clone, Copy)]
pub enum Call {
    Update(Duration, Piece),
    Cancel,
}

/// What one update of a body came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Running,
    /// It reached its end or a `return` in this update.
    Ended,
    /// A `goto!` or an error ended it, or it had ended before.
    Aborted,
}

impl Progress {
    /// `result` is what the body gave, which it has done if it ended.
    #[inline]
    pub fn with<T>(self, result: Option<T>) -> Step<T> {
        match (self, result) {
            (Self::Running, _) => Step::Running,
            (Self::Ended, Some(result)) => Step::Ended(result),
            _ => Step::Over,
        }
    }
}

/// How many rounds a `loop` or `while` may make in one update before its next `run!` yields.
pub const ROUNDS_PER_UPDATE: u64 = 1_000_000;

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
    pub fn go_on(&self) {
        rare();
        core::hint::black_box(&*self.now);
    }

    #[inline(always)]
    pub fn settle(self, progress: Progress) -> Progress {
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

/// Keeps the places that are no waits out of the choice between the waits. With few left, that is a
/// comparison or two, and sequences that call each other do not each pay for an indirect jump.
#[inline(always)]
pub const fn between_waits(place: u32) -> u32 {
    rare();
    core::hint::black_box(place)
}

#[cold]
#[inline]
const fn rare() {}

const KEPT: &str = "a sequence stores each kept local before it waits";

#[inline]
pub fn take<T>(field: &mut Option<T>) -> T {
    field.take().expect(KEPT)
}

#[inline]
pub fn borrow<T>(field: &mut Option<T>) -> &mut T {
    field.as_mut().expect(KEPT)
}

#[inline(always)]
pub fn confine<T>(body: impl FnOnce() -> T) -> T {
    body()
}

#[inline]
pub fn keep_first<E>(first: &mut Option<E>, error: E) {
    first.get_or_insert(error);
}

#[inline]
pub fn resume<C: ?Sized, T, S: Sequence<C, T> + ?Sized>(
    inner: &mut S,
    ctx: &mut C,
    dt: Duration,
    piece: Piece,
) -> Step<T> {
    inner.__resume(ctx, dt, piece)
}

#[inline]
pub fn cancel<C: ?Sized, T, S: Sequence<C, T> + ?Sized>(inner: &mut S, ctx: &mut C) {
    inner.cancel(ctx);
}

/// The `f` of `step!`. It saturates by a branch, which keeps the test off the chain of additions.
#[inline]
pub const fn count_up(frames: &mut u32) -> u32 {
    let now = *frames;
    if let Some(next) = now.checked_add(1) {
        *frames = next;
    }
    now
}

/// Whether this was the last frame.
#[inline]
pub const fn count_down(frames: &mut u32) -> bool {
    if *frames <= 1 {
        return true;
    }
    *frames -= 1;
    false
}
