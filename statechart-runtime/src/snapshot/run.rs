//! The progress of a `run` in a save. `()` stands for the `run` of a state that has none.

use core::marker::PhantomData;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::problem::{Problem, RunOwner};
use super::read::{self, ReadMap};
use super::write;

pub trait SaveRun {
    const SHAPE: &str;
    /// How many entries [`Self::save_values`] writes.
    fn count_values(&self) -> usize;
    fn save_values<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error>;
}

pub trait LoadRun<'de>: Sized {
    const SHAPE: Option<&'static str>;
    const NOT_STARTED: Self;
    fn load_values<A: MapAccess<'de>>(&mut self, map: A) -> Result<(), A::Error>;
    fn is_consistent(&self) -> bool;

    /// The kept local at `index`, if there are that many.
    fn local(&mut self, _index: usize) -> Option<&mut dyn KeptLocal<'de>> {
        None
    }
}

/// The field of a kept local, which is `None` while the local has no value.
pub trait KeptLocal<'de> {
    /// Gives a local without a value that of a missing key, which only an `Option` has. Says
    /// whether it did.
    fn fill(&mut self) -> bool;
    fn clear(&mut self);
}

impl<'de, T: Deserialize<'de>> KeptLocal<'de> for Option<T> {
    fn fill(&mut self) -> bool {
        if self.is_some() {
            return false;
        }
        *self = read::missing();
        self.is_some()
    }

    fn clear(&mut self) {
        *self = None;
    }
}

/// TOML leaves out a key whose value is `None`. This puts back those that the run needs where it
/// is, among the locals from `index` on.
fn restore_nones<'de>(run: &mut impl LoadRun<'de>, index: usize) {
    let Some(was_missing) = run.local(index).map(KeptLocal::fill) else {
        return;
    };
    restore_nones(run, index + 1);
    if was_missing && let Some(local) = run.local(index) {
        local.clear();
        if !run.is_consistent() {
            run.local(index).map(KeptLocal::fill);
        }
    }
}

/// Writes a named sequence, for its `Serialize`.
pub fn save_run<S: Serializer>(run: &impl SaveRun, serializer: S) -> Result<S::Ok, S::Error> {
    SavedRun(run).serialize(serializer)
}

/// Reads the named sequence called `name`, for its `Deserialize`.
pub fn load_run<'de, T: LoadRun<'de>, D: Deserializer<'de>>(
    name: &'static str,
    deserializer: D,
) -> Result<T, D::Error> {
    let reader = RunReader {
        owner: RunOwner::Sequence(name),
        run: PhantomData,
    };
    read::Map(reader).deserialize(deserializer)
}

impl SaveRun for () {
    const SHAPE: &str = "";

    fn count_values(&self) -> usize {
        0
    }

    fn save_values<M: SerializeMap>(&self, _: &mut M) -> Result<(), M::Error> {
        Ok(())
    }
}

impl<'de> LoadRun<'de> for () {
    const SHAPE: Option<&'static str> = None;
    const NOT_STARTED: Self = ();

    fn load_values<A: MapAccess<'de>>(&mut self, _: A) -> Result<(), A::Error> {
        Ok(())
    }

    fn is_consistent(&self) -> bool {
        true
    }
}

/// `names` are the `counters`, and then the kept locals, which are saved only while they have a value.
pub fn read_values<'de, A: MapAccess<'de>, const N: usize>(
    map: A,
    names: [&'static str; N],
    counters: usize,
    value: impl FnMut(&'static str, &mut A) -> Result<(), A::Error>,
) -> Result<(), A::Error> {
    read::entries(map, VALUES, names, counters, value)
}

const VALUES: &str = "the values of a `run`";

pub(super) struct SavedRun<'a, T>(pub &'a T);

impl<T: SaveRun> Serialize for SavedRun<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::entries!(serializer, shape: Some(T::SHAPE), values: Some(Values(self.0)))
    }
}

struct Values<T>(T);

impl<T: SaveRun> Serialize for Values<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.count_values()))?;
        self.0.save_values(&mut map)?;
        map.end()
    }
}

impl<'de, T: LoadRun<'de>> ReadMap<'de> for Values<&mut T> {
    type Value = ();
    const WHAT: &'static str = VALUES;

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        self.0.load_values(map)
    }
}

pub(super) struct RunReader<T> {
    pub owner: RunOwner,
    pub run: PhantomData<T>,
}

impl<'de, T: LoadRun<'de>> ReadMap<'de> for RunReader<T> {
    type Value = T;
    const WHAT: &'static str = "a `run`";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        let owner = self.owner;
        let mut run = T::NOT_STARTED;
        let Some(now) = T::SHAPE else {
            return Problem::RunRemoved(owner.name()).refuse();
        };
        read::entries(
            map,
            Self::WHAT,
            ["shape", "values"],
            2,
            |key, map| match key {
                "shape" => map.next_value_seed(read::text(now.len(), |saved| {
                    (saved == now)
                        .then_some(())
                        .ok_or(Problem::RunChanged { owner, saved, now })
                })),
                _ => map.next_value_seed(read::Map(Values(&mut run))),
            },
        )?;
        if !run.is_consistent() {
            restore_nones(&mut run, 0);
        }
        if run.is_consistent() {
            Ok(run)
        } else {
            Problem::ImpossibleRun(owner).refuse()
        }
    }
}
