//! A state's data as a serde struct: when the user saves it by itself, and in formats 1 and 2.
//!
//! A derive for each state makes a large machine slow to build, so data without serde's attributes
//! is written and read here as the derive would. The generated code gives the fields as a nested
//! list, `(first, (second, ()))`, so that it needs no type of its own.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::by_name::from_names;
use super::fields::{Field, LoadFields, load_value};
use super::primitive::Value;

/// All data structs have one name, so that a save which holds it outlives a state's.
const NAME: &str = "Data";

/// At most 64.
pub type FieldNames = &'static [&'static str];

/// Fields to be written as a struct.
struct Struct<F>(FieldNames, F);

impl<F: SaveFields> Serialize for Struct<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(names, fields) = self;
        let mut output = serializer.serialize_struct(NAME, names.len())?;
        for (index, name) in names.iter().enumerate() {
            output.serialize_field(name, &Field(fields, index))?;
        }
        output.end()
    }
}

/// Reads a struct. If it succeeds, each field has been loaded once.
pub(super) struct StructSeed<'a, F>(pub FieldNames, pub &'a mut F);

impl<'de, F: LoadFields<'de>> StructSeed<'_, F> {
    /// Loads as missing those fields whose bit is not set in `given`.
    pub fn load_missing<E: Error>(self, given: u64) -> Result<(), E> {
        let Self(names, fields) = self;
        for (index, name) in names.iter().enumerate() {
            if given & 1 << index == 0 {
                fields.load_field(index, Value::Missing(name).given::<E>())?;
            }
        }
        Ok(())
    }
}

impl<'de, F: LoadFields<'de>> DeserializeSeed<'de> for StructSeed<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_struct(NAME, self.0, self)
    }
}

impl<'de, F: LoadFields<'de>> Visitor<'de> for StructSeed<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {NAME}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        for index in 0..self.0.len() {
            if list
                .next_element_seed(Field(&mut *self.1, index))?
                .is_none()
            {
                return Err(A::Error::invalid_length(index, &self));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut given = 0u64;
        while let Some(key) = map.next_key_seed(Key(self.0))? {
            match key {
                Some(index) if given & 1 << index != 0 => {
                    return Err(A::Error::duplicate_field(self.0[index]));
                }
                Some(index) => {
                    given |= 1 << index;
                    map.next_value_seed(Field(&mut *self.1, index))?;
                }
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        self.load_missing(given)
    }
}

/// Gives the index of a field, or `None` for one that is gone.
struct Key(FieldNames);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Key {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("field identifier")
    }

    fn visit_u64<E: Error>(self, index: u64) -> Result<Self::Value, E> {
        Ok(usize::try_from(index).ok().filter(|&it| it < self.0.len()))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        self.visit_bytes(name.as_bytes())
    }

    fn visit_bytes<E: Error>(self, name: &[u8]) -> Result<Self::Value, E> {
        Ok(self.0.iter().position(|known| known.as_bytes() == name))
    }
}

/// Reads data whose traits are derived.
pub fn load_data<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    slot: &mut Option<T>,
    from: D,
) -> Result<(), D::Error> {
    *slot = Some(from_names(PhantomData, from)?);
    Ok(())
}

pub fn save_struct<S: Serializer>(
    names: FieldNames,
    fields: impl SaveFields,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    Struct(names, fields).serialize(serializer)
}

pub fn load_struct<'de, T, L: FieldList<'de>, D: Deserializer<'de>>(
    names: FieldNames,
    from: D,
    build: fn(L) -> T,
) -> Result<T, D::Error> {
    let mut slots = L::Slots::default();
    StructSeed(names, &mut slots).deserialize(from)?;
    L::from_slots(slots)
        .map(build)
        .ok_or_else(|| D::Error::custom("the format gave no fields"))
}

impl SaveFields for () {
    fn save_field<S: Serializer>(&self, _: usize, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

impl<T: Serialize, Rest: SaveFields> SaveFields for (&T, Rest) {
    fn save_field<S: Serializer>(&self, index: usize, serializer: S) -> Result<S::Ok, S::Error> {
        match index {
            0 => self.0.serialize(serializer),
            _ => self.1.save_field(index - 1, serializer),
        }
    }
}

impl<'de> LoadFields<'de> for () {
    fn load_field<D: Deserializer<'de>>(&mut self, _: usize, _: D) -> Result<(), D::Error> {
        Ok(())
    }
}

impl<'de, T: Deserialize<'de>, Rest: LoadFields<'de>> LoadFields<'de> for (Option<T>, Rest) {
    fn load_field<D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error> {
        match index {
            0 => load_value(&mut self.0, from),
            _ => self.1.load_field(index - 1, from),
        }
    }
}

pub trait FieldList<'de>: Sized {
    /// The list with each value in an `Option`.
    type Slots: Default + LoadFields<'de>;
    fn from_slots(slots: Self::Slots) -> Option<Self>;
}

impl FieldList<'_> for () {
    type Slots = ();

    fn from_slots((): ()) -> Option<Self> {
        Some(())
    }
}

impl<'de, T: Deserialize<'de>, Rest: FieldList<'de>> FieldList<'de> for (T, Rest) {
    type Slots = (Option<T>, Rest::Slots);

    fn from_slots((first, rest): Self::Slots) -> Option<Self> {
        Some((first?, Rest::from_slots(rest)?))
    }
}

pub trait SaveFields {
    fn save_field<S: Serializer>(&self, index: usize, serializer: S) -> Result<S::Ok, S::Error>;
}

impl<F: SaveFields> Serialize for Field<&F> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.save_field(self.1, serializer)
    }
}
