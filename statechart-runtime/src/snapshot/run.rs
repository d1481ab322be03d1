//! The progress of a `run` in a save. `()` stands for the `run` of a state that has none.

use core::marker::PhantomData;

use serde::de::MapAccess;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::problem::Problem;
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
    pub state: &'static str,
    pub run: PhantomData<T>,
}

impl<'de, T: LoadRun<'de>> ReadMap<'de> for RunReader<T> {
    type Value = T;
    const WHAT: &'static str = "a `run`";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        let (state, mut run) = (self.state, T::NOT_STARTED);
        let Some(now) = T::SHAPE else {
            return Problem::RunRemoved(state).refuse();
        };
        read::entries(
            map,
            Self::WHAT,
            ["shape", "values"],
            2,
            |key, map| match key {
                "shape" => map.next_value_seed(read::name(|saved| {
                    (saved == now)
                        .then_some(())
                        .ok_or(Problem::RunChanged { state, saved, now })
                })),
                _ => map.next_value_seed(read::Map(Values(&mut run))),
            },
        )?;
        if run.is_consistent() {
            Ok(run)
        } else {
            Problem::ImpossibleRun(state).refuse()
        }
    }
}
