//! Machines inside machines, traits of machines, and scopes.

#[macro_use]
#[allow(dead_code, unused_imports)]
#[path = "../machine/support.rs"]
mod support;

mod allocation;
mod events;
mod failures;
mod generated;
mod lifecycle;
#[cfg(feature = "serde")]
mod saves;
mod scopes;
mod traits;
