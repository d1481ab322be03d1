//! What generated code calls with the feature `log`. With `defmt` it calls that crate's macros
//! itself, so that the texts are interned and the user's crate is the one that `DEFMT_LOG` names.

#![allow(missing_docs)]

use log::Level;

use crate::shown::Shown;

const LEVEL: Level = Level::Debug;

#[inline]
pub fn is_logged() -> bool {
    LEVEL <= log::STATIC_MAX_LEVEL && LEVEL <= log::max_level()
}

/// One machine's messages.
pub struct Log {
    pub target: &'static str,
    pub machine: &'static str,
}

impl Log {
    #[cold]
    pub fn transition(&self, state: &str, rule: &str) {
        log::log!(target: self.target, LEVEL, "{} in {state}: {rule}", self.machine);
    }

    #[cold]
    pub fn ignored(&self, state: &str, event: Shown<'_>) {
        log::log!(target: self.target, LEVEL, "{} in {state}: ignored {event}", self.machine);
    }
}
