//! The same driver with no library, for comparing sizes.

use core::convert::Infallible;

use embassy_futures::select::{Either, select};
use embassy_time::{Duration, Timer, with_timeout};
use embedded_hal_async::digital::Wait;
use embedded_hal_async::i2c::I2c;

use crate::{Button, FAILURES_BEFORE_GIVING_UP, FAILURES_BEFORE_RESET, Report, sensor};

const TIMEOUT: Duration = Duration::from_millis(50);

/// Runs the driver, and never ends.
pub async fn run(
    bus: &mut impl I2c,
    button: &mut Button<impl Wait<Error = Infallible>>,
    report: &mut impl FnMut(Report),
) {
    loop {
        let ending = match select(button.pressed(), sample(bus, report)).await {
            Either::First(()) => Report::Paused,
            Either::Second(()) => Report::Broken,
        };
        report(ending);
        button.pressed().await;
    }
}

/// Ends when the sensor counts as broken.
async fn sample(bus: &mut impl I2c, report: &mut impl FnMut(Report)) {
    let mut failures = 0;
    let mut needs_reset = true;
    loop {
        if (!needs_reset || with_timeout(TIMEOUT, sensor::reset(bus)).await == Ok(Ok(())))
            && let Ok(Ok(reading)) = with_timeout(TIMEOUT, sensor::measure(bus)).await
        {
            report(Report::Reading(reading));
            failures = 0;
            Timer::after_secs(1).await;
        } else {
            failures += 1;
            if failures == FAILURES_BEFORE_GIVING_UP {
                return;
            }
            Timer::after_millis(100).await;
        }
        needs_reset = failures >= FAILURES_BEFORE_RESET;
    }
}
