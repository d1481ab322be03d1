//! Saving and loading. `docs/saving.md` describes the format, which must never change.
//!
//! Every level of a save is a map with text keys, and not a serde struct, so that a format without
//! names of its own holds them too. A machine's generated code only moves values between its
//! storage and the types here; the keys and all checks are in this module.

#![allow(missing_docs)]

mod by_name;
mod configuration;
mod data_struct;
mod fields;
mod layer;
mod limit;
mod load;
mod problem;
mod read;
mod record;
mod run;
mod save;
mod schema;
mod timer;
mod wrapper;
mod write;

use serde::de::MapAccess;
use serde::{Deserializer, Serializer};

pub use data_struct::{load_struct, save_struct};
pub use fields::{load_data, load_value, save_data};
pub use load::load;
pub use record::{Clocks, Part, save_machine};
pub use run::{
    KeptLocal, LoadRun, SaveRun, load_run, load_values, read_values, save_run, save_values,
};
pub use save::save;
pub use schema::{Back, DataSchema, HistorySchema, Schema, StateSchema};
pub use timer::{Time, Timer, TimerSchema};

use crate::machine::{Expiry, Leaves, Shape};

/// The root's number, which also stands for no state.
const ROOT: usize = 0;

/// What one state remembers of how it was entered.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Memories {
    pub previous: usize,
    pub back: usize,
}

/// The storage of a machine with `R` slots. Layers are counted from the bottom, and whatever
/// changes a layer changes the top one.
///
/// The provided methods are those of a machine that does not store the thing in question.
pub trait Storage<const R: usize>: Sized {
    type State: Shape;
    type Layer;
    type Event;
    /// The holders inside records, which are filled apart since a save's states come in any order.
    type Holders;
    /// The parts of any one record, while they are being read.
    type Draft;
    /// Room for the timers of any one state.
    type Timers: AsMut<[Option<Timer>]>;
    /// Room for the expiries of all deferred events, or none if they have none.
    type Expiries: AsMut<[Expiry]>;

    const SCHEMA: Schema;
    const NO_EXPIRIES: Self::Expiries;
    const UNSTARTED: Self;
    const VACANT: Self::Holders;
    const NO_TIMERS: Self::Timers;

    fn layer(&self, index: usize) -> Option<&Self::Layer>;
    fn leaves(layer: &Self::Layer) -> Leaves<Self::State, R>;
    fn set_leaves(&mut self, leaves: Leaves<Self::State, R>);
    /// Whether the holder of the root, or else the outermost of the top layer, holds a record.
    fn is_filled(&self, root: bool) -> bool;
    /// Moves each of `holders` into the record that owns it.
    fn assemble(&mut self, holders: Self::Holders);
    /// For the root, or a state that is active in `layer`.
    fn save_clocks(&self, layer: &Self::Layer, state: usize, clocks: &mut Clocks<'_>);
    fn memories(layer: &Self::Layer, state: usize) -> Memories;
    fn remember(&mut self, state: usize, memories: Memories);
    fn history(&self, history: usize) -> [usize; R];
    fn set_history(&mut self, history: usize, states: [usize; R]);

    /// Puts an empty layer on top.
    fn cover(&mut self) {}

    fn deferred(&self, _index: usize) -> Option<(&Self::Event, Expiry)> {
        None
    }

    /// Where the layer's deferred events begin.
    fn floor(_layer: &Self::Layer) -> usize {
        0
    }

    fn defer(&mut self, _event: Self::Event) {}

    fn set_expiry(&mut self, _index: usize, _expiry: Expiry) {}

    /// The deferred events that a panic or a dropped future has left to be offered.
    fn offers(&self, _floor: usize) -> Option<[usize; 2]> {
        None
    }

    fn set_offers(&mut self, _offers: [usize; 2]) {}

    /// Whether a panic or a dropped future has left the state's `done` to be tried.
    fn is_done_next(&self, _state: usize) -> bool {
        false
    }

    fn set_done_next(&mut self, _state: usize) {}

    /// One of the states whose `done` waits for the layer to be uncovered.
    fn pending_done(_layer: &Self::Layer, _index: usize) -> Option<usize> {
        None
    }

    fn add_pending_done(&mut self, _state: usize) {}
}

pub trait Save<const R: usize>: Storage<R, Event: serde::Serialize> {
    /// Writes a part that the root, or a state that is active in `layer`, has by its schema.
    fn save_part<S: Serializer>(
        &self,
        layer: &Self::Layer,
        state: usize,
        part: Part,
        serializer: S,
    ) -> Result<S::Ok, S::Error>;
}

pub trait Load<'de, const R: usize>: Storage<R, Event: serde::Deserialize<'de>> {
    /// A draft with nothing read, and a `run` that has not started.
    fn draft(state: usize) -> Self::Draft;
    /// Reads any part but the `run`.
    fn load_part<D: Deserializer<'de>>(
        draft: &mut Self::Draft,
        part: Part,
        from: D,
    ) -> Result<(), D::Error>;
    /// As [`load_values`].
    fn load_run<A: MapAccess<'de>>(draft: &mut Self::Draft, values: A) -> Result<bool, A::Error>;
    /// Puts a record, all of whose parts have been read, into its holder.
    fn store(
        &mut self,
        holders: &mut Self::Holders,
        state: usize,
        draft: Self::Draft,
        clocks: &Clocks<'_>,
    );
}

/// `states`, cut short or filled up with no state.
pub fn resize<const FROM: usize, const TO: usize>(states: [usize; FROM]) -> [usize; TO] {
    core::array::from_fn(|slot| states.get(slot).copied().unwrap_or(ROOT))
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unstarted,
    Running,
    /// In a top-level `final`.
    Finished,
    /// By `stop` or a panic.
    Stopped,
}

impl read::Word for Status {
    const WORDS: &[(&str, Self)] = &[
        ("unstarted", Self::Unstarted),
        ("running", Self::Running),
        ("finished", Self::Finished),
        ("stopped", Self::Stopped),
    ];
}
