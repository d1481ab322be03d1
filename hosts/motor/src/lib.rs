//! A motor controller with a brake, a speed ramp and an emergency stop, for any `embedded-hal` pins.

#![no_std]

#[cfg(feature = "board")]
pub mod board;
pub mod by_hand;
mod drive;
mod machine;
mod micros;

pub use drive::{Drive, IoError, Pins};
pub use machine::{Motor, MotorEvent, MotorState};
pub use micros::Micros;
