//! What a machine remembers from one turn to the next.

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};

use super::Order;

/// It is not saved, and so takes no part in comparing machines: a loaded one equals its original.
#[derive(Clone, Copy)]
pub struct Turns {
    /// The source that the next wait polls first.
    first: u16,
    is_at_rest: bool,
    has_moved: bool,
}

impl Turns {
    pub const FIRST: Self = Self {
        first: 0,
        is_at_rest: false,
        has_moved: false,
    };

    /// Whether the last turn ended in an update that took no transition, so that this one may wait.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.is_at_rest
    }

    #[inline]
    pub fn begin_wait(&mut self) -> Order {
        self.has_moved = false;
        Order::new(self.first)
    }

    /// An update is now owed, also if the turn is dropped before it comes to that.
    #[inline]
    pub fn end_wait(&mut self, order: &Order) {
        self.first = order.first();
        self.is_at_rest = false;
    }

    #[inline(always)]
    pub fn note_transition(&mut self) {
        self.has_moved = true;
    }

    /// Whether there has been a transition since this was last asked.
    #[inline]
    pub fn take_transition(&mut self) -> bool {
        core::mem::take(&mut self.has_moved)
    }

    #[inline]
    pub fn end_update(&mut self) {
        self.is_at_rest = !self.take_transition();
    }
}

impl PartialEq for Turns {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Turns {}

impl PartialOrd for Turns {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Turns {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Turns {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
