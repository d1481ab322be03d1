//! The lines of a trace file, as docs/trace-format.md gives them.
//!
//! They are written by hand because serde_json, once linked, adds `PartialEq` impls for integers
//! that break type inference in programs that compiled without this feature.

use core::fmt::{Display, Write};
use std::string::{String, ToString};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, process};

use super::output::Entry;
use super::panics::Panic;
use super::{Chart, Origin, Reason, State, StepKind};

const VERSION: u32 = 1;

/// Appends one object to a text. Writing to a `String` cannot fail.
struct Object<'a> {
    text: &'a mut String,
    separator: char,
}

impl<'a> Object<'a> {
    fn new(text: &'a mut String) -> Self {
        Self {
            text,
            separator: '{',
        }
    }

    /// `value` displays as JSON.
    fn value(&mut self, key: &str, value: impl Display) -> &mut Self {
        let _ = write!(self.text, "{}\"{key}\":{value}", self.separator);
        self.separator = ',';
        self
    }

    fn string(&mut self, key: &str, value: &str) -> &mut Self {
        self.value(key, '"');
        for character in value.chars() {
            match character {
                '"' | '\\' => self.text.extend(['\\', character]),
                ..' ' => drop(write!(self.text, "\\u{:04x}", u32::from(character))),
                _ => self.text.push(character),
            }
        }
        self.text.push('"');
        self
    }

    fn panic(&mut self, panic: &Panic) -> &mut Self {
        self.string("panic", &panic.message);
        if let Some(at) = panic.location {
            self.string("file", at.file()).value("line", at.line());
        }
        match panic.thread {
            Some(thread) => self.string("thread", thread),
            None => self,
        }
    }

    fn end(&mut self) {
        self.text.push_str("}\n");
    }
}

pub(super) fn header(text: &mut String, program: &str) {
    let started = SystemTime::now().duration_since(UNIX_EPOCH);
    let directory = env::current_dir().unwrap_or_default();
    Object::new(text)
        .value("statechart_trace", VERSION)
        .string("program", program)
        .value("process", process::id())
        .value("started", started.unwrap_or_default().as_millis())
        .string("directory", &directory.to_string_lossy())
        .end();
}

pub(super) fn chart(text: &mut String, number: usize, chart: &Chart) {
    let _ = writeln!(text, "{{\"chart\":{number},{}", chart.json_members());
}

pub(super) fn panic_outside_machines(text: &mut String, panic: &Panic, time: u128) {
    Object::new(text).panic(panic).value("time", time).end();
}

/// `chart` is the number of the step's chart in the file, and `time` is in microseconds.
pub(super) fn step(
    text: &mut String,
    entry: &Entry,
    chart: usize,
    time: u128,
    panic: Option<&Panic>,
) {
    let step = &entry.step;
    let object = &mut Object::new(text);
    object
        .string("step", word(&step.kind))
        .value("time", time)
        .value("instance", step.instance.number)
        .value("frame", step.frame)
        .value("call", entry.call);
    if let Some((panic, block)) = panic.and_then(|panic| Some((panic, panic.block?))) {
        object.panic(panic).string("block", block.kind);
        object.value("state", block.state);
        if let Some(rule) = block.rule {
            object.value("rule", rule);
        }
    }
    match &step.kind {
        StepKind::Appear { layers, copy_of } => {
            let layers = layers.iter().map(|layer| numbers(layer));
            object.value("chart", chart).value("layers", list(layers));
            if let Some(name) = &step.instance.name {
                object.string("name", name);
            }
            if let Some((outer, state)) = step.outer.as_ref().zip(entry.outer_state) {
                object
                    .value("outer", outer.number)
                    .value("outer_state", state);
            }
            if let Some(original) = copy_of {
                object.value("copy_of", original);
            }
            object
        }
        StepKind::Name => object.string("name", step.instance.name.as_deref().unwrap_or("")),
        StepKind::Offer { event, from } => {
            object.string("event", event).string("from", origin(*from))
        }
        StepKind::Handled { event }
        | StepKind::Deferred { event }
        | StepKind::Expired { event } => object.string("event", event),
        StepKind::Ignored {
            event,
            why,
            is_kept,
            ..
        } => {
            object.string("event", event).string("why", reason(*why));
            if *is_kept {
                object.value("kept", true);
            }
            object
        }
        StepKind::Guard { rule, answer } => {
            object.value("rule", rule.number).value("answer", answer)
        }
        StepKind::Fire(rule) | StepKind::Hold(rule) => object.value("rule", rule.number),
        StepKind::Take(edge) => object.value("edge", edge.number),
        StepKind::Exit(state) | StepKind::Enter(state) | StepKind::Ran(state) => {
            object.value("state", state.number)
        }
        StepKind::Wait { state, at } => {
            object.value("state", state.number).value("line", at.line);
            if at.file != step.instance.chart.states[0].location.file {
                object.string("file", at.file);
            }
            object
        }
        StepKind::Error { state, error } => {
            object.value("state", state.number).string("error", error)
        }
        StepKind::Fault { state, fault } => object
            .value("state", state.number)
            .string("fault", &fault.to_string()),
        StepKind::Finish(state) => object.value("states", numbers(state.as_slice())),
        StepKind::Push | StepKind::Pop | StepKind::Clear | StepKind::Panic => object,
    }
    .end();
}

fn list(items: impl Iterator<Item = String>) -> String {
    std::format!("[{}]", items.collect::<std::vec::Vec<_>>().join(","))
}

fn numbers(states: &[&State]) -> String {
    list(states.iter().map(|state| state.number.to_string()))
}

fn word(kind: &StepKind) -> &'static str {
    match kind {
        StepKind::Appear { .. } => "appear",
        StepKind::Name => "name",
        StepKind::Offer { .. } => "offer",
        StepKind::Handled { .. } => "handled",
        StepKind::Deferred { .. } => "deferred",
        StepKind::Ignored { .. } => "ignored",
        StepKind::Expired { .. } => "expired",
        StepKind::Guard { .. } => "guard",
        StepKind::Fire(_) => "fire",
        StepKind::Hold(_) => "hold",
        StepKind::Take(_) => "take",
        StepKind::Exit(_) => "exit",
        StepKind::Enter(_) => "enter",
        StepKind::Push => "push",
        StepKind::Pop => "pop",
        StepKind::Clear => "clear",
        StepKind::Wait { .. } => "wait",
        StepKind::Ran(_) => "ran",
        StepKind::Error { .. } => "error",
        StepKind::Fault { .. } => "fault",
        StepKind::Panic => "panic",
        StepKind::Finish(_) => "finish",
    }
}

fn origin(origin: Origin) -> &'static str {
    match origin {
        Origin::Sent => "sent",
        Origin::Raised => "raised",
        Origin::Deferred => "deferred",
    }
}

fn reason(reason: Reason) -> &'static str {
    match reason {
        Reason::NoRule => "no_rule",
        Reason::Guard => "guard",
        Reason::Stack => "stack",
        Reason::QueueFull => "queue_full",
        Reason::Finished => "finished",
    }
}
