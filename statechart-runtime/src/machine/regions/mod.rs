//! The step of a machine with parallel regions: every region selects a rule, conflicts are
//! resolved as in SCXML, and the transitions that remain go through their phases together.

mod payload;
mod select;
#[cfg(feature = "async")]
mod steps;
mod taken;

use core::hint::select_unpredictable;

use super::{Leaves, Reply, Shape};
pub use payload::{clone_event, peek_event, returned_event, take_event};
use select::Selection;
#[cfg(feature = "async")]
pub use steps::{RegionSteps, RowCall};
use taken::Taken;

/// Which parts of a row its function is to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Phases(pub u8);

impl Phases {
    /// The pattern and the guard. Answers `Yes`, `No`, `Holds` or `Stop`.
    pub const TEST: Self = Self(1);
    /// A plain block, or the lookup of `back`. Answers with the `Row` of a transition, or `No`.
    pub const CHOOSE: Self = Self(2);
    /// Whether the stack allows the transition. Answers `Yes` or `No`.
    pub const ADMIT: Self = Self(4);
    pub const ANNOUNCE: Self = Self(8);
    pub const EXIT: Self = Self(16);
    pub const ACT: Self = Self(32);
    pub const ENTER: Self = Self(64);
    const TRANSITION: Self = Self::ANNOUNCE
        .and(Self::EXIT)
        .and(Self::ACT)
        .and(Self::ENTER);

    #[inline(always)]
    pub fn has(self, phases: Self) -> bool {
        self.0 & phases.0 != 0
    }

    #[inline(always)]
    const fn and(self, phases: Self) -> Self {
        Self(self.0 | phases.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// An `always` rule holds: its state's later rules are skipped.
    Holds,
    /// The call has no steps left, so no further rule is tried.
    Stop,
    /// An inner machine has deferred the event.
    Kept,
    Row(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reaction {
    /// Exits and enters states below `domain`. `lands` is a leaf to place after the phases, or 0
    /// if `ENTER` does that.
    Transition {
        domain: u16,
        lands: u16,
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
    /// The link's row, if it is sure to be selected and is a transition within the leaf's region.
    pub direct: u16,
}

pub struct Regions<'a, F> {
    /// The first is [`Row::NONE`], so rows count from 1 as links do.
    pub rows: &'a [Row<F>],
    pub links: &'a [Link],
    /// By leaf, for this event.
    pub starts: &'a [Start],
    /// Those that any row has.
    pub phases: Phases,
}

impl<'a, F> Regions<'a, F> {
    /// The link with this number and its row, or `None` at the end of a list.
    #[inline]
    fn link(&self, number: u16) -> Option<(&'a Link, &'a Row<F>)> {
        let link = self.links.get(usize::from(number).wrapping_sub(1))?;
        Some((link, &self.rows[usize::from(link.row)]))
    }
}

/// Offers `event` to every region; `None` tries the `always` rules. `leaves_of` gives the top
/// layer's leaves, and `call` calls a row's function with the phases, the event and a place for its
/// target's arguments. The reply holds the event unless it was handled.
#[inline]
pub fn step_regions<F: Copy, M, S: Shape, E, G, const R: usize>(
    tables: Regions<'_, F>,
    machine: &mut M,
    mut event: Option<E>,
    leaves_of: impl Fn(&mut M) -> &mut Leaves<S, R>,
    mut call: impl FnMut(F, &mut M, Phases, &mut Option<E>, &mut Option<G>) -> Answer,
) -> Reply<Option<E>> {
    let leaves = *leaves_of(machine);
    let mut arguments = [const { None }; R];
    let mut run = |machine: &mut M, row: &Row<F>, phases: Phases, slot: usize| match row.function {
        Some(function) if row.phases.has(phases) => call(
            function,
            machine,
            phases,
            &mut event,
            &mut arguments[slot % R],
        ),
        _ => Answer::Yes,
    };

    // Most often each region has a direct row or none. They are gathered without a branch.
    let no_row = &tables.rows[0];
    let mut taken = Taken::<F, R>::none(no_row);
    let mut indirect_links = 0;
    for slot in 0..R {
        let Start { link, direct } = tables.starts[leaves.leaf(slot)];
        taken.add_if(direct != 0, slot, &tables.rows[usize::from(direct)]);
        indirect_links |= select_unpredictable(direct != 0, 0, link);
    }
    let (mut ran_block, mut defers, mut is_kept) = (false, false, false);
    if indirect_links != 0 {
        let selection = Selection::make(&tables, leaves, |row, phases, slot| {
            run(machine, row, phases, slot)
        });
        taken = Taken::none(no_row);
        for (slot, row) in selection.rows.into_iter().enumerate() {
            taken.add_if(row.is_some(), slot, row.unwrap_or(no_row));
        }
        (ran_block, defers) = (selection.ran_block, selection.defers && taken.count == 0);
        is_kept = selection.is_kept;
        // A row that can be refused conflicts with all others, so it is alone.
        let can_refuse = tables.phases.has(Phases::ADMIT) && taken.count == 1;
        let (slot, row) = taken.last;
        if can_refuse && run(machine, row, Phases::ADMIT, slot) == Answer::No {
            taken.count = 0;
        }
    }
    if taken.count == 0 {
        return match (ran_block, defers) {
            (true, _) => Reply::Handled,
            (false, true) => Reply::Defer(event),
            (false, false) if is_kept => Reply::Kept,
            (false, false) => Reply::Ignored(event),
        };
    }
    taken.perform(tables.phases, machine, leaves_of, run);
    Reply::Handled
}
