//! The lines of a trace, as docs/trace-format.md describes them.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

pub enum Record<'a> {
    Header(Header),
    /// With its number in the file.
    Chart(usize, Chart),
    Step(Step<'a>),
}

#[derive(Default, Deserialize)]
pub struct Header {
    #[serde(default)]
    pub program: String,
    /// In milliseconds since 1970.
    #[serde(default)]
    pub started: u64,
    /// The process's working directory.
    #[serde(default)]
    pub directory: PathBuf,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Chart {
    pub name: String,
    pub module: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub states: Vec<State>,
    #[serde(default)]
    pub histories: Vec<History>,
    pub rules: Vec<Rule>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct State {
    pub name: String,
    pub kind: String,
    pub parent: Option<usize>,
    pub label: Option<String>,
    #[serde(default)]
    pub overlay: bool,
    #[serde(default)]
    pub initial: Vec<usize>,
    pub inner: Option<String>,
    pub file: Option<String>,
    pub line: u32,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct History {
    pub name: String,
    pub parent: usize,
    pub deep: bool,
    pub label: Option<String>,
    #[serde(default)]
    pub default: Vec<usize>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Rule {
    pub state: usize,
    pub keyword: String,
    pub text: String,
    pub label: Option<String>,
    pub file: Option<String>,
    pub line: u32,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Edge {
    pub rule: usize,
    pub goto: bool,
    pub text: String,
    pub kind: String,
    /// A state's number, or the number of states plus a history's.
    #[serde(default)]
    pub targets: Vec<usize>,
    pub target: String,
    pub file: Option<String>,
    pub line: u32,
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
    pub file: Cow<'a, str>,
    #[serde(borrow, default)]
    pub error: Cow<'a, str>,
    #[serde(borrow, default)]
    pub fault: Cow<'a, str>,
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

impl Chart {
    /// Fails unless every number in the chart is a place in its lists, and the states are a tree.
    pub fn check(&self) -> anyhow::Result<()> {
        ensure!(!self.states.is_empty(), "the chart has no states");
        for (id, state) in self.states.iter().enumerate().skip(1) {
            let follows_parent = state.parent.is_some_and(|parent| parent < id);
            ensure!(follows_parent, "state {id} has no parent before it");
        }
        let parents = self.histories.iter().map(|history| history.parent);
        for state in self.rules.iter().map(|rule| rule.state).chain(parents) {
            ensure!(state < self.states.len(), "the chart has no state {state}");
        }
        let initial = self.states.iter().flat_map(|state| &state.initial);
        let defaults = self.histories.iter().flat_map(|history| &history.default);
        let targets = self.edges.iter().flat_map(|edge| &edge.targets);
        let nodes = 1..self.states.len() + self.histories.len();
        for node in initial.chain(defaults).chain(targets) {
            ensure!(nodes.contains(node), "nothing can lead to node {node}");
        }
        for &Edge { rule, .. } in &self.edges {
            ensure!(rule < self.rules.len(), "the chart has no rule {rule}");
        }
        Ok(())
    }
}
