//! Conditions that bind, caught errors, buffered events, `can_send` and true time.

#![allow(clippy::unit_arg, reason = "`logs` takes the call whose log it checks")]

#[macro_use]
mod support;

mod advance;
mod allocation;
mod asking;
mod binding;
mod buffering;
mod carrying;
mod catching;
mod payloads;
mod starting;
mod taking;
