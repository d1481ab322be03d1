//! A state's data and a `run`'s kept locals in format 3: a map from names to values.

use core::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, value};
use serde::{Deserialize, Deserializer};

use super::Part;
use super::change::LostName;
use super::primitive::{AnyPrimitive, Primitive, Value};
use super::read::{Reader, Source, refuse, twice};
use super::write::{self, Key, Own, Sink};

/// The hashes of a `for`'s counters are below this, and all others are not.
const FIRST_NAMED_HASH: u32 = 1 << 12;

/// In a packed save, a field's key has its type in so many bits, and above them the hash of its name.
const TYPE_BITS: u32 = 5;

/// The names by which a save may hold a field, each with its hash. The first is the one that is written.
pub type Names = &'static [(&'static str, u32)];

/// A name in a save.
#[derive(Clone, Copy)]
pub enum Name<'a> {
    Text(&'a str),
    Hash(u32),
}

impl Name<'_> {
    #[inline]
    pub fn is_among(self, names: Names) -> bool {
        names.iter().any(|&(text, hash)| match self {
            Self::Text(name) => name == text,
            Self::Hash(number) => number == hash,
        })
    }
}

pub trait LoadFields<'de> {
    fn load_field<D: Deserializer<'de>>(&mut self, index: usize, from: D) -> Result<(), D::Error>;
}

/// The data of one state, or the locals of one `run`.
pub trait Table {
    fn names(&self, index: usize) -> Option<Names>;
    fn primitive(&self, index: usize) -> Primitive;
    /// Whether the field is to be written, or has been read.
    fn has(&self, index: usize) -> bool;

    #[inline]
    fn find(&self, name: Name<'_>) -> Option<usize> {
        let mut index = 0;
        while !name.is_among(self.names(index)?) {
            index += 1;
        }
        Some(index)
    }
}

/// One of the fields, by its index.
pub(super) struct Field<F>(pub F, pub usize);

impl<'de, F: LoadFields<'de>> DeserializeSeed<'de> for Field<&mut F> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        self.0.load_field(self.1, from)
    }
}

/// The fields that are there, each with the name that is written.
fn present(table: &dyn Table) -> impl Iterator<Item = (usize, (&'static str, u32))> {
    let all = (0..).map_while(|index| Some((index, *table.names(index)?.first()?)));
    all.filter(|&(index, _)| table.has(index))
}

/// `own` says whose fields they are, and `part` gives the part for an index.
pub(super) fn write(
    map: &mut Sink<'_>,
    table: &dyn Table,
    own: Own,
    part: fn(usize) -> Part,
) -> fmt::Result {
    for (index, (name, hash)) in present(table) {
        let (own, primitive) = (
            Own {
                part: part(index),
                ..own
            },
            table.primitive(index),
        );
        let key = Key::Field(name, hash << TYPE_BITS | primitive as u32);
        map.put(
            key,
            match (!map.is_packed && primitive.is_float()).then(|| (map.peek)(own)) {
                Some(Ok(Some(f64::INFINITY))) => write::Value::Text("inf"),
                Some(Ok(Some(f64::NEG_INFINITY))) => write::Value::Text("-inf"),
                Some(Ok(Some(value))) if value.is_nan() => write::Value::Text("NaN"),
                _ => write::Value::Own(own),
            },
        )?;
    }
    Ok(())
}

/// Puts the names of the fields that are `None`. TOML leaves out their keys, and they would pass for new.
pub(super) fn write_nones(
    sink: &mut Sink<'_>,
    key: Key,
    table: &dyn Table,
    own: Own,
    part: fn(usize) -> Part,
) -> fmt::Result {
    let names = |list: &mut Sink<'_>| {
        let peek = list.peek;
        let is_none = |index| {
            table.primitive(index) == Primitive::Other
                && peek(Own {
                    part: part(index),
                    ..own
                }) == Ok(None)
        };
        present(table)
            .filter(|&(index, _)| is_none(index))
            .try_for_each(|(_, (name, _))| list.put(Key::Item, write::Value::Text(name)))
    };
    if sink.is_packed {
        Ok(())
    } else {
        sink.put_any(key, write::Value::List(&names))
    }
}

pub(super) struct FieldsReader<'a, F> {
    pub fields: &'a mut F,
    /// Takes the name of one that is gone.
    pub lost: &'a mut Option<LostName>,
}

impl<'de, F: LoadFields<'de> + Table> Reader<'de> for FieldsReader<'_, F> {
    /// How many of the first 64 it has read.
    type Value = usize;
    const WHAT: &'static str = "data";

    #[inline]
    fn read<S: Source<'de>>(self, map: &mut S) -> Result<usize, S::Error> {
        let Self { fields, lost } = self;
        let (mut seen, mut count) = (0u64, 0);
        while let Some((index, saved)) = next_field(map, fields, lost)? {
            let name = |fields: &F| fields.names(index).map_or("", |names| names[0].0);
            if index < 64 {
                if seen >> index & 1 != 0 {
                    return twice(name(fields));
                }
                (seen, count) = (seen | 1 << index, count + 1);
            }
            let now = fields.primitive(index);
            if !S::IS_PACKED && now.is_float() {
                fields.load_field(index, map.seeded(AnyPrimitive)?.given::<S::Error>())?;
            } else if !S::IS_PACKED
                || saved == now
                || saved == Primitive::Other
                || now == Primitive::Other
            {
                map.seeded(Field(&mut *fields, index))?;
            } else if let Ok(value) = map.seeded(AnyPrimitive) {
                fields.load_field(index, value.given::<S::Error>())?;
            } else {
                let (name, [saved, now]) = (name(fields), [saved, now].map(Primitive::name));
                return refuse!(
                    "`{name}` was saved as `{saved}`, which this format cannot turn into `{now}`; keep its type"
                );
            }
        }
        Ok(count)
    }
}

/// The next field that the machine still has, and the type that a packed save gives it.
#[inline]
fn next_field<'de, S: Source<'de>>(
    map: &mut S,
    table: &impl Table,
    lost: &mut Option<LostName>,
) -> Result<Option<(usize, Primitive)>, S::Error> {
    loop {
        if !S::IS_PACKED {
            match map.next_text(|name| Ok(find(table, name, lost)))? {
                Some(None) => map.value::<IgnoredAny>()?,
                found => return Ok(found.flatten().map(|index| (index, Primitive::Other))),
            };
            continue;
        }
        let Some(key) = map.next(core::marker::PhantomData)?.map(u32::from_le_bytes) else {
            return Ok(None);
        };
        let (hash, saved) = (key >> TYPE_BITS, key % (1 << TYPE_BITS));
        let Some(&saved) = Primitive::ALL.get(saved as usize) else {
            return refuse!("a datum or a kept local is of an unknown type");
        };
        if let Some(index) = table.find(Name::Hash(hash)) {
            return Ok(Some((index, saved)));
        }
        *lost = Some(LostName::new("", hash.into()));
        let known = if hash < FIRST_NAMED_HASH {
            saved
        } else {
            Primitive::Other
        };
        if known.skip(map).is_err() {
            return refuse!(
                "the save holds a datum or a kept local that is gone, and this format cannot pass over it; keep it, unused"
            );
        }
    }
}

#[inline]
fn find(table: &impl Table, name: &str, lost: &mut Option<LostName>) -> Option<usize> {
    let found = table.find(Name::Text(name));
    if found.is_none() {
        *lost = Some(LostName::new(name, 0));
    }
    found
}

/// Takes one name from the list of the fields that are `None`.
pub(super) fn read_none<'de>(
    fields: &mut (impl LoadFields<'de> + Table),
    name: &str,
    lost: &mut Option<LostName>,
) {
    if let Some(index) = find(fields, name, lost)
        && !fields.has(index)
    {
        // One that is no `Option` must have its value in the map.
        let _ = fields.load_field(index, Value::Missing("").given::<value::Error>());
    }
}

#[inline]
pub fn load_value<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    slot: &mut Option<T>,
    from: D,
) -> Result<(), D::Error> {
    *slot = Some(T::deserialize(from)?);
    Ok(())
}

pub fn ignore_value<'de, D: Deserializer<'de>>(from: D) -> Result<(), D::Error> {
    IgnoredAny::deserialize(from).map(drop)
}
