//! What a load does about a machine that has been edited since the save.

use core::fmt;

use serde::de::Error;

use super::read::refuse;

/// Whether the state that is being read can go on, and what is to happen if it cannot.
#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    /// It is a named sequence by itself, or the root, and no rule can leave it.
    NoWayOut,
    /// No `on_changed` covers it.
    Uncovered,
    Covered,
    /// It cannot go on, and an `on_changed` will leave it.
    Stuck,
}

impl Outlook {
    /// `why` gives the cause and a remedy.
    #[cold]
    pub(super) fn give_up<E: Error>(&mut self, why: fmt::Arguments<'_>) -> Result<(), E> {
        match self {
            Self::NoWayOut => return refuse!("{why}"),
            Self::Uncovered => return refuse!("{why}, or give the state an `on_changed` rule"),
            Self::Covered | Self::Stuck => *self = Self::Stuck,
        }
        Ok(())
    }
}

/// The name of something that the save has and the machine has lost, kept for a message.
#[derive(Clone, Copy)]
pub struct LostName {
    /// A format lends its text only while it is being read.
    text: [u8; 64],
    length: usize,
    /// Stands in for a text that is missing or too long.
    hash: u64,
}

impl LostName {
    #[cold]
    pub fn new(name: &str, hash: u64) -> Self {
        let mut text = [0; 64];
        let length = text.get_mut(..name.len()).map_or(0, |room| {
            room.copy_from_slice(name.as_bytes());
            name.len()
        });
        Self { text, length, hash }
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.text[..self.length]).unwrap_or_default()
    }
}

/// As the attribute that would accept it.
impl fmt::Display for LostName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text() {
            "" => write!(f, "`#[serde(alias = \"#{:x}\")]`", self.hash),
            name => write!(f, "`#[serde(alias = {name:?})]`"),
        }
    }
}

/// The number in an alias such as `#1f3a`.
pub fn parse_hash(alias: &str) -> Option<u64> {
    u64::from_str_radix(alias.strip_prefix('#')?, 16).ok()
}
