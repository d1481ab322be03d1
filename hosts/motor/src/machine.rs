use statechart_runtime::state_machine;

use crate::{Drive, IoError, Micros};

state_machine! {
    /// Ramps a motor to the speed asked for, and stops it when anything is wrong.
    #[derive(Clone, PartialEq, Eq, Hash)]
    pub machine Motor(drive: &mut impl Drive, now: Micros) {
        clock now;
        error: IoError;
        #[derive(Clone, Copy, Debug)]
        events {
            /// A speed in percent. Zero ramps down and brakes.
            Speed(u8),
            /// Acknowledges an emergency stop.
            Reset,
        }

        // Holds while the button is down, so `Halted` is entered once.
        when drive.must_stop()? => Halted;
        // A button that cannot be read may be pressed.
        on_error IoError::EmergencyStop => Halted;

        state Idle {
            // A block and a `goto!`, so that a brake which will not release keeps the power off.
            on Speed(speed @ 1..=100) {
                drive.set_brake(false)?;
                goto!(Powered(speed))
            }
        }
        state Powered(target: u8) {
            let duty: u8 = 0;
            exit { drive.make_safe()?; }
            // No rule takes this sensor's error, so the caller gets it and the motor goes on.
            when drive.is_overloaded()? => Cooling;
            on Speed(speed @ 0..=100) { *target = speed; }

            state Releasing { after 50ms => Ramping; }
            state Ramping {
                every 10ms {
                    let next = (*target).clamp(duty.saturating_sub(5), *duty + 5);
                    drive.set_duty(next)?;
                    *duty = next;
                }
                when *duty == 0 && *target == 0 => Idle;
                when duty == target => Steady;
                // The power stage keeps failing, or the speed asked for never settles.
                after 5s => Halted;
            }
            state Steady { when duty != target => Ramping; }
        }
        state Cooling { after 2s => Idle; }
        state Halted { on Reset if !drive.must_stop()? => Idle; }
    }
}
