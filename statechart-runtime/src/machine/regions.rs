//! The step of a machine with parallel regions: every region selects a rule, conflicts are
//! resolved as in SCXML, and the transitions that remain go through their phases together.

use super::{Leaves, Reply, Shape};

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

pub struct Regions<'a, F> {
    pub rows: &'a [Row<F>],
    pub links: &'a [Link],
    /// By leaf, where its list for this event begins.
    pub first_links: &'a [u16],
}

/// The rows that the regions have selected, in the order of the regions.
struct Selection<'a, F, const R: usize> {
    rows: [Option<&'a Row<F>>; R],
    /// The outermost state that each region got to on its way up.
    reached: [u16; R],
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
        Some(function) if row.phases.has(phases) => {
            call(function, machine, phases, &mut event, &mut arguments[slot])
        }
        _ => Answer::Yes,
    };

    let mut selection = Selection::<F, R> {
        rows: [None; R],
        reached: [u16::MAX; R],
    };
    for slot in 0..R {
        let mut holding = None;
        let leaf = leaves.leaf(slot);
        let mut next = if leaf == 0 {
            0
        } else {
            tables.first_links[leaf]
        };
        while let Some(link) = tables.links.get(usize::from(next).wrapping_sub(1)) {
            next = link.next;
            let row = &tables.rows[usize::from(link.row)];
            selection.reached[slot] = row.source;
            if selection.has_asked::<S>(row.source, slot) {
                break;
            }
            if holding == Some(row.source) {
                continue;
            }
            match if link.tested {
                run(machine, row, Phases::TEST, slot)
            } else {
                Answer::Yes
            } {
                Answer::Yes => {
                    selection.rows[slot] = Some(row);
                    break;
                }
                Answer::Holds => holding = Some(row.source),
                Answer::No | Answer::Row(_) => {}
            }
        }
    }

    let (mut handled, mut deferred) = (false, false);
    for slot in 0..R {
        let Some(row) = selection.rows[slot] else {
            continue;
        };
        handled |= row.reaction == Reaction::Block;
        deferred |= row.reaction == Reaction::Defer;
        selection.rows[slot] = match row.reaction {
            Reaction::Transition { .. } => Some(row),
            Reaction::Defer => None,
            Reaction::Block | Reaction::Choice => match run(machine, row, Phases::CHOOSE, slot) {
                Answer::Row(chosen) => Some(&tables.rows[usize::from(chosen)]),
                _ => None,
            },
        };
        selection.resolve_conflicts::<S>(slot);
    }

    let mut transitions = selection.transitions();
    if let Some((slot, row)) = transitions.next() {
        deferred = false;
        // A row that can be refused conflicts with all others, so it is alone.
        if run(machine, row, Phases::ADMIT, slot) == Answer::Yes {
            handled = true;
            leaves_of(machine).halt();
            let alone = transitions.next().is_none();
            if !alone {
                for (slot, row) in selection.transitions() {
                    run(machine, row, Phases::ANNOUNCE, slot);
                }
                for (slot, row) in selection.transitions().rev() {
                    run(machine, row, Phases::EXIT, slot);
                }
                for (slot, row) in selection.transitions() {
                    run(machine, row, Phases::ACT, slot);
                }
            }
            for (slot, row) in selection.transitions() {
                run(
                    machine,
                    row,
                    if alone {
                        Phases::TRANSITION
                    } else {
                        Phases::ENTER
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
        }
    }
    match (handled, deferred) {
        (true, _) => Reply::Handled,
        (false, true) => Reply::Defer(event),
        (false, false) => Reply::Ignored(event),
    }
}

impl<'a, F, const R: usize> Selection<'a, F, R> {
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

    #[inline]
    fn transitions(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Row<F>)> {
        self.rows
            .iter()
            .enumerate()
            .filter_map(|(slot, row)| Some((slot, (*row)?)))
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

impl<E> Reply<Option<E>> {
    #[inline]
    pub fn with_event(self) -> Reply<E> {
        match self {
            Self::Defer(Some(event)) => Reply::Defer(event),
            Self::Ignored(Some(event)) => Reply::Ignored(event),
            _ => Reply::Handled,
        }
    }
}

#[inline]
pub fn peek_event<E>(event: &Option<E>) -> &E {
    event.as_ref().unwrap_or_else(|| super::vacant())
}

/// For the only rule of a step that can bind the payload.
#[inline]
pub fn take_event<E>(event: &mut Option<E>) -> E {
    event.take().unwrap_or_else(|| super::vacant())
}

#[diagnostic::on_unimplemented(
    message = "two regions can bind this event's payload, so `{Self}` must be `Clone`",
    label = "this rule needs its own copy",
    note = "derive `Clone` for the events, or bind the payload in one region only"
)]
pub trait SharedByRegions: Sized {
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: Clone> SharedByRegions for E {
    #[inline]
    fn copy(&self) -> Self {
        self.clone()
    }
}

/// For a rule whose payload another region can bind too.
#[inline]
pub fn clone_event<E: SharedByRegions>(event: &Option<E>) -> E {
    peek_event(event).copy()
}
