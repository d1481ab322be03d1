use core::time::Duration;

use tokio::time::{Instant, Sleep, sleep, sleep_until};

use super::Clock;

/// tokio's time, which a test can pause.
#[derive(Clone, Debug)]
pub struct TokioClock {
    reading: Instant,
}

impl TokioClock {
    /// A clock that counts from now.
    #[must_use]
    pub fn new() -> Self {
        Self {
            reading: Instant::now(),
        }
    }
}

impl Default for TokioClock {
    fn default() -> Self {
        Self::new()
    }
}

impl Clock for TokioClock {
    type Sleep = Sleep;

    fn lap(&mut self) -> Duration {
        let before = core::mem::replace(&mut self.reading, Instant::now());
        self.reading - before
    }

    fn sleep(&self, since_lap: Duration) -> Sleep {
        match self.reading.checked_add(since_lap) {
            Some(deadline) => sleep_until(deadline),
            None => sleep(Duration::MAX),
        }
    }
}
