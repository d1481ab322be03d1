//! Reading what a save holds of one active state, or of the root.

use serde::de::{DeserializeSeed, Error};

use super::change::{LostName, Outlook};
use super::fields::{self, FieldsReader, LoadFields};
use super::parts::{Data, KeptLocals, PartSeed, Parts};
use super::primitive::Value;
use super::read::{self, Reader, Source, has_key, refuse};
use super::run::{self, Owner, read_run};
use super::timer::{Timer, TimersReader};
use super::words::{RecordKey, Word};
use super::{Clocks, Fallback, Load, Memories, OldData, Part, ROOT, Storage};
use crate::machine::Shape;

/// Which rules a record is read by.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    /// Format 1 or 2.
    OldFormat,
    Current,
    /// The save, of any format, is from before the state.
    NewState,
}

/// Reads the record of `state` into its holder.
pub struct RecordReader<'a, M: Storage<R>, const R: usize> {
    pub machine: &'a mut M,
    pub holders: &'a mut M::Holders,
    pub state: usize,
    pub age: Age,
}

impl<'de, M: Load<'de, R>, const R: usize> Reader<'de> for RecordReader<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = RecordKey::WHAT;

    #[inline]
    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let mut timers = M::NO_TIMERS;
        let mut record = self.begin(timers.as_mut());
        while let Some(key) = map.next_key(&mut record.seen)? {
            record.read_entry(key, map)?;
        }
        self.store(record)
    }
}

impl<'de, M: Load<'de, R>, const R: usize> RecordReader<'_, M, R> {
    #[inline]
    fn begin<'t>(&self, timers: &'t mut [Option<Timer>]) -> Unfinished<'t, M, R> {
        let Self { state, age, .. } = *self;
        let outlook = match M::SCHEMA.way_out::<M::State>(state) {
            _ if state == ROOT || age == Age::NewState => Outlook::NoWayOut,
            Some(_) => Outlook::Covered,
            None => Outlook::Uncovered,
        };
        let parts = Parts {
            state,
            draft: M::draft(state),
            outlook,
        };
        Unfinished {
            parts,
            age,
            seen: 0,
            data_read: 0,
            clocks: Clocks {
                is_old: age == Age::OldFormat,
                ..Clocks::new(timers)
            },
            memories: Memories::default(),
            lost: None,
        }
    }

    /// Builds the record of a state of which the save has none.
    pub fn load_missing<E: Error>(self) -> Result<(), E> {
        let schema = &M::SCHEMA.states[self.state];
        if self.age == Age::NewState && schema.has_blocks && !schema.has_on_load {
            let name = M::State::name_of(self.state);
            return refuse!(
                "the save is from before `{name}`, which would become active without its `enter`; give it an `on_load` block"
            );
        }
        let mut timers = M::NO_TIMERS;
        let record = self.begin(timers.as_mut());
        self.store(record)
    }

    #[inline(always)]
    fn store<E: Error>(self, mut record: Unfinished<'_, M, R>) -> Result<(), E> {
        record.finish::<E>()?;
        if record.parts.outlook == Outlook::Stuck
            && let Some(owner) = M::SCHEMA.way_out::<M::State>(self.state)
        {
            self.machine.set_changed(owner);
        }
        if record.parts.schema().has_on_load {
            self.machine.set_loaded();
        }
        self.machine
            .store(self.holders, self.state, record.parts.draft, &record.clocks);
        self.machine.remember(self.state, record.memories);
        Ok(())
    }
}

/// What has been read of a record.
struct Unfinished<'a, M: Storage<R>, const R: usize> {
    parts: Parts<M, R>,
    age: Age,
    seen: u32,
    /// How many of its data have been read for sure.
    data_read: usize,
    clocks: Clocks<'a>,
    memories: Memories,
    /// A datum that the state no longer has.
    lost: Option<LostName>,
}

impl<'de, M: Load<'de, R>, const R: usize> Unfinished<'_, M, R> {
    #[inline]
    fn read_entry<S: Source<'de>>(&mut self, key: RecordKey, map: &mut S) -> Result<(), S::Error> {
        let Self { parts, lost, .. } = self;
        let schema = parts.schema();
        let state = M::State::name_of(parts.state);
        let is_old = !S::IS_PACKED && self.age == Age::OldFormat;
        let memory = |map: &mut S, is_kept: bool| {
            map.text(|name| {
                if is_kept {
                    M::SCHEMA.state::<M::State, _>(name)
                } else {
                    Ok(ROOT)
                }
            })
        };
        match key {
            RecordKey::Data if !S::IS_PACKED && is_old => {
                map.seeded(PartSeed(parts, Part::OldData))?
            }
            RecordKey::Data => {
                self.data_read = map.nested(FieldsReader {
                    fields: &mut Data::new(parts),
                    lost,
                })?
            }
            RecordKey::None => map.nested(read::Names::<S::Error>(&mut |name| {
                fields::read_none(&mut Data::new(parts), name, lost);
                Ok(())
            }))?,
            RecordKey::Frames => self.clocks.frames = Some(map.value()?),
            RecordKey::Elapsed => self.clocks.elapsed = Some(map.time(is_old)?),
            RecordKey::Timers => {
                let (known, outlook) = (schema.timers, &mut parts.outlook);
                map.nested(TimersReader {
                    state,
                    known,
                    timers: self.clocks.timers,
                    outlook,
                    is_old,
                })?;
            }
            RecordKey::Run => {
                let (owner, mut outlook) = (Owner::State(state), parts.outlook);
                if const { M::SCHEMA.has_runs } {
                    read_run(owner, &mut KeptLocals(parts, ()), &mut outlook, is_old, map)?;
                } else {
                    read_run(owner, &mut (), &mut outlook, is_old, map)?;
                }
                parts.outlook = outlook;
            }
            RecordKey::Machine if schema.has_machine => {
                map.seeded(PartSeed(parts, Part::Machine))?
            }
            RecordKey::Machine => {
                return refuse!(
                    "the save has an inner machine in `{state}`, which no longer has one; keep the state, and give the new version another name"
                );
            }
            RecordKey::Ended => self.clocks.has_ended = Some(map.value()?),
            RecordKey::Previous => self.memories.previous = memory(map, schema.keeps_previous)?,
            RecordKey::Back => self.memories.back = memory(map, schema.back.is_some())?,
        }
        Ok(())
    }

    /// Checks what concerns several entries, and supplies what the save lacks.
    #[inline]
    fn finish<E: Error>(&mut self) -> Result<(), E> {
        let schema = self.parts.schema();
        let name = M::State::name_of(self.parts.state);
        if self.age != Age::OldFormat {
            // Serde's attributes may have had one passed over.
            let lacks_some =
                self.data_read < schema.data.len() || matches!(schema.old_data, OldData::Whole);
            for index in (0..schema.data.len()).filter(|_| lacks_some) {
                if !M::has_datum(&self.parts.draft, index) {
                    self.gain_datum::<E>(index)?;
                }
            }
        } else if !has_key(self.seen, RecordKey::Data) {
            let loaded =
                PartSeed(&mut self.parts, Part::OldData).deserialize(Value::EmptyMap.given::<E>());
            if let Err(error) = loaded {
                return refuse!("the save has no data for `{name}`: {error}");
            }
        }
        if schema.has_machine && !has_key(self.seen, RecordKey::Machine) {
            return refuse!(
                "the save lacks the inner machine of `{name}`, and starting one would run its blocks; put it in a new state"
            );
        }
        let clocks = [self.clocks.elapsed().0, self.clocks.frames().into()];
        for (timer, schema) in core::iter::zip(&mut *self.clocks.timers, schema.timers) {
            let clock = clocks[usize::from(schema.in_frames())];
            schema.restore::<E>(
                timer,
                name,
                clock,
                self.clocks.is_old,
                &mut self.parts.outlook,
            )?;
        }
        if let Some(run) = M::run_mut(&mut self.parts.draft) {
            if self.parts.outlook == Outlook::Stuck {
                run::abandon(run);
            } else if schema.run_completes {
                self.clocks.has_ended.get_or_insert(run::has_ended(run));
            }
        }
        let left = self.memories.back;
        if const { !M::SCHEMA.remembering.is_empty() }
            && left != ROOT
            && let Some(back) = &schema.back
        {
            // The state that was left may have gained a parent.
            let Some(target) = M::State::ancestry(left).find(|it| back.targets.contains(it)) else {
                return refuse!(
                    "`back` cannot lead from `{name}` to `{}`; keep a transition between them",
                    M::State::name_of(left)
                );
            };
            self.memories.back = target;
        }
        Ok(())
    }

    #[cold]
    fn gain_datum<E: Error>(&mut self, index: usize) -> Result<(), E> {
        let datum = &self.parts.schema().data[index];
        let (state, name) = (M::State::name_of(self.parts.state), datum.names[0].0);
        let remedy = match (datum.fallback, self.lost) {
            (Fallback::Let | Fallback::None | Fallback::Parameter, Some(lost))
                if !datum.may_be_missing =>
            {
                return refuse!(
                    "`{state}` has lost a datum and gained `{name}`; if that is its new name, give it {lost}, and otherwise `#[serde(default)]`"
                );
            }
            (Fallback::Default | Fallback::Let, _) => {
                M::fall_back(&mut self.parts.draft, index);
                return Ok(());
            }
            (Fallback::Parameter, _) => "",
            (Fallback::None, _) => ", or a `let` of only literals and constants",
        };
        let may_be_none = datum.fallback == Fallback::None || self.age != Age::NewState;
        let none = Value::Missing(name).given::<E>();
        if may_be_none && Data::new(&mut self.parts).load_field(index, none).is_ok() {
            return Ok(());
        }
        refuse!(
            "the save has no data for `{state}`: missing field `{name}`; give it `#[serde(default)]`{remedy}"
        )
    }
}
