//! What the code generated for `sequence!` and `run` calls.

use core::ops::{Range, RangeFrom, RangeInclusive};
use core::time::Duration;
use core::{fmt, mem};

use super::Sequence;
use super::sealed::Sealed;
use crate::Status;

/// How many timed waits one update may complete under `#[carry_time]`.
const WAITS_PER_UPDATE: usize = 1000;

/// The value of `sequence!`.
#[derive(Clone)]
#[must_use = "a sequence does nothing until it is updated"]
pub struct Script<F>(F);

impl<F> Script<F> {
    // A bound here would fix the lifetimes inside the context's type.
    #[inline]
    pub const fn new(body: F) -> Self {
        Self(body)
    }

    /// Reports a body that consumes a capture where it is written, not where it is first used.
    #[inline]
    pub const fn checked<C: ?Sized>(self) -> Self
    where
        F: FnMut(&mut C, Call) -> Status,
    {
        self
    }
}

impl<F> fmt::Debug for Script<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Sequence").finish_non_exhaustive()
    }
}

impl<C: ?Sized, F: FnMut(&mut C, Call) -> Status> Sealed<C> for Script<F> {}

impl<C: ?Sized, F: FnMut(&mut C, Call) -> Status> Sequence<C> for Script<F> {
    #[inline]
    fn update(&mut self, ctx: &mut C, dt: Duration) -> Status {
        (self.0)(ctx, Call::Update(dt))
    }

    #[inline]
    fn cancel(&mut self, ctx: &mut C) {
        (self.0)(ctx, Call::Cancel);
    }
}

#[derive(Clone, Copy)]
pub enum Call {
    Update(Duration),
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
    #[inline]
    pub const fn status(self) -> Status {
        match self {
            Self::Running => Status::Running,
            Self::Ended | Self::Aborted => Status::Finished,
        }
    }
}

/// Where a body or a branch stands during an update. Unless that update leaves it waiting, it has
/// ended; so it has after a panic too, which may have lost its kept locals.
pub struct Position<'a, N: Copy> {
    pub now: &'a mut N,
    pub ended: N,
}

impl<N: Copy> Position<'_, N> {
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
pub fn confine(body: impl FnOnce() -> Progress) -> Progress {
    body()
}

#[inline]
pub fn keep_first<E>(first: &mut Option<E>, error: E) {
    first.get_or_insert(error);
}

/// Whether `inner` has ended.
#[inline]
pub fn update<C: ?Sized, S: Sequence<C> + ?Sized>(
    inner: &mut S,
    ctx: &mut C,
    dt: Duration,
) -> bool {
    inner.update(ctx, dt).is_finished()
}

#[inline]
pub fn cancel<C: ?Sized, S: Sequence<C> + ?Sized>(inner: &mut S, ctx: &mut C) {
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

/// Whether the time is up.
#[inline]
pub fn tick(left: &mut Duration, dt: Duration) -> bool {
    *left = left.saturating_sub(dt);
    left.is_zero()
}

/// The `t` of `over!`, which is 1 only on its last update.
#[inline]
pub fn fraction(left: Duration, total: Duration, done: bool) -> f32 {
    if done {
        1.0
    } else if left >= total {
        0.0
    } else {
        (total - left).div_duration_f32(total).min(1f32.next_down())
    }
}

pub fn earliest(deadlines: &[Option<Duration>]) -> Option<Duration> {
    deadlines.iter().flatten().min().copied()
}

/// How many more waits may start and end within this update.
pub struct Budget(usize);

impl Budget {
    /// One wait is set aside for each branch, so that a busy one cannot starve a timeout.
    #[inline]
    pub const fn new(threads: usize) -> Self {
        Self(WAITS_PER_UPDATE.saturating_sub(threads))
    }
}

/// The time that a body or a branch has to spend in one update, under `#[carry_time]`.
pub struct Clock {
    /// This update's `dt`, until a wait has counted it.
    passed: Duration,
    /// The overshoot of the timed wait that has just ended.
    pub carried: Duration,
}

impl Clock {
    #[inline]
    pub const fn new(passed: Duration, carried: Duration) -> Self {
        Self { passed, carried }
    }

    /// Begins a wait, and says whether it may end within this update.
    #[inline]
    pub fn start(&mut self, length: Duration, ahead: &mut Duration, budget: &mut Budget) -> bool {
        self.passed = Duration::ZERO;
        *ahead = mem::take(&mut self.carried);
        let is_covered = !length.is_zero() && *ahead >= length && budget.0 > 0;
        budget.0 -= usize::from(is_covered);
        is_covered
    }

    /// Whether the time is up.
    #[inline]
    pub fn tick(&mut self, left: &mut Duration, ahead: &mut Duration) -> bool {
        let time = mem::take(&mut self.passed).saturating_add(mem::take(ahead));
        self.carried = time.saturating_sub(*left);
        tick(left, time)
    }
}

/// What a `for` that waits can count over in a `run`.
#[diagnostic::on_unimplemented(
    message = "in `run`, a `for` that holds a wait takes a range of `usize`",
    label = "write `0..len`, and index inside the loop"
)]
pub trait IndexRange {
    /// The first index, and how many there are.
    fn bounds(self) -> (usize, usize);
}

impl IndexRange for Range<usize> {
    fn bounds(self) -> (usize, usize) {
        (self.start, self.len())
    }
}

impl IndexRange for RangeInclusive<usize> {
    fn bounds(self) -> (usize, usize) {
        (*self.start(), self.size_hint().0)
    }
}

impl IndexRange for RangeFrom<usize> {
    fn bounds(self) -> (usize, usize) {
        (self.start..=usize::MAX).bounds()
    }
}

#[inline]
pub fn index_range(range: impl IndexRange) -> (usize, usize) {
    range.bounds()
}

#[inline]
pub fn next_index(next: &mut usize, left: &mut usize) -> Option<usize> {
    *left = left.checked_sub(1)?;
    Some(mem::replace(next, next.wrapping_add(1)))
}
