//! Reading names, maps and lists without allocating.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::problem::Problem;

/// Reads a string, and gives what `find` makes of it.
pub fn name<'de, T>(
    find: impl FnOnce(&str) -> Result<T, Problem<'_>>,
) -> impl DeserializeSeed<'de, Value = T> {
    text(0, find)
}

/// As [`name`], for a string that is expected to have `length` bytes.
pub fn text<'de, T>(
    length: usize,
    find: impl FnOnce(&str) -> Result<T, Problem<'_>>,
) -> impl DeserializeSeed<'de, Value = T> {
    Name { find, length }
}

/// ciborium lends no longer string. Asking for an owned one may allocate, so only those do.
const LONGEST_LENT_TEXT: usize = 4096;

struct Name<F> {
    find: F,
    length: usize,
}

impl<'de, T, F: FnOnce(&str) -> Result<T, Problem<'_>>> DeserializeSeed<'de> for Name<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        if self.length > LONGEST_LENT_TEXT {
            deserializer.deserialize_string(self)
        } else {
            deserializer.deserialize_str(self)
        }
    }
}

impl<T, F: FnOnce(&str) -> Result<T, Problem<'_>>> Visitor<'_> for Name<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<T, E> {
        (self.find)(name).or_else(Problem::refuse)
    }
}

/// A value that is saved as one of a few strings.
pub trait Word: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        let found = Self::WORDS.iter().find(|(_, value)| *value == self);
        found.map_or("", |(word, _)| word)
    }

    fn parse(word: &str) -> Result<Self, Problem<'_>> {
        let found = Self::WORDS.iter().find(|(known, _)| *known == word);
        Ok(found.ok_or(Problem::UnknownWord(word))?.1)
    }
}

/// Stands in for a value that a save lacks, as serde's derive would have it.
pub struct Absent<E> {
    /// The name of a missing field, which only an `Option` can be. Otherwise this is an empty map.
    field: Option<&'static str>,
    error: PhantomData<E>,
}

impl<E> Absent<E> {
    pub const MAP: Self = Self {
        field: None,
        error: PhantomData,
    };

    pub fn field(name: &'static str) -> Self {
        Self {
            field: Some(name),
            error: PhantomData,
        }
    }
}

impl<'de, E: de::Error> Deserializer<'de> for Absent<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.field {
            Some(name) => Err(E::missing_field(name)),
            None => visitor.visit_map(self),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de, E: de::Error> MapAccess<'de> for Absent<E> {
    type Error = E;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, _: K) -> Result<Option<K::Value>, E> {
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, _: V) -> Result<V::Value, E> {
        Err(E::custom("an empty map has no values"))
    }
}

/// The keys that a map may have.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    /// What the map is, for messages.
    pub within: &'static str,
    pub names: &'a [&'static str],
    /// How many of the first names must be there.
    pub required: usize,
    /// Whether the map holds other values' keys too, which are passed over.
    pub is_shared: bool,
}

type ReadValue<'a, A, E> = &'a mut dyn FnMut(&'static str, &mut A) -> Result<(), E>;

impl Keys<'_> {
    /// Calls `value` for each entry. `seen` has a `false` for each name.
    ///
    /// Nothing here depends on the caller's types, so that it is compiled once for each format.
    pub fn read<'de, A: MapAccess<'de>>(
        self,
        mut map: A,
        seen: &mut [bool],
        value: ReadValue<'_, A, A::Error>,
    ) -> Result<(), A::Error> {
        let within = self.within;
        while let Some(index) = map.next_key_seed(name(|key| self.find(key)))? {
            let Some(index) = index else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            if core::mem::replace(&mut seen[index], true) {
                return Problem::Twice(self.names[index]).refuse();
            }
            value(self.names[index], &mut map)?;
        }
        match seen[..self.required].iter().position(|seen| !seen) {
            Some(index) => {
                let key = self.names[index];
                Problem::Missing { key, within }.refuse()
            }
            None => Ok(()),
        }
    }

    fn find(self, key: &str) -> Result<Option<usize>, Problem<'_>> {
        let within = self.within;
        match self.names.iter().position(|known| *known == key) {
            None if !self.is_shared => Err(Problem::UnknownKey { key, within }),
            found => Ok(found),
        }
    }
}

/// Calls `value` for each entry of a map with the keys `names` and no others, of which the first
/// `required` must be there.
pub fn entries<'de, A: MapAccess<'de>, const N: usize>(
    map: A,
    within: &'static str,
    names: [&'static str; N],
    required: usize,
    mut value: impl FnMut(&'static str, &mut A) -> Result<(), A::Error>,
) -> Result<(), A::Error> {
    let keys = Keys {
        within,
        names: &names,
        required,
        is_shared: false,
    };
    keys.read(map, &mut [false; N], &mut value)
}

pub trait ReadMap<'de> {
    type Value;
    const WHAT: &'static str;
    fn read<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error>;
}

pub trait ReadList<'de> {
    type Value;
    const WHAT: &'static str;
    fn read<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error>;
}

macro_rules! seed {
    ($seed:ident, $reader:ident, $deserialize:ident, $visit:ident, $access:ident, $form:literal) => {
        pub struct $seed<T>(pub T);

        impl<'de, T: $reader<'de>> DeserializeSeed<'de> for $seed<T> {
            type Value = T::Value;

            fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T::Value, D::Error> {
                from.$deserialize(self)
            }
        }

        impl<'de, T: $reader<'de>> Visitor<'de> for $seed<T> {
            type Value = T::Value;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}, as {}", T::WHAT, $form)
            }

            fn $visit<A: $access<'de>>(self, access: A) -> Result<T::Value, A::Error> {
                self.0.read(access)
            }
        }
    };
}
seed!(Map, ReadMap, deserialize_map, visit_map, MapAccess, "a map");
seed!(
    List,
    ReadList,
    deserialize_seq,
    visit_seq,
    SeqAccess,
    "a list"
);

/// A list of names, each of which goes to a function.
pub struct Names<F>(F);

pub fn names<F: FnMut(&str) -> Result<(), Problem<'_>>>(each: F) -> List<Names<F>> {
    List(Names(each))
}

impl<'de, F: FnMut(&str) -> Result<(), Problem<'_>>> ReadList<'de> for Names<F> {
    type Value = ();
    const WHAT: &'static str = "names of states";

    fn read<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(name(&mut self.0))?.is_some() {}
        Ok(())
    }
}
