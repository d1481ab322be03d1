//! Which transitions an event causes, where that takes guards, blocks or the resolving of conflicts.
//!
//! The caller asks what to run next, and runs it itself: an `async` closure would keep its futures from being `Send`.

use super::{Phases, Reaction, Regions, Row};
use crate::machine::shape::ROOT;
use crate::machine::{Answer, Reply, Shape};

/// A phase of a row to run for the region in `slot`. What it gives goes to [`RegionSteps::answer`].
pub struct RowCall<F> {
    pub function: F,
    pub phases: Phases,
    pub slot: usize,
}

pub struct RegionSteps<'a, F, const R: usize> {
    tables: &'a Regions<'a, F>,
    /// The row that each region has selected. After `CHOOSE` these are transitions that do not conflict.
    pub(super) rows: [Option<&'a Row<F>>; R],
    /// The row of an inner machine that has deferred the event.
    keeper: Option<&'a Row<F>>,
    /// How many have deferred a copy. Each would hand its own over when it stops, so this machine keeps it for them.
    copies: u8,
    /// The link that each region is to try next.
    links: [u16; R],
    /// The outermost state that each region got to on its way up.
    reached: [u16; R],
    /// The state whose later rules the region that is selecting skips.
    holding: Option<u16>,
    /// Each phase goes through all slots before the next begins.
    phase: Phases,
    last_phase: Phases,
    /// How many slots the phase has been through.
    done: usize,
    is_handled: bool,
    defers: bool,
    /// The reply if no rule takes or keeps the event.
    otherwise: Answer,
}

impl<'a, F: Copy, const R: usize> RegionSteps<'a, F, R> {
    #[inline(always)]
    pub fn new(tables: &'a Regions<'a, F>, leaves: [usize; R], last_phase: Phases) -> Self {
        Self {
            tables,
            rows: [None; R],
            keeper: None,
            copies: 0,
            links: leaves.map(|leaf| tables.starts[leaf].link),
            reached: [u16::MAX; R],
            holding: None,
            phase: Phases::TEST,
            last_phase,
            done: 0,
            is_handled: false,
            defers: false,
            otherwise: Answer::No,
        }
    }

    #[inline(always)]
    pub fn next_call<S: Shape>(&mut self) -> Option<RowCall<F>> {
        loop {
            if self.done == R {
                self.next_phase()?;
            }
            let slot = self.slot();
            let row = match self.phase {
                Phases::TEST => self.row_to_test::<S>(),
                Phases::WITHDRAW => self.row_to_withdraw(),
                _ => self.rows[slot],
            };
            match row.and_then(|row| row.function.filter(|_| row.phases.has(self.phase))) {
                Some(function) => {
                    return Some(RowCall {
                        function,
                        phases: self.phase,
                        slot,
                    });
                }
                None => self.answer::<S>(Answer::Yes),
            }
        }
    }

    #[inline(always)]
    pub fn answer<S: Shape>(&mut self, answer: Answer) {
        let slot = self.slot();
        match (self.phase, self.rows[slot]) {
            (Phases::TEST, _) => return self.tested::<S>(answer),
            (Phases::CHOOSE, Some(row)) => self.chosen::<S>(row, answer),
            // A row that can be refused conflicts with all others, so it is alone.
            (Phases::ADMIT, _) if answer == Answer::No => {
                self.rows[slot] = None;
                self.note_failure();
            }
            _ => {}
        }
        self.done += 1;
    }

    /// Whether there are transitions to take or, once all phases have been run, were.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.rows.iter().any(Option::is_some)
    }

    /// Goes on to the phases that take the transitions.
    #[inline]
    pub fn take_transitions(&mut self) {
        self.last_phase = Phases::ENTER;
    }

    /// Once `next` has given `None`.
    #[inline]
    pub fn reply(&self) -> Reply<()> {
        match self.otherwise {
            _ if self.is_handled || self.is_moving() => Reply::Handled(self.is_moving()),
            _ if self.defers => Reply::Defer(()),
            _ if self.keeper.is_some() => Reply::Kept,
            Answer::NoRoom => Reply::NoRoom(()),
            Answer::Failed => Reply::Failed(()),
            _ => Reply::Ignored(()),
        }
    }

    #[inline(always)]
    fn slot(&self) -> usize {
        if self.phase == Phases::EXIT {
            R - 1 - self.done
        } else {
            self.done
        }
    }

    /// `None` if the step has ended.
    #[inline(always)]
    fn next_phase(&mut self) -> Option<()> {
        if self.phase == self.last_phase {
            return None;
        }
        self.defers &= self.phase != Phases::CHOOSE || !self.is_moving();
        self.phase = Phases(self.phase.0 << 1);
        if self.phase == Phases::WITHDRAW && !self.tables.phases.has(Phases::WITHDRAW) {
            self.phase = Phases::CHOOSE;
        }
        self.done = 0;
        Some(())
    }

    /// Moves on to the slot's next rule that is to be tried, and gives it if it needs its test.
    #[inline(always)]
    fn row_to_test<S: Shape>(&mut self) -> Option<&'a Row<F>> {
        let slot = self.done;
        loop {
            let (link, row) = self.tables.link(self.links[slot])?;
            self.reached[slot] = row.source;
            // Asking a state again for a later region would select the same rule, and run its guard twice.
            let was_asked = (S::slots(row.source.into()).start..slot)
                .any(|earlier| self.reached[earlier] <= row.source);
            if !was_asked && self.holding != Some(row.source) {
                return link.tested.then_some(row);
            }
            self.links[slot] = if was_asked { 0 } else { link.next };
        }
    }

    #[inline(always)]
    fn tested<S: Shape>(&mut self, answer: Answer) {
        let slot = self.done;
        match (self.tables.link(self.links[slot]), answer) {
            (None, _) => {}
            (Some((_, row)), Answer::Yes) => self.rows[slot] = Some(row),
            (Some((_, row)), Answer::Kept | Answer::KeptCopy) => {
                self.keeper = Some(row);
                self.copies += u8::from(answer == Answer::KeptCopy);
            }
            (_, Answer::NoRoom) => self.otherwise = answer,
            (Some((_, row)), Answer::Failed) => {
                // The ancestors' rules are out for the other regions too, since this one might have beaten them.
                self.reached[slot] = ROOT as u16;
                for other in &mut self.rows {
                    *other =
                        other.filter(|other| !S::contains(other.source.into(), row.source.into()));
                }
                self.note_failure();
            }
            (_, Answer::Moved) => {
                (self.rows, self.is_handled, self.done) = ([None; R], true, R - 1)
            }
            (_, Answer::Stop) => self.done = R - 1,
            (Some((link, row)), _) => {
                self.holding = if answer == Answer::Holds {
                    Some(row.source)
                } else {
                    self.holding
                };
                self.links[slot] = link.next;
                return;
            }
        }
        self.holding = None;
        self.done += 1;
    }

    /// Turns the `row` that the slot has selected into a transition or none. That displaces the earlier ones which
    /// exit the same states if it starts inside all of their sources, and is dropped otherwise.
    #[inline(always)]
    fn chosen<S: Shape>(&mut self, row: &'a Row<F>, answer: Answer) {
        self.is_handled |= row.reaction == Reaction::Block;
        self.defers |= row.reaction == Reaction::Defer;
        let (earlier, rest) = self.rows.split_at_mut(self.done);
        rest[0] = match (row.reaction, answer) {
            (Reaction::Transition { .. }, _) => Some(row),
            (_, Answer::Row(chosen)) => Some(&self.tables.rows[usize::from(chosen)]),
            _ => None,
        };
        let Some(row) = rest[0] else { return };
        let conflicts = |rival: &Row<F>| {
            S::contains(row.domain(), rival.domain()) || S::contains(rival.domain(), row.domain())
        };
        let yields = |rival: &Row<F>| {
            rival.source != row.source && S::contains(rival.source.into(), row.source.into())
        };
        if earlier
            .iter()
            .flatten()
            .any(|rival| conflicts(rival) && !yields(rival))
        {
            rest[0] = None;
        } else {
            for rival in earlier {
                *rival = rival.filter(|rival| !conflicts(rival));
            }
        }
    }

    #[inline(always)]
    fn note_failure(&mut self) {
        if self.otherwise == Answer::No {
            self.otherwise = Answer::Failed;
        }
    }

    /// The inner machines keep an event only if all have room, and this machine neither handles nor keeps it.
    #[inline]
    fn row_to_withdraw(&mut self) -> Option<&'a Row<F>> {
        self.defers |= self.copies > 1;
        let is_taken = self.is_handled || self.defers || self.is_moving();
        self.keeper
            .take_if(|_| is_taken || self.otherwise == Answer::NoRoom)
    }
}

impl<F> Row<F> {
    #[inline]
    fn domain(&self) -> usize {
        match self.reaction {
            Reaction::Transition { domain, .. } => domain.into(),
            Reaction::Block | Reaction::Choice | Reaction::Defer => ROOT,
        }
    }
}
