//! Machines inside machines, traits of machines, and scopes.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]

mod allocation;
mod as_children;
mod events;
mod failures;
mod generated;
mod keeping;
mod lifecycle;
#[cfg(feature = "serde")]
mod saves;
mod scopes;
mod traits;

use test_support as support;
