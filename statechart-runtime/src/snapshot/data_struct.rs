//! serde's traits for a data struct that the user saves apart from its machine.
//!
//! The generated code gives the fields as a nested list, `(first, (second, ()))`, so that it needs
//! no type of its own.

use serde::de::{DeserializeSeed, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::fields::{FieldNames, LoadFields, SaveFields, Struct, StructSeed, load_value};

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
