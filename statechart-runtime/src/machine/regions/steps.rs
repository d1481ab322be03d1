//! The step of an async machine with regions. An `async` closure would
//! keep its futures from being `Send`, so the caller asks what to run next, and runs it itself.

use super::select::Selection;
use super::{Answer, Phases, Regions, Row};
use crate::machine::{Leaves, Reply, Shape};

/// Phases of a row to run for the region in `slot`. What they give goes to [`RegionSteps::answer`].
pub struct RowCall<F> {
    pub function: F,
    pub phases: Phases,
    pub slot: usize,
}

pub struct RegionSteps<'a, F, const R: usize> {
    tables: Regions<'a, F>,
    selection: Selection<'a, F, R>,
    /// Each phase goes through all slots before the next begins.
    phase: Phases,
    /// How many slots the phase has been through.
    done: usize,
    /// While testing: the link that is tried, or `None` at the start of a slot.
    link: Option<u16>,
    /// While testing: the state whose later rules are skipped.
    holding: Option<u16>,
}

impl<'a, F: Copy, const R: usize> RegionSteps<'a, F, R> {
    pub fn new(tables: Regions<'a, F>) -> Self {
        Self {
            tables,
            selection: Selection::EMPTY,
            phase: Phases::TEST,
            done: 0,
            link: None,
            holding: None,
        }
    }

    /// `leaves` are the top layer's.
    pub fn next<S: Shape>(&mut self, leaves: &mut Leaves<S, R>) -> Option<RowCall<F>> {
        loop {
            if self.done == R {
                self.next_phase(leaves)?;
            }
            let row = match self.phase {
                Phases::TEST => self.row_to_test(leaves),
                _ => self.selection.rows[self.slot()],
            };
            match row.and_then(|row| row.function.filter(|_| row.phases.has(self.phase))) {
                Some(function) => {
                    return Some(RowCall {
                        function,
                        phases: self.phase,
                        slot: self.slot(),
                    });
                }
                None => self.answer::<S>(Answer::Yes),
            }
        }
    }

    pub fn answer<S: Shape>(&mut self, answer: Answer) {
        let slot = self.slot();
        match (self.phase, self.selection.rows[slot]) {
            (Phases::TEST, _) => return self.tested(answer),
            (Phases::CHOOSE, Some(row)) => {
                self.selection
                    .choose::<S>(&self.tables, slot, row, || answer)
            }
            (Phases::ADMIT, _) if answer == Answer::No => self.selection.rows[slot] = None,
            _ => {}
        }
        self.done += 1;
    }

    /// Once `next` has given `None`.
    pub fn reply<E>(&self, event: E) -> Reply<E> {
        match &self.selection {
            selection if selection.ran_block || self.is_moving() => Reply::Handled,
            selection if selection.defers => Reply::Defer(event),
            selection if selection.is_kept => Reply::Kept,
            _ => Reply::Ignored(event),
        }
    }

    fn slot(&self) -> usize {
        match self.phase {
            Phases::EXIT => R - 1 - self.done,
            _ => self.done,
        }
    }

    fn is_moving(&self) -> bool {
        self.selection.rows.iter().any(Option::is_some)
    }

    /// `None` if the step has ended.
    fn next_phase<S: Shape>(&mut self, leaves: &mut Leaves<S, R>) -> Option<()> {
        match self.phase {
            _ if !self.is_moving() => return None,
            Phases::CHOOSE => self.selection.defers = false,
            Phases::ADMIT => leaves.halt(),
            Phases::ENTER => {
                leaves.commit();
                return None;
            }
            _ => {}
        }
        self.phase = Phases(self.phase.0 << 1);
        self.done = 0;
        Some(())
    }

    /// Moves on to the slot's next rule that is to be tried, and gives it if it needs its test.
    fn row_to_test<S: Shape>(&mut self, leaves: &Leaves<S, R>) -> Option<&'a Row<F>> {
        let slot = self.slot();
        let from = self
            .link
            .unwrap_or(self.tables.starts[leaves.leaf(slot)].link);
        let number = self
            .selection
            .next_link::<S>(&self.tables, slot, from, self.holding);
        self.link = Some(number);
        let (link, row) = self.tables.link(number)?;
        link.tested.then_some(row)
    }

    fn tested(&mut self, answer: Answer) {
        let tried = self.link.take().and_then(|number| self.tables.link(number));
        match (tried, answer) {
            (Some((_, row)), Answer::Yes) => self.selection.rows[self.done] = Some(row),
            (_, Answer::Kept) => self.selection.is_kept = true,
            (_, Answer::Stop) => self.done = R - 1,
            (Some((link, row)), _) => {
                self.holding = (answer == Answer::Holds)
                    .then_some(row.source)
                    .or(self.holding);
                self.link = Some(link.next);
                return;
            }
            (None, _) => {}
        }
        self.holding = None;
        self.done += 1;
    }
}
