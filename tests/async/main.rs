//! Async machines, on tokio's paused time or polled by hand.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]
#![cfg(feature = "async")]

#[macro_use]
mod support;

mod async_blocks;
mod await_rules;
mod awaiting;
mod dropping;
mod footprint;
mod generated;
#[cfg(feature = "serde")]
mod saves;
mod spawning;
mod time;
mod turns;
