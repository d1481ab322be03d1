//! How a machine's value is tied to its instance in the recorder.

#![allow(missing_docs)]

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};

/// A field that takes no part in a machine's equality, order or hash.
#[derive(Clone, Copy)]
pub struct Unseen<T>(pub T);

impl<T> PartialEq for Unseen<T> {
    #[inline]
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Unseen<T> {}

impl<T> PartialOrd for Unseen<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Unseen<T> {
    #[inline]
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl<T> Hash for Unseen<T> {
    #[inline]
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// No code runs when a `Copy` machine is copied, so a copy is found out later: each traced call
/// gives the tag a new `turn`, which the recorder also keeps, and a value that then comes with an
/// older turn is another one.
#[derive(Copy)]
pub struct Tag {
    /// Zero until the instance is first recorded.
    pub(super) instance: u32,
    /// Odd during a traced call.
    pub(super) turn: u32,
}

impl Tag {
    pub const NEW: Self = Self {
        instance: 0,
        turn: 0,
    };

    /// Whether a traced call is under way.
    #[inline(always)]
    pub fn is_heard(&self) -> bool {
        self.turn & 1 == 1
    }
}

/// A clone gets a turn that is already past, so the original keeps its instance whichever of the two
/// is called first.
#[allow(clippy::non_canonical_clone_impl)]
impl Clone for Tag {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            instance: self.instance,
            turn: self.turn.wrapping_sub(2) & !1,
        }
    }
}
