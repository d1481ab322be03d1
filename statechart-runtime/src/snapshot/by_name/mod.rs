//! Names for a state's data and a deferred event, in formats that would go by position.
//!
//! Where a format is not human-readable, the outermost struct becomes a map, and the outermost
//! enum a list: the variant's name, then its fields, each after its name if it has one. All else,
//! and everything further in, is left to the format.

mod buffered;
mod deserializer;
mod serializer;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::wrapper;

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

pub struct FromNames<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for FromNames<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = if !deserializer.is_human_readable() {
            T::deserialize(deserializer::Naming(deserializer))
        } else if wrapper::is_buffer::<D>() {
            T::deserialize(buffered::EitherForm(deserializer))
        } else {
            T::deserialize(deserializer)
        };
        value.map(Self)
    }
}
