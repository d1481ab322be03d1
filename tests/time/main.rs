//! Timers, clocks, carried time and the expiry of deferred events.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]

#[cfg(feature = "async")]
mod asynchronous;
mod carry;
mod clock;
mod defer_for;
mod exactness;
mod generated;
mod instants;
mod interrupted;
#[cfg(feature = "serde")]
mod saves;
mod storage;
mod timers;

use test_support as support;
