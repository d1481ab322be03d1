//! Which states are active.

use core::hash::Hash;

use super::Sweep;
use super::shape::{Kind, Shape};
use crate::Status;

/// A state's number as stored. The top bit is kept for [`Leaves`].
pub trait Id: Copy + Ord + Hash + Send + Sync + Unpin + 'static {
    const ROOT: Self;
    const TOP_BIT: usize;
    fn new(number: usize) -> Self;
    /// As `Into::into`, which a debug build would call.
    fn get(self) -> usize;
}

macro_rules! id {
    ($($integer:ty),*) => {$(
        impl Id for $integer {
            const ROOT: Self = 0;
            const TOP_BIT: usize = 1 << (Self::BITS - 1);

            #[inline(always)]
            fn new(number: usize) -> Self {
                number as Self
            }

            #[inline(always)]
            fn get(self) -> usize {
                self as usize
            }
        }
    )*};
}
id!(u8, u16);

/// The active leaf of each of a layer's `R` slots. The root's number marks an unused slot, and in
/// the first slot a machine that has not started.
///
/// The first slot's top bit says that the machine has halted. A transition sets it first and clears
/// it last, so that a panic in between leaves the machine finished with no guard to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Leaves<S: Shape, const R: usize>([S::Id; R]);

impl<S: Shape, const R: usize> Leaves<S, R> {
    pub const UNSTARTED: Self = Self([S::Id::ROOT; R]);
    const DATA_KEPT_BIT: usize = if S::HAS_DATA { S::Id::TOP_BIT >> 1 } else { 0 };

    /// The row of a table that has one per state. Out of its bounds unless the machine is running,
    /// so that the one bounds check covers that too.
    #[inline(always)]
    pub fn row(&self) -> usize {
        self.0[0].get().wrapping_sub(1)
    }

    /// The first slot as it is stored, with its top bit.
    #[inline(always)]
    pub fn first(&self) -> S::Id {
        self.0[0]
    }

    /// The leaf of each slot. Copying `self` would be one wide load, which has to wait for the narrow
    /// stores of the last transition.
    #[inline(always)]
    pub fn each(&self) -> [usize; R] {
        let (mut leaves, mut slot) = ([0; R], 0);
        while slot < R {
            leaves[slot] = self.leaf(slot);
            slot += 1;
        }
        leaves
    }

    #[inline(always)]
    pub fn is_running(&self) -> bool {
        self.row() < S::STATES.len()
    }

    #[inline(always)]
    pub fn is_unstarted(&self) -> bool {
        self.0[0].get() == 0
    }

    #[inline(always)]
    pub fn is_halted(&self) -> bool {
        self.0[0].get() >= S::Id::TOP_BIT
    }

    #[inline(always)]
    pub fn status(&self) -> Status {
        if self.is_halted() {
            Status::Finished
        } else {
            Status::Running
        }
    }

    #[inline(always)]
    pub fn leaf(&self, slot: usize) -> usize {
        self.0[slot].get() & !(S::Id::TOP_BIT | Self::DATA_KEPT_BIT)
    }

    /// Notes that an outer machine has stopped this one, whose data stays until the outer state's is dropped.
    #[inline]
    pub fn keep_data(&mut self) {
        self.0[0] = S::Id::new(self.0[0].get() | Self::DATA_KEPT_BIT);
    }

    /// Whether the data of `state`, if it is still stored, may be shown. What a panic has left may not.
    #[inline]
    pub fn shows_data(&self, state: usize) -> bool {
        !self.is_halted()
            || self.0[0].get() & Self::DATA_KEPT_BIT != 0
            || self.shown().is_active(state)
    }

    /// The first leaf at or below `state`, which is active.
    #[inline(always)]
    pub fn leaf_below(&self, state: usize) -> usize {
        self.leaf(S::slots(state).start)
    }

    #[inline]
    pub fn state(&self) -> S {
        S::or_initial(self.leaf(0))
    }

    /// Whether `state` is active, or was when the machine halted.
    #[inline(always)]
    pub fn is_active(&self, state: usize) -> bool {
        S::contains(state, self.leaf_below(state))
    }

    /// Whether `state` is active and a descendant of `top`.
    #[inline]
    pub fn is_active_below(&self, top: usize, state: usize) -> bool {
        // Without regions, the active states are one path, and `top` is on it.
        top < state && (R == 1 || S::contains(top, state)) && self.is_active(state)
    }

    /// What a user sees as active: of a finished machine, only the `final` that ended it.
    #[inline]
    pub fn shown(self) -> Self {
        if self.is_halted() && !S::is_end(self.leaf(0)) {
            Self::UNSTARTED
        } else {
            self
        }
    }

    #[inline(always)]
    pub fn halt(&mut self) {
        self.0[0] = S::Id::new(self.0[0].get() | S::Id::TOP_BIT);
    }

    /// Makes `leaf` active in the middle of a transition.
    #[inline(always)]
    pub fn place(&mut self, leaf: usize) {
        match S::slots(leaf).start {
            0 => self.place_first(leaf),
            slot => self.0[slot] = S::Id::new(leaf),
        }
    }

    #[inline(always)]
    pub fn place_first(&mut self, leaf: usize) {
        self.0[0] = S::Id::new(leaf | S::Id::TOP_BIT);
    }

    /// Ends a transition of a machine without regions in `leaf`.
    #[inline(always)]
    pub fn land(&mut self, leaf: S::Id) {
        self.0[0] = leaf;
    }

    /// Ends a transition whose leaves have been placed.
    #[inline(always)]
    pub fn commit(&mut self) {
        if !S::is_end(self.leaf(0)) {
            self.0[0] = S::Id::new(self.leaf(0));
        }
    }

    /// Empties the slots below `domain`. The machine's first slot is the first to be filled again,
    /// and until then it keeps the leaf that a panic would leave as the last one.
    #[inline]
    pub fn vacate(&mut self, domain: usize) {
        let slots = S::slots(domain);
        self.0[slots.start.max(1)..slots.end].fill(S::Id::ROOT);
    }

    /// Visits the active states below `top` in the order of exit.
    #[inline]
    pub fn innermost_first(self, top: usize, mut visit: impl FnMut(usize)) {
        let slots = S::slots(top);
        let mut slot = slots.end;
        while slot > slots.start {
            slot -= 1;
            let mut state = self.leaf(slot);
            while state > top && S::slots(state).start == slot {
                visit(state);
                state = S::parent_of(state);
            }
        }
    }

    #[inline]
    pub fn outermost_first(self) -> Sweep<S, R> {
        Sweep::new(self)
    }

    #[inline]
    pub fn active(self) -> impl Iterator<Item = S> {
        self.outermost_first().filter_map(S::numbered)
    }

    /// Whether `state` is in a `final` child, has a `run` or an inner machine that has ended, or is a `parallel`
    /// whose regions all are done.
    pub fn is_done(&self, state: usize, has_ended: &impl Fn(usize) -> bool) -> bool {
        if S::NODES[state].kind == Kind::Parallel {
            return S::children(state).all(|region| self.is_done(region, has_ended));
        }
        let leaf = self.leaf_below(state);
        S::NODES[leaf].kind == Kind::Final && S::parent_of(leaf) == state
            || leaf == state && has_ended(state)
    }
}
