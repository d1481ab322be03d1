//! The state of `after` and `every` rules. Time is a `StoredTime`, `Nanos` or a `u32` of frames.

use core::time::Duration;

use super::shape::{ROOT, Shape};
use super::time::Time;
use super::{Leaves, Nanos, StoredTime};

/// How far an `after` rule has got in this entry of its state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum After {
    Waiting,
    /// It is due, and its guard has said no.
    Refused,
    Fired,
}

impl After {
    /// Its deadline, if it is to be tried now.
    #[inline]
    pub fn due<T: Ord>(self, deadline: T, now: T) -> Option<T> {
        (self != Self::Fired && deadline <= now).then_some(deadline)
    }

    #[inline]
    pub fn left<T: Time>(self, deadline: T, now: T) -> Option<Duration> {
        (self == Self::Waiting).then(|| deadline.duration().saturating_sub(now.duration()))
    }
}

/// An `every` rule. It counts down, so that it goes on after its state's clock has saturated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Every<T> {
    pub left: T,
    pub due: bool,
}

impl<T> Every<T> {
    #[inline]
    pub const fn new(period: T) -> Self {
        Self {
            left: period,
            due: false,
        }
    }

    /// Whether it is to be tried now.
    #[inline]
    pub fn take_due(&mut self) -> bool {
        core::mem::take(&mut self.due)
    }
}

impl Every<u32> {
    #[inline]
    pub fn tick(&mut self, period: u32) {
        self.left = self.left.saturating_sub(1);
        if self.left == 0 {
            *self = Self {
                left: period,
                due: true,
            };
        }
    }
}

impl Every<StoredTime> {
    /// Periods that `dt` spans whole are skipped; the phase is kept.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn tick(&mut self, period: StoredTime, mut dt: StoredTime) {
        // The stride doubles while it fits, since a 96-bit division is large on a microcontroller.
        let mut stride = period;
        while dt >= self.left {
            dt.subtract(&self.left);
            self.due = true;
            self.left = if dt >= stride { stride } else { period };
            if period == StoredTime::ZERO {
                return;
            }
            stride = self.left;
            stride.advance(&self.left);
        }
        self.left.subtract(&dt);
    }
}

impl Every<Nanos> {
    /// As for `StoredTime`. The period is not zero.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn tick(&mut self, period: Nanos, dt: StoredTime) {
        let mut passed = Nanos::saturating_from(&dt).0;
        self.due |= passed >= self.left.0;
        if passed >= period.0 {
            passed = period.remainder_of(&dt);
        }
        if passed >= self.left.0 {
            self.left.0 += period.0;
        }
        self.left.0 -= passed;
    }
}

impl<T: Time> Every<T> {
    #[inline]
    pub fn time_left(&self) -> Option<Duration> {
        Some(if self.due {
            Duration::ZERO
        } else {
            self.left.duration()
        })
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

#[inline]
pub fn earliest(times: impl IntoIterator<Item = Option<Duration>>) -> Option<Duration> {
    times.into_iter().flatten().min()
}

/// The earliest that `of_state` gives for the root and the active states.
#[inline]
pub fn next_deadline<S: Shape, const R: usize>(
    leaves: Leaves<S, R>,
    of_state: impl FnMut(usize) -> Option<Duration>,
) -> Option<Duration> {
    let states = [ROOT].into_iter().chain(leaves.outermost_first());
    earliest(states.filter(|_| leaves.is_running()).map(of_state))
}
