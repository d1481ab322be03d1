//! The outermost map of a save. In formats 1 and 2 it has the machine's keys, and in format 3 its name.
//!
//! Other keys are passed over, since under `#[serde(flatten)]` they belong to other values.

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, IgnoredAny};

use super::change::LostName;
use super::load::{Body, BodyReader};
use super::read::{self, Nested, Packed, Reader, Source, refuse};
use super::record::Age;
use super::words::{MachineKey, Word};
use super::{Load, ROOT, Schema};

#[inline]
pub fn load<'de, M: Load<'de, R>, D: Deserializer<'de>, const R: usize>(
    from: D,
) -> Result<M, D::Error> {
    let mut machine = M::UNSTARTED;
    Nested(Envelope(&mut machine)).deserialize(from)?;
    Ok(machine)
}

struct Envelope<'a, M, const R: usize>(&'a mut M);

enum Key {
    Version,
    Old(MachineKey),
    Readable,
    Packed,
    Other,
}

/// `stranger` takes a key that looks like another machine's name.
fn parse_key<E: Error>(
    schema: &Schema,
    key: &str,
    stranger: &mut Option<LostName>,
) -> Result<Key, E> {
    let name = key.trim_start_matches(|it: char| it.is_ascii_digit());
    let is_own = name == schema.name() || schema.states[ROOT].aliases.contains(&name);
    Ok(
        match (MachineKey::parse(key), &key[..key.len() - name.len()]) {
            (Some(key), _) => Key::Old(key),
            _ if key == "version" => Key::Version,
            (_, "") if is_own => Key::Readable,
            (_, "3") if is_own => Key::Packed,
            (_, version) if is_own => return unknown_version(version),
            _ => {
                if stranger.is_none() && name.starts_with(char::is_uppercase) {
                    *stranger = Some(LostName::new(name, 0));
                }
                Key::Other
            }
        },
    )
}

fn unknown_version<T, E: Error>(version: impl core::fmt::Display) -> Result<T, E> {
    refuse!("unknown save version {version}; this program reads versions 1 to 3")
}

#[cold]
fn other_machine<E: Error>(own: &str, stranger: Option<LostName>) -> Result<(), E> {
    match stranger {
        Some(name) => refuse!(
            "the save is of the machine `{}`, not of `{own}`; if that is its new name, give it {name}",
            name.text()
        ),
        None => refuse!(
            "the save does not hold the machine `{own}`; if that is a new name, give it the old one as an alias"
        ),
    }
}

impl<'de, M: Load<'de, R>, const R: usize> Reader<'de> for Envelope<'_, M, R> {
    type Value = ();
    const WHAT: &'static str = MachineKey::WHAT;

    #[inline]
    fn read<S: Source<'de>>(self, map: &mut S) -> Result<(), S::Error> {
        let (mut version, mut has_body, mut stranger) = (None, false, None);
        let mut old = Body::new(Age::OldFormat);
        while let Some(key) = map.next_text(|key| match key == M::SCHEMA.key {
            true => Ok(Key::Packed),
            false => parse_key(&M::SCHEMA, key, &mut stranger),
        })? {
            match key {
                Key::Other => match map.value::<IgnoredAny>() {
                    // Postcard and bincode cannot pass over a value.
                    Err(_) if stranger.is_some() => {
                        return other_machine(M::SCHEMA.name(), stranger);
                    }
                    result => _ = result?,
                },
                Key::Version if version.is_some() => return read::twice("version"),
                Key::Version => match map.value::<u64>()? {
                    known @ 1..=3 => version = Some(known),
                    other => return unknown_version(other),
                },
                Key::Old(key) if !has_body => {
                    read::note_key::<_, S::Error>(key, &mut old.seen)?;
                    old.read_entry(self.0, key, map)?;
                }
                _ if has_body || old.seen != 0 => {
                    return refuse!("the save holds more than one machine");
                }
                Key::Packed => {
                    (version, has_body) = (Some(3), true);
                    map.seeded(Packed(BodyReader(self.0)))?;
                }
                _ => {
                    has_body = true;
                    map.nested(BodyReader(self.0))?;
                }
            }
        }
        match (version, has_body) {
            (Some(3), true) => Ok(()),
            (Some(1 | 2), false) => {
                read::require_key(old.seen, MachineKey::Status).and_then(|()| old.finish(self.0))
            }
            (Some(version), true) => {
                refuse!("a save of version {version} does not name its machine")
            }
            (None, _) if has_body || stranger.is_none() => {
                refuse!("`version` is missing from a saved machine")
            }
            _ => other_machine(M::SCHEMA.name(), stranger),
        }
    }
}
