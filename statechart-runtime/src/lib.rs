//! State machines, statecharts and coroutine-style sequences for games, robots and devices.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "lua")]
mod lua;
mod status;

#[cfg(feature = "lua")]
pub use lua::{ScriptError, ScriptLimits, ScriptedMachine};
/// The Lua binding, for implementing `UserData` and setting up a `Lua`.
#[cfg(feature = "lua")]
pub use mlua;
pub use status::Status;

/// What generated code calls. Not public API: any release may change it.
#[doc(hidden)]
pub mod __private {}
