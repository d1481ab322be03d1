//! What a save holds of one active state, or of the root.

use core::marker::PhantomData;
use core::time::Duration;

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeSeed, Error, MapAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::by_name::{ByName, FromNames};
use super::problem::{Problem, RunOwner};
use super::read::{self, ReadMap};
use super::run::{LoadRun, RunReader, SaveRun, SavedRun};
use super::timer::{Timer, TimerReader, TimerSchema};
use super::{Memories, ROOT, Schema, write};
use crate::machine::{Shape, StoredTime};

/// The name of `state`, unless it stands for none.
pub(super) fn name_if_any<S: Shape>(state: usize) -> Option<&'static str> {
    (state != ROOT).then(|| S::name_of(state))
}

/// A record on its way out, with `None` for what the state does not store.
pub struct Saving<'a, Data, Run> {
    pub data: Option<&'a Data>,
    pub frames: Option<u32>,
    pub elapsed: Option<StoredTime>,
    /// In the order of the schema.
    pub timers: &'a [Timer],
    pub run: Option<&'a Run>,
}

impl Saving<'_, (), ()> {
    pub const NOTHING: Self = Self {
        data: None,
        frames: None,
        elapsed: None,
        timers: &[],
        run: None,
    };
}

impl<Data: Serialize, Run: SaveRun> Saving<'_, Data, Run> {
    pub fn write<State: Shape, S: Serializer>(
        self,
        timers: &[TimerSchema],
        memories: Memories,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let timers = || {
            let named = timers.iter().map(|timer| timer.name).zip(self.timers);
            named.filter(|(_, timer)| **timer != Timer::WAITING)
        };
        write::entries! {
            serializer,
            data: self.data.map(ByName),
            frames: self.frames,
            elapsed: self.elapsed.map(|it| it.get()),
            timers: write::map(timers),
            run: self.run.map(SavedRun),
            previous: name_if_any::<State>(memories.previous),
            back: name_if_any::<State>(memories.back),
        }
    }
}

/// A record that has been read and checked, with a fresh value for whatever the save lacked.
pub struct Loaded<Data, Run, const TIMERS: usize> {
    pub data: Data,
    pub frames: u32,
    pub elapsed: StoredTime,
    pub timers: [Timer; TIMERS],
    pub run: Run,
    pub memories: Memories,
}

/// Where the record of one state comes from.
pub struct RecordSource<D> {
    pub(super) deserializer: D,
    pub(super) schema: Schema,
    pub(super) state: usize,
}

impl<'de, D: Deserializer<'de>> RecordSource<D> {
    /// `Data` is `IgnoredAny` for a state that has none.
    pub fn read<State: Shape, Data: Deserialize<'de>, Run: LoadRun<'de>, const TIMERS: usize>(
        self,
    ) -> Result<Loaded<Data, Run, TIMERS>, D::Error> {
        let reader = RecordReader::<State, Data, Run, TIMERS> {
            schema: self.schema,
            state: self.state,
            types: PhantomData,
        };
        read::Map(reader).deserialize(self.deserializer)
    }
}

/// Stands in for a map that the save lacks.
pub(super) fn empty_map<'de, E: Error>() -> impl Deserializer<'de, Error = E> {
    MapDeserializer::new(core::iter::empty::<((), ())>())
}

struct RecordReader<State, Data, Run, const TIMERS: usize> {
    schema: Schema,
    state: usize,
    types: PhantomData<(State, Data, Run)>,
}

impl<'de, State: Shape, Data: Deserialize<'de>, Run: LoadRun<'de>, const TIMERS: usize> ReadMap<'de>
    for RecordReader<State, Data, Run, TIMERS>
{
    type Value = Loaded<Data, Run, TIMERS>;
    const WHAT: &'static str = "a state's record";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        let (own, state) = (&self.schema.states[self.state], State::name_of(self.state));
        let (mut data, mut run, mut saved) = (None, Run::NOT_STARTED, [None; TIMERS]);
        let (mut frames, mut elapsed, mut memories) = (0, Duration::ZERO, Memories::default());
        let memory = |is_kept: bool| {
            read::name(move |name| {
                if is_kept {
                    self.schema.state::<State>(name)
                } else {
                    Ok(ROOT)
                }
            })
        };
        let keys = [
            "data", "frames", "elapsed", "timers", "run", "previous", "back",
        ];
        read::entries(map, Self::WHAT, keys, 0, |key, map| {
            match key {
                "data" => data = Some(map.next_value::<FromNames<Data>>()?.0),
                "frames" => frames = map.next_value()?,
                "elapsed" => elapsed = map.next_value()?,
                "timers" => map.next_value_seed(read::Map(Timers(own.timers, &mut saved)))?,
                "run" => {
                    run = map.next_value_seed(read::Map(RunReader {
                        owner: RunOwner::State(state),
                        run: PhantomData,
                    }))?
                }
                "previous" => {
                    memories.previous = map.next_value_seed(memory(own.keeps_previous))?
                }
                _ => memories.back = map.next_value_seed(memory(own.back.is_some()))?,
            }
            Ok(())
        })?;
        let data = match data {
            Some(data) => data,
            None => Data::deserialize(empty_map()).map_err(|error: A::Error| {
                A::Error::custom(format_args!("the save has no data for `{state}`: {error}"))
            })?,
        };
        let mut timers = [Timer::WAITING; TIMERS];
        for ((timer, schema), saved) in timers.iter_mut().zip(own.timers).zip(saved) {
            *timer = schema
                .restore(saved, state, frames, elapsed)
                .or_else(Problem::refuse)?;
        }
        Ok(Loaded {
            data,
            frames,
            elapsed: StoredTime::new(elapsed),
            timers,
            run,
            memories,
        })
    }
}

struct Timers<'a>(&'static [TimerSchema], &'a mut [Option<Timer>]);

impl<'de> ReadMap<'de> for Timers<'_> {
    type Value = ();
    const WHAT: &'static str = "a state's timers";

    fn read<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self(known, timers) = self;
        while let Some((index, reader)) = map.next_key_seed(read::name(|name| {
            let index = known.iter().position(|timer| timer.name == name);
            Ok((index, TimerReader::for_name(name)))
        }))? {
            let timer = map.next_value_seed(read::Map(reader))?;
            if let Some(index) = index
                && timers[index].replace(timer).is_some()
            {
                return Problem::Twice(known[index].name).refuse();
            }
        }
        Ok(())
    }
}
