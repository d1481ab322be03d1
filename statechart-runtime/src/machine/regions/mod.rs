//! The step of a machine with parallel regions: every region selects a rule, conflicts are
//! resolved as in SCXML, and the transitions that remain go through their phases together.

mod payload;
mod select;

use super::{Leaves, Reply, Shape};
pub use payload::{clone_event, peek_event, take_event};
use select::Selection;

/// Which parts of a row its function is to run.
#[derive(Clone, Copy)]
pub struct Phases(pub u8);

impl Phases {
    /// The pattern and the guard. Answers `Yes`, `No` or `Holds`.
    pub const TEST: Self = Self(1);
    /// A plain block, or the lookup of `back`. Answers with the `Row` of a transition, or `No`.
    pub const CHOOSE: Self = Self(2);
    /// Whether the stack allows the transition. Answers `Yes` or `No`.
    pub const ADMIT: Self = Self(4);
    pub const ANNOUNCE: Self = Self(8);
    pub const EXIT: Self = Self(16);
    pub const ACT: Self = Self(32);
    pub const ENTER: Self = Self(64);
    const TRANSITION: Self = Self(Self::ANNOUNCE.0 | Self::EXIT.0 | Self::ACT.0 | Self::ENTER.0);

    #[inline(always)]
    pub fn has(self, phases: Self) -> bool {
        self.0 & phases.0 != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// An `always` rule holds: its state's later rules are skipped.
    Holds,
    Row(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reaction {
    /// Exits and enters states below `domain`. `lands` is a leaf to place after the phases, or 0.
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
    pub rows: &'a [Row<F>],
    pub links: &'a [Link],
    /// By leaf, for this event.
    pub starts: &'a [Start],
    /// Those that any row has.
    pub phases: Phases,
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
    let Some(any_row) = tables.rows.first() else {
        return Reply::Ignored(event);
    };

    // Most often each region has a direct row or none. They are gathered without a branch.
    let mut taken = [(0, any_row); R];
    let (mut count, mut is_direct) = (0, true);
    for slot in 0..R {
        let Start { link, direct } = tables.starts[leaves.leaf(slot)];
        taken[count % R] = (slot, &tables.rows[usize::from(direct.saturating_sub(1))]);
        count += usize::from(direct != 0);
        is_direct &= (direct != 0) | (link == 0);
    }
    let (mut ran_block, mut defers) = (false, false);
    if !is_direct {
        let selection = Selection::make(&tables, leaves, |row, phases, slot| {
            run(machine, row, phases, slot)
        });
        count = 0;
        for (slot, row) in selection.rows.into_iter().enumerate() {
            taken[count % R] = (slot, row.unwrap_or(any_row));
            count += usize::from(row.is_some());
        }
        (ran_block, defers) = (selection.ran_block, selection.defers && count == 0);
        // A row that can be refused conflicts with all others, so it is alone.
        if count == 1 && run(machine, taken[0].1, Phases::ADMIT, taken[0].0) == Answer::No {
            count = 0;
        }
    }
    if count == 0 {
        return match (ran_block, defers) {
            (true, _) => Reply::Handled,
            (false, true) => Reply::Defer(event),
            (false, false) => Reply::Ignored(event),
        };
    }

    let taken = &taken[..count.min(R)];
    leaves_of(machine).halt();
    if count > 1 {
        for phase in [Phases::ANNOUNCE, Phases::EXIT, Phases::ACT] {
            for index in (0..taken.len()).filter(|_| tables.phases.has(phase)) {
                let is_reversed = phase.has(Phases::EXIT);
                let (slot, row) = taken[if is_reversed {
                    taken.len() - 1 - index
                } else {
                    index
                }];
                run(machine, row, phase, slot);
            }
        }
    }
    for &(slot, row) in taken {
        run(
            machine,
            row,
            if count > 1 {
                Phases::ENTER
            } else {
                Phases::TRANSITION
            },
            slot,
        );
        if let Reaction::Transition {
            lands: leaf @ 1.., ..
        } = row.reaction
        {
            leaves_of(machine).place(leaf.into());
        }
    }
    leaves_of(machine).commit();
    Reply::Handled
}
