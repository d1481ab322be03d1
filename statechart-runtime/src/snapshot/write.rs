//! Writing maps and lists, nested or packed.
//!
//! A [`Writer`] is written once for both forms of a save. It is compiled once for all formats too,
//! since it hands plain [`Value`]s to a [`Sink`]. Only the end of this file knows the format.

use core::fmt;

use serde::ser::{Error, Serialize, SerializeMap, SerializeSeq, Serializer};

use super::Part;
use super::primitive::Peek;
use super::words::Word;
use crate::machine::Nanos;

#[derive(Clone, Copy)]
pub enum Key {
    /// The value is an item of a list.
    Item,
    Word(usize, &'static str),
    Name(&'static str),
    /// Each of these has a name, and the number that stands for it in a packed save.
    Field(&'static str, u32),
    Timer(&'static str, u64),
}

impl<W: Word> From<W> for Key {
    #[inline]
    fn from(word: W) -> Self {
        Self::Word(word.number(), word.word())
    }
}

/// Gives the same entries each time, since binary formats need their count first. Keys that are
/// [`Word`]s come in the order of their numbers.
pub type Writer<'a> = &'a dyn Fn(&mut Sink<'_>) -> fmt::Result;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Bool(bool),
    U8(u8),
    U32(u32),
    Text(&'a str),
    Time(Nanos),
    Range([usize; 2]),
    /// Single bytes are read faster than an integer of varying length, and a hash would save none as one.
    FieldKey([u8; 4]),
    TimerKey([u8; 6]),
    Own(Own),
    Map(Writer<'a>),
    List(Writer<'a>),
    /// A list that holds all the levels of a map or a list in a row.
    Packed(Writer<'a>),
}

/// A value whose type is the user's.
#[derive(Clone, Copy)]
pub struct Own {
    pub layer: usize,
    pub state: usize,
    pub part: Part,
}

pub trait OwnValues {
    fn save<S: Serializer>(&self, own: Own, serializer: S) -> Result<S::Ok, S::Error>;
}

pub struct Sink<'a> {
    pub is_packed: bool,
    /// What [`Peek`] makes of a value.
    pub peek: &'a dyn Fn(Own) -> Result<Option<f64>, fmt::Error>,
    take: &'a mut dyn FnMut(Key, Value<'_>) -> fmt::Result,
}

impl Sink<'_> {
    #[inline]
    pub fn put(&mut self, key: impl Into<Key>, value: Value<'_>) -> fmt::Result {
        (self.take)(key.into(), value)
    }

    #[inline]
    pub fn put_some(&mut self, key: impl Into<Key>, value: Option<Value<'_>>) -> fmt::Result {
        match value {
            Some(value) => self.put(key, value),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn put_status(&mut self, key: impl Into<Key>, status: impl Word) -> fmt::Result {
        self.put(
            key,
            if self.is_packed {
                Value::U8(status.number() as u8)
            } else {
                Value::Text(status.word())
            },
        )
    }

    /// Puts a map or a list, unless it is empty.
    #[inline]
    pub fn put_any(&mut self, key: impl Into<Key>, value: Value<'_>) -> fmt::Result {
        match value {
            Value::Map(writer) | Value::List(writer)
                if self.run(writer, &mut |_, _| Err(fmt::Error)).is_ok() =>
            {
                Ok(())
            }
            _ => self.put(key, value),
        }
    }

    #[inline]
    fn run(
        &self,
        writer: Writer<'_>,
        take: &mut dyn FnMut(Key, Value<'_>) -> fmt::Result,
    ) -> fmt::Result {
        writer(&mut Sink { take, ..*self })
    }

    /// The entries of one level. In a packed save, a key that is a [`Word`] counts as its bit.
    fn count(&self, writer: Writer<'_>) -> usize {
        let mut count = 0;
        let _ = self.run(writer, &mut |key, _| {
            count += match key {
                Key::Word(number, _) if self.is_packed => 1 << number,
                _ => 1,
            };
            Ok(())
        });
        count
    }

    /// Puts the count of `writer`'s entries, and then the entries, all as items.
    fn pack(&mut self, writer: Writer<'_>) -> fmt::Result {
        let packing = Sink {
            is_packed: true,
            peek: self.peek,
            take: &mut |_, _| Ok(()),
        };
        let count = packing.count(writer);
        self.put(Key::Item, Value::U8(count.try_into().unwrap_or(u8::MAX)))?;
        self.put_some(
            Key::Item,
            (count >= u8::MAX.into()).then_some(Value::U32(count as u32)),
        )?;
        packing.run(writer, &mut |key, value| {
            match key {
                Key::Item | Key::Word(..) => {}
                Key::Name(name) => self.put(Key::Item, Value::Text(name))?,
                Key::Field(_, key) => self.put(Key::Item, Value::FieldKey(key.to_le_bytes()))?,
                Key::Timer(_, id) => self.put(
                    Key::Item,
                    Value::TimerKey(core::array::from_fn(|byte| id.to_le_bytes()[byte])),
                )?,
            }
            match value {
                Value::Map(inner) | Value::List(inner) => self.pack(inner),
                value => self.put(Key::Item, value),
            }
        })
    }
}

/// Writes a map, whose writer is told whether the format is one that takes a packed save.
pub fn save<S: Serializer>(
    own: &impl OwnValues,
    writer: &dyn Fn(&mut Sink<'_>, bool) -> fmt::Result,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let packs = !serializer.is_human_readable();
    Output(Value::Map(&|sink| writer(sink, packs)), own).serialize(serializer)
}

struct Output<'a, O>(Value<'a>, &'a O);

impl<O: OwnValues> Serialize for Output<'_, O> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Bool(value) => serializer.serialize_bool(value),
            Value::U8(value) => serializer.serialize_u8(value),
            Value::U32(value) => serializer.serialize_u32(value),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Time(time) => {
                (time.get().as_secs(), time.get().subsec_nanos()).serialize(serializer)
            }
            Value::FieldKey(bytes) => bytes.serialize(serializer),
            Value::TimerKey(bytes) => bytes.serialize(serializer),
            Value::Range(range) => range.serialize(serializer),
            Value::Own(own) => self.1.save(own, serializer),
            Value::Map(writer) => self.collection(writer, true, serializer),
            Value::List(writer) => self.collection(writer, false, serializer),
            Value::Packed(writer) => self.collection(&|sink| sink.pack(writer), false, serializer),
        }
    }
}

impl<O: OwnValues> Output<'_, O> {
    fn collection<S: Serializer>(
        &self,
        writer: Writer<'_>,
        is_map: bool,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let own = self.1;
        let sink = Sink {
            is_packed: false,
            peek: &|value| own.save(value, Peek),
            take: &mut |_, _| Ok(()),
        };
        let length = if serializer.is_human_readable() {
            None
        } else {
            Some(sink.count(writer))
        };
        let mut failure = None;
        let mut note = |result: Result<(), S::Error>| match result {
            Ok(()) => Ok(()),
            Err(error) => note_failure(&mut failure, error),
        };
        if is_map {
            let mut map = serializer.serialize_map(length)?;
            if sink
                .run(writer, &mut |key, value| {
                    note(map.serialize_entry(key.text(), &Output(value, own)))
                })
                .is_ok()
            {
                return map.end();
            }
        } else {
            let mut list = serializer.serialize_seq(length)?;
            if sink
                .run(writer, &mut |_, value| {
                    note(list.serialize_element(&Output(value, own)))
                })
                .is_ok()
            {
                return list.end();
            }
        }
        Err(failure.unwrap_or_else(|| S::Error::custom("the save could not be written")))
    }
}

#[cold]
fn note_failure<E>(failure: &mut Option<E>, error: E) -> fmt::Result {
    *failure = Some(error);
    Err(fmt::Error)
}

impl Key {
    #[inline]
    fn text(self) -> &'static str {
        match self {
            Self::Item => "",
            Self::Word(_, text)
            | Self::Name(text)
            | Self::Field(text, _)
            | Self::Timer(text, _) => text,
        }
    }
}
