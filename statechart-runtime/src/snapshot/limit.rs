//! How long a deferred event may still be kept, in a machine with `defer .. for`.

use super::read::{Reader, Source, refuse};
use super::words::LimitKey;
use crate::machine::{Expiry, Onset};

pub const MISMATCH: &str = "`limits` must have one limit for each deferred event";

/// Reads the limits of one layer's events, and gives their number.
pub struct Limits<'a> {
    pub expiries: &'a mut [Expiry],
    pub is_old: bool,
}

impl<'de> Reader<'de> for Limits<'_> {
    type Value = usize;
    const WHAT: &'static str = "the limits of deferred events";
    const IS_LIST: bool = true;

    fn read<S: Source<'de>>(self, list: &mut S) -> Result<usize, S::Error> {
        if self.expiries.is_empty() {
            return refuse!(
                "the save keeps an event for a limited time, but this machine has no `defer .. for`; keep one"
            );
        }
        let mut count = 0;
        while let Some(limit) = list.next_nested(Limit {
            is_old: self.is_old,
        })? {
            if let Some(expiry) = self.expiries.get_mut(count) {
                *expiry = limit;
            }
            count += 1;
        }
        Ok(count)
    }
}

struct Limit {
    is_old: bool,
}

impl<'de> Reader<'de> for Limit {
    type Value = Expiry;
    const WHAT: &'static str = "the limit of a deferred event";

    fn read<S: Source<'de>>(self, map: &mut S) -> Result<Expiry, S::Error> {
        let mut limit = Expiry::None;
        while let Some(key) = map.next_key(&mut 0)? {
            limit = match key {
                _ if limit != Expiry::None => return refuse!("{MISMATCH}"),
                LimitKey::Frames => Expiry::Frames(map.value()?),
                LimitKey::Time => Expiry::Time(map.time(self.is_old)?, Onset::NEW),
            };
        }
        Ok(limit)
    }
}
