use core::convert::Infallible;

use embassy_time::{Duration, Instant, Timer};
use embedded_hal_async::digital::Wait;

const BOUNCE: Duration = Duration::from_millis(20);

/// A button that pulls its pin low.
pub struct Button<P> {
    pin: P,
    is_down: bool,
    /// Until then the contact may bounce.
    steady_at: Instant,
}

impl<P: Wait<Error = Infallible>> Button<P> {
    pub fn new(pin: P) -> Self {
        Self {
            pin,
            is_down: false,
            steady_at: Instant::MIN,
        }
    }

    /// Waits for the next press. It is safe to cancel, as an `await` rule needs: it waits for levels
    /// and not for edges, and what it has seen stays in `self`.
    pub async fn pressed(&mut self) {
        loop {
            // A `Timer` is never ready on its first poll, so one that has run out would still delay each new future.
            if Instant::now() < self.steady_at {
                Timer::at(self.steady_at).await;
            }
            let Ok(()) = match self.is_down {
                true => self.pin.wait_for_high().await,
                false => self.pin.wait_for_low().await,
            };
            self.is_down = !self.is_down;
            self.steady_at = Instant::now() + BOUNCE;
            if self.is_down {
                return;
            }
        }
    }
}
