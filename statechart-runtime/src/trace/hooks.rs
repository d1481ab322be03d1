//! What generated code calls, through `__private::trace`. Outside a traced [`Call`] nothing is reported.

#![allow(missing_docs)]

use core::fmt::{self, Write};
use std::string::String;
use std::thread;
use std::vec::Vec;

pub use super::clocks::Clock;
use super::panics;
pub use super::panics::Running;
use super::record::Polled;
pub use super::recorder::is_listening;
use super::recorder::{self, Recorder};
pub use super::tag::Tag;
#[cfg(feature = "explore")]
use super::tally::{self, Mark};
pub use super::{ActiveState, Chart, Edge, Location, Origin, Rule, State, StateKind};
use super::{Reason, StepKind};
use crate::Fault;
use crate::machine::{Leaves, Reply, Shape};
use crate::shown::{Probe, Shown};

/// How many bytes of an event's or error's text a step keeps.
const TEXT_LIMIT: usize = 1000;

/// Implemented by every machine.
pub trait Observable {
    fn __observed(&self) -> &dyn Observed;
    fn __observed_mut(&mut self) -> &mut dyn Observed;
}

/// An inner machine whose type is not a machine has its own error. `Fallback` then spares it a second.
impl<'a, M: Observable> Probe<'a, Option<M>> {
    pub fn __inner(self) -> Option<&'a dyn Observed> {
        self.0.as_ref().map(M::__observed)
    }
}

/// Implemented by the hidden struct that a machine wraps.
pub trait Observed {
    fn chart(&self) -> &'static Chart;
    fn tag(&self) -> Tag;
    fn tag_mut(&mut self) -> &mut Tag;
    fn is_finished(&self) -> bool;
    /// Whether the machine derives `Copy`.
    fn is_copy(&self) -> bool;
    fn layers(&self) -> Layers;
    /// Fills in a state's time, timers, data and inner machine, and gives `None` if a panic has lost
    /// them. A `layer` past the covered ones is the top one.
    fn describe(&self, layer: usize, state: &mut ActiveState) -> Option<()>;
    /// Where the state's `run` waits, if it has one that does.
    fn waiting_at(&self, layer: usize, state: usize) -> Option<Location>;
    /// Oldest first.
    fn for_each_deferred(&self, _visit: &mut dyn FnMut(Shown<'_>)) {}
}

/// The active states of each layer, lowest first. A machine that is not running has one layer.
pub type Layers = Vec<Vec<usize>>;

pub fn layers<S: Shape, const R: usize>(
    top: Leaves<S, R>,
    covered: impl Iterator<Item = Leaves<S, R>>,
) -> Layers {
    let layers = covered.filter(|_| top.is_running()).chain([top.shown()]);
    layers
        .map(|layer| layer.outermost_first().collect())
        .collect()
}

/// Keeps the traced copy of a method out of the untraced one, which then stays small enough to inline.
#[cold]
#[inline(never)]
pub fn out_of_line<T>(traced: impl FnOnce() -> T) -> T {
    traced()
}

/// The instance that calls an inner machine, and its state that holds it.
#[derive(Clone, Copy)]
pub struct Outer(Option<(u64, usize)>);

impl Outer {
    pub const NONE: Self = Self(None);
}

/// One call of a machine's method. It ends when dropped, so also by a panic or with its future.
pub struct Call<'a, M: Observed> {
    pub machine: &'a mut M,
    /// A machine may be called by a destructor that an earlier panic runs.
    was_panicking: bool,
    _running: Running,
    #[cfg(feature = "explore")]
    _tallied: tally::InCall,
}

impl<'a, M: Observed> Call<'a, M> {
    /// An async call shares its thread with other tasks, so only its blocks are marked as running.
    #[inline]
    pub fn begin(machine: &'a mut M, is_update: bool, is_async: bool, outer: Outer) -> Self {
        let was_panicking = is_listening() && begin_call(machine, is_update, outer);
        let whole = machine.tag().block(0, None, "").filter(|_| !is_async);
        Self {
            #[cfg(feature = "explore")]
            _tallied: tally::InCall::begin(machine, is_async),
            machine,
            was_panicking,
            _running: Running::begin(whole),
        }
    }
}

impl<M: Observed> Drop for Call<'_, M> {
    #[inline]
    fn drop(&mut self) {
        if self.machine.tag().is_in_call {
            end_call(self.machine, self.was_panicking);
        }
    }
}

/// Says whether the thread is panicking.
#[cold]
fn begin_call(machine: &mut dyn Observed, is_update: bool, outer: Outer) -> bool {
    // The answer of an inner machine explains that of its outer one.
    if recorder::is_wanted(machine.chart()) || outer.0.is_some() {
        recorder::with(|recorder| recorder.begin_call(machine, is_update, outer.0));
    }
    if !thread::panicking() {
        panics::LAST.set(None);
    }
    thread::panicking()
}

#[cold]
fn end_call(machine: &mut dyn Observed, was_panicking: bool) {
    let has_panicked = thread::panicking() && !was_panicking;
    recorder::with(|recorder| recorder.end_call(machine, has_panicked));
}

/// `is_kept` is for an event that `defer .. for` keeps, which is offered on every update.
pub fn offer(machine: &dyn Observed, event: Shown<'_>, from: Origin, is_kept: bool) {
    if machine.tag().is_in_call {
        let event = text_of(event);
        let instance = machine.tag().instance;
        recorder::with(|recorder| {
            recorder.offer(instance, event, from, is_kept);
            if machine.is_finished() {
                recorder.set_ignore_reason(instance, Reason::Finished);
            }
        });
    }
}

/// The origin of an event that the machine had queued.
pub fn origin(is_deferred: bool) -> Origin {
    if is_deferred {
        Origin::Deferred
    } else {
        Origin::Raised
    }
}

/// Reports where the `run` that is `rule` waits after an update, if that has changed.
pub fn run(machine: &dyn Observed, rule: usize) {
    if machine.tag().is_in_call {
        let chart = machine.chart();
        let state = &chart.states[chart.rules[rule].state];
        let (polled, step) = match machine.waiting_at(usize::MAX, state.number) {
            Some(at) => (Polled::WaitsAt(at), StepKind::Wait { state, at }),
            None => (Polled::Ended, StepKind::Ran(state)),
        };
        machine.tag().report_change(rule, polled, |_| step);
    }
}

/// Gives a guard's `answer` back. It stands in users' guards, which untraced calls run too.
#[inline]
pub fn guard(answer: bool, tag: &Tag, rule: usize, is_polled: bool) -> bool {
    if tag.is_in_call {
        tag.report_guard(rule, answer, is_polled);
    }
    answer
}

/// What came of an offer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Handled,
    Deferred,
    /// A `defer` found the queue full.
    NoRoom,
    Ignored,
}

impl Tag {
    #[inline(always)]
    pub fn outer(&self, state: usize) -> Outer {
        Outer(self.is_in_call.then_some((self.instance, state)))
    }

    fn record(&self, work: impl FnOnce(&mut Recorder, &'static Chart)) {
        if self.is_in_call {
            recorder::with(|recorder| {
                let chart = recorder.record(self.instance).chart;
                work(recorder, chart);
            });
        }
    }

    fn report(&self, step: impl FnOnce(&'static Chart) -> StepKind) {
        self.record(|recorder, chart| recorder.report(self.instance, step(chart)));
    }

    /// Reports a step of a polled rule, unless it is the same as the last time.
    fn report_change(
        &self,
        rule: usize,
        polled: Polled,
        step: impl FnOnce(&'static Rule) -> StepKind,
    ) {
        self.record(|recorder, chart| {
            let rule = &chart.rules[rule];
            if recorder.record(self.instance).set_polled(rule, polled) {
                recorder.report(self.instance, step(rule));
            }
        });
    }

    /// `has_room` says whether one more event fits in the queue of deferred events.
    #[inline]
    pub fn reply<E>(&self, reply: &Reply<E>, has_room: bool) {
        self.answer(match reply {
            Reply::Handled(_) => Answer::Handled,
            Reply::Kept => Answer::Deferred,
            Reply::Defer(_) if has_room => Answer::Deferred,
            Reply::Defer(_) | Reply::NoRoom(_) => Answer::NoRoom,
            Reply::Failed(_) | Reply::Ignored(_) => Answer::Ignored,
        });
    }

    fn answer(&self, answer: Answer) {
        #[cfg(feature = "explore")]
        tally::mark(Mark::Answer(answer == Answer::Handled));
        self.record(|recorder, _| recorder.reply(self.instance, answer));
    }

    /// All the steps of an event that does not wake an `async` block: it is dropped, unless `defer` keeps it.
    pub fn sorted(&self, event: Shown<'_>, defer: Option<usize>) {
        if self.is_in_call {
            let event = text_of(event);
            self.record(|recorder, _| recorder.offer(self.instance, event, Origin::Sent, false));
            if let Some(rule) = defer {
                self.select_defer(rule);
            }
            self.answer(defer.map_or(Answer::Ignored, |_| Answer::Deferred));
        }
    }

    pub fn select_defer(&self, rule: usize) {
        #[cfg(feature = "explore")]
        tally::mark(Mark::SelectDefer(rule));
        self.record(|recorder, chart| {
            if let Some(offer) = &mut recorder.record(self.instance).offer {
                offer.defers.push(&chart.rules[rule]);
            }
        });
    }

    pub fn expired(&self, event: Shown<'_>) {
        if self.is_in_call {
            let event = text_of(event);
            self.report(|_| StepKind::Expired { event });
        }
    }

    #[cold]
    fn report_guard(&self, rule: usize, answer: bool, is_polled: bool) {
        self.record(|recorder, chart| {
            recorder.guard(self.instance, &chart.rules[rule], answer, is_polled);
        });
    }

    #[inline]
    pub fn guard_failed(&self) {
        self.record(|recorder, _| recorder.record(self.instance).has_guard_failed = true);
    }

    /// For an update that is a part of another call.
    pub fn count_update(&self) {
        self.record(|recorder, _| recorder.record(self.instance).tag.frames += 1);
    }

    pub fn fire(&self, rule: usize) {
        #[cfg(feature = "explore")]
        tally::mark(Mark::Fire(rule));
        self.record(|recorder, chart| recorder.fire(self.instance, &chart.rules[rule]));
    }

    pub fn hold(&self, rule: usize) {
        self.report_change(rule, Polled::Holds, StepKind::Hold);
    }

    pub fn take(&self, edge: usize) {
        #[cfg(feature = "explore")]
        tally::mark(Mark::Take(edge));
        self.report(|chart| StepKind::Take(&chart.edges[edge]));
    }

    pub fn exit(&self, state: usize) {
        self.report(|chart| StepKind::Exit(&chart.states[state]));
    }

    pub fn enter(&self, state: usize) {
        self.report(|chart| StepKind::Enter(&chart.states[state]));
    }

    pub fn push(&self) {
        self.report(|_| StepKind::Push);
    }

    pub fn pop(&self) {
        self.report(|_| StepKind::Pop);
    }

    pub fn clear(&self) {
        self.record(|recorder, _| {
            if recorder.record(self.instance).layers.len() > 1 {
                recorder.report(self.instance, StepKind::Clear);
            }
        });
    }

    fn running_rule(&self, chart: &Chart) -> Option<&'static Rule> {
        Some(&chart.rules[panics::block_of(self.instance)?.rule?])
    }

    pub fn error(&self, state: usize, error: Shown<'_>) {
        if self.is_in_call {
            let error = text_of(error);
            self.report(|chart| StepKind::Error {
                state: &chart.states[state],
                rule: self.running_rule(chart),
                error,
            });
        }
    }

    pub fn fault(&self, state: usize, fault: Fault) {
        #[cfg(feature = "explore")]
        tally::with_tally(|tally| tally.fault = tally.fault.or(Some(fault)));
        self.record(|recorder, chart| {
            if matches!(fault, Fault::StackFull { .. } | Fault::StackEmpty) {
                recorder.set_ignore_reason(self.instance, Reason::Stack);
            }
            let (state, rule) = (&chart.states[state], self.running_rule(chart));
            recorder.report(self.instance, StepKind::Fault { state, rule, fault });
        });
    }
}

/// Runs users' `Debug`, so the recorder must not be locked.
pub(super) fn text_of(value: Shown<'_>) -> String {
    struct Limited(String);

    impl Write for Limited {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for character in text.chars() {
                if self.0.len() >= TEXT_LIMIT {
                    return Err(fmt::Error);
                }
                self.0.push(character);
            }
            Ok(())
        }
    }

    let mut text = Limited(String::new());
    if write!(text, "{value}").is_err() {
        text.0.push('…');
    }
    text.0
}
