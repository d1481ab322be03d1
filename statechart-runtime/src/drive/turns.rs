//! What a machine remembers from one turn to the next.

use super::{Laps, Order};
use crate::machine::{Lap, Nanos};

/// `drive` yields to the executor at least once in so many turns.
const TURNS_PER_YIELD: u8 = 32;

#[derive(Clone, Copy)]
pub struct Turns {
    /// The `dt` that the host has given to `update` since the last lap, or `NEVER` if it has not called that.
    given: Nanos,
    /// The source that the next wait polls first.
    first: u16,
    turns_since_yield: u8,
    is_updating: bool,
    /// Whether a wait has ended or a transition been taken since the last update began.
    owes_update: bool,
    /// Whether a state may have been entered since the last lap.
    pub has_begun: bool,
    /// Whether a future was dropped in a transition, and that is yet to be reported.
    pub is_interrupted: bool,
}

impl Turns {
    /// The clock of a machine that is new or loaded may be older than its waits, as after an `update`.
    pub const EMPTY: Self = Self {
        given: Nanos::ZERO,
        first: 0,
        turns_since_yield: 0,
        is_updating: false,
        owes_update: true,
        has_begun: true,
        is_interrupted: false,
    };

    /// Whether this turn may wait.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        !self.owes_update && !self.is_updating
    }

    /// Whether the turn that begins is to yield first.
    #[inline]
    pub fn is_to_yield(&mut self) -> bool {
        self.turns_since_yield = (self.turns_since_yield + 1) % TURNS_PER_YIELD;
        self.turns_since_yield == 0
    }

    #[inline]
    pub fn begin_wait(&self) -> Order {
        Order::new(self.first)
    }

    #[inline]
    pub fn end_wait(&mut self, order: &Order) {
        self.first = order.first();
        self.owes_update = true;
    }

    #[inline]
    pub fn begin_update(&mut self) {
        (self.is_updating, self.owes_update) = (true, false);
    }

    #[inline]
    pub fn end_update(&mut self) {
        self.is_updating = false;
    }

    #[inline(always)]
    pub fn note_transition(&mut self) {
        (self.owes_update, self.has_begun) = (true, true);
    }

    /// Notes the `dt` of an `update` that the host has called, which the clock is not to count again.
    #[inline]
    pub fn note_given(&mut self, dt: Nanos) {
        let earlier = if self.given == Nanos::NEVER {
            Nanos::ZERO
        } else {
            self.given
        };
        self.given = earlier.plus(dt).earlier(Nanos(u64::MAX - 1));
    }

    #[inline]
    pub fn take_lap(&mut self, clock: &mut impl Laps) -> Option<Lap> {
        let (passed, resolution) = clock.take_lap()?;
        self.has_begun = false;
        let given = core::mem::replace(&mut self.given, Nanos::NEVER);
        let skips_waits = given != Nanos::NEVER;
        let passed = if skips_waits {
            passed.less(given)
        } else {
            passed
        };
        Some(Lap {
            skips_waits,
            resolution: Some(resolution),
            ..Lap::exact(passed)
        })
    }
}
