//! The features `trace` and `log`.

#![cfg(feature = "trace")]

mod additive;
mod environment;
mod instances;
#[cfg(feature = "log")]
mod logging;
mod reports;
mod steps;
mod support;
