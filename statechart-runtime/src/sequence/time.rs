//! Timed waits, and the time that `#[carry_time]` passes from one to the next.

use core::mem;
use core::time::Duration;

use super::support::{Call, Named, Sealed, Step};

/// How many timed waits one update may complete under `#[carry_time]`.
const WAITS_PER_UPDATE: usize = 1000;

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

/// What one update shares with its branches and its named sequences under `#[carry_time]`.
pub struct Carry {
    /// The overshoot on its way into or out of a named sequence.
    pub time: Duration,
    /// How many more waits may start and end within this update.
    waits: usize,
}

impl Carry {
    /// One wait is set aside for each branch, so that a busy one cannot starve a timeout.
    #[inline]
    pub const fn new(threads: usize) -> Self {
        Self {
            time: Duration::ZERO,
            waits: WAITS_PER_UPDATE.saturating_sub(threads),
        }
    }
}

/// Lets `dt` pass for a timed wait without ending it. While a wait `is_overdue`, `left` holds the
/// time since it was due.
#[inline]
pub fn pass<const CARRY: bool>(left: &mut Duration, is_overdue: &mut bool, dt: Duration) {
    if *is_overdue {
        *left = left.saturating_add(dt);
    } else if CARRY && dt > *left {
        *left = dt - *left;
        *is_overdue = true;
    } else {
        tick(left, dt);
    }
}

#[inline]
pub const fn time_left(left: Duration, is_overdue: bool) -> Duration {
    if is_overdue { Duration::ZERO } else { left }
}

/// The time that a body or a branch has to spend in one update. A named sequence is compiled for
/// both values of `CARRY`, since its caller decides.
pub struct Clock<const CARRY: bool> {
    /// This update's `dt`, until a wait has counted it.
    passed: Duration,
    /// The overshoot of the timed wait that has just ended.
    pub carried: Duration,
}

impl<const CARRY: bool> Clock<CARRY> {
    #[inline]
    pub const fn new(passed: Duration, carried: Duration) -> Self {
        Self { passed, carried }
    }

    /// Counts the carried time toward a wait that begins, and says whether to check that wait in
    /// this update: to end it, or to let an `over!` catch up.
    #[inline]
    pub fn start(
        &mut self,
        left: &mut Duration,
        is_overdue: &mut bool,
        is_tween: bool,
        carry: &mut Carry,
    ) -> bool {
        if !CARRY {
            return false;
        }
        let length = *left;
        let carried = mem::take(&mut self.carried);
        self.passed = Duration::ZERO;
        pass::<true>(left, is_overdue, carried);
        if carried < length {
            return is_tween && !carried.is_zero();
        }
        let may_end = !length.is_zero() && carry.waits > 0;
        carry.waits -= usize::from(may_end);
        may_end
    }

    /// Whether the time is up.
    #[inline]
    pub fn tick(&mut self, left: &mut Duration, is_overdue: &mut bool) -> bool {
        pass::<CARRY>(left, is_overdue, mem::take(&mut self.passed));
        if *is_overdue {
            *is_overdue = false;
            self.carried = mem::take(left);
        }
        left.is_zero()
    }

    /// Updates a named sequence, which takes the carried time and hands back its own overshoot.
    #[inline]
    pub fn resume<C: ?Sized, T, S: Named<C, T> + Sealed<C, T>>(
        &mut self,
        inner: &mut S,
        ctx: &mut C,
        dt: Duration,
        carry: &mut Carry,
    ) -> Step<T> {
        if !CARRY {
            return inner.__resume(ctx, dt);
        }
        carry.time = mem::take(&mut self.carried);
        let step = inner.call::<true>(ctx, Call::Update(dt), carry);
        self.carried = mem::take(&mut carry.time);
        step
    }
}
