//! Reading names, maps and lists without allocating.

use core::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::problem::Problem;

/// Reads a string, and gives what `find` makes of it.
pub fn name<'de, T>(
    find: impl FnOnce(&str) -> Result<T, Problem<'_>>,
) -> impl DeserializeSeed<'de, Value = T> {
    Name(find)
}

struct Name<F>(F);

impl<'de, T, F: FnOnce(&str) -> Result<T, Problem<'_>>> DeserializeSeed<'de> for Name<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> Result<T, Problem<'_>>> Visitor<'_> for Name<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<T, E> {
        self.0(name).or_else(Problem::refuse)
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

/// Calls `value` for each entry of a map with fixed `keys`, of which the first `required` must be there.
pub fn entries<'de, A: MapAccess<'de>, const N: usize>(
    mut map: A,
    within: &'static str,
    keys: [&'static str; N],
    required: usize,
    mut value: impl FnMut(&'static str, &mut A) -> Result<(), A::Error>,
) -> Result<(), A::Error> {
    let mut seen = [false; N];
    while let Some(index) = map.next_key_seed(name(|key| {
        let found = keys.iter().position(|known| *known == key);
        found.ok_or(Problem::UnknownKey { key, within })
    }))? {
        if core::mem::replace(&mut seen[index], true) {
            return Problem::Twice(keys[index]).refuse();
        }
        value(keys[index], &mut map)?;
    }
    match (0..required).find(|&index| !seen[index]) {
        Some(index) => Problem::Missing {
            key: keys[index],
            within,
        }
        .refuse(),
        None => Ok(()),
    }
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
