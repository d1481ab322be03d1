//! Writing a machine, its layers and their records.

use core::fmt;

use serde::ser::Error;
use serde::{Serialize, Serializer};

use super::by_name::ByName;
use super::fields::{self, Names, Table};
use super::words::{LayerKey, LimitKey, MachineKey, RecordKey, Status};
use super::write::{self, Key, Own, OwnValues, Sink, Value};
use super::{
    Clocks, Memories, Part, Primitive, ROOT, Save, SavedInside, overdue_done, pending_dones, run,
};
use crate::machine::{Expiry, Shape, Sweep};

pub fn save<M: Save<R>, S: Serializer, const R: usize>(
    machine: &M,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let whole = Whole(machine);
    write::save(
        &whole,
        &|sink, packs| whole.envelope(sink, packs),
        serializer,
    )
}

/// The field of an inner machine is empty only in the middle of a transition.
pub fn save_machine<S: Serializer>(
    inner: &Option<impl SavedInside>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match inner {
        Some(machine) => machine.save(serializer),
        None => Err(S::Error::custom("an inner machine has not started")),
    }
}

/// The name of `state`, unless it stands for none.
fn name_if_any<S: Shape>(state: usize) -> Option<Value<'static>> {
    if state == ROOT {
        None
    } else {
        Some(Value::Text(S::name_of(state)))
    }
}

/// Puts a list of the states below `end` that `is_listed`, if there are any, with `""` for the root.
fn put_states<S: Shape>(
    sink: &mut Sink<'_>,
    key: Key,
    end: usize,
    is_listed: &dyn Fn(usize) -> bool,
) -> fmt::Result {
    sink.put_any(
        key,
        Value::List(&|list| {
            for state in 0..end {
                if is_listed(state) {
                    list.put(
                        Key::Item,
                        name_if_any::<S>(state).unwrap_or(Value::Text("")),
                    )?;
                }
            }
            Ok(())
        }),
    )
}

fn put_memories<S: Shape>(sink: &mut Sink<'_>, memories: Memories) -> fmt::Result {
    sink.put_some(RecordKey::Previous, name_if_any::<S>(memories.previous))?;
    sink.put_some(RecordKey::Back, name_if_any::<S>(memories.back))
}

fn put_limit(sink: &mut Sink<'_>, expiry: Expiry) -> fmt::Result {
    sink.put(
        Key::Item,
        Value::Map(&|limit| match expiry {
            Expiry::None => Ok(()),
            Expiry::Frames(frames) => limit.put(LimitKey::Frames, Value::U32(frames)),
            Expiry::Time(time, _) => limit.put(LimitKey::Time, Value::Time(time)),
        }),
    )
}

struct Whole<'a, M, const R: usize>(&'a M);

impl<M: Save<R>, const R: usize> OwnValues for Whole<'_, M, R> {
    #[inline]
    fn save<S: Serializer>(&self, own: Own, serializer: S) -> Result<S::Ok, S::Error> {
        if let Part::Event(index) = own.part
            && let Some((event, _)) = self.0.deferred(index)
        {
            return ByName(event).serialize(serializer);
        }
        match self.0.layer(own.layer) {
            Some(layer) => self.0.save_part(layer, own.state, own.part, serializer),
            None => serializer.serialize_unit(),
        }
    }
}

impl<M: Save<R>, const R: usize> Whole<'_, M, R> {
    fn envelope(&self, sink: &mut Sink<'_>, packs: bool) -> fmt::Result {
        if packs {
            return sink.put(
                Key::Name(M::SCHEMA.key),
                Value::Packed(&|body| self.body(body)),
            );
        }
        sink.put(Key::Name("version"), Value::U8(3))?;
        sink.put(
            Key::Name(M::SCHEMA.name()),
            Value::Map(&|body| self.body(body)),
        )
    }

    fn body(&self, sink: &mut Sink<'_>) -> fmt::Result {
        let machine = self.0;
        let mut depth = 1;
        while machine.layer(depth).is_some() {
            depth += 1;
        }
        let top = machine.layer(depth - 1).ok_or(fmt::Error)?;
        let leaves = M::leaves(top);
        let leaf = leaves.leaf(0);
        // A panic can come before a record has been built.
        let is_built =
            |state: usize| !M::SCHEMA.states[state].has_record || machine.is_filled(state == ROOT);
        let (status, lowest) = if leaves.is_unstarted() {
            (Status::Unstarted, depth)
        } else if leaves.is_running() {
            (Status::Running, 0)
        } else if M::State::is_end(leaf) && is_built(ROOT) && is_built(leaf) {
            (Status::Finished, depth - 1)
        } else {
            (Status::Stopped, depth)
        };
        if !(sink.is_packed && status == Status::Running) {
            sink.put_status(MachineKey::Status, status)?;
        }
        if status == Status::Stopped {
            sink.put_some(MachineKey::Last, name_if_any::<M::State>(leaf))?;
        }
        if machine.is_filled(true) {
            sink.put(
                MachineKey::Root,
                Value::Map(&|record| self.record(record, top, depth - 1, ROOT)),
            )?;
        }
        if lowest < depth {
            sink.put(
                MachineKey::Layers,
                Value::List(&|list| {
                    for index in lowest..depth {
                        list.put(Key::Item, Value::Map(&|layer| self.layer(layer, index)))?;
                    }
                    Ok(())
                }),
            )?;
        }
        if const { !M::SCHEMA.histories.is_empty() } {
            sink.put_any(
                MachineKey::History,
                Value::Map(&|histories| self.histories(histories)),
            )?;
        }
        if status != Status::Running {
            return Ok(());
        }
        sink.put_some(
            MachineKey::Offers,
            machine.offers(M::floor(top)).map(Value::Range),
        )?;
        if const { M::SCHEMA.hears_done } {
            put_states::<M::State>(
                sink,
                MachineKey::DoneNext.into(),
                M::SCHEMA.states.len(),
                &|state| machine.is_done_next(state),
            )?;
        }
        Ok(())
    }

    fn histories(&self, sink: &mut Sink<'_>) -> fmt::Result {
        for (id, history) in M::SCHEMA.histories.iter().enumerate() {
            let states = self.0.history(id);
            let names = |list: &mut Sink<'_>| {
                states
                    .iter()
                    .try_for_each(|&state| list.put_some(Key::Item, name_if_any::<M::State>(state)))
            };
            sink.put_any(Key::Name(history.name), Value::List(&names))?;
        }
        Ok(())
    }

    fn layer(&self, sink: &mut Sink<'_>, index: usize) -> fmt::Result {
        let machine = self.0;
        let (layer, above) = (
            machine.layer(index).ok_or(fmt::Error)?,
            machine.layer(index + 1),
        );
        let leaves = M::leaves(layer);
        let key = |state| Key::Name(M::State::name_of(state));
        sink.put(
            LayerKey::States,
            Value::Map(&|states| {
                for state in Sweep::new(leaves) {
                    states.put(
                        key(state),
                        Value::Map(&|record| self.record(record, layer, index, state)),
                    )?;
                }
                Ok(())
            }),
        )?;
        if const { M::SCHEMA.deferred > 0 } {
            let own = M::floor(layer)..above.map_or(usize::MAX, M::floor);
            let events = || {
                own.clone()
                    .map_while(|event| Some((event, machine.deferred(event)?.1)))
            };
            let event = |event| {
                Value::Own(Own {
                    layer: index,
                    state: ROOT,
                    part: Part::Event(event),
                })
            };
            sink.put_any(
                LayerKey::Deferred,
                Value::List(&|list| {
                    events().try_for_each(|(it, _)| list.put(Key::Item, event(it)))
                }),
            )?;
            if events().any(|(_, expiry)| expiry != Expiry::None) {
                sink.put(
                    LayerKey::Limits,
                    Value::List(&|list| {
                        events().try_for_each(|(_, expiry)| put_limit(list, expiry))
                    }),
                )?;
            }
        }
        if const { M::SCHEMA.hears_done } && above.is_some() {
            let names = |list: &mut Sink<'_>| {
                pending_dones::<M, R>(layer)
                    .try_for_each(|state| list.put_some(Key::Item, name_if_any::<M::State>(state)))
            };
            sink.put_any(LayerKey::Done, Value::List(&names))?;
        }
        if const { !M::SCHEMA.remembering.is_empty() } {
            sink.put_any(
                LayerKey::Inactive,
                Value::Map(&|inactive| {
                    for &state in M::SCHEMA
                        .remembering
                        .iter()
                        .filter(|&&state| !leaves.is_active(state))
                    {
                        inactive.put_any(
                            key(state),
                            Value::Map(&|record| {
                                put_memories::<M::State>(record, M::memories(layer, state))
                            }),
                        )?;
                    }
                    Ok(())
                }),
            )?;
        }
        if const { !M::SCHEMA.with_on_changed.is_empty() } {
            put_states::<M::State>(
                sink,
                LayerKey::Changed.into(),
                M::SCHEMA.states.len(),
                &|state| M::is_changed(layer, state),
            )?;
        }
        sink.put_some(
            LayerKey::DoneSpent,
            overdue_done(machine, index, above.is_some()).and(Some(Value::Bool(true))),
        )
    }

    /// The record of the root, or of a state that is active in the layer, which is at `index`.
    fn record(
        &self,
        sink: &mut Sink<'_>,
        layer: &M::Layer,
        index: usize,
        state: usize,
    ) -> fmt::Result {
        let schema = &M::SCHEMA.states[state];
        let own = Own {
            layer: index,
            state,
            part: Part::Machine,
        };
        let data = Data {
            machine: self.0,
            layer,
            state,
        };
        let mut timers = M::NO_TIMERS;
        let mut clocks = Clocks::new(timers.as_mut());
        self.0.save_clocks(layer, state, &mut clocks);
        if !schema.data.is_empty() {
            sink.put(
                RecordKey::Data,
                Value::Map(&|map| fields::write(map, &data, own, Part::Datum)),
            )?;
        }
        clocks.write(sink, schema.timers)?;
        if let Some(run) = self.0.run_in(layer, state) {
            sink.put(
                RecordKey::Run,
                Value::List(&|list| run::write(list, run, own)),
            )?;
        }
        if schema.has_machine {
            sink.put(RecordKey::Machine, Value::Own(own))?;
        }
        put_memories::<M::State>(sink, M::memories(layer, state))?;
        sink.put_some(RecordKey::Ended, clocks.has_ended.map(Value::Bool))?;
        fields::write_nones(sink, RecordKey::None.into(), &data, own, Part::Datum)
    }
}

struct Data<'a, M: Save<R>, const R: usize> {
    machine: &'a M,
    layer: &'a M::Layer,
    state: usize,
}

impl<M: Save<R>, const R: usize> Table for Data<'_, M, R> {
    fn names(&self, index: usize) -> Option<Names> {
        Some(M::SCHEMA.states[self.state].data.get(index)?.names)
    }

    fn primitive(&self, index: usize) -> Primitive {
        M::primitive(self.state, index)
    }

    fn has(&self, index: usize) -> bool {
        !self.machine.skips(self.layer, self.state, index)
    }
}
