//! An `after` or `every` rule in a save.

use core::time::Duration;

use serde::de::MapAccess;
use serde::{Serialize, Serializer};

use super::problem::Problem;
use super::read::{self, ReadMap, Word};
use super::write;
use crate::machine::{After, Every, Nanos};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Time {
    Frames(u32),
    Duration(Duration),
}

impl Time {
    /// Stops at zero.
    fn less(self, other: Self) -> Self {
        match (self, other) {
            (Self::Frames(frames), Self::Frames(other)) => {
                Self::Frames(frames.saturating_sub(other))
            }
            (Self::Duration(time), Self::Duration(other)) => {
                Self::Duration(time.saturating_sub(other))
            }
            _ => self,
        }
    }
}

/// As a `Duration`, which is cut to the longest time.
impl<'de> serde::Deserialize<'de> for Nanos {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Duration::deserialize(from).map(Self::new)
    }
}

impl Serialize for Nanos {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Frames(frames) => frames.serialize(serializer),
            Self::Duration(duration) => duration.serialize(serializer),
        }
    }
}

/// The type that a timer counts in. A timer's name says which, so a time is never of the other.
pub trait Unit: Copy {
    fn to_time(self) -> Time;
    fn from_time(time: Option<Time>) -> Self;
}

impl Unit for u32 {
    fn to_time(self) -> Time {
        Time::Frames(self)
    }

    fn from_time(time: Option<Time>) -> Self {
        match time {
            Some(Time::Frames(frames)) => frames,
            _ => 0,
        }
    }
}

impl Unit for Nanos {
    fn to_time(self) -> Time {
        Time::Duration(self.get())
    }

    fn from_time(time: Option<Time>) -> Self {
        match time {
            Some(Time::Duration(duration)) => Self::new(duration),
            _ => Self::ZERO,
        }
    }
}

pub struct TimerSchema {
    pub name: &'static str,
    pub is_periodic: bool,
    /// `None` if it is computed on entry.
    pub amount: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Due,
    Refused,
    Fired,
}

impl Word for Progress {
    const WORDS: &[(&str, Self)] = &[
        ("waiting", Self::Waiting),
        ("due", Self::Due),
        ("refused", Self::Refused),
        ("fired", Self::Fired),
    ];
}

#[derive(Clone, Copy, PartialEq)]
pub struct Timer {
    progress: Progress,
    /// The time left of an `every`'s period.
    left: Option<Time>,
    /// How long an `every` has been due. A save has it only if that is a period or more.
    late: Option<Time>,
    /// The amount of a timer that is computed.
    amount: Option<Time>,
}

impl Timer {
    /// An `after` that has nothing to say, and is left out of a save.
    pub const WAITING: Self = Self {
        progress: Progress::Waiting,
        left: None,
        late: None,
        amount: None,
    };

    pub fn of_after(after: After) -> Self {
        let progress = match after {
            After::Waiting => Progress::Waiting,
            After::Refused => Progress::Refused,
            After::Fired => Progress::Fired,
        };
        Self {
            progress,
            ..Self::WAITING
        }
    }

    pub fn of_every(every: Every<impl Unit>) -> Self {
        let count = Some(every.count.to_time());
        match every.is_due {
            true => Self {
                progress: Progress::Due,
                late: count,
                ..Self::WAITING
            },
            false => Self {
                left: count,
                ..Self::WAITING
            },
        }
    }

    /// A save has an `every` that is due as having begun its next period. `written` is the amount in the text.
    pub(super) fn as_saved(self, written: Option<Time>) -> Self {
        let (Some(late), Some(period)) = (self.late, written.or(self.amount)) else {
            return self;
        };
        Self {
            left: Some(period.less(late)),
            late: self.late.filter(|_| late >= period),
            ..self
        }
    }

    pub fn computed(self, amount: impl Unit) -> Self {
        Self {
            amount: Some(amount.to_time()),
            ..self
        }
    }

    pub fn after(self) -> After {
        match self.progress {
            Progress::Waiting | Progress::Due => After::Waiting,
            Progress::Refused => After::Refused,
            Progress::Fired => After::Fired,
        }
    }

    pub fn every<T: Unit>(self) -> Every<T> {
        let is_due = self.progress == Progress::Due;
        Every {
            count: T::from_time(if is_due { self.late } else { self.left }),
            is_due,
        }
    }

    pub fn amount<T: Unit>(self) -> T {
        T::from_time(self.amount)
    }
}

impl TimerSchema {
    /// The timer that was `saved`, if the state's clocks allow it, or else a fresh one.
    pub(super) fn restore(
        &self,
        saved: Option<Timer>,
        state: &'static str,
        frames: u32,
        elapsed: Duration,
    ) -> Result<Timer, Problem<'static>> {
        let mut timer = saved.unwrap_or(Timer {
            left: self.amount.filter(|_| self.is_periodic),
            ..Timer::WAITING
        });
        let amount = self.amount.or(timer.amount);
        let amount = amount.ok_or(Problem::NoAmount {
            state,
            timer: self.name,
        })?;
        let clock = match amount {
            Time::Frames(_) => Time::Frames(frames),
            Time::Duration(_) => Time::Duration(elapsed),
        };
        let is_possible = match (self.is_periodic, timer.progress, timer.left) {
            (true, Progress::Waiting | Progress::Due, Some(left)) => left <= amount,
            (false, Progress::Waiting, None) => true,
            (false, Progress::Refused | Progress::Fired, None) => amount <= clock,
            _ => false,
        };
        let can_be_late = timer.late.is_none() || timer.progress == Progress::Due;
        if is_possible && can_be_late && self.amount.is_some() != timer.amount.is_some() {
            timer.late = timer.late.or(timer
                .left
                .filter(|_| timer.progress == Progress::Due)
                .map(|left| amount.less(left)));
            Ok(timer)
        } else {
            Err(Problem::ImpossibleTimer {
                state,
                timer: self.name,
            })
        }
    }
}

impl Serialize for Timer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        write::entries! {
            serializer,
            status: Some(self.progress.word()),
            left: self.left,
            late: self.late,
            amount: self.amount,
        }
    }
}

/// Needs only the timer's name, so that any format can pass over one that the machine has lost.
pub(super) struct TimerReader {
    in_frames: bool,
}

impl TimerReader {
    pub fn for_name(name: &str) -> Self {
        Self {
            in_frames: name.contains(" frames"),
        }
    }

    fn time<'de, A: MapAccess<'de>>(&self, map: &mut A) -> Result<Time, A::Error> {
        if self.in_frames {
            map.next_value().map(Time::Frames)
        } else {
            map.next_value().map(Nanos::to_time)
        }
    }
}

impl<'de> ReadMap<'de> for TimerReader {
    type Value = Timer;
    const WHAT: &'static str = "a timer";

    fn read<A: MapAccess<'de>>(self, map: A) -> Result<Timer, A::Error> {
        let mut timer = Timer::WAITING;
        read::entries(
            map,
            Self::WHAT,
            ["status", "left", "late", "amount"],
            1,
            |key, map| {
                match key {
                    "status" => {
                        timer.progress = map.next_value_seed(read::name(Progress::parse))?
                    }
                    "left" => timer.left = Some(self.time(map)?),
                    "late" => timer.late = Some(self.time(map)?),
                    _ => timer.amount = Some(self.time(map)?),
                }
                Ok(())
            },
        )?;
        Ok(timer)
    }
}
