//! The same controller with no library, to compare with.

use crate::{MicrowaveEvent, Outputs, Ticks};

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Ready,
    Heating,
    Resting,
    Paused,
    Ringing,
}

/// It must be updated on every tick.
#[derive(Default)]
pub struct Microwave {
    phase: Phase,
    is_open: bool,
    seconds_left: u8,
    phase_began: u32,
    opened: u32,
}

impl Microwave {
    pub fn update(&mut self, outputs: &mut Outputs, Ticks(now): Ticks) {
        outputs.lamp &= now.wrapping_sub(self.opened) < 3000;
        let next = match (self.phase, now.wrapping_sub(self.phase_began)) {
            (Phase::Heating, 600..) => Phase::Resting,
            (Phase::Resting, 400..) => {
                self.seconds_left -= 1;
                if self.seconds_left == 0 {
                    Phase::Ringing
                } else {
                    Phase::Heating
                }
            }
            (Phase::Paused, 5000..) | (Phase::Ringing, 300..) => Phase::Ready,
            _ => return,
        };
        self.go(outputs, now, next);
    }

    pub fn send(&mut self, outputs: &mut Outputs, now: Ticks, event: MicrowaveEvent) {
        self.update(outputs, now);
        if matches!(event, MicrowaveEvent::Open | MicrowaveEvent::Close) {
            let is_open = matches!(event, MicrowaveEvent::Open);
            if is_open != self.is_open {
                (self.is_open, outputs.lamp, self.opened) = (is_open, is_open, now.0);
            }
        }
        let next = match (self.phase, event) {
            (Phase::Heating | Phase::Resting, MicrowaveEvent::Open) => Phase::Paused,
            (Phase::Ready, MicrowaveEvent::Start(seconds @ 1..)) if !self.is_open => {
                self.seconds_left = seconds;
                Phase::Heating
            }
            (Phase::Paused, MicrowaveEvent::Start(_)) if !self.is_open => Phase::Heating,
            (Phase::Heating | Phase::Resting | Phase::Paused, MicrowaveEvent::Cancel) => {
                Phase::Ready
            }
            _ => return,
        };
        self.go(outputs, now.0, next);
    }

    fn go(&mut self, outputs: &mut Outputs, now: u32, phase: Phase) {
        (self.phase, self.phase_began) = (phase, now);
        outputs.magnetron = phase == Phase::Heating;
        outputs.bell = phase == Phase::Ringing;
    }
}
