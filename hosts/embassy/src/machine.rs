use core::convert::Infallible;
use core::time::Duration;

use embedded_hal_async::digital::Wait;
use embedded_hal_async::i2c::I2c;
use statechart_runtime::clock::EmbassyClock;
use statechart_runtime::state_machine;

use crate::sensor::{self, SensorError};
use crate::{Button, FAILURES_BEFORE_GIVING_UP, FAILURES_BEFORE_RESET, Report};

state_machine! {
    /// Decides when the sensor is read, read again, reset and left alone.
    pub async machine Sampler(
        bus: &mut impl I2c,
        button: &mut Button<impl Wait<Error = Infallible>>,
        report: &mut impl FnMut(Report),
    ) {
        update(dt: Duration);
        error: SensorError;

        state Sampling {
            let failures: u8 = 0;
            // Also cancels a transfer that is under way.
            await button.pressed() => Paused;
            on_error _ => Failed;

            state Resetting {
                async { sensor::reset(bus).await?; }
                done => Measuring;
                after 50ms => Failed;
            }
            state Measuring {
                async { report(Report::Reading(sensor::measure(bus).await?)); }
                done => Resting { *failures = 0; }
                after 50ms => Failed;
            }
            state Resting { after 1s => Measuring; }
            state Failed {
                enter { *failures += 1; }
                always if *failures == FAILURES_BEFORE_GIVING_UP => Broken;
                after 100ms {
                    if *failures < FAILURES_BEFORE_RESET {
                        goto!(Measuring)
                    } else {
                        goto!(Resetting)
                    }
                }
            }
        }
        state Stopped {
            await button.pressed() => Sampling;

            state Paused { enter { report(Report::Paused); } }
            state Broken { enter { report(Report::Broken); } }
        }
    }
}

/// Runs the driver. The machine has no `final`, and handles every error itself, so this never ends.
pub async fn run(
    bus: &mut impl I2c,
    button: &mut Button<impl Wait<Error = Infallible>>,
    report: &mut impl FnMut(Report),
) {
    let mut sampler = Sampler::unstarted();
    let mut clock = EmbassyClock::new();
    let _ = sampler.drive(bus, button, report, &mut clock).await;
}
