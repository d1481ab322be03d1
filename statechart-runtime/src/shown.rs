//! Shows a value by its `Debug` where it has one, without demanding one.

#![allow(missing_docs)]

use core::fmt::{self, Debug, Display};
use core::time::Duration;

/// `Probe(&value).__debug()` finds the inherent method if the type is `Debug`, and otherwise that
/// of [`Fallback`].
pub struct Probe<'a, T>(pub &'a T);

impl<'a, T: Debug> Probe<'a, T> {
    #[inline]
    pub fn __debug(self) -> Option<&'a dyn Debug> {
        Some(self.0)
    }
}

/// A machine without timers may give its `dt` any type.
impl Probe<'_, Duration> {
    #[inline]
    pub fn __duration(self) -> Option<Duration> {
        Some(*self.0)
    }
}

pub trait Fallback<'a>: Sized {
    #[inline]
    fn __debug(self) -> Option<&'a dyn Debug> {
        None
    }

    #[inline]
    fn __format(self, name: &'static str) -> &'static str {
        name
    }

    #[inline]
    fn __duration(self) -> Option<Duration> {
        None
    }

    #[cfg(feature = "trace")]
    fn __inner(self) -> Option<&'a dyn crate::trace::hooks::Observed> {
        None
    }
}

impl<'a, T> Fallback<'a> for Probe<'a, T> {}

#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub debug: Option<&'a dyn Debug>,
    /// Stands for a value without `Debug`: the name of its variant or of its type.
    pub name: &'static str,
}

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.debug {
            Some(value) => write!(f, "{value:?}"),
            None => f.write_str(self.name),
        }
    }
}

/// For `defmt`, `Probe(&value).__format(name)` is the value if it is `Format`, and otherwise `name`.
#[cfg(feature = "defmt")]
impl<'a, T: defmt::Format> Probe<'a, T> {
    #[inline]
    pub fn __format(self, _name: &'static str) -> &'a T {
        self.0
    }
}
