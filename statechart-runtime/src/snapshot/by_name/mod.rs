//! Names for a deferred event, and in formats 1 and 2 a state's data, where serde would go by position.
//!
//! Where a format is not human-readable, the outermost struct becomes a map, and the outermost
//! enum a list: the variant's name, then its fields, each after its name if it has one. All else,
//! and everything further in, is left to the format.

mod buffered;
mod deserializer;
mod serializer;

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub struct ByName<'a, T>(pub &'a T);

impl<T: Serialize> Serialize for ByName<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.0.serialize(serializer)
        } else {
            self.0.serialize(serializer::Naming(serializer))
        }
    }
}

pub fn from_names<'de, T: DeserializeSeed<'de>, D: Deserializer<'de>>(
    seed: T,
    deserializer: D,
) -> Result<T::Value, D::Error> {
    if deserializer.is_human_readable() {
        seed.deserialize(deserializer)
    } else {
        seed.deserialize(deserializer::Naming(deserializer))
    }
}

/// How the event that [`ByName`] wrote is to be read.
#[derive(Clone, Copy)]
pub enum EventForm {
    /// As the format has it.
    Streamed,
    /// From a list that knows its length. If that is human-readable, it may be serde's buffer for
    /// `flatten` and tagged enums, which says so whatever has filled it.
    Counted,
    Packed,
}

impl EventForm {
    pub fn read<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        self,
        from: D,
    ) -> Result<T, D::Error> {
        match (self, from.is_human_readable()) {
            (Self::Packed, _) | (_, false) => T::deserialize(deserializer::Naming(from)),
            (Self::Counted, true) => T::deserialize(buffered::EitherForm(from)),
            (Self::Streamed, true) => T::deserialize(from),
        }
    }
}
