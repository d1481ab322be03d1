use core::marker::PhantomData;

use serde::ser::Error;
use serde::{Serialize, Serializer};

use super::{Clocks, Part, name_if_any};
use crate::machine::Shape;
use crate::snapshot::by_name::ByName;
use crate::snapshot::fields::{SaveFields, Struct};
use crate::snapshot::run::SavedRun;
use crate::snapshot::timer::Timer;
use crate::snapshot::{DataSchema, Memories, Save, write};

/// The record of the root, or of a state that is active in `layer`.
pub struct Record<'a, M: Save<R>, const R: usize> {
    pub machine: &'a M,
    pub layer: &'a M::Layer,
    pub state: usize,
}

impl<M: Save<R>, const R: usize> Record<'_, M, R> {
    fn save_part<S: Serializer>(&self, part: Part, serializer: S) -> Result<S::Ok, S::Error> {
        self.machine
            .save_part(self.layer, self.state, part, serializer)
    }
}

impl<M: Save<R>, const R: usize> Serialize for Record<'_, M, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let schema = &M::SCHEMA.states[self.state];
        let memories = M::memories(self.layer, self.state);
        let mut timers = M::NO_TIMERS;
        let mut clocks = Clocks::new(timers.as_mut());
        self.machine
            .save_clocks(self.layer, self.state, &mut clocks);
        let timers = || {
            let all = schema.timers.iter().enumerate();
            all.map(|(index, timer)| (timer.name, clocks.timer(index).as_saved(timer.amount)))
                .filter(|(_, timer)| *timer != Timer::WAITING)
        };
        let run = schema.run.map(|shape| SavedRun {
            shape,
            values: SavedPart(self, Part::Run),
        });
        write::entries! {
            serializer,
            data: (!matches!(schema.data, DataSchema::None)).then_some(SavedData(self)),
            frames: clocks.frames,
            elapsed: clocks.elapsed.map(|it| it.get()),
            timers: write::map(timers),
            run: run,
            machine: schema.has_machine.then_some(SavedPart(self, Part::Machine)),
            async_ended: clocks.async_ended.then_some(true),
            previous: name_if_any::<M::State>(memories.previous),
            back: name_if_any::<M::State>(memories.back),
        }
    }
}

struct SavedPart<T>(T, Part);

impl<M: Save<R>, const R: usize> Serialize for SavedPart<&Record<'_, M, R>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.save_part(self.1, serializer)
    }
}

/// The field of an inner machine is empty only in the middle of a transition.
pub fn save_machine<S: Serializer>(
    inner: &Option<impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match inner {
        Some(machine) => machine.serialize(serializer),
        None => Err(S::Error::custom("an inner machine has not started")),
    }
}

struct SavedData<T>(T);

impl<M: Save<R>, const R: usize> Serialize for SavedData<&Record<'_, M, R>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match M::SCHEMA.states[self.0.state].data {
            DataSchema::Fields(names) => ByName(&Struct(names, self.0)).serialize(serializer),
            _ => self.0.save_part(Part::Data, serializer),
        }
    }
}

impl<M: Save<R>, const R: usize> SaveFields for &Record<'_, M, R> {
    fn save_field<S: Serializer>(&self, index: usize, serializer: S) -> Result<S::Ok, S::Error> {
        self.save_part(Part::Field(index), serializer)
    }
}

/// What an inactive state last remembered. Nothing reads it but a derived `==` or `Hash`.
pub struct Stale<State>(pub Memories, pub PhantomData<State>);

impl<State: Shape> Serialize for Stale<State> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::entries! {
            serializer,
            previous: name_if_any::<State>(self.0.previous),
            back: name_if_any::<State>(self.0.back),
        }
    }
}
