//! The timers of a `#[carry_time]` machine, which fire in the order of their deadlines.

use core::time::Duration;

use super::{After, StoredTime};

/// How many timers one update may fire.
const FIRINGS: u16 = 1000;

/// An `every` that owes one firing for each period. It is due while `left` is zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CarriedEvery {
    pub left: StoredTime,
    /// How long it has been due.
    pub late: StoredTime,
}

impl CarriedEvery {
    #[inline]
    pub const fn new(period: StoredTime) -> Self {
        Self {
            left: period,
            late: StoredTime::ZERO,
        }
    }

    #[inline]
    pub fn tick(&mut self, period: StoredTime, dt: StoredTime) {
        match dt.checked_subtract(self.left) {
            // With no period there is no rate to keep.
            _ if period == StoredTime::ZERO => *self = Self::new(period),
            Some(beyond) => {
                self.left = StoredTime::ZERO;
                self.late.advance(&beyond);
            }
            None => self.left.subtract(&dt),
        }
    }

    /// Takes back time that [`Self::tick`] gave.
    #[inline]
    pub fn rewind(&mut self, period: StoredTime, dt: StoredTime) {
        let mut beyond_late = dt;
        beyond_late.rewind(&self.late);
        self.late.rewind(&dt);
        self.left.advance(&beyond_late);
        self.left = self.left.min(period);
    }

    /// Uses up one period.
    #[inline]
    pub fn restart(&mut self, period: StoredTime) {
        let late = self.late;
        *self = Self::new(period);
        self.tick(period, late);
    }

    #[inline]
    pub fn overdue(&self) -> Option<StoredTime> {
        (self.left == StoredTime::ZERO).then_some(self.late)
    }

    #[inline]
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.left.get())
    }
}

impl StoredTime {
    /// Stops at zero.
    #[inline]
    pub fn rewind(&mut self, time: &Self) {
        *self = self.checked_subtract(*time).unwrap_or(Self::ZERO);
    }
}

impl After {
    /// How long it has been due. One whose guard has refused waits for the guard and not for the clock.
    #[inline]
    pub fn overdue(self, deadline: StoredTime, now: StoredTime) -> Option<StoredTime> {
        match self {
            Self::Waiting => now.checked_subtract(deadline),
            Self::Refused => Some(StoredTime::ZERO),
            Self::Fired => None,
        }
    }
}

/// The choice among a machine's `N` timers. Lives for one call.
pub struct Carry<const N: usize> {
    /// How long ago the timer that is firing was due. The states that it enters start from there.
    pub overshoot: StoredTime,
    /// The timers that cannot fire again in this update.
    pub is_spent: [bool; N],
    earliest: Option<(usize, StoredTime)>,
    firings: u16,
}

impl<const N: usize> Carry<N> {
    pub const EMPTY: Self = Self {
        overshoot: StoredTime::ZERO,
        is_spent: [false; N],
        earliest: None,
        firings: 0,
    };

    /// Of timers that are due equally long, the first to be considered wins.
    #[inline]
    pub fn consider(&mut self, timer: usize, overdue: Option<StoredTime>) {
        if !self.is_spent[timer] && overdue > self.earliest.map(|(_, longest)| longest) {
            self.earliest = overdue.map(|overdue| (timer, overdue));
        }
    }

    /// The earliest of the timers considered since the last call, unless enough have fired.
    #[inline]
    pub fn take_earliest(&mut self) -> Option<usize> {
        self.overshoot = StoredTime::ZERO;
        let (timer, overdue) = self.earliest.take().filter(|_| self.firings < FIRINGS)?;
        self.overshoot = overdue;
        self.firings += 1;
        Some(timer)
    }
}
