//! Reading from serde's buffer, which does not say in which form an enum was written.

use core::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::deserializer::{Outermost, forward};

/// Takes an enum as a list, or as serde writes it: a name, or a map from a name to the fields.
pub struct EitherForm<D>(pub D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for EitherForm<D> {
    type Error = D::Error;

    forward!();
    forward!(deserialize_struct(name: &'static str, fields: &'static [&'static str]));

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(AnyEnum(visitor))
    }
}

struct AnyEnum<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for AnyEnum<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<V::Value, E> {
        self.0.visit_enum(StrDeserializer::new(name))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(Entry(map))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(variant)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V::Value, A::Error> {
        Outermost(self.0).visit_seq(list)
    }
}

/// A map from a variant's name to its fields. serde's own adapter would refuse named fields that
/// a format has written as a list.
struct Entry<A>(A);

impl<'de, A: MapAccess<'de>> EnumAccess<'de> for Entry<A> {
    type Error = A::Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(
        mut self,
        seed: V,
    ) -> Result<(V::Value, Self), A::Error> {
        match self.0.next_key_seed(seed)? {
            Some(variant) => Ok((variant, self)),
            None => Err(A::Error::custom("a saved event has no name")),
        }
    }
}

impl<'de, A: MapAccess<'de>> VariantAccess<'de> for Entry<A> {
    type Error = A::Error;

    fn unit_variant(mut self) -> Result<(), A::Error> {
        self.0.next_value()
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(
        mut self,
        seed: T,
    ) -> Result<T::Value, A::Error> {
        self.0.next_value_seed(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(
        mut self,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(AnyFields(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(
        mut self,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(AnyFields(visitor))
    }
}

struct AnyFields<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for AnyFields<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_any(self.0)
    }
}
