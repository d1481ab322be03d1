//! State machines, statecharts and coroutine-style sequences for games, robots and devices.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod status;

pub use status::Status;

/// What generated code calls. Not public API: any release may change it.
#[doc(hidden)]
pub mod __private {}
