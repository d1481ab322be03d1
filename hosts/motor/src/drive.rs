//! What the controller asks of the hardware, and how `embedded-hal` pins provide it.

use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal::pwm::SetDutyCycle;

/// The pin that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IoError {
    EmergencyStop,
    Overload,
    Brake,
    Pwm,
}

/// A motor's power stage, brake and sensors.
pub trait Drive {
    /// Whether the emergency stop is pressed.
    fn must_stop(&mut self) -> Result<bool, IoError>;
    fn is_overloaded(&mut self) -> Result<bool, IoError>;
    fn set_brake(&mut self, engaged: bool) -> Result<(), IoError>;
    fn set_duty(&mut self, percent: u8) -> Result<(), IoError>;

    /// Cuts the power and engages the brake. Tries both, even if the first fails.
    fn make_safe(&mut self) -> Result<(), IoError> {
        let power = self.set_duty(0);
        let brake = self.set_brake(true);
        power.and(brake)
    }
}

/// Wired so that a broken wire stops the motor.
pub struct Pins<S, O, B, P> {
    /// Low while the button is pressed.
    pub emergency_stop: S,
    /// Low while the motor draws too much.
    pub overload: O,
    /// Low engages the brake.
    pub brake: B,
    pub pwm: P,
}

impl<S: InputPin, O: InputPin, B: OutputPin, P: SetDutyCycle> Drive for Pins<S, O, B, P> {
    fn must_stop(&mut self) -> Result<bool, IoError> {
        let pressed = self.emergency_stop.is_low();
        pressed.map_err(|_| IoError::EmergencyStop)
    }

    fn is_overloaded(&mut self) -> Result<bool, IoError> {
        self.overload.is_low().map_err(|_| IoError::Overload)
    }

    fn set_brake(&mut self, engaged: bool) -> Result<(), IoError> {
        let level = (!engaged).into();
        self.brake.set_state(level).map_err(|_| IoError::Brake)
    }

    fn set_duty(&mut self, percent: u8) -> Result<(), IoError> {
        let result = self.pwm.set_duty_cycle_percent(percent);
        result.map_err(|_| IoError::Pwm)
    }
}
