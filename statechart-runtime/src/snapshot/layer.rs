//! Reading one layer onto the top of a machine.

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error};

use super::by_name::EventForm;
use super::configuration::Configuration;
use super::limit::{self, Limits};
use super::read::{self, Names, Reader, Source, refuse};
use super::record::{Age, RecordReader};
use super::words::{LayerKey, RecordKey};
use super::{Load, Memories, ROOT, Storage, pending_dones};
use crate::machine::{Leaves, Shape, Sweep};

pub struct Layer<'a, M, const R: usize> {
    pub machine: &'a mut M,
    pub index: usize,
    pub age: Age,
}

impl<'de, M: Load<'de, R>, const R: usize> Layer<'_, M, R> {
    /// Gives its `done_spent`.
    #[inline]
    pub fn read<S: Source<'de>>(self, map: &mut S) -> Result<bool, S::Error> {
        let Self {
            machine,
            index,
            age,
        } = self;
        let holders = &mut { M::VACANT };
        let states = &mut { Configuration::EMPTY };
        let mut expiries = M::NO_EXPIRIES;
        let (mut seen, mut events, mut limits, mut is_done_spent) = (0, 0, None, false);
        while let Some(key) = map.next_key(&mut seen)? {
            match key {
                LayerKey::States => map.nested(States {
                    machine,
                    holders,
                    states,
                    age,
                })?,
                LayerKey::Deferred => {
                    events = if const { M::SCHEMA.deferred > 0 } {
                        map.nested(Events(&mut *machine))?
                    } else {
                        too_many_events::<_, S::Error>(0)?
                    }
                }
                LayerKey::Limits => {
                    limits = Some(map.nested(Limits {
                        expiries: expiries.as_mut(),
                        is_old: age == Age::OldFormat,
                    })?)
                }
                LayerKey::Done => map.nested(Names::<S::Error>(&mut |name| {
                    add_done(machine, index, name)
                }))?,
                LayerKey::Inactive => map.nested(Inactive {
                    find: |name| M::SCHEMA.find_state::<M::State>(name),
                    // If the active states come later, their own memories replace these.
                    remember: &mut |state, memories| {
                        if !states.is_active(state) {
                            machine.remember(state, memories)
                        }
                    },
                })?,
                LayerKey::Changed => {
                    map.nested(Names::<S::Error>(&mut |name| add_changed(machine, name)))?
                }
                LayerKey::DoneSpent => is_done_spent = map.value()?,
            }
        }
        read::require_key::<_, S::Error>(seen, LayerKey::States)?;
        if limits.is_some_and(|count| count != events) {
            return refuse!("{}", limit::MISMATCH);
        }
        let floor = machine.layer(index).map_or(0, M::floor);
        for index in 0..events.min(expiries.as_mut().len()) {
            machine.set_expiry(floor + index, expiries.as_mut()[index]);
        }
        let leaves = states.leaves::<S::Error>(&M::SCHEMA)?;
        if const { !M::State::FLAT } {
            for state in Sweep::new(leaves) {
                if !states.was_added(state) {
                    RecordReader {
                        machine,
                        holders,
                        state,
                        age: Age::NewState,
                    }
                    .load_missing::<S::Error>()?;
                }
            }
        }
        machine.assemble(core::mem::replace(holders, M::VACANT));
        // The leaves stay halted, as those of a covered layer are.
        machine.set_leaves(leaves);
        check(machine, index, leaves).map(|()| is_done_spent)
    }
}

fn add_done<M: Storage<R>, E: Error, const R: usize>(
    machine: &mut M,
    layer: usize,
    name: &str,
) -> Result<(), E> {
    let state = M::SCHEMA.state::<M::State, E>(name)?;
    if const { !M::SCHEMA.hears_done } {
        return Ok(());
    }
    if machine
        .layer(layer)
        .is_some_and(|it| pending_dones::<M, R>(it).any(|other| other == state))
    {
        return read::twice(name);
    }
    if M::SCHEMA.states[state].hears_done {
        machine.add_pending_done(state);
    }
    Ok(())
}

/// For a machine that was saved again before its `on_changed` had fired.
fn add_changed<M: Storage<R>, E: Error, const R: usize>(
    machine: &mut M,
    name: &str,
) -> Result<(), E> {
    let state = M::SCHEMA.state_or_root::<M::State, E>(name)?;
    let Some(owner) = M::SCHEMA.way_out::<M::State>(state) else {
        return refuse!(
            "the save waits for the `on_changed` of `{}`, which is gone; put it back",
            M::State::name_of(state)
        );
    };
    machine.set_changed(owner);
    Ok(())
}

pub fn stray_done<S: Shape, E: Error>(state: usize) -> Result<(), E> {
    refuse!(
        "a `done` waits for `{}`, which is not active where it waits",
        S::name_of(state)
    )
}

/// Checks that whatever the layer at `index` can go on to do is possible.
#[inline]
fn check<M: Storage<R>, E: Error, const R: usize>(
    machine: &M,
    index: usize,
    leaves: Leaves<M::State, R>,
) -> Result<(), E> {
    let Some(layer) = machine.layer(index) else {
        return Ok(());
    };
    let name = M::State::name_of;
    if const { M::SCHEMA.hears_done }
        && let Some(state) = pending_dones::<M, R>(layer).find(|&state| !leaves.is_active(state))
    {
        return stray_done::<M::State, E>(state);
    }
    for &state in M::SCHEMA.with_on_changed {
        if M::is_changed(layer, state) && !leaves.is_active(state) {
            return refuse!(
                "an `on_changed` waits for `{}`, which is not active",
                name(state)
            );
        }
    }
    let fits_stack = |state, entered: usize| match &M::SCHEMA.states[entered] {
        needs if needs.pops && index == 0 => refuse!(
            "illegal stack: `{}` can lead to a `pop`, but is in the lowest layer; declare `stack N;` and `on_fault` to open it",
            name(state)
        ),
        needs if index + needs.pushes >= M::SCHEMA.layers => refuse!(
            "the saved stack is too deep: `{}` can lead to a `push` that would not fit; declare a larger `stack N;`",
            name(state)
        ),
        _ => Ok::<(), E>(()),
    };
    for slot in 0..R {
        if leaves.leaf(slot) != ROOT {
            fits_stack(leaves.leaf(slot), leaves.leaf(slot))?;
        }
    }
    for &state in M::SCHEMA.remembering {
        match (
            &M::SCHEMA.states[state].back,
            M::memories(layer, state).back,
        ) {
            _ if !leaves.is_active(state) => {}
            (Some(back), ROOT) if !back.can_restart => {
                return refuse!(
                    "the save does not say where `back` leads from `{}`, and the initial state needs arguments",
                    name(state)
                );
            }
            (Some(_), target) => fits_stack(state, target)?,
            (None, _) => {}
        }
    }
    Ok(())
}

struct States<'a, M: Storage<R>, const R: usize> {
    machine: &'a mut M,
    holders: &'a mut M::Holders,
    states: &'a mut Configuration<M::State, R>,
    age: Age,
}

impl<'de, M: Load<'de, R>, const R: usize> Reader<'de> for States<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "active states";

    #[inline]
    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let Self {
            machine,
            holders,
            states,
            age,
        } = self;
        while let Some(state) = map.next_text(|name| M::SCHEMA.state::<M::State, _>(name))? {
            states.add::<S::Error>(state)?;
            map.nested(RecordReader {
                machine,
                holders,
                state,
                age,
            })?;
        }
        Ok(())
    }
}

struct Events<'a, M, const R: usize>(&'a mut M);

impl<'de, M: Load<'de, R>, const R: usize> Reader<'de> for Events<'_, M, R> {
    /// How many there were.
    type Value = usize;
    const WHAT: &'static str = "deferred events";
    const IS_LIST: bool = true;

    fn read<S: Source<'de>>(self, list: &mut S) -> Result<usize, S::Error> {
        let form = match list.knows_length() {
            _ if S::IS_PACKED => EventForm::Packed,
            true => EventForm::Counted,
            false => EventForm::Streamed,
        };
        let mut count = 0;
        while list.next(Event(&mut *self.0, form))?.is_some() {
            count += 1;
        }
        Ok(count)
    }
}

fn too_many_events<T, E: Error>(capacity: usize) -> Result<T, E> {
    refuse!(
        "the save has too many deferred events: this machine's limit is {capacity}; declare a larger `queue N;`"
    )
}

struct Event<'a, M, const R: usize>(&'a mut M, EventForm);

impl<'de, M: Load<'de, R>, const R: usize> DeserializeSeed<'de> for Event<'_, M, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let capacity = M::SCHEMA.deferred;
        let slots = capacity + usize::from(M::SCHEMA.has_spare_slot);
        if self.0.deferred(slots - 1).is_some() {
            return too_many_events(capacity);
        }
        self.0.defer(self.1.read(deserializer)?);
        Ok(())
    }
}

/// What inactive states last remembered. It is replaced before it is read, so whatever does not
/// fit the machine is dropped.
struct Inactive<'a> {
    find: fn(&str) -> Option<usize>,
    remember: &'a mut dyn FnMut(usize, Memories),
}

impl<'de> Reader<'de> for Inactive<'_> {
    type Value = ();
    const WHAT: &'static str = "inactive states";

    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        while let Some(state) = map.next_text(|name| Ok((self.find)(name)))? {
            let memories = map.nested(Stale(self.find))?;
            if let Some(state) = state {
                (self.remember)(state, memories);
            }
        }
        Ok(())
    }
}

struct Stale(fn(&str) -> Option<usize>);

impl<'de> Reader<'de> for Stale {
    type Value = Memories;
    const WHAT: &'static str = "an inactive state's record";

    fn read<S: Source<'de>>(self, map: &mut S) -> Result<Memories, S::Error> {
        let (mut memories, mut seen) = (Memories::default(), 0);
        while let Some(key) = map.next_key(&mut seen)? {
            let memory = match key {
                RecordKey::Previous => &mut memories.previous,
                RecordKey::Back => &mut memories.back,
                _ => return refuse!("{} has only `previous` and `back`", Self::WHAT),
            };
            *memory = map.text(|name| Ok(self.0(name).unwrap_or(ROOT)))?;
        }
        Ok(memories)
    }
}
