//! The features `trace` and `log`.

#![cfg(feature = "trace")]

mod additive;
#[cfg(feature = "async")]
mod asynchronous;
mod environment;
mod inner;
mod instances;
#[cfg(feature = "log")]
mod logging;
mod memory;
mod panics;
mod reports;
mod rules;
mod steps;
mod support;
