use core::cmp::Ordering;
use core::ops::Sub;
use core::time::Duration;

/// A reading of a 32-bit count of milliseconds, which wraps every 49 days.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ticks(pub u32);

/// A reading is later than those in the half period before it.
impl PartialOrd for Ticks {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.wrapping_sub(other.0).cast_signed().cmp(&0))
    }
}

impl Sub for Ticks {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.wrapping_sub(earlier.0).into())
    }
}
