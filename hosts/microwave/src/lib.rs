//! A microwave oven with two regions and six timers, as firmware that QEMU runs.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "board")]
pub mod board;
pub mod by_hand;
mod machine;
mod ticks;

pub use machine::{Microwave, MicrowaveEvent, MicrowaveState};
pub use ticks::Ticks;

/// What the controller switches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outputs {
    pub magnetron: bool,
    pub lamp: bool,
    pub bell: bool,
}
