//! The controller is safe for every order of commands, sensor readings and pin failures.

use std::time::Duration;

use statechart_explore::{Explorer, Time};
use statechart_motor::MotorEvent::{Reset, Speed};
use statechart_motor::{Drive, IoError, Micros, Motor, MotorState};

const PINS: [IoError; 4] = [
    IoError::EmergencyStop,
    IoError::Overload,
    IoError::Brake,
    IoError::Pwm,
];

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Board {
    is_stop_pressed: bool,
    is_overloaded: bool,
    /// An index of `PINS`.
    broken_pin: Option<usize>,
    is_brake_released: bool,
    duty: u8,
    /// Whether the last try to cut the power has failed.
    is_power_stuck: bool,
}

impl Board {
    fn access(&self, pin: IoError) -> Result<(), IoError> {
        match self.broken_pin {
            Some(broken) if PINS[broken] == pin => Err(pin),
            _ => Ok(()),
        }
    }
}

impl Drive for Board {
    fn must_stop(&mut self) -> Result<bool, IoError> {
        self.access(IoError::EmergencyStop)?;
        Ok(self.is_stop_pressed)
    }

    fn is_overloaded(&mut self) -> Result<bool, IoError> {
        self.access(IoError::Overload)?;
        Ok(self.is_overloaded)
    }

    fn set_brake(&mut self, engaged: bool) -> Result<(), IoError> {
        self.access(IoError::Brake)?;
        self.is_brake_released = !engaged;
        Ok(())
    }

    fn set_duty(&mut self, percent: u8) -> Result<(), IoError> {
        self.is_power_stuck |= percent == 0;
        self.access(IoError::Pwm)?;
        (self.duty, self.is_power_stuck) = (percent, false);
        Ok(())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct World {
    motor: Motor,
    board: Board,
    /// Whether the last update ran while the emergency stop was pressed or unreadable.
    had_to_stop: bool,
}

impl World {
    fn has_power(&self) -> bool {
        self.board.duty > 0 && !self.board.is_power_stuck
    }
}

#[test]
fn the_motor_is_safe() {
    let start = || World {
        motor: Motor::unstarted(),
        board: Board::default(),
        had_to_stop: false,
    };
    let broken_pins = (0..PINS.len()).map(Some).chain([None]);
    // A pin's error goes to the caller, who goes on, so it is no failure here.
    let proof = Explorer::new(start)
        .actions([Speed(0), Speed(12), Reset], |w, event| {
            w.had_to_stop = false;
            _ = w.motor.send(&mut w.board, Micros(0), event);
        })
        .action("stop", |w| w.board.is_stop_pressed ^= true)
        .action("overload", |w| w.board.is_overloaded ^= true)
        .actions(broken_pins, |w, pin| w.board.broken_pin = pin)
        .machine(
            |w| &mut w.motor,
            |w, dt| {
                w.had_to_stop = w.board.must_stop() != Ok(false);
                _ = w.motor.update(&mut w.board, Micros(dt.as_micros() as u32));
            },
        )
        .time(Time::Step(Duration::from_millis(50)))
        .always("no power against the brake", |w| {
            !w.has_power() || w.board.is_brake_released
        })
        .always("no power outside Powered", |w| {
            !w.has_power() || w.motor.is_in(MotorState::Powered)
        })
        .always("an emergency stop acts in one update", |w| {
            !w.had_to_stop || w.motor.is_in(MotorState::Halted)
        })
        .can_always_reach("Idle", |w| w.motor.is_in(MotorState::Idle))
        .can_always_reach("Steady", |w| w.motor.is_in(MotorState::Steady))
        .prove();
    assert!(proof.never_taken.is_empty(), "{proof}");
}
