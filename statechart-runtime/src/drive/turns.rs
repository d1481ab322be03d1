//! What a machine remembers from one turn to the next.

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};

use super::Order;
use crate::Status;
use crate::machine::Shape;

/// What `drive` or `step` gives. The two share their code, and this tells them apart.
pub trait Ending {
    const IS_ONE_TURN: bool;
    fn new(status: Status) -> Self;
}

impl Ending for () {
    const IS_ONE_TURN: bool = false;

    #[inline]
    fn new(_: Status) {}
}

impl Ending for Status {
    const IS_ONE_TURN: bool = true;

    #[inline]
    fn new(status: Status) -> Self {
        status
    }
}

/// It is not saved, and so takes no part in comparing machines: a loaded one equals its original.
#[derive(Clone, Copy)]
pub struct Turns<const R: usize> {
    /// For each slot, the outermost state that has become active since the clock's last lap. Along the
    /// way to a leaf the numbers grow, so the same goes for every higher one.
    entered: [u16; R],
    /// The source that the next wait polls first.
    first: u16,
    is_at_rest: bool,
    has_moved: bool,
    has_new_wait: bool,
}

impl<const R: usize> Turns<R> {
    pub const EMPTY: Self = Self {
        entered: [0; R],
        first: 0,
        is_at_rest: false,
        has_moved: false,
        has_new_wait: false,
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

    /// The transition enters or uncovers all that is then active below `domain`.
    #[inline(always)]
    pub fn note_transition<S: Shape>(&mut self, domain: usize) {
        self.has_moved = true;
        for entered in &mut self.entered[S::slots(domain)] {
            *entered = (*entered).min(domain as u16 + 1);
        }
    }

    /// Whether the active `state` has been so for the whole of this lap. A part of it cannot be told,
    /// and to count all of it would make a timer early.
    #[inline]
    pub fn has_spent_lap_in<S: Shape>(&self, state: usize) -> bool {
        state < self.entered[S::slots(state).start].into()
    }

    /// A `run` or an inner machine has begun a wait at some point of this lap.
    #[inline]
    pub fn note_new_wait(&mut self) {
        self.has_new_wait = true;
    }

    #[inline]
    pub fn has_new_wait(&self) -> bool {
        self.has_new_wait
    }

    #[inline]
    pub fn end_lap(&mut self) {
        self.has_new_wait = false;
        self.entered = [u16::MAX; R];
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

impl<const R: usize> PartialEq for Turns<R> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const R: usize> Eq for Turns<R> {}

impl<const R: usize> PartialOrd for Turns<R> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const R: usize> Ord for Turns<R> {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl<const R: usize> Hash for Turns<R> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
