//! Reading one layer onto the top of a machine.

use core::marker::PhantomData;

use serde::Deserializer;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess};

use super::by_name::Event;
use super::configuration::Configuration;
use super::limit::LimitsReader;
use super::problem::Problem;
use super::read::{self, ReadList, ReadMap};
use super::record::RecordSeed;
use super::{Load, Memories, ROOT, Storage};
use crate::machine::{Leaves, Shape};

pub struct LayerReader<'a, M, const R: usize> {
    pub machine: &'a mut M,
    pub index: usize,
}

impl<'de, M: Load<'de, R>, const R: usize> ReadMap<'de> for LayerReader<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "a layer";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let Self { machine, index } = self;
        if index == M::SCHEMA.layers {
            return Problem::TooDeep(index).refuse();
        }
        if index > 0 {
            machine.cover();
        }
        let mut holders = M::VACANT;
        let mut states = Configuration::EMPTY;
        let mut events = 0;
        let mut limits = None;
        let mut expiries = M::NO_EXPIRIES;
        let keys = ["states", "deferred", "limits", "done", "inactive"];
        read::entries(map, Self::WHAT, keys, 1, |key, map| match key {
            "states" => map.next_value_seed(read::Map(States {
                machine,
                holders: &mut holders,
                states: &mut states,
            })),
            "deferred" => map
                .next_value_seed(read::List(Events(&mut *machine)))
                .map(|count| events = count),
            "limits" => map
                .next_value_seed(read::List(LimitsReader(expiries.as_mut())))
                .map(|count| limits = Some(count)),
            "done" => map.next_value_seed(read::names(|name| add_done(machine, index, name))),
            _ => map.next_value_seed(read::Map(Inactive {
                machine,
                states: &states,
            })),
        })?;
        if limits.is_some_and(|count| count != events) {
            return Problem::ImpossibleLimits.refuse();
        }
        let floor = machine.layer(index).map_or(0, M::floor);
        for (index, &expiry) in expiries.as_mut().iter().enumerate().take(events) {
            machine.set_expiry(floor + index, expiry);
        }
        let leaves = states.leaves().or_else(Problem::refuse)?;
        // A parent that the machine has gained since the save has the record of an empty map.
        for state in leaves.outermost_first().filter(|&it| !states.was_added(it)) {
            RecordSeed {
                machine,
                holders: &mut holders,
                state,
            }
            .load_missing::<A::Error>()?;
        }
        machine.assemble(holders);
        // The leaves stay halted, as those of a covered layer are.
        machine.set_leaves(leaves);
        check(machine, index, leaves).or_else(Problem::refuse)
    }
}

fn pending_dones<M: Storage<R>, const R: usize>(
    machine: &M,
    layer: usize,
) -> impl Iterator<Item = usize> {
    (0..).map_while(move |index| M::pending_done(machine.layer(layer)?, index))
}

fn add_done<'a, M: Storage<R>, const R: usize>(
    machine: &mut M,
    layer: usize,
    name: &'a str,
) -> Result<(), Problem<'a>> {
    let state = M::SCHEMA.state::<M::State>(name)?;
    if pending_dones(machine, layer).any(|other| other == state) {
        return Err(Problem::Twice(name));
    }
    if M::SCHEMA.states[state].hears_done {
        machine.add_pending_done(state);
    }
    Ok(())
}

/// Checks that whatever the layer at `index` can go on to do is possible.
fn check<M: Storage<R>, const R: usize>(
    machine: &M,
    index: usize,
    leaves: Leaves<M::State, R>,
) -> Result<(), Problem<'static>> {
    if let Some(state) = pending_dones(machine, index).find(|&state| !leaves.is_active(state)) {
        return Err(Problem::StrayDone(M::State::name_of(state)));
    }
    for state in leaves.outermost_first() {
        let name = M::State::name_of(state);
        let fits_stack = |entered: usize| match &M::SCHEMA.states[entered] {
            needs if needs.pops && index == 0 => Err(Problem::NothingBeneath(name)),
            needs if index + needs.pushes >= M::SCHEMA.layers => Err(Problem::NoRoomAbove(name)),
            _ => Ok(()),
        };
        if M::State::is_leaf(state) {
            fits_stack(state)?;
        }
        if let (Some(back), Some(layer)) = (&M::SCHEMA.states[state].back, machine.layer(index)) {
            match M::memories(layer, state).back {
                ROOT if !back.can_restart => return Err(Problem::NoBack(name)),
                target => fits_stack(target)?,
            }
        }
    }
    Ok(())
}

struct States<'a, M: Storage<R>, const R: usize> {
    machine: &'a mut M,
    holders: &'a mut M::Holders,
    states: &'a mut Configuration<M::State, R>,
}

impl<'de, M: Load<'de, R>, const R: usize> ReadMap<'de> for States<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "active states";

    fn read<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self {
            machine,
            holders,
            states,
        } = self;
        while let Some(state) =
            map.next_key_seed(read::name(|it| M::SCHEMA.state::<M::State>(it)))?
        {
            states.add(state).or_else(Problem::refuse)?;
            map.next_value_seed(read::Map(RecordSeed {
                machine,
                holders,
                state,
            }))?;
        }
        Ok(())
    }
}

struct Events<'a, M, const R: usize>(&'a mut M);

impl<'de, M: Load<'de, R>, const R: usize> ReadList<'de> for Events<'_, M, R> {
    /// How many there were.
    type Value = usize;
    const WHAT: &'static str = "deferred events";

    fn read<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<usize, A::Error> {
        let mut count = 0;
        while list.next_element_seed(&mut self)?.is_some() {
            count += 1;
        }
        Ok(count)
    }
}

/// Reads one event.
impl<'de, M: Load<'de, R>, const R: usize> DeserializeSeed<'de> for &mut Events<'_, M, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let capacity = M::SCHEMA.deferred;
        let slots = capacity + usize::from(M::SCHEMA.has_spare_slot);
        if slots == 0 || self.0.deferred(slots - 1).is_some() {
            return Problem::TooManyEvents(capacity).refuse();
        }
        let Event(event) = PhantomData.deserialize(deserializer)?;
        self.0.defer(event);
        Ok(())
    }
}

/// What inactive states last remembered. It is replaced before it is read, so whatever does not
/// fit the machine is dropped.
struct Inactive<'a, M: Storage<R>, const R: usize> {
    machine: &'a mut M,
    /// The active ones, if they have been read. If not, their own memories will replace these.
    states: &'a Configuration<M::State, R>,
}

impl<'de, M: Load<'de, R>, const R: usize> ReadMap<'de> for Inactive<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "inactive states";

    fn read<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(state) = map.next_key_seed(read::name(state_if_known::<M, R>))? {
            let memories = map.next_value_seed(read::Map(Stale::<M, R>(PhantomData)))?;
            if state != ROOT && !self.states.is_active(state) {
                self.machine.remember(state, memories);
            }
        }
        Ok(())
    }
}

fn state_if_known<M: Storage<R>, const R: usize>(name: &str) -> Result<usize, Problem<'_>> {
    Ok(M::SCHEMA.state::<M::State>(name).unwrap_or(ROOT))
}

struct Stale<M, const R: usize>(PhantomData<M>);

impl<'de, M: Storage<R>, const R: usize> ReadMap<'de> for Stale<M, R> {
    type Value = Memories;
    const WHAT: &'static str = "an inactive state's record";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<Memories, A::Error> {
        let mut memories = Memories::default();
        read::entries(map, Self::WHAT, ["previous", "back"], 0, |key, map| {
            let state = map.next_value_seed(read::name(state_if_known::<M, R>))?;
            match key {
                "previous" => memories.previous = state,
                _ => memories.back = state,
            }
            Ok(())
        })?;
        Ok(memories)
    }
}
