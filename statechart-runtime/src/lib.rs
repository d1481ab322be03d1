//! State machines, statecharts and coroutine-style sequences for games, robots and devices.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod fault;
#[cfg(feature = "lua")]
mod lua;
mod machine;
mod outcome;
#[cfg(feature = "sequence")]
mod sequence;
mod status;
#[cfg(all(feature = "sequence", feature = "alloc"))]
mod tasks;
mod unknown_state;

pub use fault::Fault;
#[cfg(feature = "lua")]
pub use lua::{ScriptError, ScriptLimits, ScriptedMachine};
/// The Lua binding, for implementing `UserData` and setting up a `Lua`.
#[cfg(feature = "lua")]
pub use mlua;
pub use outcome::Outcome;
#[cfg(feature = "sequence")]
pub use sequence::Sequence;
pub use status::Status;
#[cfg(all(feature = "sequence", feature = "alloc"))]
pub use tasks::{LocalTasks, TaskId, TaskList, Tasks};
pub use unknown_state::UnknownState;

/// Declares a state machine.
#[macro_export]
macro_rules! state_machine {
    ($($machine:tt)*) => {
        $crate::__private::expand_state_machine! { $crate $($machine)* }
    };
}

/// What generated code calls. Not public API: any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::machine::*;
    pub use statechart_macros::expand_state_machine;
    #[cfg(feature = "sequence")]
    pub use {
        crate::sequence::support::{self as sequence, Progress},
        statechart_macros::expand_sequence,
    };
}
