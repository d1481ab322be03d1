use core::fmt::Display;

use serde::ser::{
    Serialize, SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant,
    SerializeTupleVariant, Serializer,
};

pub struct Naming<S>(pub S);

impl<S: Serializer> Naming<S> {
    fn begin_variant(self, name: &str, items: usize) -> Result<S::SerializeSeq, S::Error> {
        let mut list = self.0.serialize_seq(Some(1 + items))?;
        list.serialize_element(name)?;
        Ok(list)
    }
}

macro_rules! forward {
    ($($method:ident($($name:ident: $ty:ty),*) -> $output:ident;)*) => {$(
        fn $method(self, $($name: $ty),*) -> Result<S::$output, S::Error> {
            self.0.$method($($name),*)
        }
    )*};
}

impl<S: Serializer> Serializer for Naming<S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type SerializeSeq = S::SerializeSeq;
    type SerializeTuple = S::SerializeTuple;
    type SerializeTupleStruct = S::SerializeTupleStruct;
    type SerializeMap = S::SerializeMap;
    type SerializeStruct = Fields<S::SerializeMap>;
    type SerializeTupleVariant = Fields<S::SerializeSeq>;
    type SerializeStructVariant = Fields<S::SerializeSeq>;

    forward! {
        serialize_bool(value: bool) -> Ok;
        serialize_i8(value: i8) -> Ok;
        serialize_i16(value: i16) -> Ok;
        serialize_i32(value: i32) -> Ok;
        serialize_i64(value: i64) -> Ok;
        serialize_i128(value: i128) -> Ok;
        serialize_u8(value: u8) -> Ok;
        serialize_u16(value: u16) -> Ok;
        serialize_u32(value: u32) -> Ok;
        serialize_u64(value: u64) -> Ok;
        serialize_u128(value: u128) -> Ok;
        serialize_f32(value: f32) -> Ok;
        serialize_f64(value: f64) -> Ok;
        serialize_char(value: char) -> Ok;
        serialize_str(value: &str) -> Ok;
        serialize_bytes(value: &[u8]) -> Ok;
        serialize_none() -> Ok;
        serialize_unit() -> Ok;
        serialize_unit_struct(name: &'static str) -> Ok;
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_tuple_struct(name: &'static str, length: usize) -> SerializeTupleStruct;
        serialize_map(length: Option<usize>) -> SerializeMap;
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn collect_str<T: ?Sized + Display>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.collect_str(value)
    }

    fn serialize_some<T: ?Sized + Serialize>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.serialize_some(value)
    }

    fn serialize_newtype_struct<T: ?Sized + Serialize>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_struct(name, value)
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Self::SerializeStruct, S::Error> {
        self.0.serialize_map(Some(length)).map(Fields)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<S::Ok, S::Error> {
        self.begin_variant(variant, 0)?.end()
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let mut list = self.begin_variant(variant, 1)?;
        list.serialize_element(value)?;
        list.end()
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        length: usize,
    ) -> Result<Self::SerializeTupleVariant, S::Error> {
        self.begin_variant(variant, length).map(Fields)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        length: usize,
    ) -> Result<Self::SerializeStructVariant, S::Error> {
        self.begin_variant(variant, 2 * length).map(Fields)
    }
}

pub struct Fields<T>(T);

impl<M: SerializeMap> SerializeStruct for Fields<M> {
    type Ok = M::Ok;
    type Error = M::Error;

    fn serialize_field<T: ?Sized + Serialize>(
        &mut self,
        name: &str,
        value: &T,
    ) -> Result<(), M::Error> {
        self.0.serialize_entry(name, value)
    }

    fn end(self) -> Result<M::Ok, M::Error> {
        self.0.end()
    }
}

impl<L: SerializeSeq> SerializeTupleVariant for Fields<L> {
    type Ok = L::Ok;
    type Error = L::Error;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<(), L::Error> {
        self.0.serialize_element(value)
    }

    fn end(self) -> Result<L::Ok, L::Error> {
        self.0.end()
    }
}

impl<L: SerializeSeq> SerializeStructVariant for Fields<L> {
    type Ok = L::Ok;
    type Error = L::Error;

    fn serialize_field<T: ?Sized + Serialize>(
        &mut self,
        name: &str,
        value: &T,
    ) -> Result<(), L::Error> {
        self.0.serialize_element(name)?;
        self.0.serialize_element(value)
    }

    fn end(self) -> Result<L::Ok, L::Error> {
        self.0.end()
    }
}
