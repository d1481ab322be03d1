//! What history, `back` and `previous!()` remember.

use super::shape::{ROOT, Shape};
use super::{Id, Leaves};

/// Up to `W` remembered states. The root's number stands for none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Memory<S: Shape, const W: usize>([S::Id; W]);

impl<S: Shape, const W: usize> Memory<S, W> {
    pub const EMPTY: Self = Self([S::Id::ROOT; W]);

    #[inline]
    pub fn of(states: [usize; W]) -> Self {
        Self(states.map(S::Id::new))
    }

    /// What a deep history remembers: the active leaves below `state`.
    #[inline]
    pub fn leaves_below<const R: usize>(state: usize, leaves: &Leaves<S, R>) -> Self {
        let (mut memory, mut slot) = (Self::EMPTY, 0);
        while slot < W {
            memory.0[slot] = S::Id::new(leaves.leaf(S::slots(state).start + slot));
            slot += 1;
        }
        memory
    }

    #[inline]
    pub fn states(&self) -> [usize; W] {
        self.0.map(Id::get)
    }

    #[inline(always)]
    pub fn first(&self) -> usize {
        self.0[0].get()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.first() == ROOT
    }

    #[inline]
    pub fn state(&self) -> Option<S> {
        S::numbered(self.first())
    }
}

impl<S: Shape> Memory<S, 1> {
    /// What a shallow history remembers: the active child of `state`.
    #[inline]
    pub fn child_of<const R: usize>(state: usize, leaves: &Leaves<S, R>) -> Self {
        Self([S::Id::new(S::child_toward(state, leaves.leaf_below(state)))])
    }

    /// The state that going back to the remembered one stays inside.
    #[inline]
    pub fn domain(&self) -> Option<usize> {
        (!self.is_empty()).then(|| S::parent_of(self.first()))
    }
}

/// Where the transition under way came from, for the states that it enters.
pub struct Trail<S: Shape, const R: usize> {
    before: Leaves<S, R>,
    domain: usize,
    leaf_left: usize,
}

impl<S: Shape, const R: usize> Trail<S, R> {
    pub const EMPTY: Self = Self {
        before: Leaves::UNSTARTED,
        domain: ROOT,
        leaf_left: ROOT,
    };

    /// Before any transition of a step has changed `leaves`.
    #[inline]
    pub fn begin(&mut self, leaves: &Leaves<S, R>) {
        self.before = *leaves;
    }

    /// Before each transition of the step enters states below `domain`.
    #[inline]
    pub fn aim(&mut self, domain: usize) {
        self.domain = domain;
        self.leaf_left = self.before.leaf_below(domain);
    }

    #[inline]
    pub fn previous(&self) -> Memory<S, 1> {
        Memory::of([self.leaf_left])
    }

    /// Where `back` is to lead from `state`, which is being entered, or `None` if it is on the way back already.
    ///
    /// `backs` has each state with `back`, the states whose default entry comes to it, and its memory.
    #[inline]
    pub fn back<const N: usize>(
        &self,
        state: usize,
        backs: [(usize, &[u16], Memory<S, 1>); N],
    ) -> Option<Memory<S, 1>> {
        let left = self.left();
        let leads_to =
            |memory: Memory<S, 1>, index: usize| backs[index].1.contains(&(memory.first() as u16));
        let was_exited = |index: usize| self.before.is_active_below(self.domain, backs[index].0);
        let mut is_on_way: [bool; N] =
            core::array::from_fn(|index| was_exited(index) || leads_to(left, index));
        let mut is_followed = [false; N];
        while let Some(next) = (0..N).find(|&index| is_on_way[index] && !is_followed[index]) {
            if backs[next].0 == state {
                return None;
            }
            is_followed[next] = true;
            for (index, is_on_way) in is_on_way.iter_mut().enumerate() {
                *is_on_way |= leads_to(backs[next].2, index);
            }
        }
        Some(left)
    }

    /// The outermost state that the transition has exited.
    #[inline]
    pub fn left(&self) -> Memory<S, 1> {
        Memory::child_of(self.domain, &self.before)
    }
}
