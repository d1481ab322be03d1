//! The step of a machine with parallel regions: every region selects a rule, conflicts are
//! resolved as in SCXML, and the transitions that remain go through their phases together.
//!
//! In a plain machine each transition has a function that exits, calls the function of the region
//! before it, and enters. The first region's runs all actions in place of that call.

mod payload;
mod steps;
mod taken;

use core::iter::successors;

use super::{Answer, Reply, Shape};
pub use payload::{clone_event, peek_event, returned_event, take_event};

pub use steps::{RegionSteps, RowCall};
pub use taken::{RegionStep, Taken};

/// Which parts of a row its function is to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Phases(pub u8);

impl Phases {
    /// The pattern and the guard, or the offer to an inner machine.
    pub const TEST: Self = Self(1);
    /// Takes back the event that an inner machine has deferred, before a block can panic with it.
    pub const WITHDRAW: Self = Self(2);
    /// A plain block, or the lookup of `back`. Answers with the `Row` of a transition, or `No`.
    pub const CHOOSE: Self = Self(4);
    /// Whether the stack allows the transition. Answers `Yes` or `No`.
    pub const ADMIT: Self = Self(8);
    pub const ANNOUNCE: Self = Self(16);
    /// This and `ENTER` are phases of a row only in an async machine.
    pub const EXIT: Self = Self(32);
    pub const ACT: Self = Self(64);
    pub const ENTER: Self = Self(128);

    #[inline(always)]
    pub fn has(self, phases: Self) -> bool {
        self.0 & phases.0 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reaction {
    /// Exits and enters states below `domain`. `row` is the row's own number.
    Transition {
        domain: u16,
        row: u16,
    },
    /// Runs a plain block, which may choose a transition.
    Block,
    /// Goes `back`.
    Choice,
    Defer,
}

/// A rule, or a transition that a rule may choose.
pub struct Row<F> {
    pub source: u16,
    pub reaction: Reaction,
    /// The phases in which `function` has something to do.
    pub phases: Phases,
    pub function: Option<F>,
}

impl<F> Row<F> {
    /// Stands first in a table, for a region that takes no rule.
    pub const NONE: Self = Self {
        source: 0,
        reaction: Reaction::Defer,
        phases: Phases(0),
        function: None,
    };
}

/// One rule in the list that a leaf tries for an event, innermost state first.
pub struct Link {
    pub row: u16,
    /// Whether its `TEST` is needed for this event.
    pub tested: bool,
    /// The next link. Links count from 1, so that 0 is the end.
    pub next: u16,
}

/// Where a leaf begins to look for a rule. Both count from 1, so that 0 is none.
#[derive(Clone, Copy)]
pub struct Start {
    pub link: u16,
    /// The row of the first link.
    pub row: u16,
    pub search: Search,
}

/// What it takes to find a leaf's rule. Those of all regions are joined by `|`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Search(pub u8);

impl Search {
    /// The leaf has no rule, or an untested transition within its region.
    pub const NONE: Self = Self(0);
    /// The row's rules have tests, but all are transitions within its region.
    pub const TESTS: Self = Self(1);
    /// A rule may run a block, or conflict with another region's.
    pub const FULL: Self = Self(3);
}

pub struct Regions<'a, F> {
    /// The first is [`Row::NONE`], so rows count from 1 as links do.
    pub rows: &'a [Row<F>],
    pub links: &'a [Link],
    /// By leaf, for this event.
    pub starts: &'a [Start],
    /// The phases that any row has.
    pub phases: Phases,
    /// The most that any leaf needs.
    pub search: Search,
}

impl<'a, F> Regions<'a, F> {
    /// The link with this number and its row, or `None` at the end of a list.
    #[inline]
    fn link(&self, number: u16) -> Option<(&'a Link, &'a Row<F>)> {
        let link = self.links.get(usize::from(number).wrapping_sub(1))?;
        Some((link, &self.rows[usize::from(link.row)]))
    }

    /// The first row after the link `number` that passes its test, or 0.
    #[inline(always)]
    fn next_passing(&self, number: u16, test: &mut impl FnMut(&Row<F>) -> Answer) -> u16 {
        let after = |(link, _): &(&Link, _)| self.link(link.next);
        let mut later = successors(self.link(number), after).skip(1);
        let passing = later.find(|(link, row)| !link.tested || test(row) == Answer::Yes);
        passing.map_or(0, |(link, _)| link.row)
    }
}

/// Offers the event of `step` to every region; `None` tries the `always` rules. `call` calls a row's
/// function with a phase, the event and a place for its target's arguments. Gives the transitions to
/// take, and the reply in case there are none.
#[inline(always)]
pub fn select_rows<S: Shape, F: Copy, E, G, const R: usize, const BITS: u32, const WORDS: usize>(
    tables: &Regions<'_, F>,
    leaves: [usize; R],
    step: &mut RegionStep<E, G, R>,
    mut call: impl FnMut(F, Phases, &mut Option<E>, &mut Option<G>) -> Answer,
) -> (Taken<BITS, WORDS>, Reply<()>) {
    let start = |slot: usize| tables.starts[leaves[slot]];
    let mut rows = [0; R];
    let mut search = 0;
    for (slot, row) in rows.iter_mut().enumerate() {
        *row = start(slot).row;
        search |= start(slot).search.0;
    }
    let mut reply = Reply::Ignored(());
    if tables.search == Search::FULL && Search(search) == Search::FULL {
        (rows, reply) = select_in_full::<S, F, E, G, R>(tables, leaves, step, call);
    } else if tables.search != Search::NONE {
        for (slot, row) in rows.iter_mut().enumerate() {
            if start(slot).search == Search::TESTS {
                let mut test = |row: &Row<F>| step.run(row, Phases::TEST, slot, &mut call);
                if test(&tables.rows[usize::from(*row)]) != Answer::Yes {
                    *row = tables.next_passing(start(slot).link, &mut test);
                }
            }
        }
    }
    if tables.phases.has(Phases::ANNOUNCE) || tables.phases.has(Phases::ACT) {
        step.rows = rows;
    }
    let mut taken = Taken::NONE;
    for row in rows {
        taken.push(row);
    }
    (taken, reply)
}

/// The rows to take, each in the first slot of its source.
fn select_in_full<S: Shape, F: Copy, E, G, const R: usize>(
    tables: &Regions<'_, F>,
    leaves: [usize; R],
    step: &mut RegionStep<E, G, R>,
    mut call: impl FnMut(F, Phases, &mut Option<E>, &mut Option<G>) -> Answer,
) -> ([u16; R], Reply<()>) {
    let mut steps = RegionSteps::new(tables, leaves, Phases::ADMIT);
    while let Some(RowCall {
        function,
        phases,
        slot,
    }) = steps.next_call::<S>()
    {
        steps.answer::<S>(call(
            function,
            phases,
            &mut step.event,
            &mut step.arguments[slot],
        ));
    }
    let mut rows = [0; R];
    for (slot, row) in steps.rows.into_iter().enumerate() {
        if let Some(&Row {
            source,
            reaction: Reaction::Transition { row, .. },
            ..
        }) = row
        {
            let first = S::slots(source.into()).start;
            step.arguments.swap(first, slot);
            rows[first] = row;
        }
    }
    (rows, steps.reply())
}
