//! Which transitions an event causes, where that takes guards, blocks or the resolving of conflicts.

use core::ops::ControlFlow;

use super::{Answer, Phases, Reaction, Regions, Row};
use crate::machine::Shape;

/// The rows that the regions have selected, by slot.
pub(super) struct Selection<'a, F, const R: usize> {
    pub rows: [Option<&'a Row<F>>; R],
    /// The outermost state that each region got to on its way up.
    reached: [u16; R],
    pub ran_block: bool,
    pub defers: bool,
    pub is_kept: bool,
}

impl<'a, F, const R: usize> Selection<'a, F, R> {
    pub const EMPTY: Self = Self {
        rows: [None; R],
        reached: [u16::MAX; R],
        ran_block: false,
        defers: false,
        is_kept: false,
    };

    /// Every region selects a rule, and then the plain blocks among those run. What is left are
    /// transitions that do not conflict. `run` runs a phase of a row for a slot.
    #[inline]
    pub fn make<S: Shape>(
        tables: &Regions<'a, F>,
        leaves: [usize; R],
        mut run: impl FnMut(&Row<F>, Phases, usize) -> Answer,
    ) -> Self {
        let mut selection = Self::EMPTY;
        for (slot, leaf) in leaves.into_iter().enumerate() {
            if selection
                .select::<S>(tables, leaf, slot, &mut run)
                .is_break()
            {
                break;
            }
        }
        for slot in 0..R {
            let Some(row) = selection.rows[slot] else {
                continue;
            };
            selection.choose::<S>(tables, slot, row, || run(row, Phases::CHOOSE, slot));
        }
        selection
    }

    /// Turns the `row` that `slot` has selected into a transition or none. `run` runs its `CHOOSE`.
    #[inline]
    pub fn choose<S: Shape>(
        &mut self,
        tables: &Regions<'a, F>,
        slot: usize,
        row: &'a Row<F>,
        run: impl FnOnce() -> Answer,
    ) {
        self.ran_block |= row.reaction == Reaction::Block;
        self.defers |= row.reaction == Reaction::Defer;
        self.rows[slot] = match row.reaction {
            Reaction::Transition { .. } => Some(row),
            Reaction::Defer => None,
            Reaction::Block | Reaction::Choice => match run() {
                Answer::Row(chosen) => Some(&tables.rows[usize::from(chosen)]),
                _ => None,
            },
        };
        self.resolve_conflicts::<S>(slot);
    }

    /// The first link from `number` on that `slot` is to try, or 0. The rules of `holding` are skipped.
    #[inline]
    pub fn next_link<S: Shape>(
        &mut self,
        tables: &Regions<'a, F>,
        slot: usize,
        mut number: u16,
        holding: Option<u16>,
    ) -> u16 {
        while let Some((link, row)) = tables.link(number) {
            self.reached[slot] = row.source;
            if self.has_asked::<S>(row.source, slot) {
                break;
            }
            if holding != Some(row.source) {
                return number;
            }
            number = link.next;
        }
        0
    }

    #[inline]
    fn select<S: Shape>(
        &mut self,
        tables: &Regions<'a, F>,
        leaf: usize,
        slot: usize,
        run: &mut impl FnMut(&Row<F>, Phases, usize) -> Answer,
    ) -> ControlFlow<()> {
        let mut holding = None;
        let mut next = tables.starts[leaf].link;
        while let Some((link, row)) = tables.link(self.next_link::<S>(tables, slot, next, holding))
        {
            next = link.next;
            match if link.tested {
                run(row, Phases::TEST, slot)
            } else {
                Answer::Yes
            } {
                Answer::Yes => {
                    self.rows[slot] = Some(row);
                    break;
                }
                Answer::Kept => {
                    self.is_kept = true;
                    break;
                }
                Answer::Holds => holding = Some(row.source),
                Answer::Stop => return ControlFlow::Break(()),
                Answer::No | Answer::Row(_) => {}
            }
        }
        ControlFlow::Continue(())
    }

    /// Whether a region before `slot` has been through the rules of `state`. Asking again would
    /// select the same rule, and run its guard twice.
    #[inline]
    fn has_asked<S: Shape>(&self, state: u16, slot: usize) -> bool {
        (S::slots(state.into()).start..slot).any(|earlier| self.reached[earlier] <= state)
    }

    /// Lets the transition in `slot` displace the earlier ones that exit the same states if it
    /// starts inside all of their sources, and drops it otherwise.
    #[inline]
    fn resolve_conflicts<S: Shape>(&mut self, slot: usize) {
        let (earlier, rest) = self.rows.split_at_mut(slot);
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
            earlier
                .iter_mut()
                .for_each(|rival| *rival = rival.filter(|rival| !conflicts(rival)));
        }
    }
}

impl<F> Row<F> {
    #[inline]
    fn domain(&self) -> usize {
        match self.reaction {
            Reaction::Transition { domain, .. } => domain.into(),
            Reaction::Block | Reaction::Choice | Reaction::Defer => 0,
        }
    }
}
