//! Reading maps and lists, nested or packed, without allocating.
//!
//! A [`Reader`] is written once for both forms of a save. It sees each as a [`Source`].

use core::fmt;
use core::marker::PhantomData;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::words::Word;
use crate::machine::Nanos;

/// An `Err` with the given message.
macro_rules! refuse {
    ($($message:tt)*) => {
        Err($crate::snapshot::read::refusal(format_args!($($message)*)))
    };
}
pub(super) use refuse;

#[cold]
pub fn refusal<E: Error>(message: fmt::Arguments<'_>) -> E {
    E::custom(message)
}

pub trait Reader<'de> {
    type Value;
    const WHAT: &'static str;
    /// Otherwise it reads a map.
    const IS_LIST: bool = false;

    fn read<S: Source<'de>>(self, source: &mut S) -> Result<Self::Value, S::Error>;
}

/// The entries of a map, or the items of a list.
pub trait Source<'de> {
    type Error: Error;
    const IS_PACKED: bool = false;

    /// The next key or item, if there is one.
    fn next<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Self::Error>;
    /// The value of the last key, or an item that must be there.
    fn seeded<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Self::Error>;

    fn knows_length(&self) -> bool {
        false
    }

    #[inline]
    fn value<T: Deserialize<'de>>(&mut self) -> Result<T, Self::Error> {
        self.seeded(PhantomData)
    }

    #[inline]
    fn nested<R: Reader<'de>>(&mut self, reader: R) -> Result<R::Value, Self::Error> {
        self.seeded(Nested(reader))
    }

    #[inline]
    fn next_nested<R: Reader<'de>>(&mut self, reader: R) -> Result<Option<R::Value>, Self::Error> {
        self.next(Nested(reader))
    }

    #[inline]
    fn text<T>(
        &mut self,
        mut find: impl FnMut(&str) -> Result<T, Self::Error>,
    ) -> Result<T, Self::Error> {
        let mut found = None;
        self.seeded(Text(&mut |text| found = Some(find(text))))?;
        match found {
            Some(result) => result,
            None => refuse!("expected a name"),
        }
    }

    #[inline]
    fn next_text<T>(
        &mut self,
        mut find: impl FnMut(&str) -> Result<T, Self::Error>,
    ) -> Result<Option<T>, Self::Error> {
        let mut found = None;
        self.next(Text(&mut |text| found = Some(find(text))))?;
        found.transpose()
    }

    /// The next key of a map that has no others than `K`. `seen` has a bit for each so far.
    #[inline]
    fn next_key<K: Word>(&mut self, seen: &mut u32) -> Result<Option<K>, Self::Error> {
        self.next_text(|word| match K::parse(word) {
            Some(key) => note_key(key, seen),
            None => refuse!("unknown key `{word}` in {}", K::WHAT),
        })
    }

    /// Seconds and nanoseconds, which formats 1 and 2 have as serde's `Duration`. It is cut to the longest time.
    #[inline]
    fn time(&mut self, is_old: bool) -> Result<Nanos, Self::Error> {
        if !Self::IS_PACKED && is_old {
            return self.value().map(Nanos::new);
        }
        let (seconds, nanos): (u64, u32) = self.value()?;
        Ok(Nanos(
            seconds
                .saturating_mul(1_000_000_000)
                .saturating_add(nanos.into()),
        ))
    }

    #[inline]
    fn status<W: Word>(&mut self) -> Result<W, Self::Error> {
        if !Self::IS_PACKED {
            return self.text(|word| {
                W::parse(word).map_or_else(|| refuse!("unknown status `{word}`"), Ok)
            });
        }
        let found = W::ALL.get(usize::from(self.value::<u8>()?));
        found.map_or_else(|| refuse!("unknown status of {}", W::WHAT), |it| Ok(it.1))
    }
}

#[inline]
pub fn note_key<K: Word, E: Error>(key: K, seen: &mut u32) -> Result<K, E> {
    if has_key(*seen, key) {
        return twice(key.word());
    }
    *seen |= 1 << key.number();
    Ok(key)
}

#[inline]
pub fn has_key(seen: u32, key: impl Word) -> bool {
    seen >> key.number() & 1 != 0
}

#[inline]
pub fn require_key<K: Word, E: Error>(seen: u32, key: K) -> Result<(), E> {
    match has_key(seen, key) {
        true => Ok(()),
        false => refuse!("`{}` is missing from {}", key.word(), K::WHAT),
    }
}

pub fn twice<T, E: Error>(name: &str) -> Result<T, E> {
    refuse!("`{name}` is given twice")
}

struct Map<A>(A);

impl<'de, A: MapAccess<'de>> Source<'de> for Map<A> {
    type Error = A::Error;

    #[inline]
    fn next<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, A::Error> {
        self.0.next_key_seed(seed)
    }

    #[inline]
    fn seeded<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}

struct List<A>(A);

impl<'de, A: SeqAccess<'de>> Source<'de> for List<A> {
    type Error = A::Error;

    fn knows_length(&self) -> bool {
        self.0.size_hint().is_some()
    }

    #[inline]
    fn next<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, A::Error> {
        self.0.next_element_seed(seed)
    }

    #[inline]
    fn seeded<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        match self.0.next_element_seed(seed)? {
            Some(value) => Ok(value),
            None => refuse!("the save ends too soon"),
        }
    }
}

/// One of the maps and lists that stand in a row in a packed save.
struct Unpacker<'a, A> {
    row: &'a mut List<A>,
    /// How many entries are left, or for a map of [`Word`]s a bit for each.
    left: u32,
}

impl<'de, A: SeqAccess<'de>> Unpacker<'_, A> {
    #[inline]
    fn count_down(&mut self) -> bool {
        self.left
            .checked_sub(1)
            .map(|left| self.left = left)
            .is_some()
    }
}

impl<'de, A: SeqAccess<'de>> Source<'de> for Unpacker<'_, A> {
    type Error = A::Error;
    const IS_PACKED: bool = true;

    #[inline]
    fn next<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, A::Error> {
        if self.count_down() {
            Ok(Some(self.row.seeded(seed)?))
        } else {
            Ok(None)
        }
    }

    #[inline]
    fn seeded<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        self.row.seeded(seed)
    }

    #[inline]
    fn nested<R: Reader<'de>>(&mut self, reader: R) -> Result<R::Value, A::Error> {
        let left = match self.value()? {
            u8::MAX => self.value()?,
            left => left.into(),
        };
        reader.read(&mut Unpacker {
            row: self.row,
            left,
        })
    }

    #[inline]
    fn next_nested<R: Reader<'de>>(&mut self, reader: R) -> Result<Option<R::Value>, A::Error> {
        if self.count_down() {
            Ok(Some(self.nested(reader)?))
        } else {
            Ok(None)
        }
    }

    #[inline]
    fn next_key<K: Word>(&mut self, seen: &mut u32) -> Result<Option<K>, A::Error> {
        if self.left == 0 {
            return Ok(None);
        }
        let Some(&(_, key)) = K::ALL.get(self.left.trailing_zeros() as usize) else {
            return refuse!("unknown key in {}", K::WHAT);
        };
        self.left &= self.left - 1;
        *seen |= 1 << key.number();
        Ok(Some(key))
    }
}

/// Reads a map or a list of the format's own.
pub struct Nested<R>(pub R);

impl<'de, R: Reader<'de>> DeserializeSeed<'de> for Nested<R> {
    type Value = R::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<R::Value, D::Error> {
        if R::IS_LIST {
            from.deserialize_seq(self)
        } else {
            from.deserialize_map(self)
        }
    }
}

impl<'de, R: Reader<'de>> Visitor<'de> for Nested<R> {
    type Value = R::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, as a {}",
            R::WHAT,
            if R::IS_LIST { "list" } else { "map" }
        )
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<R::Value, A::Error> {
        if R::IS_LIST {
            refuse!("expected {}, as a list", R::WHAT)
        } else {
            self.0.read(&mut Map(map))
        }
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<R::Value, A::Error> {
        if R::IS_LIST {
            self.0.read(&mut List(list))
        } else {
            refuse!("expected {}, as a map", R::WHAT)
        }
    }
}

/// Reads a list that holds all levels in a row.
pub struct Packed<R>(pub R);

impl<'de, R: Reader<'de>> DeserializeSeed<'de> for Packed<R> {
    type Value = R::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<R::Value, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de, R: Reader<'de>> Visitor<'de> for Packed<R> {
    type Value = R::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, packed in a list", R::WHAT)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<R::Value, A::Error> {
        let row = &mut List(list);
        let value = Unpacker { row, left: 0 }.nested(self.0)?;
        // Not every format notices that a list was left unfinished.
        match row.next(PhantomData::<IgnoredAny>)? {
            Some(_) => refuse!("{} has more values than its keys call for", R::WHAT),
            None => Ok(value),
        }
    }
}

/// ciborium lends no longer string, and asking for an owned one may allocate.
pub const LONGEST_LENT_TEXT: usize = 4096;

/// Reads a string, and hands it to a function. That is not a type parameter, so that a format's code for it is compiled once.
pub struct Text<'a>(pub &'a mut dyn FnMut(&str));

/// As [`Text`], where the flag says that it may be too long to lend.
pub struct LongText<'a>(pub Text<'a>, pub bool);

impl<'de> DeserializeSeed<'de> for Text<'_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_str(self)
    }
}

impl<'de> DeserializeSeed<'de> for LongText<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        if self.1 {
            from.deserialize_string(self.0)
        } else {
            from.deserialize_str(self.0)
        }
    }
}

impl Visitor<'_> for Text<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    #[inline]
    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.0(text);
        Ok(())
    }
}

/// A list of names, each of which goes to a function. Its errors are those of the list around.
pub struct Names<'a, E>(pub &'a mut dyn FnMut(&str) -> Result<(), E>);

impl<'de, E: Error> Reader<'de> for Names<'_, E> {
    type Value = ();
    const WHAT: &'static str = "names";
    const IS_LIST: bool = true;

    fn read<S: Source<'de>>(self, list: &mut S) -> Result<(), S::Error> {
        while list
            .next_text(|name| self.0(name).map_err(S::Error::custom))?
            .is_some()
        {}
        Ok(())
    }
}
