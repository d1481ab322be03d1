//! The features `trace` and `log`.

#![cfg(feature = "trace")]

mod additive;
#[cfg(feature = "async")]
mod asynchronous;
mod environment;
mod instances;
#[cfg(feature = "log")]
mod logging;
mod reports;
mod steps;
mod support;
