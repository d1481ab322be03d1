//! Traits that a host names itself. They are apart so that a glob import of the crate adds no method.

#[cfg(feature = "sequence")]
pub use crate::sequence::Resume;
