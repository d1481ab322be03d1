//! What the machines on one thread have done, as far as `statechart-explore` has to know.

#![allow(missing_docs)]

use core::cell::RefCell;
use core::ptr;
use core::time::Duration;
use std::string::String;
use std::vec::Vec;

use super::hooks::{Observed, Tag, is_listening};
pub use super::output::owner_only;
use super::{Chart, Report, Step, json, recorder};
use crate::Fault;
use crate::explore::TimeUse;
use crate::machine::Nanos;

#[derive(Default)]
pub struct Tally {
    /// Whether calls are kept from the traces.
    pub is_muted: bool,
    pub marks: Vec<(&'static Chart, Mark)>,
    /// The host's calls of machines that need updates.
    pub calls: Vec<(&'static Chart, Identity)>,
    pub fault: Option<Fault>,
    /// A machine that no search can treat has been called, with the reason.
    pub refusal: Option<(&'static Chart, &'static str)>,
    /// Whether `next_deadline` has given a time, or a sequence has been handed a `dt` that it names.
    pub has_shown_time: bool,
    /// If it is there, it gets a report at the start of each call.
    pub reports: Option<Vec<Report>>,
    pub file: Option<TraceFile>,
    /// The time of the steps that go to the file.
    pub now: Duration,
    /// How many stamps have been handed out, and how many of those are from earlier steps.
    pub stamps: u64,
    pub old_stamps: u64,
    /// That of the innermost call.
    chart: Option<&'static Chart>,
}

impl Tally {
    pub fn forget(&mut self) {
        self.marks.clear();
        self.calls.clear();
        (self.fault, self.now) = (None, Duration::ZERO);
    }
}

/// The numbers are those of a rule, an edge, or a state or wait that a machine stands at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    Call,
    Fire(usize),
    Take(usize),
    Place(usize),
    SelectDefer(usize),
    /// Whether the event on offer is handled. Otherwise the `defer`s that were selected fire.
    Answer(bool),
}

/// Tells machines apart within one step: by the address of one, and by a stamp that moves with it.
pub type Identity = (usize, u64);

#[derive(Default)]
pub struct TraceFile {
    pub text: String,
    charts: Vec<&'static Chart>,
}

const ASYNC: &str = "is async, and cannot be explored";
const READS_CLOCK: &str =
    "reads its clock, which is put back after each step; use timers or `elapsed!()`";

/// A muted call leaves the tag's count of calls alone, so that holds the stamp, above any real count.
const FIRST_STAMP: u64 = 1 << 62;

std::thread_local! {
    static TALLY: RefCell<Option<Tally>> = const { RefCell::new(None) };
}

/// Runs `work` if this thread has a tally.
#[inline]
pub fn with_tally<T>(work: impl FnOnce(&mut Tally) -> T) -> Option<T> {
    let result = TALLY.try_with(|tally| tally.try_borrow_mut().ok()?.as_mut().map(work));
    result.ok()?
}

/// Gives this thread a muted tally until it is dropped. It holds the one that was there before.
pub struct Tallying(Option<Tally>);

impl Tallying {
    pub fn begin() -> Self {
        recorder::add_listener();
        Self(TALLY.replace(Some(Tally {
            is_muted: true,
            ..Tally::default()
        })))
    }
}

impl Drop for Tallying {
    fn drop(&mut self) {
        recorder::remove_listener();
        TALLY.set(self.0.take());
    }
}

/// Lasts for a call, and holds the chart of the call around it.
pub(super) struct InCall(Option<Option<&'static Chart>>);

impl InCall {
    #[inline]
    pub fn begin(machine: &dyn Observed, is_async: bool) -> Self {
        if !is_listening() {
            return Self(None);
        }
        if with_tally(|tally| tally.reports.is_some()) == Some(true) {
            let report = Report::of(machine);
            with_tally(|tally| tally.reports.as_mut().map(|all| all.push(report)));
        }
        Self(with_tally(|tally| {
            tally.marks.push((machine.chart(), Mark::Call));
            if is_async {
                tally.refusal = Some((machine.chart(), ASYNC));
            }
            tally.chart.replace(machine.chart())
        }))
    }
}

impl Drop for InCall {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.0 {
            with_tally(|tally| tally.chart = outer);
        }
    }
}

#[inline]
pub(super) fn mark(mark: Mark) {
    with_tally(|tally| tally.marks.extend(tally.chart.map(|chart| (chart, mark))));
}

pub fn identity(tag: &Tag) -> Identity {
    (ptr::from_ref(tag).addr(), tag.calls)
}

/// In a call that does not come from an outer machine.
#[inline]
pub fn note_call(tag: &mut Tag, time_use: TimeUse) {
    if !is_listening() {
        return;
    }
    with_tally(|tally| {
        if time_use.reads_clock {
            tally.refusal = tally.chart.map(|chart| (chart, READS_CLOCK));
        } else if time_use.needs_updates && tally.is_muted {
            if tag.calls <= FIRST_STAMP + tally.old_stamps {
                tally.stamps += 1;
                tag.calls = FIRST_STAMP + tally.stamps;
            }
            tally
                .calls
                .extend(tally.chart.map(|it| (it, identity(tag))));
        }
    });
}

#[inline]
pub fn note_time_shown() {
    if is_listening() {
        with_tally(|tally| tally.has_shown_time = true);
    }
}

/// Gives `deadline` back.
#[inline]
pub fn note_deadline(deadline: Nanos) -> Nanos {
    if deadline != Nanos::ZERO && deadline != Nanos::NEVER {
        note_time_shown();
    }
    deadline
}

pub(super) fn write(step: &Step) {
    with_tally(|tally| {
        let TraceFile { text, charts } = tally.file.as_mut()?;
        if text.is_empty() {
            json::header(text, "counterexample");
        }
        let chart = step.instance.chart;
        let known = charts.iter().position(|known| ptr::eq(*known, chart));
        let number = known.unwrap_or_else(|| {
            json::chart(text, charts.len(), chart);
            charts.push(chart);
            charts.len() - 1
        });
        json::step(text, step, number, tally.now.as_micros(), None);
        Some(())
    });
}
