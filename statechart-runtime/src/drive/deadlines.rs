//! Deadlines that are not those of a state's own timers.

use core::future::poll_fn;
use core::pin::Pin;
use core::time::Duration;

use crate::machine::{Limit, List};

/// Stands for a list of deadlines, to tell whether any of them has changed.
#[derive(PartialEq)]
pub struct Deadlines(u64);

impl Deadlines {
    pub const EMPTY: Self = Self(0);

    #[inline]
    pub fn add(&mut self, deadline: Option<Duration>) {
        let nanos = deadline.map_or(u64::MAX, |left| left.as_nanos() as u64);
        self.0 = (self.0 ^ nanos).wrapping_mul(0x0100_0000_01b3);
    }
}

/// Runs `future`, and says whether it was ever suspended.
#[inline]
pub fn has_waited(mut future: Pin<&mut impl Future<Output = ()>>) -> impl Future<Output = bool> {
    let mut has_waited = false;
    poll_fn(move |context| {
        let poll = future.as_mut().poll(context);
        has_waited |= poll.is_pending();
        poll.map(|()| has_waited)
    })
}

/// If the queue of deferred events is full, the time until one from `floor` on is past its limit.
#[inline]
pub fn until_room<const N: usize>(limits: &List<Limit, N>, floor: u16) -> Option<Duration> {
    let times = limits
        .iter()
        .skip(floor.into())
        .filter_map(|limit| match limit {
            Limit::Time(left) => Some(left.get().saturating_add(Duration::from_nanos(1))),
            Limit::None | Limit::Frames(_) => None,
        });
    times.min().filter(|_| limits.is_full())
}
