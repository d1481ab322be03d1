//! `sequence!` and the task list, through the public API.

// rustc reads this lint's level from the crate alone.
#![allow(named_arguments_used_positionally)]

mod allocation;
mod carry;
mod cleanup;
mod control;
mod errors;
mod generated;
#[rustfmt::skip]
mod inert;
mod locals;
mod named;
#[rustfmt::skip]
mod plain_rust;
mod results;
#[cfg(feature = "serde")]
mod saving;
mod strict;
mod support;
mod tasks;
mod values;
mod waits;
