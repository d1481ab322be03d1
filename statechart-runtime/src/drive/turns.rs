//! What a machine remembers from one turn to the next.

use core::mem::take;

use super::Laps;
use crate::machine::{Lap, Nanos};

/// `drive` yields to the executor at least once in so many turns.
const TURNS_PER_YIELD: u8 = 32;

/// After so many updates in a row that have each taken a transition, a turn first looks for what is ready.
const RESTLESS_UPDATES: u8 = 16;

#[derive(Clone, Copy)]
pub struct Turns {
    /// The `dt` that the host has given to `update` since the last lap.
    given: Nanos,
    /// Whether a wait may have begun since the last lap, in a call that has no clock.
    has_new_waits: bool,
    /// The source that the next wait polls first.
    pub(super) first: u16,
    turns_since_yield: u8,
    /// How many updates have begun since one came to its end with no transition.
    restless_updates: u8,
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
        restless_updates: 0,
        owes_update: true,
        has_begun: true,
        is_interrupted: false,
    };

    /// Whether this turn is to wait, or at least to poll.
    #[inline]
    pub fn is_to_poll(&self) -> bool {
        match self.restless_updates {
            0 => !self.owes_update,
            _ => self.is_restless(),
        }
    }

    /// Whether the wait is to end at once, since an update is owed.
    #[inline]
    pub fn is_restless(&self) -> bool {
        self.restless_updates >= RESTLESS_UPDATES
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

    /// Ends a wait that nothing could end, and that so calls for no update.
    #[inline]
    pub fn give_up_wait(&mut self) {
        self.owes_update = false;
    }

    #[inline]
    pub fn begin_update(&mut self) {
        self.restless_updates = self.restless_updates.saturating_add(1);
        self.owes_update = false;
    }

    #[inline]
    pub fn end_update(&mut self) {
        if !self.owes_update {
            self.restless_updates = 0;
        }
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
