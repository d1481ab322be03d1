//! Async machines, on tokio's paused time or polled by hand.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]
#![cfg(feature = "async")]

#[macro_use]
mod support;

mod async_blocks;
mod await_rules;
mod awaiting;
mod clocks;
mod dropping;
mod footprint;
mod full_queues;
mod generated;
mod hidden_awaits;
mod interruptions;
mod large;
#[cfg(feature = "serde")]
mod saves;
mod spawning;
mod time;
mod turns;
