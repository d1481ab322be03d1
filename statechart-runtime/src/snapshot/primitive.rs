//! What a save knows of a value's type, and values that no format has to supply or to write.

use core::fmt;
use core::marker::PhantomData;

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Unexpected, Visitor};
use serde::ser::{Impossible, Serialize, Serializer};

use super::read::{Source, Text};

macro_rules! primitives {
    ($($ty:ident $variant:ident),*) => {
        /// A packed save holds these numbers.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Primitive { Other, $($variant),* }

        impl Primitive {
            pub(super) const ALL: &[Self] = &[Self::Other, $(Self::$variant),*];

            /// By name, since `T` may hold lifetimes.
            #[inline]
            pub fn of<T: ?Sized>() -> Self {
                match core::any::type_name::<T>() {
                    $(stringify!($ty) => Self::$variant,)*
                    _ => Self::Other,
                }
            }

            pub(super) fn name(self) -> &'static str {
                ["", $(stringify!($ty)),*][self as usize]
            }
        }
    };
}

primitives! {
    bool Bool, char Char, f32 F32, f64 F64, u8 U8, u16 U16, u32 U32, u64 U64, u128 U128, usize Usize,
    i8 I8, i16 I16, i32 I32, i64 I64, i128 I128, isize Isize
}

impl Primitive {
    #[inline]
    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Passes over a value of this type. A format that records no types can do that only for a counter's.
    pub(super) fn skip<'de, S: Source<'de>>(self, source: &mut S) -> Result<(), S::Error> {
        macro_rules! skip {
            ($($variant:pat => $ty:ty),*) => { match self { $($variant => source.value::<$ty>().map(drop)),* } };
        }
        use Primitive::*;
        skip!(U8 => u8, U16 => u16, U32 => u32, U64 | Usize => u64, I8 => i8, I16 => i16, I32 => i32, I64 | Isize => i64, _ => IgnoredAny)
    }
}

/// A value that has been read already, or that the save lacks.
#[derive(Clone, Copy)]
pub enum Value {
    /// The field of that name is missing, as serde's derive would have it: only an `Option` can be.
    Missing(&'static str),
    EmptyMap,
    Plain(Unexpected<'static>),
}

/// Hands a [`Value`] to a type's `Deserialize`.
pub struct Given<E>(Value, PhantomData<E>);

impl Value {
    pub fn given<E>(self) -> Given<E> {
        Given(self, PhantomData)
    }
}

impl<'de, E: Error> Deserializer<'de> for Given<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        match self.0 {
            Value::Missing(name) => Err(E::missing_field(name)),
            Value::EmptyMap => {
                visitor.visit_map(MapDeserializer::new(core::iter::empty::<((), ())>()))
            }
            Value::Plain(Unexpected::Bool(value)) => visitor.visit_bool(value),
            Value::Plain(Unexpected::Unsigned(value)) => visitor.visit_u64(value),
            Value::Plain(Unexpected::Signed(value)) => visitor.visit_i64(value),
            Value::Plain(Unexpected::Float(value)) => visitor.visit_f64(value),
            Value::Plain(other) => Err(E::invalid_type(other, &visitor)),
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

/// Reads a number or a `bool` as whatever the format says it is, and a float also from text.
pub struct AnyPrimitive;

impl<'de> DeserializeSeed<'de> for AnyPrimitive {
    type Value = Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        from.deserialize_any(self)
    }
}

macro_rules! visits {
    ($($method:ident $ty:ident $variant:ident),*) => {$(
        fn $method<E: Error>(self, value: $ty) -> Result<Value, E> {
            Ok(Value::Plain(Unexpected::$variant(value)))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyPrimitive {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    visits!(visit_bool bool Bool, visit_u64 u64 Unsigned, visit_i64 i64 Signed, visit_f64 f64 Float);

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        match text.parse() {
            Ok(value) => self.visit_f64(value),
            Err(_) => Err(E::invalid_type(Unexpected::Str(text), &self)),
        }
    }

    /// With its feature `arbitrary_precision`, serde_json gives a number as a map that holds its text.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut number = None;
        if map.next_key::<IgnoredAny>()?.is_some() {
            map.next_value_seed(Text(&mut |text| number = text.parse().ok()))?;
        }
        number.map_or_else(
            || Err(A::Error::invalid_type(Unexpected::Map, &AnyPrimitive)),
            |it| self.visit_f64(it),
        )
    }
}

/// Gives `None` for a value that is written as one, and the value of a float. Anything else is an error.
pub struct Peek;

macro_rules! other_values {
    ($($method:ident $(<$generic:ident>)? ($($ty:ty),*) -> $output:ident;)*) => {$(
        fn $method $(<$generic: ?Sized + Serialize>)? (self, $(_: $ty),*) -> Result<Self::$output, fmt::Error> {
            Err(fmt::Error)
        }
    )*};
    ($($name:ident)*) => { $(type $name = Impossible<Option<f64>, fmt::Error>;)* };
}

impl Serializer for Peek {
    type Ok = Option<f64>;
    type Error = fmt::Error;

    other_values! {
        SerializeSeq SerializeTuple SerializeTupleStruct SerializeTupleVariant SerializeMap
        SerializeStruct SerializeStructVariant
    }

    other_values! {
        serialize_bool(bool) -> Ok; serialize_char(char) -> Ok; serialize_str(&str) -> Ok;
        serialize_i8(i8) -> Ok; serialize_i16(i16) -> Ok; serialize_i32(i32) -> Ok; serialize_i64(i64) -> Ok;
        serialize_u8(u8) -> Ok; serialize_u16(u16) -> Ok; serialize_u32(u32) -> Ok; serialize_u64(u64) -> Ok;
        serialize_bytes(&[u8]) -> Ok; serialize_some<T>(&T) -> Ok;
        serialize_unit() -> Ok; serialize_unit_struct(&str) -> Ok;
        serialize_unit_variant(&str, u32, &str) -> Ok;
        serialize_newtype_struct<T>(&str, &T) -> Ok;
        serialize_newtype_variant<T>(&str, u32, &str, &T) -> Ok;
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct(&str, usize) -> SerializeStruct;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant;
    }

    fn serialize_none(self) -> Result<Option<f64>, fmt::Error> {
        Ok(None)
    }

    fn serialize_f32(self, value: f32) -> Result<Option<f64>, fmt::Error> {
        Ok(Some(value.into()))
    }

    fn serialize_f64(self, value: f64) -> Result<Option<f64>, fmt::Error> {
        Ok(Some(value))
    }

    fn collect_str<T: ?Sized + fmt::Display>(self, _: &T) -> Result<Option<f64>, fmt::Error> {
        Err(fmt::Error)
    }
}
