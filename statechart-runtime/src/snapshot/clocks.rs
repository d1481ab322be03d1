//! The values in a record whose types are the runtime's.

use core::fmt;

use super::timer::{Timer, TimerSchema};
use super::words::RecordKey;
use super::write::{Key, Sink, Value};
use crate::machine::Nanos;

/// `None` stands for what the state does not store or the save lacks.
pub struct Clocks<'a> {
    pub frames: Option<u32>,
    pub elapsed: Option<Nanos>,
    /// Whether its `async` block has ended, or the `run` of a region that a `parallel` waits for.
    pub has_ended: Option<bool>,
    /// The state's timers, in the order of the schema.
    pub(super) timers: &'a mut [Option<Timer>],
    /// Whether they are from format 1 or 2.
    pub is_old: bool,
}

impl<'a> Clocks<'a> {
    #[inline]
    pub(super) fn new(timers: &'a mut [Option<Timer>]) -> Self {
        Self {
            frames: None,
            elapsed: None,
            has_ended: None,
            timers,
            is_old: false,
        }
    }

    pub(super) fn write(&self, sink: &mut Sink<'_>, timers: &[TimerSchema]) -> fmt::Result {
        sink.put_some(RecordKey::Frames, self.frames.map(Value::U32))?;
        sink.put_some(RecordKey::Elapsed, self.elapsed.map(Value::Time))?;
        let put = |map: &mut Sink<'_>, (index, timer): (usize, &TimerSchema)| {
            map.put(
                Key::Timer(timer.key, timer.id),
                Value::Map(&|sink| timer.write(sink, self.timer(index))),
            )
        };
        let all = |map: &mut Sink<'_>| {
            timers
                .iter()
                .enumerate()
                .try_for_each(|timer| put(map, timer))
        };
        sink.put_some(
            RecordKey::Timers,
            (!timers.is_empty()).then_some(Value::Map(&all)),
        )
    }

    #[inline]
    pub fn frames(&self) -> u32 {
        self.frames.unwrap_or(0)
    }

    #[inline]
    pub fn elapsed(&self) -> Nanos {
        self.elapsed.unwrap_or(Nanos::ZERO)
    }

    #[inline]
    pub fn timer(&self, index: usize) -> Timer {
        self.timers[index].unwrap_or(Timer::WAITING)
    }

    #[inline]
    pub fn set_timer(&mut self, index: usize, timer: Timer) {
        self.timers[index] = Some(timer);
    }
}
