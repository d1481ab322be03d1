//! Time as a machine or a sequence stores it.

use core::time::Duration;

const SECOND: u64 = 1_000_000_000;
const MOST_SECONDS: u64 = u64::MAX / SECOND;

/// A time in nanoseconds. It saturates at [`Self::NEVER`], after 584 years.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nanos(pub u64);

impl Nanos {
    pub const ZERO: Self = Self(0);
    /// A time that never comes, and the deadline of what has none.
    pub const NEVER: Self = Self(u64::MAX);

    #[inline(always)]
    pub const fn new(time: Duration) -> Self {
        match time.as_secs() {
            seconds @ ..=MOST_SECONDS => {
                Self((seconds * SECOND).saturating_add(time.subsec_nanos() as u64))
            }
            _ => Self::NEVER,
        }
    }

    #[inline]
    pub const fn get(self) -> Duration {
        Duration::from_nanos(self.0)
    }

    /// What `next_deadline` gives for this time left.
    #[inline]
    pub const fn deadline(self) -> Option<Duration> {
        if self.0 == u64::MAX {
            None
        } else {
            Some(self.get())
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub const fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// What is left of this time once `passed` has. A time that never comes stays so.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub const fn less(self, passed: Self) -> Self {
        if self.0 == u64::MAX {
            self
        } else {
            Self(self.0.saturating_sub(passed.0))
        }
    }

    /// As `Ord::min`, which a debug build would call.
    #[inline(always)]
    pub const fn earlier(self, other: Self) -> Self {
        if other.0 < self.0 { other } else { self }
    }
}

/// The last instant that a machine with `clock` was given.
#[derive(Clone, Copy)]
pub struct Reading<T>(pub Option<T>);

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the instant of a `clock`",
    label = "expected `Copy + PartialOrd + Sub<Output: Into<Duration>>`, such as an `Instant` or a `Duration`"
)]
pub trait Instant: Sized {
    /// `None` if `earlier` is not so.
    fn since(&self, earlier: &Self) -> Option<Duration>;
}

#[diagnostic::do_not_recommend]
impl<T: Copy + PartialOrd + core::ops::Sub<Output: Into<Duration>>> Instant for T {
    #[inline(always)]
    fn since(&self, earlier: &Self) -> Option<Duration> {
        match *self >= *earlier {
            true => Some((*self - *earlier).into()),
            false => None,
        }
    }
}

impl<T> Reading<T> {
    pub const EMPTY: Self = Self(None);

    /// The time that has passed at `now`, or `None` if the clock has gone back.
    #[inline(always)]
    pub fn passed(&self, now: &T) -> Option<Duration>
    where
        T: Instant,
    {
        match &self.0 {
            Some(last) => now.since(last),
            None => Some(Duration::ZERO),
        }
    }

    /// Without a reading the host cannot know when `deadline` began, so it has to call at once.
    #[inline]
    pub fn deadline(&self, deadline: Nanos) -> Nanos {
        if self.0.is_none() && deadline != Nanos::NEVER {
            Nanos::ZERO
        } else {
            deadline
        }
    }
}
