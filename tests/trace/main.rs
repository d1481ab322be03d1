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
mod reports;
mod rules;
mod steps;
mod support;
