//! Sending, matching, raising and deferring events.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]

mod can_send;
mod dispatch;
mod generated;
mod never_lost;
mod payloads;
mod send;

use test_support as support;
