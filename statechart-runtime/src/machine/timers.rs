//! The state of `after` and `every` rules.

use super::Nanos;

/// What a timer counts in: [`Nanos`], or a `u32` of frames.
pub trait Count: Copy {
    fn new(count: u64) -> Self;
    /// `u64::MAX` is never reached.
    fn count(self) -> u64;
}

impl Count for Nanos {
    #[inline(always)]
    fn new(count: u64) -> Self {
        Self(count)
    }

    #[inline(always)]
    fn count(self) -> u64 {
        self.0
    }
}

impl Count for u32 {
    #[inline(always)]
    fn new(count: u64) -> Self {
        count as Self
    }

    #[inline(always)]
    fn count(self) -> u64 {
        self as u64
    }
}

/// How far an `after` rule has got in this entry of its state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum After {
    Waiting,
    /// The timer is due, and its guard has said no.
    Refused,
    Fired,
}

impl After {
    /// Whether it is to be tried now.
    #[inline(always)]
    pub fn is_due<T: Count>(self, amount: T, now: T) -> bool {
        !matches!(self, Self::Fired) && amount.count() <= now.count() && amount.count() != u64::MAX
    }

    /// The timer's amount, if it is to be tried now.
    #[inline]
    pub fn due<T: Count>(self, amount: T, now: T) -> Option<T> {
        self.is_due(amount, now).then_some(amount)
    }

    #[inline(always)]
    pub fn deadline(self, amount: Nanos, now: Nanos) -> Nanos {
        if matches!(self, Self::Waiting) {
            amount.less(now)
        } else {
            Nanos::NEVER
        }
    }
}

/// An `every` rule. It counts down, so that it goes on after its state's clock has saturated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Every<T> {
    /// What is left of the period or, once it is due, how late it is.
    pub count: T,
    pub is_due: bool,
}

impl<T: Count> Every<T> {
    #[inline(always)]
    pub const fn new(period: T) -> Self {
        Self {
            count: period,
            is_due: false,
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn pass(&mut self, passed: T) {
        let (count, passed) = (self.count.count(), passed.count());
        if self.is_due {
            self.count = T::new(count.saturating_add(passed));
        } else if count != u64::MAX {
            self.is_due = passed >= count;
            self.count = T::new(if self.is_due {
                passed - count
            } else {
                count - passed
            });
        }
    }

    /// Says how late it is, if it is to be tried now, and begins the next period.
    #[inline(always)]
    pub fn take_due(&mut self, period: T) -> Option<T> {
        if !self.is_due {
            return None;
        }
        let late = self.count;
        self.restart(period, late);
        Some(late)
    }

    /// Counts from `late` ago. The periods that have passed whole since then are skipped.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn restart(&mut self, period: T, late: T) {
        let (period, mut late) = (period.count(), late.count());
        if period == 0 || period == u64::MAX {
            late = 0;
        }
        // The stride doubles while it fits, since a 64-bit division is large on a microcontroller.
        let mut stride = period;
        while late > 0 && late >= period {
            late -= stride;
            stride = if late / 2 >= stride {
                2 * stride
            } else {
                period
            };
        }
        *self = Self::new(T::new(period - late));
    }
}

impl Every<Nanos> {
    #[inline(always)]
    pub fn deadline(&self) -> Nanos {
        if self.is_due { Nanos::ZERO } else { self.count }
    }
}

/// The deadlines of a state's due `after` rules, where their text is not in the order of time.
pub struct DueOrder<T, const N: usize>(pub [Option<T>; N]);

impl<T: Ord + Copy, const N: usize> DueOrder<T, N> {
    /// The next rule to try on reaching rule `position` in the text: if that one is due, first
    /// those with earlier deadlines, and then itself.
    pub fn next_at(&mut self, position: usize) -> Option<usize> {
        self.0[position]?;
        let due = (0..N).filter(|&index| self.0[index].is_some());
        let earliest = due.min_by_key(|&index| self.0[index])?;
        self.0[earliest] = None;
        Some(earliest)
    }
}
