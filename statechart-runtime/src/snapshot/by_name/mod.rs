//! Names for a state's data and a deferred event, in formats that would go by position.
//!
//! Where a format is not human-readable, the outermost struct becomes a map, and the outermost
//! enum a list: the variant's name, then its fields, each after its name if it has one. All else,
//! and everything further in, is left to the format.

mod buffered;
mod deserializer;
mod serializer;

use core::marker::PhantomData;

use serde::de::DeserializeSeed;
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

/// Reads an event that [`ByName`] wrote.
pub struct Event<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Event<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let event = if deserializer.is_human_readable() && wrapper::is_buffer::<D>() {
            T::deserialize(buffered::EitherForm(deserializer))
        } else {
            from_names(PhantomData, deserializer)
        };
        event.map(Self)
    }
}
