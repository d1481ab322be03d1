//! Where an async machine's `drive` and `step` get the time.

#[cfg(feature = "embassy")]
mod embassy;
#[cfg(feature = "tokio")]
mod tokio;

use core::time::Duration;

use crate::machine::Nanos;

#[cfg(feature = "embassy")]
pub use self::embassy::EmbassyClock;
#[cfg(feature = "tokio")]
pub use self::tokio::TokioClock;

/// A stopwatch with an alarm.
///
/// It remembers its last reading, so time also counts between calls of `drive` and `step`. Give
/// each machine a clock of its own, and keep it for as long as the machine.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a clock",
    note = "the features `tokio` and `embassy` add `clock::TokioClock` and `clock::EmbassyClock`"
)]
pub trait Clock {
    /// What [`sleep`](Self::sleep) gives. It is often dropped before it ends.
    type Sleep: Future<Output = ()>;

    /// Takes a reading, and gives the time since the last one, or since the clock was made.
    fn lap(&mut self) -> Duration;

    /// Waits until `since_lap` has passed since the last reading.
    ///
    /// If it ends early, it is called again for the rest.
    fn sleep(&self, since_lap: Duration) -> Self::Sleep;

    /// The length of a tick, if readings are rounded down to one. What is timed starts that much later, so that it is
    /// not early when it began late in a tick.
    fn resolution(&self) -> Duration {
        Duration::ZERO
    }

    /// What `drive` calls, so that a microcontroller's clock can do without the division that makes a `Duration`.
    #[doc(hidden)]
    #[inline]
    fn __lap(&mut self) -> Nanos {
        Nanos::new(self.lap())
    }

    #[doc(hidden)]
    #[inline]
    fn __sleep(&self, since_lap: Nanos) -> Self::Sleep {
        self.sleep(since_lap.get())
    }
}
