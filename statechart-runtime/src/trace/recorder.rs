//! Turns what the hooks tell into steps, and gives those to the listeners.
//!
//! Nothing here runs users' code. A call keeps nothing in its thread, so a future may move to another
//! thread in the middle of a step.

use core::cell::Cell;
use core::mem;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::boxed::Box;
use std::io::{self, Write};
use std::string::String;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::vec::Vec;

use super::hooks::{Answer, Observed};
use super::output::{Output, Settings};
use super::panics::{self, Panic};
use super::record::{Offer, Polled, Record};
use super::records::Records;
use super::{Chart, Origin, Reason, Rule, Step, StepKind, capture};

/// The captures on all threads, and one for the environment until it is known to ask for nothing.
static LISTENERS: AtomicUsize = AtomicUsize::new(1);

static SETTINGS: LazyLock<Option<Settings>> = LazyLock::new(|| {
    let settings = Settings::read();
    match &settings {
        None => remove_listener(),
        Some(settings) if settings.folder.is_some() => panics::install_hook(),
        Some(_) => {}
    }
    settings
});

static RECORDER: Mutex<Recorder> = Mutex::new(Recorder {
    records: Records::EMPTY,
    output: Output::NEW,
});

std::thread_local! {
    static HOLDS_LOCK: Cell<bool> = const { Cell::new(false) };
}

/// Whether anything may be listening, on any thread.
#[inline(always)]
pub fn is_listening() -> bool {
    LISTENERS.load(Relaxed) != 0
}

pub(super) fn add_listener() {
    LISTENERS.fetch_add(1, Relaxed);
}

pub(super) fn remove_listener() {
    LISTENERS.fetch_sub(1, Relaxed);
}

/// Whether to record a call on this thread. A machine that the output leaves out is still recorded if
/// it holds others, so that their steps can name it.
pub(super) fn is_wanted(chart: &Chart) -> bool {
    #[cfg(feature = "explore")]
    if super::tally::with_tally(|tally| tally.is_muted) == Some(true) {
        return false;
    }
    let wants = |settings: &Settings| {
        settings.keeps(chart) || chart.states.iter().any(|state| state.has_inner)
    };
    SETTINGS.as_ref().is_some_and(wants) || capture::is_active()
}

pub(super) fn with<T>(work: impl FnOnce(&mut Recorder) -> T) -> T {
    let mut recorder = RECORDER.lock().unwrap_or_else(PoisonError::into_inner);
    HOLDS_LOCK.set(true);
    let result = work(&mut recorder);
    HOLDS_LOCK.set(false);
    let unprinted = mem::take(&mut recorder.output.unprinted);
    drop(recorder);
    if !unprinted.is_empty() {
        // A closed pipe must not end the program, as it would through `eprint!`.
        let _ = io::stderr().write_all(unprinted.as_bytes());
    }
    result
}

/// Writes a `Panic` step if it is in an instance of the output, and otherwise a line of its own.
/// A panic in the recorder itself is left out, since its thread holds the lock.
pub(super) fn write_panic(panic: &Panic, instance: Option<u64>) {
    let Some(settings) = SETTINGS.as_ref().filter(|_| !HOLDS_LOCK.get()) else {
        return;
    };
    with(|recorder| {
        let instance = instance.filter(|&instance| settings.keeps(recorder.record(instance).chart));
        let step = instance.map(|instance| recorder.step(instance, StepKind::Panic));
        recorder.output.write(settings, step.as_ref(), Some(panic));
    });
}

pub(super) struct Recorder {
    pub records: Records,
    output: Output,
}

impl Recorder {
    pub fn record(&mut self, instance: u64) -> &mut Record {
        let record = self.records.get(instance);
        record.expect("an instance keeps its record while it is in a call")
    }

    /// Gives the machine the tag of its record, in a version that no copy of it has.
    fn renew_tag(&mut self, instance: u64, machine: &mut dyn Observed) {
        let tag = &mut self.record(instance).tag;
        tag.version = tag.version.wrapping_add(1);
        *machine.tag_mut() = *tag;
    }

    /// Reports where the machine is, if it is new to a listener or has moved while nothing listened.
    fn catch_up(&mut self, instance: u64, machine: &dyn Observed) {
        // Outside a call of the outer machine, its record may be gone.
        let outer = self.record(instance).outer;
        self.record(instance).outer = outer.filter(|&(outer, _)| self.records.get(outer).is_some());
        if self.record(instance).set_layers(machine.layers()) {
            capture::for_each(|capture| _ = capture.appeared.remove(&instance));
        }
        self.report_appearance(instance);
        self.report_finish(instance, machine);
    }

    pub fn set_name(&mut self, machine: &mut dyn Observed, name: &str) {
        let instance = self.records.of(machine).tag.instance;
        let is_wanted = is_wanted(machine.chart());
        if is_wanted {
            self.catch_up(instance, machine);
        }
        let record = self.record(instance);
        record.tag.set_name(name);
        let last = record.name.replace(name.into());
        self.renew_tag(instance, machine);
        if is_wanted && last.as_deref() != Some(name) {
            self.report(instance, StepKind::Name);
        }
    }

    pub fn begin_call(
        &mut self,
        machine: &mut dyn Observed,
        is_update: bool,
        outer: Option<(u64, usize)>,
    ) {
        let record = self.records.of(machine);
        record.outer = outer.or(record.outer);
        record.tag.is_in_call = true;
        record.tag.calls += 1;
        record.tag.frames += u64::from(is_update);
        let instance = record.tag.instance;
        self.renew_tag(instance, machine);
        self.catch_up(instance, machine);
    }

    pub fn end_call(&mut self, machine: &mut dyn Observed, has_panicked: bool) {
        let instance = machine.tag().instance;
        if has_panicked {
            self.report(instance, StepKind::Panic);
        }
        self.report_finish(instance, machine);
        let record = self.record(instance);
        record.offer = None;

        record.tag.is_in_call = false;
        self.renew_tag(instance, machine);
    }

    fn report_finish(&mut self, instance: u64, machine: &dyn Observed) {
        if machine.is_finished() && !self.record(instance).is_finished {
            let last = machine.layers().concat().pop();
            let state = last.map(|state| &machine.chart().states[state]);
            self.report(instance, StepKind::Finish(state));
        }
    }

    pub fn offer(&mut self, instance: u64, event: String, from: Origin, is_kept: bool) {
        // An inner machine is offered its outer machine's kept events just as often.
        let outer = self.record(instance).outer;
        let outer_offer = outer.and_then(|(outer, _)| self.record(outer).offer.as_ref());
        let is_repeated = is_kept || outer_offer.is_some_and(|offer| offer.withheld.is_some());
        let step = StepKind::Offer {
            event: event.clone(),
            from,
        };
        let withheld = if is_repeated {
            Some(step)
        } else {
            self.report(instance, step);
            None
        };
        self.record(instance).offer = Some(Box::new(Offer {
            event,
            why: Reason::NoRule,
            is_kept,
            defers: Vec::new(),
            effectless_steps: Some(Vec::new()),
            withheld,
        }));
    }

    pub fn reply(&mut self, instance: u64, answer: Answer) {
        if let Some(offer) = &mut self.record(instance).offer
            && answer != Answer::Handled
        {
            for rule in mem::take(&mut offer.defers) {
                self.report_effectless(instance, StepKind::Fire(rule));
            }
        }
        let record = self.record(instance);
        let Some(offer) = &record.offer else {
            return;
        };
        let event = offer.event.clone();
        let why = if answer == Answer::NoRoom {
            Reason::QueueFull
        } else {
            offer.why
        };
        let step = match answer {
            Answer::Handled => StepKind::Handled { event },
            Answer::Deferred => StepKind::Deferred { event },
            Answer::NoRoom | Answer::Ignored => StepKind::Ignored {
                event,
                why,
                active: record.layers.last().cloned().unwrap_or_default(),
                is_kept: offer.is_kept,
            },
        };
        let (event, is_withheld, outer) =
            (offer.event.clone(), offer.withheld.is_some(), record.outer);
        let effectless_steps = offer.effectless_steps.clone();
        let effectless_steps = effectless_steps.filter(|_| answer != Answer::Handled);
        let has_changed = effectless_steps.is_none_or(|mut steps| {
            steps.push(step.clone());
            record.set_repeated_offer(&event, &steps)
        });
        if has_changed || !is_withheld {
            self.report(instance, step);
        }
        self.record(instance).offer = None;
        // An inner machine's rules count as those of the state that holds it.
        if let Some((outer, _)) = outer
            && answer == Answer::Ignored
            && matches!(why, Reason::Guard | Reason::Error | Reason::Stack)
        {
            self.set_ignore_reason(outer, why);
        }
    }

    pub fn guard(&mut self, instance: u64, rule: &'static Rule, answer: bool, is_polled: bool) {
        let record = self.record(instance);
        let has_failed = mem::take(&mut record.has_guard_failed);
        let step = StepKind::Guard {
            rule,
            answer,
            has_failed,
        };
        if !is_polled {
            if !answer {
                let why = if has_failed {
                    Reason::Error
                } else {
                    Reason::Guard
                };
                self.set_ignore_reason(instance, why);
            }
            return self.report_effectless(instance, step);
        }
        let polled = match record.polled(rule) {
            Some(Polled::Holds) if answer => Polled::Holds,
            _ if answer => Polled::Passed,
            _ if has_failed => Polled::Failed,
            _ => Polled::Refused,
        };
        if record.set_polled(rule, polled) {
            self.report(instance, step);
        }
    }

    pub fn fire(&mut self, instance: u64, rule: &'static Rule) {
        let record = self.record(instance);
        if record.polled(rule) == Some(Polled::Holds) {
            record.set_polled(rule, Polled::Passed);
        }
        self.report(instance, StepKind::Fire(rule));
    }

    /// Notes the reason to report if the event on offer is ignored. A refusal hides no other reason.
    pub fn set_ignore_reason(&mut self, instance: u64, why: Reason) {
        if let Some(offer) = &mut self.record(instance).offer
            && (why != Reason::Guard || offer.why == Reason::NoRule)
        {
            offer.why = why;
        }
    }

    /// Reports a step of an offer that leaves the machine as it is: a guard's answer, or a `defer`.
    fn report_effectless(&mut self, instance: u64, step: StepKind) {
        if let Some(offer) = &mut self.record(instance).offer
            && let Some(steps) = &mut offer.effectless_steps
        {
            steps.push(step.clone());
            if offer.withheld.is_some() {
                return;
            }
        }
        self.deliver(instance, step);
    }

    pub fn report(&mut self, instance: u64, step: StepKind) {
        self.release_withheld(instance);
        if let Some(offer) = &mut self.record(instance).offer {
            offer.effectless_steps = None;
        }
        self.deliver(instance, step);
    }

    fn release_withheld(&mut self, instance: u64) {
        if let Some((outer, _)) = self.record(instance).outer
            && self.records.get(outer).is_some()
        {
            self.release_withheld(outer);
        }
        if let Some(offer) = &mut self.record(instance).offer
            && let Some(first) = offer.withheld.take()
        {
            let rest = offer.effectless_steps.clone().unwrap_or_default();
            for step in [first].into_iter().chain(rest) {
                self.deliver(instance, step);
            }
        }
    }

    fn deliver(&mut self, instance: u64, kind: StepKind) {
        self.report_appearance(instance);
        self.record(instance).apply(&kind);
        let is_written = kind == StepKind::Panic
            && panics::LAST
                .get()
                .is_some_and(|(_, last)| last == Some(instance));
        let step = self.step(instance, kind);
        capture::for_each(|capture| capture.steps.push(step.clone()));
        if !is_written {
            self.write(&step);
        }
    }

    /// Gives an `Appear` to each listener that does not know the instance.
    fn report_appearance(&mut self, instance: u64) {
        let appearance = |recorder: &mut Self| {
            let record = recorder.record(instance);
            record.forget_answers();
            let kind = StepKind::Appear {
                layers: record.layers.clone(),
                copy_of: record.copy_of,
            };
            recorder.step(instance, kind)
        };
        if !mem::replace(&mut self.record(instance).has_appeared_in_output, true) {
            let step = appearance(self);
            self.write(&step);
        }
        capture::for_each(|capture| {
            if capture.appeared.insert(instance) {
                capture.steps.push(appearance(self));
            }
        });
    }

    fn write(&mut self, step: &Step) {
        #[cfg(feature = "explore")]
        super::tally::write(step);
        if let Some(settings) = &*SETTINGS
            && settings.keeps(step.instance.chart)
        {
            self.output.write(settings, Some(step), None);
        }
    }

    fn step(&mut self, instance: u64, kind: StepKind) -> Step {
        let &mut Record { outer, tag, .. } = self.record(instance);
        Step {
            instance: self.record(instance).instance(),
            outer: outer.map(|(outer, _)| self.record(outer).instance()),
            frame: tag.frames,
            kind,
            call: tag.calls,
            outer_state: outer.map(|(_, state)| state),
        }
    }
}
