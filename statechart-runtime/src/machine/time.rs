//! Time as a machine stores it.

use core::time::Duration;

const SECOND: u32 = 1_000_000_000;

/// The same values as a `Duration`, in less code: its arithmetic cannot panic, and it has no niche.
/// With one, the tag of each storage enum would be a ten-digit constant to load and compare, and an
/// unstarted machine would not be all zeros.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StoredTime {
    seconds: u64,
    nanos: u32,
}

impl StoredTime {
    pub const ZERO: Self = Self::new(Duration::ZERO);

    #[inline(always)]
    pub const fn new(time: Duration) -> Self {
        Self {
            seconds: time.as_secs(),
            nanos: time.subsec_nanos(),
        }
    }

    #[inline]
    pub const fn get(self) -> Duration {
        Duration::new(self.seconds, self.nanos)
    }

    /// Saturates. Every timed state calls it, so on bare metal there is one copy.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn advance(&mut self, time: &Self) {
        let mut overflows;
        (self.seconds, overflows) = self.seconds.overflowing_add(time.seconds);
        self.nanos += time.nanos;
        if self.nanos >= SECOND {
            self.nanos -= SECOND;
            self.seconds = self.seconds.wrapping_add(1);
            overflows |= self.seconds == 0;
        }
        if overflows {
            *self = Self::new(Duration::MAX);
        }
    }

    #[inline]
    pub(super) fn checked_subtract(mut self, time: Self) -> Option<Self> {
        (self >= time).then(|| {
            self.subtract(&time);
            self
        })
    }

    /// `time` is no greater.
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(super) fn subtract(&mut self, time: &Self) {
        let borrow = self.nanos < time.nanos;
        self.seconds = self.seconds - time.seconds - u64::from(borrow);
        self.nanos = self.nanos + if borrow { SECOND } else { 0 } - time.nanos;
    }
}

/// Time in half the space, for a machine whose timers are literals below 2⁶⁰ nanoseconds and whose clocks
/// nothing else reads. That it saturates sooner than a `Duration` then makes no difference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nanos(pub u64);

impl Nanos {
    #[inline(always)]
    pub(super) fn saturating_from(time: &StoredTime) -> Self {
        Self(match u32::try_from(time.seconds) {
            Ok(seconds) => u64::from(seconds) * u64::from(SECOND) + u64::from(time.nanos),
            Err(_) => u64::MAX,
        })
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn advance(&mut self, time: &StoredTime) {
        self.0 = self.0.saturating_add(Self::saturating_from(time).0);
    }

    /// What is left of `time` after all whole periods of this length, which is not zero.
    #[inline]
    pub(super) fn remainder_of(self, time: &StoredTime) -> u64 {
        // One decimal digit at a time, so that nothing overflows.
        let mut rest = self.reduce(time.seconds);
        for _ in 0..SECOND.ilog10() {
            rest = self.reduce(rest * 10);
        }
        self.reduce(rest + u64::from(time.nanos))
    }

    /// `number % self`, since a 64-bit division is large on a microcontroller.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn reduce(self, mut number: u64) -> u64 {
        let mut stride = self.0;
        while number >= self.0 {
            number -= stride;
            stride = if number / 2 >= stride {
                2 * stride
            } else {
                self.0
            };
        }
        number
    }
}

/// Either way to store time.
pub trait Time: Copy {
    fn duration(self) -> Duration;
}

impl Time for StoredTime {
    #[inline]
    fn duration(self) -> Duration {
        self.get()
    }
}

impl Time for Nanos {
    #[inline]
    fn duration(self) -> Duration {
        Duration::from_nanos(self.0)
    }
}
