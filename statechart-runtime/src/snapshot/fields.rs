//! State data without serde attributes, written and read as serde's derive would.
//!
//! A derive for each state makes a large machine slow to build, since a format's code for a struct
//! is compiled again for each. Here it is compiled once for all the states of a machine.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::by_name::{ByName, from_names};
use super::read::Absent;

/// All data structs have one name, so that a save which holds it outlives a state's.
const NAME: &str = "Data";

/// At most 64.
pub type FieldNames = &'static [&'static str];

pub trait SaveFields {
    fn save_field<S: Serializer>(&self, index: usize, serializer: S) -> Result<S::Ok, S::Error>;
}

pub trait LoadFields<'de> {
    fn load_field<D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error>;
}

/// Fields to be written as a struct.
pub(super) struct Struct<F>(pub FieldNames, pub F);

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

/// One of the fields, by its index.
struct Field<F>(F, usize);

impl<F: SaveFields> Serialize for Field<&F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.save_field(self.1, serializer)
    }
}

impl<'de, F: LoadFields<'de>> DeserializeSeed<'de> for Field<&mut F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.0.load_field(self.1, from)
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
                fields.load_field(index, Absent::<E>::field(name))?;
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

/// Writes data whose traits are derived.
pub fn save_data<S: Serializer>(data: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    ByName(data).serialize(serializer)
}

/// Reads data whose traits are derived.
pub fn load_data<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    slot: &mut Option<T>,
    from: D,
) -> Result<(), D::Error> {
    *slot = Some(from_names(PhantomData, from)?);
    Ok(())
}

pub fn load_value<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    slot: &mut Option<T>,
    from: D,
) -> Result<(), D::Error> {
    *slot = Some(T::deserialize(from)?);
    Ok(())
}
