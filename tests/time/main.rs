//! Timers, `advance`, carried time and the expiry of deferred events.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]

mod advance;
mod carry;
mod defer_for;
mod storage;
mod timers;

use test_support as support;
