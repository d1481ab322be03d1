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
