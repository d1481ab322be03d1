//! An `after` or `every` rule in a save.

mod pairing;

use core::fmt;

use serde::de::Error;

pub(super) use pairing::TimersReader;

use super::Outlook;
use super::read::refuse;
use super::words::{Progress, TimerKey};
use super::write::{Sink, Value};
use crate::machine::{After, Count, Every, Nanos};

/// The bits of a timer's id. The two hashes are of its amount, and of its guard, target and block.
const IN_FRAMES: u64 = 1;
const IS_PERIODIC: u64 = 2;
const KIND: u64 = IN_FRAMES | IS_PERIODIC;
const AMOUNT_HASH: u64 = 0xf_ffff << 2;
const BODY_HASH: u64 = 0xf_ffff << 22;

pub struct TimerSchema {
    pub id: u64,
    /// Its key where a save is readable, which has the id after a `#`.
    pub key: &'static str,
    /// Its key in formats 1 and 2.
    pub old_key: &'static str,
    pub name: Option<&'static str>,
    pub aliases: &'static [&'static str],
    /// In frames or nanoseconds. `None` if it is computed.
    pub amount: Option<u64>,
    /// Whether it exits its state as soon as it is due, and so stores no status.
    pub always_leaves: bool,
}

/// Its times are in frames or nanoseconds.
#[derive(Clone, Copy)]
pub struct Timer {
    progress: Progress,
    /// The time left of an `every`'s period.
    left: Option<u64>,
    /// How long an `every` has been due.
    late: Option<u64>,
    /// The amount of a timer that is computed.
    amount: Option<u64>,
    /// Whether its text has changed since the save.
    is_edited: bool,
}

impl Timer {
    pub const WAITING: Self = Self {
        progress: Progress::Waiting,
        left: None,
        late: None,
        amount: None,
        is_edited: false,
    };

    #[inline]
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

    #[inline]
    pub fn of_every(every: Every<impl Count>) -> Self {
        let count = Some(every.count.count());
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

    #[inline]
    pub fn computed(self, amount: impl Count) -> Self {
        Self {
            amount: Some(amount.count()),
            ..self
        }
    }

    #[inline]
    pub fn after(self) -> After {
        match self.progress {
            Progress::Waiting | Progress::Due => After::Waiting,
            Progress::Refused => After::Refused,
            Progress::Fired => After::Fired,
        }
    }

    #[inline]
    pub fn every<T: Count>(self) -> Every<T> {
        let is_due = self.progress == Progress::Due;
        Every {
            count: T::new(if is_due { self.late } else { self.left }.unwrap_or(0)),
            is_due,
        }
    }

    #[inline]
    pub fn amount<T: Count>(self) -> T {
        T::new(self.amount.unwrap_or(0))
    }
}

impl TimerSchema {
    #[inline]
    pub(super) fn in_frames(&self) -> bool {
        self.id & IN_FRAMES != 0
    }

    pub(super) fn write(&self, sink: &mut Sink<'_>, timer: Timer) -> fmt::Result {
        sink.put_some(TimerKey::Name, self.name.map(Value::Text))?;
        if timer.progress != Progress::Waiting {
            sink.put_status(TimerKey::Status, timer.progress)?;
        }
        let time = |count| {
            if self.in_frames() {
                Value::U32(count as u32)
            } else {
                Value::Time(Nanos(count))
            }
        };
        sink.put_some(TimerKey::Left, timer.left.map(time))?;
        sink.put_some(TimerKey::Late, timer.late.map(time))?;
        sink.put_some(TimerKey::Amount, timer.amount.map(time))
    }

    /// Fits the timer that was saved to its amount and its state's `clock`, or else starts one.
    #[inline]
    pub(super) fn restore<E: Error>(
        &self,
        slot: &mut Option<Timer>,
        state: &str,
        clock: u64,
        is_old: bool,
        outlook: &mut Outlook,
    ) -> Result<(), E> {
        let is_periodic = self.id & IS_PERIODIC != 0;
        let timer = slot.get_or_insert(Timer {
            left: self.amount.filter(|_| is_periodic),
            ..Timer::WAITING
        });
        let name = self.old_key;
        let has_fired = timer.progress == Progress::Fired;
        let Some(amount) = self
            .amount
            .or(timer.amount)
            .or((has_fired && !is_old).then_some(0))
        else {
            *timer = Timer {
                left: Some(u64::MAX),
                amount: Some(u64::MAX),
                ..Timer::WAITING
            };
            return outlook.give_up(format_args!(
                "the save lacks the amount of `{name}` in `{state}`, which is only computed on entry; write the amount as a literal"
            ));
        };
        match (is_periodic, timer.progress, timer.left, timer.late) {
            (true, Progress::Waiting, Some(left), None) if left <= amount || timer.is_edited => {
                timer.left = Some(left.min(amount))
            }
            // Formats 1 and 2 have it as having begun its next period.
            (true, Progress::Due, Some(left), None) if left <= amount => {
                timer.late = Some(amount - left)
            }
            (true, Progress::Due, _, Some(_)) | (false, Progress::Waiting, None, None) => {}
            (false, Progress::Refused | Progress::Fired, None, None)
                if amount <= clock || !is_old =>
            {
                if has_fired && self.always_leaves && !is_old {
                    return outlook.give_up(format_args!(
                        "`{name}` of `{state}` has fired, and would now have left the state; keep the old timer beside the new one"
                    ));
                } else if !has_fired && amount > clock {
                    timer.progress = Progress::Waiting;
                }
            }
            _ => return refuse!("the timer `{name}` of `{state}` cannot be where the save has it"),
        }
        Ok(())
    }
}
