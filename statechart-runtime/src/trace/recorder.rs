//! The process's one table of traced instances, through which every step passes.
//!
//! Nothing here runs users' code, and nothing is kept for a thread but its captures, so a future may
//! move to another thread in the middle of a step.

use core::mem;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::io::{self, Write};
use std::string::String;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::vec::Vec;

use super::hooks::{Answer, Observed};
use super::instance::{Offer, Polled, Record};
use super::output::{Entry, Output, Settings};
use super::tag::Tag;
use super::{Chart, Instance, Origin, Reason, Rule, State, Step, StepKind, capture};

/// The captures on all threads, and one for the environment until it is known to ask for nothing.
static LISTENERS: AtomicUsize = AtomicUsize::new(1);

static SETTINGS: LazyLock<Option<Settings>> = LazyLock::new(|| {
    let settings = Settings::read();
    if settings.is_none() {
        remove_listener();
    }
    settings
});

static RECORDER: Mutex<Recorder> = Mutex::new(Recorder {
    records: Vec::new(),
    output: Output::NEW,
});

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
pub(super) fn hears(chart: &Chart) -> bool {
    let is_wanted = |settings: &Settings| {
        settings.keeps(chart) || chart.states.iter().any(|state| state.has_inner)
    };
    SETTINGS.as_ref().is_some_and(is_wanted) || capture::is_active()
}

pub(super) fn with<T>(work: impl FnOnce(&mut Recorder) -> T) -> T {
    let mut recorder = RECORDER.lock().unwrap_or_else(PoisonError::into_inner);
    let result = work(&mut recorder);
    let unprinted = mem::take(&mut recorder.output.unprinted);
    drop(recorder);
    if !unprinted.is_empty() {
        // A closed pipe must not end the program, as it would through `eprint!`.
        let _ = io::stderr().write_all(unprinted.as_bytes());
    }
    result
}

pub(super) struct Recorder {
    /// Instance 1 is the first.
    records: Vec<Record>,
    output: Output,
}

impl Recorder {
    pub fn record(&mut self, instance: u32) -> &mut Record {
        &mut self.records[instance as usize - 1]
    }

    /// The record of a value that has been seen before, and is no copy.
    fn current(&self, tag: Tag) -> Option<&Record> {
        let record = self.records.get((tag.instance as usize).checked_sub(1)?)?;
        (record.turn == tag.turn).then_some(record)
    }

    pub fn name(&self, tag: Tag) -> Option<Arc<str>> {
        self.current(tag)?.name.clone()
    }

    /// Gives the machine an instance if it has none of its own, and a new turn.
    fn identify(&mut self, machine: &mut dyn Observed, is_calling: bool) -> u32 {
        let Tag { mut instance, .. } = machine.tag();
        if self.current(machine.tag()).is_none() {
            let copy_of = (instance != 0).then_some(instance);
            self.records.push(Record::new(machine.chart(), copy_of));
            instance = self.records.len() as u32;
        }
        let record = self.record(instance);
        record.turn = (record.turn | 1).wrapping_add(1) | u32::from(is_calling);
        let turn = record.turn;
        *machine.tag_mut() = Tag { instance, turn };
        instance
    }

    /// Catches up with what the machine did while nothing listened, and introduces it where it is new.
    fn meet(&mut self, instance: u32, machine: &dyn Observed) {
        let record = self.record(instance);
        let layers = machine.layers();
        let numbers = |layer: &[&State]| Vec::from_iter(layer.iter().map(|state| state.number));
        let known = record.layers.iter().map(|layer| numbers(layer));
        if !known.eq(layers.iter().cloned()) {
            let states = record.chart.states;
            let resolve = |layer: Vec<usize>| layer.iter().map(|&state| &states[state]).collect();
            record.layers = layers.into_iter().map(resolve).collect();
            capture::for_each(|capture| _ = capture.known.remove(&instance));
        }
        self.introduce(instance);
        self.note_finish(instance, machine);
    }

    pub fn set_name(&mut self, machine: &mut dyn Observed, name: &str) {
        let instance = self.identify(machine, false);
        let is_heard = hears(machine.chart());
        if is_heard {
            self.meet(instance, machine);
        }
        let last = self.record(instance).name.replace(name.into());
        if is_heard && last.as_deref() != Some(name) {
            self.report(instance, StepKind::Name);
        }
    }

    pub fn begin_call(
        &mut self,
        machine: &mut dyn Observed,
        is_update: bool,
        outer: Option<(u32, usize)>,
    ) {
        let instance = self.identify(machine, true);
        let record = self.record(instance);
        // `advance` does not know who calls it.
        record.outer = outer.or(record.outer);
        record.calls += 1;
        record.frames += u64::from(is_update);
        self.meet(instance, machine);
    }

    pub fn end_call(&mut self, machine: &mut dyn Observed, has_panicked: bool) {
        let instance = machine.tag().instance;
        if has_panicked {
            self.report(instance, StepKind::Panic);
        }
        self.note_finish(instance, machine);
        self.record(instance).offer = None;
        self.identify(machine, false);
    }

    fn note_finish(&mut self, instance: u32, machine: &dyn Observed) {
        if machine.is_finished() && !self.record(instance).is_finished {
            let last = machine.layers().concat().pop();
            let state = last.map(|state| &machine.chart().states[state]);
            self.report(instance, StepKind::Finish(state));
        }
    }

    pub fn offer(&mut self, instance: u32, event: String, from: Origin, is_kept: bool) {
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
        self.record(instance).offer = Some(Offer {
            event,
            why: Reason::NoRule,
            is_kept,
            defers: Vec::new(),
            idle_steps: Some(Vec::new()),
            withheld,
        });
    }

    pub fn reply(&mut self, instance: u32, answer: Answer) {
        if let Some(offer) = &mut self.record(instance).offer
            && answer != Answer::Handled
        {
            for rule in mem::take(&mut offer.defers) {
                self.report_idle(instance, StepKind::Fire(rule));
            }
        }
        let record = self.record(instance);
        let Some(offer) = &record.offer else {
            return;
        };
        let event = offer.event.clone();
        let ignored = |why| StepKind::Ignored {
            event: event.clone(),
            why,
            active: record.active(),
            is_kept: offer.is_kept,
        };
        let step = match answer {
            Answer::Handled => StepKind::Handled {
                event: event.clone(),
            },
            Answer::Deferred => StepKind::Deferred {
                event: event.clone(),
            },
            Answer::NoRoom => ignored(Reason::QueueFull),
            Answer::Ignored => ignored(offer.why),
        };
        let is_withheld = offer.withheld.is_some();
        let idle_steps = offer.idle_steps.clone();
        let idle_steps = idle_steps.filter(|_| answer != Answer::Handled);
        let is_news = idle_steps.is_none_or(|mut steps| {
            steps.push(step.clone());
            record.set_idle_offer(&event, &steps)
        });
        if is_news || !is_withheld {
            self.report(instance, step);
        }
        self.record(instance).offer = None;
    }

    pub fn guard(&mut self, instance: u32, rule: &'static Rule, answer: bool, is_polled: bool) {
        let record = self.record(instance);
        let step = StepKind::Guard { rule, answer };
        if !is_polled {
            if !answer {
                self.blame(instance, Reason::Guard);
            }
            return self.report_idle(instance, step);
        }
        let polled = match record.polled(rule) {
            Some(Polled::Holds) if answer => Polled::Holds,
            _ if answer => Polled::Passed,
            _ => Polled::Refused,
        };
        if record.set_polled(rule, polled) {
            self.report(instance, step);
        }
    }

    pub fn fire(&mut self, instance: u32, rule: &'static Rule) {
        let record = self.record(instance);
        if record.polled(rule) == Some(Polled::Holds) {
            record.set_polled(rule, Polled::Passed);
        }
        self.report(instance, StepKind::Fire(rule));
    }

    /// Notes why the event on offer is ignored, if it comes to that.
    pub fn blame(&mut self, instance: u32, why: Reason) {
        if let Some(offer) = &mut self.record(instance).offer {
            offer.why = why;
        }
    }

    /// Reports a step of an offer that changes nothing.
    fn report_idle(&mut self, instance: u32, step: StepKind) {
        if let Some(offer) = &mut self.record(instance).offer
            && let Some(steps) = &mut offer.idle_steps
        {
            steps.push(step.clone());
            if offer.withheld.is_some() {
                return;
            }
        }
        self.deliver(instance, step);
    }

    pub fn report(&mut self, instance: u32, step: StepKind) {
        self.release_withheld(instance);
        if let Some(offer) = &mut self.record(instance).offer {
            offer.idle_steps = None;
        }
        self.deliver(instance, step);
    }

    fn release_withheld(&mut self, instance: u32) {
        if let Some((outer, _)) = self.record(instance).outer {
            self.release_withheld(outer);
        }
        if let Some(offer) = &mut self.record(instance).offer
            && let Some(first) = offer.withheld.take()
        {
            let rest = offer.idle_steps.clone().unwrap_or_default();
            for step in [first].into_iter().chain(rest) {
                self.deliver(instance, step);
            }
        }
    }

    fn deliver(&mut self, instance: u32, kind: StepKind) {
        self.introduce(instance);
        self.record(instance).apply(&kind);
        let entry = self.entry(instance, kind);
        capture::for_each(|capture| capture.steps.push(entry.step.clone()));
        self.write(&entry);
    }

    /// Gives an `Appear` to each listener that does not know the instance.
    fn introduce(&mut self, instance: u32) {
        let appearance = |recorder: &mut Self| {
            let record = recorder.record(instance);
            record.forget_answers();
            let kind = StepKind::Appear {
                layers: record.layers.clone(),
                copy_of: record.copy_of.map(u64::from),
            };
            recorder.entry(instance, kind)
        };
        if !mem::replace(&mut self.record(instance).has_appeared_in_output, true) {
            let entry = appearance(self);
            self.write(&entry);
        }
        capture::for_each(|capture| {
            if capture.known.insert(instance) {
                capture.steps.push(appearance(self).step);
            }
        });
    }

    fn write(&mut self, entry: &Entry) {
        if let Some(settings) = &*SETTINGS
            && settings.keeps(entry.step.instance.chart)
        {
            self.output.write(settings, entry);
        }
    }

    fn entry(&mut self, instance: u32, kind: StepKind) -> Entry {
        let &mut Record {
            outer,
            frames,
            calls,
            ..
        } = self.record(instance);
        Entry {
            step: Step {
                instance: self.instance(instance),
                outer: outer.map(|(outer, _)| self.instance(outer)),
                frame: frames,
                kind,
            },
            call: calls,
            outer_state: outer.map(|(_, state)| state),
        }
    }

    fn instance(&mut self, number: u32) -> Instance {
        let record = self.record(number);
        Instance {
            chart: record.chart,
            number: number.into(),
            name: record.name.clone(),
        }
    }
}
