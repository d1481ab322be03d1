//! What a machine remembers from one turn to the next.

use core::mem::take;

use super::{Laps, Woke};
use crate::machine::{Lap, Nanos};

/// `drive` yields to the executor at least once in so many turns.
const TURNS_PER_YIELD: u8 = 32;

#[derive(Clone, Copy)]
pub struct Turns {
    /// The `dt` that the host has given to `update` since the last lap.
    given: Nanos,
    /// Whether a wait may have begun since the last lap, in a call that has no clock.
    has_new_waits: bool,
    /// The source that the next wait polls first.
    pub(super) first: u16,
    turns_since_yield: u8,
    is_updating: bool,
    /// Whether a wait has begun or a transition been taken since the last update began.
    owes_update: bool,
    /// Whether a state may have been entered since the last lap outside a transition.
    pub has_begun: bool,
    /// Whether a future was dropped in a transition, and that is yet to be reported.
    pub is_interrupted: bool,
}

impl Turns {
    /// The clock of a machine that is new or loaded may be older than its waits, as after an `update`.
    pub const EMPTY: Self = Self {
        given: Nanos::ZERO,
        has_new_waits: true,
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

    /// The turn after one that is dropped in its wait goes straight to the update.
    #[inline]
    pub(super) fn begin_wait(&mut self) {
        self.owes_update = true;
    }

    #[inline]
    pub fn end_wait<V, E>(&mut self, woke: &Woke<V, E>) {
        self.owes_update = !matches!(woke, Woke::Never);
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
        self.given = self.given.plus(dt);
        self.has_new_waits = true;
    }

    #[inline]
    pub fn take_lap(&mut self, clock: &mut impl Laps) -> Option<Lap> {
        let (passed, resolution) = clock.take_lap()?;
        Some(Lap {
            skips_waits: take(&mut self.has_new_waits),
            resolution: Some(resolution),
            ..Lap::exact(Nanos(passed.0.saturating_sub(take(&mut self.given).0)))
        })
    }
}
