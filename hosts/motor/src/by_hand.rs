//! The same controller without the library, as the yardstick for flash and RAM.

use statechart_runtime::Outcome;

use crate::{Drive, IoError, Micros, MotorEvent, MotorState as State};

// In microseconds.
const RELEASE: u32 = 50_000;
const RAMP_STEP: u32 = 10_000;
const RAMP_LIMIT: u32 = 5_000_000;
const COOLING: u32 = 2_000_000;

/// Behaves as [`crate::Motor`] does, pin access for pin access.
pub struct Motor {
    state: State,
    target: u8,
    duty: u8,
    now: Micros,
    entered: Micros,
    /// The value of `elapsed()` at which the ramp takes its next step.
    next_step: u32,
}

impl Motor {
    pub const fn unstarted() -> Self {
        Self {
            state: State::Idle,
            target: 0,
            duty: 0,
            now: Micros(0),
            entered: Micros(0),
            next_step: 0,
        }
    }

    pub fn state(&self) -> State {
        self.state
    }

    pub fn update(&mut self, drive: &mut impl Drive, now: Micros) -> Result<(), IoError> {
        self.now = now;
        if drive.must_stop() != Ok(false) {
            return self.halt(drive);
        }
        if !self.is_powered() {
            if self.state == State::Cooling && self.elapsed() >= COOLING {
                self.go(State::Idle);
            }
            return Ok(());
        }

        let overloaded = drive.is_overloaded();
        if overloaded == Ok(true) {
            self.go(State::Cooling);
            return drive.make_safe();
        }
        let mut result = Ok(());
        match self.state {
            State::Releasing if self.elapsed() >= RELEASE => self.go(State::Ramping),
            State::Steady if self.duty != self.target => self.go(State::Ramping),
            State::Ramping => result = self.ramp(drive),
            _ => {}
        }
        overloaded.and(result)
    }

    pub fn send(
        &mut self,
        drive: &mut impl Drive,
        now: Micros,
        event: MotorEvent,
    ) -> Result<Outcome<MotorEvent>, IoError> {
        self.update(drive, now).and(self.offer(drive, event))
    }

    fn offer(
        &mut self,
        drive: &mut impl Drive,
        event: MotorEvent,
    ) -> Result<Outcome<MotorEvent>, IoError> {
        match (self.state, event) {
            (State::Idle, MotorEvent::Speed(speed @ 1..=100)) => {
                drive.set_brake(false)?;
                (self.target, self.duty) = (speed, 0);
                self.go(State::Releasing);
            }
            (_, MotorEvent::Speed(speed @ 0..=100)) if self.is_powered() => self.target = speed,
            (State::Halted, MotorEvent::Reset) if drive.must_stop() == Ok(false) => {
                self.go(State::Idle)
            }
            (_, event) => return Ok(Outcome::Ignored(event)),
        }
        Ok(Outcome::Handled)
    }

    fn ramp(&mut self, drive: &mut impl Drive) -> Result<(), IoError> {
        let mut result = Ok(());
        if self.elapsed() >= self.next_step {
            while self.next_step <= self.elapsed().min(RAMP_LIMIT) {
                self.next_step += RAMP_STEP;
            }
            let next = self
                .target
                .clamp(self.duty.saturating_sub(5), self.duty + 5);
            result = drive.set_duty(next).map(|()| self.duty = next);
        }
        if self.duty == 0 && self.target == 0 {
            self.go(State::Idle);
            result = result.and(drive.make_safe());
        } else if self.duty == self.target {
            self.go(State::Steady);
        } else if self.elapsed() >= RAMP_LIMIT {
            result = result.and(self.halt(drive));
        }
        result
    }

    fn halt(&mut self, drive: &mut impl Drive) -> Result<(), IoError> {
        let was_powered = self.is_powered();
        self.go(State::Halted);
        if was_powered {
            drive.make_safe()
        } else {
            Ok(())
        }
    }

    /// The microseconds in this state.
    fn elapsed(&self) -> u32 {
        self.now.0.wrapping_sub(self.entered.0)
    }

    fn is_powered(&self) -> bool {
        matches!(
            self.state,
            State::Releasing | State::Ramping | State::Steady
        )
    }

    fn go(&mut self, state: State) {
        self.state = state;
        self.entered = self.now;
        self.next_step = RAMP_STEP;
    }
}
