//! The progress of a `run` or a named sequence in a save.

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, value};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::problem::{Problem, RunOwner};
use super::read::{self, Absent, ReadMap};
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
        *self = T::deserialize(Absent::<value::Error>::field("")).ok();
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
pub fn save_run<T: SaveRun, S: Serializer>(run: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let shape = T::SHAPE;
    let values = Values(run);
    SavedRun { shape, values }.serialize(serializer)
}

/// Reads the named sequence called `name`, for its `Deserialize`.
pub fn load_run<'de, T: LoadRun<'de>, D: Deserializer<'de>>(
    name: &'static str,
    deserializer: D,
) -> Result<T, D::Error> {
    let mut run = Values(T::NOT_STARTED);
    let reader = RunReader {
        owner: RunOwner::Sequence(name),
        shape: T::SHAPE.unwrap_or_default(),
        run: &mut run,
    };
    read::Map(reader).deserialize(deserializer)?;
    Ok(run.0)
}

pub fn save_values<S: Serializer>(run: &impl SaveRun, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(run.count_values()))?;
    run.save_values(&mut map)?;
    map.end()
}

/// Gives whether the run can be where the values have it.
pub fn load_values<'de, A: MapAccess<'de>>(
    run: &mut impl LoadRun<'de>,
    map: A,
) -> Result<bool, A::Error> {
    run.load_values(map)?;
    if !run.is_consistent() {
        restore_nones(run, 0);
    }
    Ok(run.is_consistent())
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

pub(super) struct SavedRun<V> {
    pub shape: &'static str,
    pub values: V,
}

impl<V: Serialize> Serialize for SavedRun<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::entries!(serializer, shape: Some(self.shape), values: Some(&self.values))
    }
}

/// Calls [`load_values`] on the run that it has.
pub(super) trait LoadValues<'de> {
    fn load<A: MapAccess<'de>>(&mut self, map: A) -> Result<bool, A::Error>;
}

/// The values of a named sequence.
struct Values<T>(T);

impl<T: SaveRun> Serialize for Values<&T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        save_values(self.0, serializer)
    }
}

impl<'de, T: LoadRun<'de>> LoadValues<'de> for Values<T> {
    fn load<A: MapAccess<'de>>(&mut self, map: A) -> Result<bool, A::Error> {
        load_values(&mut self.0, map)
    }
}

struct ValuesReader<'a, T>(&'a mut T);

impl<'de, T: LoadValues<'de>> ReadMap<'de> for ValuesReader<'_, T> {
    type Value = bool;
    const WHAT: &'static str = VALUES;

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<bool, A::Error> {
        self.0.load(map)
    }
}

pub(super) struct RunReader<'a, T> {
    pub owner: RunOwner,
    pub shape: &'static str,
    pub run: &'a mut T,
}

impl<'de, T: LoadValues<'de>> ReadMap<'de> for RunReader<'_, T> {
    type Value = ();
    const WHAT: &'static str = "a `run`";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let Self {
            owner,
            shape: now,
            run,
        } = self;
        let mut is_consistent = false;
        read::entries(map, Self::WHAT, ["shape", "values"], 2, |key, map| {
            if key == "shape" {
                return map.next_value_seed(read::text(now.len(), |saved| {
                    (saved == now)
                        .then_some(())
                        .ok_or(Problem::RunChanged { owner, saved, now })
                }));
            }
            is_consistent = map.next_value_seed(read::Map(ValuesReader(run)))?;
            Ok(())
        })?;
        if is_consistent {
            Ok(())
        } else {
            Problem::ImpossibleRun(owner).refuse()
        }
    }
}
