use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess};

use super::{Clocks, Part};
use crate::machine::Shape;
use crate::snapshot::by_name::from_names;
use crate::snapshot::fields::{LoadFields, StructSeed};
use crate::snapshot::problem::{Problem, RunOwner};
use crate::snapshot::read::{self, Absent, ReadMap};
use crate::snapshot::run::{LoadValues, RunReader};
use crate::snapshot::timer::{Timer, TimerReader, TimerSchema};
use crate::snapshot::{DataSchema, Load, Memories, ROOT, StateSchema, Storage};

/// Reads the record of `state` into its holder.
pub struct RecordSeed<'a, M: Storage<R>, const R: usize> {
    pub machine: &'a mut M,
    pub holders: &'a mut M::Holders,
    pub state: usize,
}

impl<'de, M: Load<'de, R>, const R: usize> ReadMap<'de> for RecordSeed<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "a state's record";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let mut timers = M::NO_TIMERS;
        let mut record = Unfinished::<M, R>::new(self.state, timers.as_mut());
        let keys = [
            "data",
            "frames",
            "elapsed",
            "timers",
            "run",
            "machine",
            "async_ended",
            "previous",
            "back",
        ];
        read::entries(map, Self::WHAT, keys, 0, |key, map| {
            record.read_entry(key, map)
        })?;
        self.store(record)
    }
}

impl<'de, M: Load<'de, R>, const R: usize> RecordSeed<'_, M, R> {
    /// Builds the record of a state of which the save has none.
    pub fn load_missing<E: Error>(self) -> Result<(), E> {
        let mut timers = M::NO_TIMERS;
        let record = Unfinished::new(self.state, timers.as_mut());
        self.store(record)
    }

    fn store<E: Error>(self, mut record: Unfinished<'_, M, R>) -> Result<(), E> {
        let name = M::State::name_of(self.state);
        if !record.has_data {
            record.load_missing_data().map_err(|error: E| {
                E::custom(format_args!("the save has no data for `{name}`: {error}"))
            })?;
        }
        record.finish().or_else(Problem::refuse)?;
        self.machine
            .store(self.holders, self.state, record.draft, &record.clocks);
        self.machine.remember(self.state, record.memories);
        Ok(())
    }
}

/// What has been read of a record.
struct Unfinished<'a, M: Storage<R>, const R: usize> {
    state: usize,
    draft: M::Draft,
    clocks: Clocks<'a>,
    memories: Memories,
    has_data: bool,
    has_machine: bool,
}

impl<'a, 'de, M: Load<'de, R>, const R: usize> Unfinished<'a, M, R> {
    fn new(state: usize, timers: &'a mut [Option<Timer>]) -> Self {
        Self {
            state,
            draft: M::draft(state),
            clocks: Clocks::new(timers),
            memories: Memories::default(),
            has_data: false,
            has_machine: false,
        }
    }

    fn schema(&self) -> &'static StateSchema {
        &M::SCHEMA.states[self.state]
    }

    fn read_entry<A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        let schema = self.schema();
        let name = M::State::name_of(self.state);
        let memory = |is_kept: bool| {
            read::name(move |name| {
                if is_kept {
                    M::SCHEMA.state::<M::State>(name)
                } else {
                    Ok(ROOT)
                }
            })
        };
        match key {
            "data" => {
                self.has_data = true;
                map.next_value_seed(DataSeed(self))?;
            }
            "frames" => self.clocks.frames = Some(map.next_value()?),
            "elapsed" => self.clocks.elapsed = Some(map.next_value()?),
            "timers" => {
                map.next_value_seed(read::Map(Timers(schema.timers, self.clocks.timers)))?
            }
            "run" => {
                let Some(shape) = schema.run else {
                    return Problem::RunRemoved(name).refuse();
                };
                map.next_value_seed(read::Map(RunReader {
                    owner: RunOwner::State(name),
                    shape,
                    run: self,
                }))?;
            }
            "machine" if schema.has_machine => {
                self.has_machine = true;
                map.next_value_seed(MachineSeed(self))?;
            }
            "machine" => return Problem::MachineRemoved(name).refuse(),
            "async_ended" => self.clocks.async_ended = map.next_value()?,
            "previous" => {
                self.memories.previous = map.next_value_seed(memory(schema.keeps_previous))?
            }
            _ => self.memories.back = map.next_value_seed(memory(schema.back.is_some()))?,
        }
        Ok(())
    }

    fn load_missing_data<E: Error>(&mut self) -> Result<(), E> {
        match self.schema().data {
            DataSchema::None => Ok(()),
            DataSchema::Fields(names) => StructSeed(names, self).load_missing(0),
            DataSchema::Whole => M::load_part(&mut self.draft, Part::Data, Absent::<E>::MAP),
        }
    }

    /// Checks what concerns several entries, and starts each timer that the save lacks.
    fn finish(&mut self) -> Result<(), Problem<'static>> {
        let schema = self.schema();
        let name = M::State::name_of(self.state);
        if schema.has_machine && !self.has_machine {
            return Err(Problem::NoMachine(name));
        }
        let frames = self.clocks.frames();
        let elapsed = self.clocks.elapsed().get();
        for (timer, schema) in self.clocks.timers.iter_mut().zip(schema.timers) {
            *timer = Some(schema.restore(*timer, name, frames, elapsed)?);
        }
        let left = self.memories.back;
        if let Some(back) = schema.back.as_ref().filter(|_| left != ROOT) {
            // The state that was left may have gained a parent.
            let target = M::State::ancestry(left).find(|it| back.targets.contains(it));
            self.memories.back = target.ok_or(Problem::StrayBack {
                state: name,
                target: M::State::name_of(left),
            })?;
        }
        Ok(())
    }
}

impl<'de, M: Load<'de, R>, const R: usize> LoadFields<'de> for Unfinished<'_, M, R> {
    fn load_field<D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        M::load_part(&mut self.draft, Part::Field(index), from)
    }
}

impl<'de, M: Load<'de, R>, const R: usize> LoadValues<'de> for Unfinished<'_, M, R> {
    fn load<A: MapAccess<'de>>(&mut self, map: A) -> Result<bool, A::Error> {
        M::load_run(&mut self.draft, map)
    }
}

struct DataSeed<T>(T);

impl<'de, M: Load<'de, R>, const R: usize> DeserializeSeed<'de>
    for DataSeed<&mut Unfinished<'_, M, R>>
{
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        match self.0.schema().data {
            DataSchema::None => from.deserialize_ignored_any(IgnoredAny).map(drop),
            DataSchema::Fields(names) => from_names(StructSeed(names, self.0), from),
            DataSchema::Whole => M::load_part(&mut self.0.draft, Part::Data, from),
        }
    }
}

struct MachineSeed<T>(T);

impl<'de, M: Load<'de, R>, const R: usize> DeserializeSeed<'de>
    for MachineSeed<&mut Unfinished<'_, M, R>>
{
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        M::load_part(&mut self.0.draft, Part::Machine, from)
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
