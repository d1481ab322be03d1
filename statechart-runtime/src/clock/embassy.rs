//! All that reads the time is `#[inline]`, so a program that makes no clock links without a driver.

use core::time::Duration;

use embassy_time::{Instant, TICK_HZ, Timer};

use super::Clock;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// The time of `embassy-time`, at any tick rate.
#[derive(Clone, Debug)]
pub struct EmbassyClock {
    /// The time since boot. Laps are differences of readings, so that rounding does not add up.
    reading: Duration,
}

impl EmbassyClock {
    /// A clock that counts from now.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self { reading: now() }
    }
}

impl Default for EmbassyClock {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl Clock for EmbassyClock {
    type Sleep = Timer;

    #[inline]
    fn lap(&mut self) -> Duration {
        let before = core::mem::replace(&mut self.reading, now());
        self.reading.saturating_sub(before)
    }

    #[inline]
    fn sleep(&self, since_lap: Duration) -> Timer {
        let deadline = self.reading.saturating_add(since_lap);
        Timer::at(Instant::from_ticks(first_tick_at(deadline, TICK_HZ)))
    }

    #[inline]
    fn resolution(&self) -> Duration {
        const { Duration::from_nanos(NANOS_PER_SECOND.div_ceil(TICK_HZ)) }
    }
}

#[inline]
fn now() -> Duration {
    time_of(Instant::now().as_ticks(), TICK_HZ)
}

/// Rounds down.
#[inline]
fn time_of(tick: u64, rate: u64) -> Duration {
    Duration::new(tick / rate, (tick % rate * NANOS_PER_SECOND / rate) as u32)
}

/// Rounds up and saturates, where embassy's own conversion cuts off nanoseconds and can overflow.
#[inline]
fn first_tick_at(time: Duration, rate: u64) -> u64 {
    let fraction = (u64::from(time.subsec_nanos()) * rate).div_ceil(NANOS_PER_SECOND);
    time.as_secs().saturating_mul(rate).saturating_add(fraction)
}

// A program has one tick rate, so the others cannot be reached through the public API.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alarm_is_set_for_the_first_tick_that_is_not_early() {
        for rate in [1, 1000, 32_768, 1_000_000, 5_242_880_000] {
            for nanos in [1, 999, 30_518, 999_999_999, 86_400_000_000_001] {
                let time = Duration::from_nanos(nanos);
                let tick = first_tick_at(time, rate);
                assert!(time_of(tick, rate) >= time, "{time:?} at {rate} Hz");
                assert!(time_of(tick - 1, rate) < time, "{time:?} at {rate} Hz");
            }
            assert_eq!(first_tick_at(Duration::MAX, rate), u64::MAX);
        }
    }
}
