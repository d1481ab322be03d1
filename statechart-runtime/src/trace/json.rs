//! The lines of a trace file, as docs/trace-format.md gives them.
//!
//! They are written by hand because serde_json, once linked, adds `PartialEq` impls for integers
//! that break type inference in programs that compiled without this feature.

use core::fmt::{self, Display, Write};
use std::string::{String, ToString};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, process};

use super::panics::{self, Block, Panic};
use super::{Chart, Instance, State, Step, StepKind};

const VERSION: u32 = 1;

/// Displays as a JSON string.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(f, "\\{character}"),
            ..' ' => write!(f, "\\u{:04x}", u32::from(character)),
            _ => f.write_char(character),
        })?;
        f.write_char('"')
    }
}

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

    fn optional(&mut self, key: &str, value: Option<impl Display>) -> &mut Self {
        value
            .into_iter()
            .fold(self, |object, value| object.value(key, value))
    }

    fn string(&mut self, key: &str, value: &str) -> &mut Self {
        self.value(key, Quoted(value))
    }

    fn block(&mut self, block: Option<Block>) -> &mut Self {
        self.optional("block", block.map(|block| Quoted(block.kind)))
            .optional("rule", block.and_then(|block| block.rule))
    }

    fn panic(&mut self, panic: &Panic) -> &mut Self {
        self.string("panic", &panic.message)
            .value("number", panic.number)
            .optional("file", panic.location.map(|at| Quoted(at.file())))
            .optional("line", panic.location.map(|at| at.line()))
            .optional("thread", panic.thread.map(Quoted))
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
    step: &Step,
    chart: usize,
    time: u128,
    panic: Option<&Panic>,
) {
    let Instance { number, name, .. } = &step.instance;
    let object = &mut Object::new(text);
    let begin = |word| {
        // The move lets the closure give the borrow away.
        { object }
            .string("step", word)
            .value("time", time)
            .value("instance", number)
            .value("frame", step.frame)
            .value("call", step.call)
    };
    let block = panics::block_of(*number);
    match &step.kind {
        StepKind::Appear { layers, copy_of } => begin("appear")
            .value("chart", chart)
            .value("layers", list(layers.iter().map(|layer| numbers(layer))))
            .optional("name", name.as_deref().map(Quoted))
            .optional("outer", step.outer.as_ref().map(|outer| outer.number))
            .optional("outer_state", step.outer_state)
            .optional("copy_of", *copy_of),
        StepKind::Name => begin("name").string("name", name.as_deref().unwrap_or("")),
        StepKind::Offer { event, from } => begin("offer")
            .string("event", event)
            .string("from", from.word()),
        StepKind::Handled { event } => begin("handled").string("event", event),
        StepKind::Deferred { event } => begin("deferred").string("event", event),
        StepKind::Expired { event } => begin("expired").string("event", event),
        StepKind::Ignored {
            event,
            why,
            is_kept,
            ..
        } => begin("ignored")
            .string("event", event)
            .string("why", why.words().0)
            .optional("kept", is_kept.then_some(true)),
        StepKind::Guard {
            rule,
            answer,
            has_failed,
        } => begin("guard")
            .value("rule", rule.number)
            .value("answer", answer)
            .optional("failed", has_failed.then_some(true)),
        StepKind::Fire(rule) => begin("fire").value("rule", rule.number),
        StepKind::Hold(rule) => begin("hold").value("rule", rule.number),
        StepKind::Take(edge) => begin("take").value("edge", edge.number),
        StepKind::Exit(state) => begin("exit").value("state", state.number),
        StepKind::Enter(state) => begin("enter").value("state", state.number),
        StepKind::Push => begin("push"),
        StepKind::Pop => begin("pop"),
        StepKind::Clear => begin("clear"),
        StepKind::Wait { state, at } => {
            let is_elsewhere = at.file != step.instance.chart.states[0].location.file;
            begin("wait")
                .value("state", state.number)
                .value("line", at.line)
                .optional("file", is_elsewhere.then_some(Quoted(at.file)))
        }
        StepKind::Ran(state) => begin("ran").value("state", state.number),
        StepKind::Error { state, error, .. } => begin("error")
            .value("state", state.number)
            .string("error", error)
            .block(block),
        StepKind::Fault { state, fault, .. } => begin("fault")
            .value("state", state.number)
            .string("fault", &fault.to_string())
            .block(block),
        StepKind::Panic => match panic {
            Some(panic) => begin("panic")
                .panic(panic)
                .optional("state", block.map(|block| block.state))
                .block(block),
            None => begin("panic").optional("number", panics::LAST.get().map(|(number, _)| number)),
        },
        StepKind::Finish(state) => begin("finish").value("states", numbers(state.as_slice())),
    }
    .end();
}

fn list(items: impl Iterator<Item = String>) -> String {
    std::format!("[{}]", items.collect::<std::vec::Vec<_>>().join(","))
}

fn numbers(states: &[&State]) -> String {
    list(states.iter().map(|state| state.number.to_string()))
}
