//! How long each active state has been so. A state counts this itself only if its rules need it,
//! and reports show it for all.

#![allow(missing_docs)]

use core::iter::successors;
use core::time::Duration;

use super::{ActiveState, Chart, State};

/// A count of updates, or of nanoseconds.
pub trait Count: Copy + Ord {
    const ZERO: Self;
}

impl Count for u32 {
    const ZERO: Self = 0;
}

impl Count for u64 {
    const ZERO: Self = 0;
}

/// One layer's clock, and its readings at the last transitions. States with children that can be
/// active together have different slots, so a transition costs one store.
#[derive(Clone, Copy)]
pub struct Clock<T, const SLOTS: usize> {
    now: T,
    /// When the states below the slot's state were last entered.
    restarts: [T; SLOTS],
}

impl<T: Count + core::ops::Sub<Output = T>, const SLOTS: usize> Clock<T, SLOTS> {
    pub const NEW: Self = Self {
        now: T::ZERO,
        restarts: [T::ZERO; SLOTS],
    };

    /// Does nothing for a slot past the last, which is how a table says "no transition".
    #[inline(always)]
    pub fn restart(&mut self, slot: usize) {
        for (index, restart) in self.restarts.iter_mut().enumerate() {
            *restart = if index == slot { self.now } else { *restart };
        }
    }

    /// `slots` has each state's slot. A reading that an earlier user of a slot
    /// has left is older than the entry of its present one, so the latest is the right one.
    fn age(&self, state: &State, chart: &Chart, slots: &[u16]) -> T {
        let ancestors = successors(state.parent, |&parent| chart.states[parent].parent);
        let restarts = ancestors.map(|ancestor| self.restarts[usize::from(slots[ancestor])]);
        let entry = restarts.max();
        self.now - entry.unwrap_or(T::ZERO)
    }
}

impl<const SLOTS: usize> Clock<u32, SLOTS> {
    #[inline(always)]
    pub fn tick(&mut self) {
        self.now = self.now.saturating_add(1);
    }

    pub fn describe(&self, state: &mut ActiveState, chart: &Chart, slots: &[u16]) {
        state.frames = self.age(state.state, chart, slots);
    }
}

impl<const SLOTS: usize> Clock<u64, SLOTS> {
    /// Without a `dt` that is a `Duration`, the clock runs out at once.
    #[inline(always)]
    pub fn advance(&mut self, dt: Option<Duration>) {
        let nanos = dt.and_then(|dt| u64::try_from(dt.as_nanos()).ok());
        self.now = self.now.saturating_add(nanos.unwrap_or(u64::MAX));
    }

    pub fn describe(&self, state: &mut ActiveState, chart: &Chart, slots: &[u16]) {
        let age = Duration::from_nanos(self.age(state.state, chart, slots));
        state.elapsed = (self.now < u64::MAX).then_some(age);
    }
}
