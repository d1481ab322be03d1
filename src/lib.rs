//! Runs the Rust examples of the manual as tests.

#[cfg(all(doctest, feature = "lua"))]
#[doc = include_str!("../docs/lua.md")]
mod lua {}

#[cfg(doctest)]
#[doc = include_str!("../docs/sequences.md")]
mod sequences {}
