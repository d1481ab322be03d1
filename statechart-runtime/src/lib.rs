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
#[cfg(feature = "sequence")]
mod sequence;
mod status;
#[cfg(all(feature = "sequence", feature = "alloc"))]
mod tasks;

#[cfg(feature = "lua")]
pub use lua::{ScriptError, ScriptLimits, ScriptedMachine};
/// The Lua binding, for implementing `UserData` and setting up a `Lua`.
#[cfg(feature = "lua")]
pub use mlua;
#[cfg(feature = "sequence")]
pub use sequence::Sequence;
pub use status::Status;
#[cfg(all(feature = "sequence", feature = "alloc"))]
pub use tasks::{LocalTasks, TaskId, TaskList, Tasks};

/// What generated code calls. Not public API: any release may change it.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "sequence")]
    pub use {
        crate::sequence::support::{self as sequence, Progress},
        statechart_macros::expand_sequence,
    };
}
