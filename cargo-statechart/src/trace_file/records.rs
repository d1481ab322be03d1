//! The lines of a trace, as docs/trace-format.md describes them.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
pub use statechart_compiler::outline::{Edge, Outline as Chart, Place, Rule, State};

#[allow(clippy::large_enum_variant, reason = "nearly every line is a step")]
pub enum Record<'a> {
    Header(Header),
    /// With its number in the file.
    Chart(usize, Chart),
    Step(Step<'a>),
    /// One that happened in no block of a machine.
    Panic(Panic),
}

#[derive(Default, Deserialize)]
pub struct Header {
    #[serde(default)]
    pub program: String,
    pub process: Option<u32>,
    /// In milliseconds since 1970.
    #[serde(default)]
    pub started: u64,
    /// The process's working directory.
    #[serde(default)]
    pub directory: PathBuf,
}

/// A line of its own, or more keys of a `panic` step.
#[derive(Default, Deserialize, Serialize)]
pub struct Panic {
    #[serde(rename(deserialize = "panic"))]
    pub message: Option<String>,
    /// A step without a message has that of the panic which has cut its call short.
    #[serde(skip_serializing)]
    pub number: Option<u64>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub thread: Option<String>,
}

/// Which of the optional keys are there depends on `step`.
#[derive(Deserialize)]
pub struct Step<'a> {
    pub step: Kind,
    pub time: u64,
    pub instance: u64,
    pub frame: u64,
    pub call: u64,
    pub chart: Option<usize>,
    pub state: Option<usize>,
    pub rule: Option<usize>,
    pub edge: Option<usize>,
    pub answer: Option<bool>,
    #[serde(default)]
    pub kept: bool,
    #[serde(default)]
    pub failed: bool,
    pub line: Option<u32>,
    pub outer: Option<u64>,
    pub outer_state: Option<usize>,
    pub copy_of: Option<u64>,
    #[serde(default)]
    pub layers: Vec<Vec<usize>>,
    #[serde(default)]
    pub states: Vec<usize>,
    #[serde(borrow, default)]
    pub name: Cow<'a, str>,
    #[serde(borrow, default)]
    pub event: Cow<'a, str>,
    #[serde(borrow, default)]
    pub from: Cow<'a, str>,
    #[serde(borrow, default)]
    pub why: Cow<'a, str>,
    #[serde(borrow, default)]
    pub block: Cow<'a, str>,
    #[serde(borrow, default)]
    pub file: Cow<'a, str>,
    #[serde(borrow, default)]
    pub error: Cow<'a, str>,
    #[serde(borrow, default)]
    pub fault: Cow<'a, str>,
    #[serde(borrow, default)]
    pub panic: Cow<'a, str>,
    pub number: Option<u64>,
    pub thread: Option<String>,
}

impl Step<'_> {
    /// Its edge, rule or state, or else the root. Fails if it lacks a key, or names what `chart` has not.
    #[inline]
    pub fn subject(&self, chart: &Chart) -> anyhow::Result<usize> {
        let states = self
            .layers
            .iter()
            .flatten()
            .chain(&self.states)
            .chain(&self.state);
        let lists = [
            ("state", states.max().copied(), chart.states.len()),
            ("rule", self.rule, chart.rules.len()),
            ("edge", self.edge, chart.edges.len()),
        ];
        for (key, place, length) in lists {
            if let Some(place) = place {
                ensure!(place < length, "the chart has no {key} {place}");
            }
        }
        let (key, subject) = match self.step {
            Kind::Guard if self.answer.is_none() => ("answer", None),
            Kind::Wait if self.line.is_none() => ("line", None),
            Kind::Take => ("edge", self.edge),
            Kind::Guard | Kind::Fire | Kind::Hold => ("rule", self.rule),
            Kind::Exit | Kind::Enter | Kind::Wait | Kind::Ran | Kind::Error | Kind::Fault => {
                ("state", self.state)
            }
            _ => return Ok(self.state.or(self.states.last().copied()).unwrap_or(0)),
        };
        subject.with_context(|| format!("missing field `{key}`"))
    }

    pub fn to_panic(&self) -> Panic {
        let file = Some(self.file.to_string()).filter(|file| !file.is_empty());
        Panic {
            message: (file.is_some() || !self.panic.is_empty()).then(|| self.panic.to_string()),
            number: self.number,
            file,
            line: self.line,
            thread: self.thread.clone(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Appear,
    Name,
    Offer,
    Handled,
    Deferred,
    Ignored,
    Expired,
    Guard,
    Fire,
    Hold,
    Take,
    Exit,
    Enter,
    Push,
    Pop,
    Clear,
    Wait,
    Ran,
    Error,
    Fault,
    Panic,
    Finish,
    #[serde(other)]
    Unknown,
}

/// Fails unless every number in the chart is a place in its lists, and the states are a tree.
pub fn check(chart: &Chart) -> anyhow::Result<()> {
    ensure!(!chart.states.is_empty(), "the chart has no states");
    for (id, state) in chart.states.iter().enumerate().skip(1) {
        let follows_parent = state.parent.is_some_and(|parent| parent < id);
        ensure!(follows_parent, "state {id} has no parent before it");
    }
    let parents = chart.histories.iter().map(|history| history.parent);
    for state in chart.rules.iter().map(|rule| rule.state).chain(parents) {
        ensure!(state < chart.states.len(), "the chart has no state {state}");
    }
    let initial = chart.states.iter().flat_map(|state| &state.initial);
    let defaults = chart.histories.iter().flat_map(|history| &history.default);
    let targets = chart.edges.iter().flat_map(|edge| &edge.targets);
    let nodes = 1..chart.states.len() + chart.histories.len();
    for node in initial.chain(defaults).chain(targets) {
        ensure!(nodes.contains(node), "nothing can lead to node {node}");
    }
    for &Edge { rule, .. } in &chart.edges {
        ensure!(rule < chart.rules.len(), "the chart has no rule {rule}");
    }
    Ok(())
}
