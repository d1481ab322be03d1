//! The transitions that one event has caused, from their selection to their entries.

use core::hint::select_unpredictable;

use super::{Phases, Row};
use crate::machine::{Answer, Reply};

/// Rows that do not conflict, as a stack of `BITS`-bit numbers with the last region's on top. It is
/// packed so that it stays in a register: after a mispredicted call, the next is then known soonest.
#[derive(Clone, Copy)]
pub struct Taken<const BITS: u32, const WORDS: usize>([u64; WORDS]);

impl<const BITS: u32, const WORDS: usize> Taken<BITS, WORDS> {
    pub(super) const NONE: Self = Self([0; WORDS]);

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0[0] == 0
    }

    /// Adds `row` unless it is 0, without a branch.
    #[inline(always)]
    pub(super) fn push(&mut self, row: u16) {
        let mut carried = u64::from(row);
        for word in &mut self.0 {
            let shifted = *word << BITS | carried;
            carried = *word >> (u64::BITS - BITS);
            *word = select_unpredictable(row != 0, shifted, *word);
        }
    }

    /// The row on top, or 0.
    #[inline(always)]
    pub fn pop(&mut self) -> usize {
        let mut carried = 0;
        for word in self.0.iter_mut().rev() {
            let lowest = *word & ((1 << BITS) - 1);
            *word = *word >> BITS | carried << (u64::BITS - BITS);
            carried = lowest;
        }
        carried as usize
    }
}

/// What the rows of one step share.
pub struct RegionStep<E, G, const R: usize> {
    /// The arguments of each transition's target, in the first slot of its source.
    pub arguments: [Option<G>; R],
    pub event: Option<E>,
    /// The rows that are taken, in the same slots, if they have an `ANNOUNCE` or an `ACT` to run.
    pub(super) rows: [u16; R],
}

impl<E, G, const R: usize> RegionStep<E, G, R> {
    #[inline(always)]
    pub fn new(event: Option<E>) -> Self {
        Self {
            arguments: [const { None }; R],
            event,
            rows: [0; R],
        }
    }

    /// The reply of a step that took no transition.
    #[inline(always)]
    pub fn reply(self, reply: Reply<()>) -> Reply<Option<E>> {
        reply.with(|()| Some(self.event))
    }

    /// Runs a phase of `row` for `slot`, if the row has it.
    #[inline(always)]
    pub(super) fn run<F: Copy>(
        &mut self,
        row: &Row<F>,
        phase: Phases,
        slot: usize,
        call: &mut impl FnMut(F, Phases, &mut Option<E>, &mut Option<G>) -> Answer,
    ) -> Answer {
        match row.function {
            Some(function) if row.phases.has(phase) => call(
                function,
                phase,
                &mut self.event,
                &mut self.arguments[slot % R],
            ),
            _ => Answer::Yes,
        }
    }

    /// Runs a phase of the rows that are taken, from slot `first` on.
    #[inline(always)]
    pub fn run_each<F: Copy>(
        &mut self,
        rows: &[Row<F>],
        phase: Phases,
        first: usize,
        mut call: impl FnMut(F, Phases, &mut Option<E>, &mut Option<G>) -> Answer,
    ) {
        for slot in first..R {
            if let row @ 1.. = usize::from(self.rows[slot]) {
                self.run(&rows[row], phase, slot, &mut call);
            }
        }
    }
}
