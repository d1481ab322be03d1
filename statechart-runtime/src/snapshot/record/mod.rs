//! What a save holds of one active state, or of the root.
//!
//! The code here is compiled once for a machine. All that depends on a state's types is a line in
//! one of the machine's `match`es, reached through a [`Part`].

mod read;
mod write;

pub(super) use read::RecordSeed;
pub use write::save_machine;
pub(super) use write::{Record, Stale};

use super::ROOT;
use super::timer::Timer;
use crate::machine::{Nanos, Shape};

/// A value in a record whose type is the state's own. The schema says which a state has.
#[derive(Clone, Copy)]
pub enum Part {
    /// One datum of [`DataSchema::Fields`](super::DataSchema::Fields).
    Field(usize),
    /// All of [`DataSchema::Whole`](super::DataSchema::Whole).
    Data,
    /// The values of the `run`.
    Run,
    Machine,
}

/// The rest of a record, with `None` for what the state does not store or the save lacks.
pub struct Clocks<'a> {
    pub frames: Option<u32>,
    pub elapsed: Option<Nanos>,
    /// Whether its `async` block has ended. One that has not starts again after a load.
    pub async_ended: bool,
    /// The state's timers, in the order of the schema.
    timers: &'a mut [Option<Timer>],
}

impl<'a> Clocks<'a> {
    fn new(timers: &'a mut [Option<Timer>]) -> Self {
        Self {
            frames: None,
            elapsed: None,
            async_ended: false,
            timers,
        }
    }

    pub fn frames(&self) -> u32 {
        self.frames.unwrap_or(0)
    }

    pub fn elapsed(&self) -> Nanos {
        self.elapsed.unwrap_or(Nanos::ZERO)
    }

    pub fn timer(&self, index: usize) -> Timer {
        self.timers[index].unwrap_or(Timer::WAITING)
    }

    pub fn set_timer(&mut self, index: usize, timer: Timer) {
        self.timers[index] = Some(timer);
    }
}

/// The name of `state`, unless it stands for none.
pub(super) fn name_if_any<S: Shape>(state: usize) -> Option<&'static str> {
    (state != ROOT).then(|| S::name_of(state))
}
