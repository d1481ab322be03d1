//! All that reads the time is `#[inline]`, so a program that makes no clock links without a driver.

use core::time::Duration;

use embassy_time::{Instant, TICK_HZ, Timer};

use super::Clock;
use crate::machine::Nanos;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// The time of `embassy-time`, at any tick rate.
#[derive(Clone, Debug)]
pub struct EmbassyClock {
    /// The nanoseconds since boot. Laps are differences of readings, so that rounding does not add up.
    reading: u64,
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
        self.__lap().get()
    }

    #[inline]
    fn sleep(&self, since_lap: Duration) -> Timer {
        self.__sleep(Nanos::new(since_lap))
    }

    #[inline]
    fn resolution(&self) -> Duration {
        const { Duration::from_nanos(NANOS_PER_SECOND.div_ceil(TICK_HZ)) }
    }

    #[inline]
    fn __lap(&mut self) -> Nanos {
        let before = core::mem::replace(&mut self.reading, now());
        Nanos(self.reading.saturating_sub(before))
    }

    #[inline]
    fn __sleep(&self, since_lap: Nanos) -> Timer {
        let deadline = Nanos(self.reading).plus(since_lap).0;
        Timer::at(Instant::from_ticks(convert::<NANOS_PER_SECOND, TICK_HZ>(
            deadline, true,
        )))
    }
}

#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline)]
fn now() -> u64 {
    convert::<TICK_HZ, NANOS_PER_SECOND>(Instant::now().as_ticks(), false)
}

/// A count at one rate as a count at another. It saturates, where embassy's own conversion can overflow.
#[inline]
fn convert<const FROM: u64, const TO: u64>(count: u64, is_rounded_up: bool) -> u64 {
    if TO.is_multiple_of(FROM) {
        return count.saturating_mul(TO / FROM);
    }
    let (whole, rest) = if FROM.is_multiple_of(TO) {
        divide(count, FROM / TO)
    } else {
        let (seconds, rest) = divide(count, FROM);
        let (fraction, rest) = divide(rest * TO, FROM);
        (seconds.saturating_mul(TO).saturating_add(fraction), rest)
    };
    whole.saturating_add((is_rounded_up && rest > 0).into())
}

/// The quotient and the remainder, by the reciprocal of a constant: a 64-bit division is large on a microcontroller.
#[inline(always)]
fn divide(count: u64, by: u64) -> (u64, u64) {
    // It is short by at most one.
    let estimate = ((u128::from(count) * u128::from(u64::MAX / by)) >> 64) as u64;
    let rest = count - estimate * by;
    rest.checked_sub(by)
        .map_or((estimate, rest), |rest| (estimate + 1, rest))
}

// A program has one tick rate, so the others cannot be reached through the public API.
#[cfg(test)]
mod tests {
    use super::*;

    fn check<const FROM: u64, const TO: u64>() {
        let near = [FROM, 1 << 32, u64::MAX / FROM * FROM, u64::MAX]
            .map(|it| [it - 1, it, it.saturating_add(1)]);
        for count in [0, 1, 999, 30_518, 86_400_000_000_001]
            .into_iter()
            .chain(near.into_iter().flatten())
        {
            let exact = u128::from(count) * u128::from(TO);
            let expected = [exact / u128::from(FROM), exact.div_ceil(FROM.into())]
                .map(|it| it.try_into().unwrap_or(u64::MAX));
            assert_eq!(
                [false, true].map(|is_up| convert::<FROM, TO>(count, is_up)),
                expected,
                "{count} from {FROM} to {TO} Hz"
            );
        }
    }

    fn check_rate<const RATE: u64>() {
        check::<RATE, NANOS_PER_SECOND>();
        check::<NANOS_PER_SECOND, RATE>();
    }

    #[test]
    fn conversions_are_exact_at_any_rate() {
        check_rate::<1>();
        check_rate::<1000>();
        check_rate::<32_768>();
        check_rate::<1_000_000>();
        check_rate::<2_000_000_000>();
        check_rate::<5_242_880_000>();
    }
}
