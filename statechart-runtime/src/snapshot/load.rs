//! Reading a machine. Keys come in any order, so what concerns several is checked at the end.

use serde::Deserializer;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess};

use super::configuration::Configuration;
use super::layer::LayerReader;
use super::problem::Problem;
use super::read::{self, Keys, ReadList, ReadMap, Word};
use super::record::RecordSeed;
use super::{Load, ROOT, Status, Storage, wrapper};
use crate::machine::{Leaves, Shape};

pub fn load<'de, M: Load<'de, R>, D: Deserializer<'de>, const R: usize>(
    deserializer: D,
) -> Result<M, D::Error> {
    let mut machine = M::UNSTARTED;
    let whole = Whole {
        machine: &mut machine,
        is_flattened: wrapper::is_flattened::<D>(),
    };
    read::Map(whole).deserialize(deserializer)?;
    Ok(machine)
}

struct Whole<'a, M, const R: usize> {
    machine: &'a mut M,
    is_flattened: bool,
}

impl<'de, M: Load<'de, R>, const R: usize> ReadMap<'de> for Whole<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = "a saved machine";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        const KEYS: [&str; 8] = [
            "version",
            "status",
            "last",
            "root",
            "layers",
            "history",
            "offers",
            "done_next",
        ];
        let machine = self.machine;
        let mut status = Status::Running;
        let mut last = None;
        let mut depth = 0;
        let mut has_root = false;
        let mut has_history = false;
        let mut offers = None;
        let keys = Keys {
            within: Self::WHAT,
            names: &KEYS,
            required: 2,
            is_shared: self.is_flattened,
        };
        keys.read(map, &mut [false; KEYS.len()], &mut |key, map| {
            match key {
                "version" => match map.next_value::<u64>()? {
                    1..=3 => {}
                    other => return Problem::UnknownVersion(other).refuse(),
                },
                "status" => status = map.next_value_seed(read::name(Status::parse))?,
                "last" => {
                    last =
                        Some(map.next_value_seed(read::name(|it| M::SCHEMA.state::<M::State>(it)))?)
                }
                "root" => {
                    map.next_value_seed(read::Map(root(machine, &mut { M::VACANT })))?;
                    has_root = true;
                }
                "layers" => depth = map.next_value_seed(read::List(Layers(&mut *machine)))?,
                "offers" => offers = Some(map.next_value::<[usize; 2]>()?),
                "done_next" => {
                    map.next_value_seed(read::names(|name| set_done_next(machine, name)))?
                }
                _ => has_history = map.next_value_seed(read::Map(Histories(&mut *machine)))?,
            }
            Ok(())
        })?;

        let leaves_at = |index| machine.layer(index).map_or(Leaves::UNSTARTED, M::leaves);
        let has_ended = (0..depth).any(|index| M::State::is_end(leaves_at(index).leaf(0)));
        let (fits, rule) = match status {
            Status::Unstarted => (
                depth == 0 && last.is_none() && !has_root && !has_history,
                "an unstarted machine has nothing else",
            ),
            Status::Running => (
                depth > 0 && last.is_none() && !has_ended,
                "a running machine has layers, none in a top-level `final`, and no `last`",
            ),
            Status::Finished => (
                depth == 1 && last.is_none() && has_ended,
                "a finished machine has one layer, in a top-level `final`, and no `last`",
            ),
            Status::Stopped => (depth == 0, "a stopped machine has no layers"),
        };
        if !fits {
            return Problem::Status(rule).refuse();
        }
        let top = depth.saturating_sub(1);
        if let Some(state) = machine.layer(top).and_then(|it| M::pending_done(it, 0)) {
            return Problem::StrayDone(M::State::name_of(state)).refuse();
        }
        let mut leaves = leaves_at(top);
        match status {
            Status::Unstarted if M::SCHEMA.can_be_unstarted => {}
            Status::Unstarted => return Problem::NeedsNew.refuse(),
            // In a top-level `final` it would count as finished, without that state's record.
            Status::Stopped => {
                leaves.place_first(last.filter(|&it| !M::State::is_end(it)).unwrap_or(ROOT))
            }
            Status::Running | Status::Finished => {
                leaves.commit();
                if !has_root {
                    root(machine, &mut { M::VACANT }).load_missing::<A::Error>()?;
                }
            }
        }
        machine.set_leaves(leaves);
        let is_active = |state| leaves.is_running() && (state == ROOT || leaves.is_active(state));
        let mut states = 0..M::SCHEMA.states.len();
        if let Some(state) = states.find(|&it| machine.is_done_next(it) && !is_active(it)) {
            return Problem::StrayDone(M::State::name_of(state)).refuse();
        }
        if let Some([start, end]) = offers {
            let floor = machine.layer(top).map_or(0, M::floor);
            if start < floor || end <= start || machine.deferred(end - 1).is_none() {
                return Problem::ImpossibleOffers.refuse();
            }
            machine.set_offers([start, end]);
        }
        Ok(())
    }
}

fn set_done_next<'a, M: Storage<R>, const R: usize>(
    machine: &mut M,
    name: &'a str,
) -> Result<(), Problem<'a>> {
    let state = match name {
        "" => ROOT,
        _ => M::SCHEMA.state::<M::State>(name)?,
    };
    if M::SCHEMA.states[state].hears_done {
        machine.set_done_next(state);
    }
    Ok(())
}

fn root<'a, 'de, M: Load<'de, R>, const R: usize>(
    machine: &'a mut M,
    holders: &'a mut M::Holders,
) -> RecordSeed<'a, M, R> {
    RecordSeed {
        machine,
        holders,
        state: ROOT,
    }
}

struct Layers<'a, M, const R: usize>(&'a mut M);

impl<'de, M: Load<'de, R>, const R: usize> ReadList<'de> for Layers<'_, M, R> {
    /// How many there were.
    type Value = usize;
    const WHAT: &'static str = "layers";

    fn read<A: SeqAccess<'de>>(self, mut list: A) -> Result<usize, A::Error> {
        let (machine, mut index) = (self.0, 0);
        while list
            .next_element_seed(read::Map(LayerReader { machine, index }))?
            .is_some()
        {
            index += 1;
        }
        Ok(index)
    }
}

struct Histories<'a, M, const R: usize>(&'a mut M);

impl<'de, M: Load<'de, R>, const R: usize> ReadMap<'de> for Histories<'_, M, R> {
    /// Whether there were any.
    type Value = bool;
    const WHAT: &'static str = "histories";

    fn read<A: MapAccess<'de>>(self, mut map: A) -> Result<bool, A::Error> {
        let mut has_any = false;
        while let Some(id) = map.next_key_seed(read::name(|name| Ok(M::SCHEMA.history(name))))? {
            has_any = true;
            let Some(id) = id else {
                map.next_value_seed(read::names(|_| Ok(())))?;
                continue;
            };
            let history = &M::SCHEMA.histories[id];
            if self.0.history(id)[0] != ROOT {
                return Problem::Twice(history.name).refuse();
            }
            let mut states = Configuration::<M::State, R>::EMPTY;
            map.next_value_seed(read::names(|name| {
                let state = M::SCHEMA.state::<M::State>(name)?;
                if state == history.parent || !M::State::contains(history.parent, state) {
                    return Err(Problem::StrayHistory {
                        history: history.name,
                        state: name,
                    });
                }
                states.add(state)
            }))?;
            self.0
                .set_history(id, states.as_history(history.parent, history.deep));
        }
        Ok(has_any)
    }
}
