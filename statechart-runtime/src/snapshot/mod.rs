//! Saving and loading. `docs/save-format.md` describes the formats, which must never change.
//!
//! A machine's generated code only moves values between its storage and the types here. The keys,
//! all checks, and the rules for a machine that has been edited are in this module.

#![allow(missing_docs)]

mod bounds;
mod by_name;
mod change;
mod clocks;
mod configuration;
mod data_struct;
mod envelope;
mod fields;
mod history;
mod layer;
mod limit;
mod load;
mod parts;
mod primitive;
mod read;
mod record;
mod run;
mod save;
mod schema;
mod timer;
mod words;
mod write;

use serde::{Deserializer, Serializer};

pub use bounds::{LoadedMachine, LoadedSequence, SavedInside};
pub use change::Outlook;
pub use clocks::Clocks;
pub use data_struct::{load_data, load_struct, save_struct};
pub use envelope::load;
pub use fields::{ignore_value, load_value};
pub use parts::Part;
pub use primitive::Primitive;
pub use run::{
    LoadRun, LocalSchema, Run, RunSchema, SaveRun, Thread, ThreadSchema, has_ended, load_run,
    restore_lateness, save_run,
};
pub use save::{save, save_machine};
pub use schema::{Back, DatumSchema, Fallback, HistorySchema, OldData, Schema, StateSchema};
pub use timer::{Timer, TimerSchema};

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

    /// Whether the `run`, the `async` block or the inner machine of an active state has ended, and so made it done.
    fn has_ended(&self, layer: &Self::Layer, state: usize) -> bool;

    /// Whether the state's `on_changed` is yet to fire.
    fn is_changed(_layer: &Self::Layer, _state: usize) -> bool {
        false
    }

    fn set_changed(&mut self, _state: usize) {}

    /// Has the next call run the `on_load` blocks.
    fn set_loaded(&mut self) {}

    /// The type of a datum.
    fn primitive(state: usize, index: usize) -> Primitive;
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
    fn run_in<'a>(&'a self, layer: &'a Self::Layer, state: usize) -> Option<&'a dyn Run>;
    /// Whether serde's attributes leave the datum out.
    fn skips(&self, layer: &Self::Layer, state: usize, index: usize) -> bool;
}

pub trait Load<'de, const R: usize>: Storage<R, Event: serde::Deserialize<'de>> {
    /// A draft with nothing read, and a `run` that has not started.
    fn draft(state: usize) -> Self::Draft;

    fn load_part<D: Deserializer<'de>>(
        draft: &mut Self::Draft,
        part: Part,
        from: D,
        outlook: &mut Outlook,
    ) -> Result<(), D::Error>;
    fn has_datum(draft: &Self::Draft, index: usize) -> bool;
    /// Gives a datum the value of its [`Fallback`].
    fn fall_back(draft: &mut Self::Draft, index: usize);
    fn run(draft: &Self::Draft) -> Option<&dyn Run>;
    fn run_mut(draft: &mut Self::Draft) -> Option<&mut dyn Run>;
    /// Puts a record, all of whose parts have been read, into its holder.
    fn store(
        &mut self,
        holders: &mut Self::Holders,
        state: usize,
        draft: Self::Draft,
        clocks: &Clocks<'_>,
    );
}

/// Writes the kept local that `part` is.
pub fn save_local<S: Serializer>(
    run: &impl SaveRun,
    part: Part,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match part {
        Part::Local(index) => run.save_local(index, serializer),
        _ => serializer.serialize_unit(),
    }
}

/// Reads the kept local that `part` is.
pub fn load_local<'de, D: Deserializer<'de>>(
    run: &mut impl LoadRun<'de>,
    part: Part,
    from: D,
    outlook: &mut Outlook,
) -> Result<(), D::Error> {
    match part {
        Part::Local(index) => run.load_local(index, from, outlook),
        _ => Ok(()),
    }
}

/// `states`, cut short or filled up with no state.
pub fn resize<const FROM: usize, const TO: usize>(states: [usize; FROM]) -> [usize; TO] {
    core::array::from_fn(|slot| states.get(slot).copied().unwrap_or(ROOT))
}

/// The innermost state of a layer that is complete, and whose `done` would have left it, but is not pending.
#[inline]
fn overdue_done<M: Storage<R>, const R: usize>(
    machine: &M,
    layer: usize,
    is_covered: bool,
) -> Option<usize> {
    if const { M::SCHEMA.left_when_done.is_empty() } {
        return None;
    }
    let layer = machine.layer(layer)?;
    let leaves = M::leaves(layer);
    let has_ended = |state| machine.has_ended(layer, state);
    let is_pending = |state| {
        if is_covered {
            pending_dones::<M, R>(layer).any(|it| it == state)
        } else {
            machine.is_done_next(state)
        }
    };
    let is_overdue = |&state: &usize| {
        leaves.is_active(state)
            && (has_ended(state) || leaves.is_done(state, &has_ended))
            && !is_pending(state)
    };
    M::SCHEMA.left_when_done.iter().copied().rfind(is_overdue)
}

/// The states whose `done` waits for a covered layer to be uncovered.
fn pending_dones<M: Storage<R>, const R: usize>(layer: &M::Layer) -> impl Iterator<Item = usize> {
    (0..).map_while(|index| M::pending_done(layer, index))
}
