//! The layers that `push` has covered. The top layer is stored apart, so that blocks find their
//! data in one place whether or not the machine has a stack.

use core::mem;

use super::List;
use crate::Fault;

/// The active states of one layer, with their data.
pub trait Layer: Sized {
    /// Whether its top-level state is `#[overlay]`.
    fn is_overlay(&self) -> bool;
}

/// Holds `N` layers beneath the top one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stack<L, const N: usize>(pub List<L, N>);

impl<L, const N: usize> Stack<L, N> {
    pub const EMPTY: Self = Self(List::EMPTY);

    #[inline(always)]
    pub fn refuses_push(&self) -> Option<Fault> {
        match self.0.is_full() {
            true => Some(Fault::StackFull { limit: N + 1 }),
            false => None,
        }
    }

    #[inline(always)]
    pub fn refuses_pop(&self) -> Option<Fault> {
        match self.0.is_empty() {
            true => Some(Fault::StackEmpty),
            false => None,
        }
    }

    #[inline]
    pub fn beneath(&self) -> Option<&L> {
        self.0.iter().next_back()
    }

    #[inline]
    pub fn cover(&mut self, top: &mut L, fresh: L) {
        let _ = self.0.push(mem::replace(top, fresh));
    }

    /// Drops the top layer for the one beneath, if there is one.
    #[inline]
    pub fn uncover(&mut self, top: &mut L) {
        if let Some(beneath) = self.0.pop() {
            *top = beneath;
        }
    }

    /// Drops every layer but the lowest, top first.
    #[inline]
    pub fn uncover_all(&mut self, top: &mut L) {
        while !self.0.is_empty() {
            self.uncover(top);
        }
    }

    /// Exchanges `top` and a covered layer. Blocks reach only the top layer's place.
    #[inline]
    pub fn swap(&mut self, index: usize, top: &mut L) {
        if let Some(covered) = self.0.get_mut(index) {
            mem::swap(covered, top);
        }
    }

    /// The layers that a view draws, from the bottom up.
    pub fn visible<'a>(&'a self, top: &'a L) -> impl Iterator<Item = &'a L>
    where
        L: Layer,
    {
        let layers = self.0.iter().chain([top]);
        let overlays = layers
            .clone()
            .rev()
            .take_while(|layer| layer.is_overlay())
            .count();
        layers.skip(self.0.len().saturating_sub(overlays))
    }
}

/// What `find` finds in the highest layer where it finds anything.
#[inline]
pub fn find_from_top<L, T>(
    top: L,
    covered: impl DoubleEndedIterator<Item = L>,
    find: impl FnMut(L) -> Option<T>,
) -> Option<T> {
    covered.chain([top]).rev().find_map(find)
}
