//! How long each deferred event may still be kept, in a machine with `defer .. for`.

use serde::de::{MapAccess, SeqAccess};
use serde::{Serialize, Serializer};

use super::problem::Problem;
use super::read::{self, ReadList, ReadMap};
use super::{Time, write};
use crate::machine::{Expiry, Nanos, Onset};

/// `None` for an event that a plain `defer` keeps.
pub(super) struct SavedLimit(pub Option<Time>);

impl Serialize for SavedLimit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::entries! {
            serializer,
            frames: self.0.filter(|left| matches!(left, Time::Frames(_))),
            time: self.0.filter(|left| matches!(left, Time::Duration(_))),
        }
    }
}

/// Reads the limits of one layer's events, and gives their number.
pub(super) struct LimitsReader<'a>(pub &'a mut [Expiry]);

impl<'de> ReadList<'de> for LimitsReader<'_> {
    type Value = usize;
    const WHAT: &'static str = "the limits of deferred events";

    fn read<A: SeqAccess<'de>>(self, mut list: A) -> Result<usize, A::Error> {
        if self.0.is_empty() {
            return Problem::LimitsRemoved.refuse();
        }
        let mut count = 0;
        while let Some(limit) = list.next_element_seed(read::Map(LimitReader))? {
            if let Some(expiry) = self.0.get_mut(count) {
                *expiry = limit.into();
            }
            count += 1;
        }
        Ok(count)
    }
}

struct LimitReader;

impl<'de> ReadMap<'de> for LimitReader {
    type Value = Option<Time>;
    const WHAT: &'static str = "the limit of a deferred event";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<Option<Time>, A::Error> {
        let mut limit = None;
        read::entries(map, Self::WHAT, ["frames", "time"], 0, |key, map| {
            let left = match key {
                "frames" => Time::Frames(map.next_value()?),
                _ => Time::Duration(map.next_value()?),
            };
            match limit.replace(left) {
                Some(_) => Problem::ImpossibleLimits.refuse(),
                None => Ok(()),
            }
        })?;
        Ok(limit)
    }
}

impl From<Expiry> for Option<Time> {
    fn from(limit: Expiry) -> Self {
        match limit {
            Expiry::None => None,
            Expiry::Frames(frames) => Some(Time::Frames(frames)),
            Expiry::Time(time, _) => Some(Time::Duration(time.get())),
        }
    }
}

impl From<Option<Time>> for Expiry {
    fn from(left: Option<Time>) -> Self {
        match left {
            None => Self::None,
            Some(Time::Frames(frames)) => Self::Frames(frames),
            Some(Time::Duration(time)) => Self::Time(Nanos::new(time), Onset::NEW),
        }
    }
}
