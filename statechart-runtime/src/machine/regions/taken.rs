//! The transitions that one event has caused, going through their phases together.

use core::hint::select_unpredictable;

use super::{Answer, Phases, Reaction, Row};
use crate::machine::{Leaves, Shape};

/// Rows that do not conflict, each with its slot, in the order of the slots.
pub(super) struct Taken<'a, F, const R: usize> {
    rows: [(usize, &'a Row<F>); R],
    pub count: usize,
    /// Kept apart so that it stays in a register: it is called first.
    pub last: (usize, &'a Row<F>),
}

impl<'a, F, const R: usize> Taken<'a, F, R> {
    #[inline(always)]
    pub fn none(filler: &'a Row<F>) -> Self {
        Self {
            rows: [(0, filler); R],
            count: 0,
            last: (0, filler),
        }
    }

    /// Has no branch. It is called at most once for each slot.
    #[inline(always)]
    pub fn add_if(&mut self, is_taken: bool, slot: usize, row: &'a Row<F>) {
        self.rows[self.count % R] = (slot, row);
        self.last.0 = select_unpredictable(is_taken, slot, self.last.0);
        self.last.1 = select_unpredictable(is_taken, row, self.last.1);
        self.count += usize::from(is_taken);
    }

    /// Announces every transition, then runs all exits, the last row's first, all actions and all
    /// entries. There is at least one row. `used` are the phases that any row of the machine has.
    #[inline(always)]
    pub fn perform<M, S: Shape>(
        &self,
        used: Phases,
        machine: &mut M,
        leaves_of: impl Fn(&mut M) -> &mut Leaves<S, R>,
        mut run: impl FnMut(&mut M, &Row<F>, Phases, usize) -> Answer,
    ) {
        let rows = &self.rows[..self.count.min(R)];
        let land = |machine: &mut M, row: &Row<F>| {
            if let Reaction::Transition {
                lands: leaf @ 1.., ..
            } = row.reaction
            {
                leaves_of(machine).place(leaf.into());
            }
        };
        leaves_of(machine).halt();
        if used.has(Phases::ANNOUNCE) && self.count > 1 {
            for &(slot, row) in rows {
                run(machine, row, Phases::ANNOUNCE, slot);
            }
        }
        // This call comes before any branch on the count, which the processor guesses better once
        // it has seen the row.
        let (slot, last) = self.last;
        let phases = select_unpredictable(self.count == 1, Phases::TRANSITION, Phases::EXIT);
        run(machine, last, phases, slot);
        if let [(first_slot, first), ref between @ .., _] = *rows {
            for &(slot, row) in between.iter().rev() {
                run(machine, row, Phases::EXIT, slot);
            }
            // The first row is the last to exit and the first to enter, so it takes one call
            // unless another's action stands between the two.
            let (others, mut phases) = (&rows[1..], Phases::EXIT.and(Phases::ACT));
            if used.has(Phases::ACT) && others.iter().any(|(_, row)| row.phases.has(Phases::ACT)) {
                run(machine, first, phases, first_slot);
                for &(slot, row) in others {
                    run(machine, row, Phases::ACT, slot);
                }
                phases = Phases(0);
            }
            run(machine, first, phases.and(Phases::ENTER), first_slot);
            land(machine, first);
            for &(slot, row) in others {
                run(machine, row, Phases::ENTER, slot);
                land(machine, row);
            }
        } else {
            land(machine, last);
        }
        leaves_of(machine).commit();
    }
}
