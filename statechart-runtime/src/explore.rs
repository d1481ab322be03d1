//! How `statechart-explore` reaches the clocks of a machine, and learns what it does with time.

#![allow(missing_docs)]

use crate::machine::{After, Memory, Nanos, Shape};
use crate::trace::Chart;
pub use crate::trace::tally::*;

/// What a machine and those inside it do with time.
#[derive(Clone, Copy)]
pub struct TimeUse {
    pub needs_updates: bool,
    pub has_clock: bool,
    /// The index of the clock among the parameters of the context.
    pub clock: usize,
    pub reads_clock: bool,
    /// What it does that depends on more than the order of its deadlines, such as "counts frames".
    pub obstacle: Option<&'static str>,
}

impl TimeUse {
    /// Adds an inner machine. `clocks` and `dts` are the indexes of its arguments that are just the clock or `dt`.
    pub const fn with_inner(
        mut self,
        inner: crate::machine::Facts,
        clocks: &[usize],
        dts: &[usize],
    ) -> Self {
        let within = inner.time_use;
        self.needs_updates |= within.needs_updates;
        self.reads_clock |= match clocks {
            [] => false,
            [index] => !within.has_clock || *index != within.clock || within.reads_clock,
            _ => true,
        };
        self.obstacle = match (self.obstacle, inner.dt, dts) {
            (Some(own), ..) => Some(own),
            (None, None, []) => within.obstacle,
            (None, Some(wanted), [given]) if wanted == *given => within.obstacle,
            _ => Some("gives an inner machine a time of its own"),
        };
        self
    }
}

pub type Visitor<'a> = &'a mut dyn FnMut(Part<'_>);

/// What a visit comes to. The parts after a `State` belong to that state.
pub enum Part<'a> {
    /// A state, and whether time stands still for it.
    State(&'static Chart, usize, bool),
    /// The time in a state, its `after`s with their amounts, and whether code reads it.
    Elapsed(&'a mut Nanos, &'a [(After, Nanos)], bool),
    /// The same in frames.
    Frames(&'a mut u32, &'a [(After, u32)], bool),
    /// The time until an `every`, a wait or an expiry is due, less these nanoseconds.
    Left(&'a mut Nanos, u64),
    /// The address of the name of a body's type, and the number of a wait that it stands at.
    Wait(usize, usize),
    /// What depends on more than deadlines, or cannot be visited.
    Obstacle(&'static str),
}

impl Part<'_> {
    pub const POLLED: Self = Self::Obstacle("has a wait that polls or counts frames");
    pub const CLOSED: Self = Self::Obstacle("holds something that does not derive `PartialEq`");
}

/// Empties each memory of `back` that will be overwritten before it is read.
///
/// Each comes with whether its state or one that leads there may be exited without entering it first, and with the
/// states whose default entry comes to it.
pub fn forget_backs<S: Shape, const N: usize>(mut backs: [(bool, &[u16], &mut Memory<S, 1>); N]) {
    for _ in 0..N {
        for from in 0..N {
            let way = backs[from].0.then(|| backs[from].2.first() as u16);
            for (is_live, entries, _) in &mut backs {
                *is_live |= way.is_some_and(|way| entries.contains(&way));
            }
        }
    }
    for (_, _, memory) in backs.into_iter().filter(|(is_live, ..)| !is_live) {
        *memory = Memory::EMPTY;
    }
}

/// Each layer from the bottom up, and whether it is the top one.
pub fn layers<L>(covered: impl Iterator<Item = L>, top: L) -> impl Iterator<Item = (L, bool)> {
    covered.map(|layer| (layer, false)).chain([(top, true)])
}
