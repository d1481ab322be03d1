//! The tree of a machine's states.

use core::iter::successors;
use core::ops::Range;

use super::Id;

pub const ROOT: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    State,
    Parallel,
    Final,
}

/// One state's place in the tree.
///
/// A machine has one slot per leaf that can be active at once. While a state is active, the
/// leaves below it are in the `width` slots from `slot` on.
#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    pub parent: u16,
    /// Its last descendant, or itself: the descendants are the numbers up to this one.
    pub last: u16,
    pub slot: u8,
    pub width: u8,
}

impl Node {
    pub const fn new(kind: Kind, parent: u16, last: u16, slot: u8, width: u8) -> Self {
        Self {
            kind,
            parent,
            last,
            slot,
            width,
        }
    }
}

/// Implemented by a machine's state enum.
pub trait Shape: Copy + 'static {
    type Id: Id;
    const MACHINE: &'static str;
    /// By number, so the root is first.
    const NODES: &'static [Node];
    /// All states but the root, in the order of `NAMES`.
    const STATES: &'static [Self];
    const NAMES: &'static [&'static str];
    const INITIAL_LEAF: usize;
    /// No state has children. Lets the optimiser leave `NODES` out of the program.
    const FLAT: bool;
    /// Whether there is a top-level `final`.
    const ENDS: bool;
    /// Whether any state but the root has data. [`Leaves`](super::Leaves) then takes a second bit of an id.
    const HAS_DATA: bool;

    /// The state of a number, or `None` for the root.
    #[inline]
    fn numbered(state: usize) -> Option<Self> {
        Self::STATES.get(state.wrapping_sub(1)).copied()
    }

    /// The state of a number, where the root stands for the initial leaf.
    #[inline]
    fn or_initial(state: usize) -> Self {
        Self::numbered(state).unwrap_or(Self::STATES[Self::INITIAL_LEAF - 1])
    }

    #[inline]
    fn name_of(state: usize) -> &'static str {
        Self::NAMES
            .get(state.wrapping_sub(1))
            .unwrap_or(&Self::MACHINE)
    }

    #[inline(always)]
    fn parent_of(state: usize) -> usize {
        if Self::FLAT {
            ROOT
        } else {
            Self::NODES[state].parent as usize
        }
    }

    #[inline]
    fn is_leaf(state: usize) -> bool {
        Self::last_below(state) == state
    }

    #[inline(always)]
    fn last_below(state: usize) -> usize {
        match state {
            ROOT => Self::STATES.len(),
            _ if Self::FLAT => state,
            _ => Self::NODES[state].last as usize,
        }
    }

    /// Whether `inner` is `outer` or below it.
    #[inline(always)]
    fn contains(outer: usize, inner: usize) -> bool {
        outer <= inner && inner <= Self::last_below(outer)
    }

    #[inline(always)]
    fn slots(state: usize) -> Range<usize> {
        if Self::NODES[ROOT].width == 1 {
            return 0..1;
        }
        let Node { slot, width, .. } = Self::NODES[state];
        slot as usize..slot as usize + width as usize
    }

    /// Whether entering `state` finishes the machine.
    #[inline(always)]
    fn is_end(state: usize) -> bool {
        Self::ENDS
            && matches!(Self::NODES[state].kind, Kind::Final)
            && Self::parent_of(state) == ROOT
    }

    /// `state` and its ancestors, innermost first, without the root.
    #[inline]
    fn ancestry(state: usize) -> impl Iterator<Item = usize> {
        successors(Some(state), |&state| Some(Self::parent_of(state))).take_while(|&s| s != ROOT)
    }

    #[inline]
    fn children(state: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child <= Self::last_below(state)).then_some(child);
        successors(within(state + 1), move |&child| {
            within(Self::last_below(child) + 1)
        })
    }

    /// The child of `outer` that `inner` is in, or the root if there is none.
    #[inline]
    fn child_toward(outer: usize, mut inner: usize) -> usize {
        while inner != ROOT && Self::parent_of(inner) != outer {
            inner = Self::parent_of(inner);
        }
        inner
    }
}
