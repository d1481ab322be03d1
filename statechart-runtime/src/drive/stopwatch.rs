//! Reading an async machine's clock, and setting its alarm.

use core::future::{Pending, pending};
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

use crate::clock::Clock;
use crate::machine::{Deferred, Expiry, Lap, Nanos, Onset};

/// Where the functions of an async machine get their laps.
pub trait Laps {
    /// The time since the last lap and the nanoseconds in a tick, unless the call has no clock.
    fn take_lap(&mut self) -> Option<(Nanos, u32)>;
}

/// The clock of any call but `drive` and `step`.
pub struct NoClock;

impl Laps for NoClock {
    #[inline(always)]
    fn take_lap(&mut self) -> Option<(Nanos, u32)> {
        None
    }
}

/// Stands in for the clock of a machine without `dt`.
pub struct StillClock;

impl Clock for StillClock {
    type Sleep = Pending<()>;

    #[inline]
    fn lap(&mut self) -> Duration {
        Duration::ZERO
    }

    #[inline]
    fn sleep(&self, _: Duration) -> Pending<()> {
        pending()
    }
}

/// A clock, for one call of `drive` or `step`. Its times count from the last reading before that call.
pub struct Stopwatch<'a, C> {
    clock: &'a mut C,
    now: Nanos,
    /// How far the machine has got. In a wait the clock is read ahead of it, since the futures borrow the machine.
    lapped: Nanos,
    /// When the sleep that has been made ends.
    alarm: Nanos,
    /// When an expiry makes room for the event that is held.
    room_at: Nanos,
}

impl<'a, C: Clock> Stopwatch<'a, C> {
    #[inline]
    pub fn new(clock: &'a mut C) -> Self {
        Self {
            clock,
            now: Nanos::ZERO,
            lapped: Nanos::ZERO,
            alarm: Nanos::NEVER,
            room_at: Nanos::NEVER,
        }
    }

    #[inline]
    pub fn resolution(&self) -> u32 {
        self.clock
            .resolution()
            .min(Duration::from_secs(4))
            .as_nanos() as u32
    }

    /// Takes a reading, and gives the time since the last lap.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn read(&mut self) -> Nanos {
        self.now = self.now.plus(self.clock.__lap());
        Nanos(self.now.0 - self.lapped.0)
    }

    /// When `time` has passed since the last lap.
    #[inline]
    pub(super) fn since_lap(&self, time: Nanos) -> Nanos {
        self.lapped.plus(time)
    }

    /// `expiry` for an event that is deferred in the middle of a wait, all of which the next lap will count.
    #[inline]
    pub fn from_now(&mut self, expiry: Expiry) -> Expiry {
        let Expiry::Time(left, _) = expiry else {
            return expiry;
        };
        Expiry::Time(
            left.plus(self.read()).plus(Nanos(self.resolution().into())),
            Onset::PAST,
        )
    }

    /// Whether an event is in the spare slot. If so it first drops those from `floor` on that have expired in this wait,
    /// and has the wait polled again at the next expiry.
    #[inline]
    pub fn is_held<E, const LIMIT: usize, const SLOTS: usize>(
        &mut self,
        deferred: &mut Deferred<E, Expiry, LIMIT, SLOTS>,
        floor: u16,
        expire: impl FnMut(E),
    ) -> bool {
        if deferred.held(false).is_some() {
            let lap = Lap {
                resolution: Some(self.resolution()),
                ..Lap::exact(self.read())
            };
            deferred.drop_expired(floor, lap, expire);
        }
        let is_held = deferred.held(false).is_some();
        self.room_at = if is_held {
            self.since_lap(deferred.deadline(floor))
        } else {
            Nanos::NEVER
        };
        is_held
    }

    /// Ready at `deadline`. An earlier turn's `sleep` is kept unless it is too long,
    /// since one that ends early is only made again.
    #[inline]
    pub(super) fn poll_alarm<const HAS_EXPIRY: bool>(
        &mut self,
        deadline: Nanos,
        mut sleep: Pin<&mut Option<C::Sleep>>,
        context: &mut Context<'_>,
    ) -> Poll<()> {
        let wake_at = match HAS_EXPIRY {
            true => deadline.earlier(core::mem::replace(&mut self.room_at, Nanos::NEVER)),
            false => deadline,
        };
        if wake_at == Nanos::NEVER {
            return Poll::Pending;
        }
        for _ in 0..2 {
            if deadline.0 <= self.now.0 {
                return Poll::Ready(());
            }
            if wake_at.0 <= self.now.0 {
                break;
            }
            if wake_at.0 < self.alarm.0 {
                self.alarm = wake_at;
                sleep.set(Some(self.clock.__sleep(Nanos(wake_at.0 - self.now.0))));
            }
            if sleep
                .as_mut()
                .as_pin_mut()
                .is_some_and(|sleep| sleep.poll(context).is_pending())
            {
                return Poll::Pending;
            }
            self.alarm = Nanos::NEVER;
            self.read();
        }
        // There is room, or the clock keeps waking early. Other tasks run before the next try.
        context.waker().wake_by_ref();
        Poll::Pending
    }
}

impl<C: Clock> Laps for Stopwatch<'_, C> {
    #[inline]
    fn take_lap(&mut self) -> Option<(Nanos, u32)> {
        let lap = self.read();
        self.lapped = self.now;
        Some((lap, self.resolution()))
    }
}
