//! A driver that reads a humidity sensor once a second, for any `embedded-hal-async` bus. It has
//! timeouts, retries and error recovery, and a button pauses it.

#![no_std]

#[cfg(feature = "board")]
pub mod board;
mod button;
pub mod by_hand;
mod machine;
mod sensor;

pub use button::Button;
pub use machine::{Sampler, SamplerState, run};
pub use sensor::{Reading, SensorError};

/// What the driver tells the application.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    Reading(Reading),
    Paused,
    /// The sensor keeps failing, and is left alone until the button is pressed.
    Broken,
}

/// After this many failures in a row, the sensor is reset before each further attempt.
const FAILURES_BEFORE_RESET: u8 = 3;

/// After this many, it counts as broken.
const FAILURES_BEFORE_GIVING_UP: u8 = 5;
