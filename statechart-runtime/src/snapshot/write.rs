//! Writing maps and lists. Each says its length first, which a format such as postcard needs.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

/// Writes a map of those values that are `Some`.
macro_rules! entries {
    ($serializer:expr, $($key:ident: $value:expr),* $(,)?) => {{
        use serde::ser::SerializeMap as _;
        let ($($key,)*) = ($($value,)*);
        let length = 0 $(+ usize::from($key.is_some()))*;
        let mut map = $serializer.serialize_map(Some(length))?;
        $(if let Some(value) = &$key {
            map.serialize_entry(stringify!($key), value)?;
        })*
        map.end()
    }};
}
pub(super) use entries;

pub struct List<F>(F);

/// The items that `items` gives each time it is called, unless there are none.
pub fn list<I: Iterator, F: Fn() -> I>(items: F) -> Option<List<F>> {
    items().next().map(|_| List(items))
}

impl<I: Iterator<Item: Serialize>, F: Fn() -> I> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0().count()))?;
        self.0().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}

pub struct Map<F>(F);

/// As [`list`], of names and values.
pub fn map<I: Iterator, F: Fn() -> I>(entries: F) -> Option<Map<F>> {
    entries().next().map(|_| Map(entries))
}

impl<V: Serialize, I: Iterator<Item = (&'static str, V)>, F: Fn() -> I> Serialize for Map<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0().count()))?;
        self.0().try_for_each(|(name, value)| map.serialize_entry(name, &value))?;
        map.end()
    }
}
