//! What a diagram or a trace needs of a chart, as plain data. Its JSON is the chart of docs/trace-format.md.
//!
//! States, rules and edges have the numbers that they have in the chart, and the root is state 0. A
//! node is a state's number, or the number of states plus a history's.

mod digests;
mod links;
mod steps;
mod typed;
mod wording;

use std::collections::BTreeMap;

use proc_macro2::Span;
#[cfg(feature = "json")]
use serde::{Deserialize, Serialize};

pub use self::digests::Digests;
use crate::machine::chart::{self, Attributes, Body, Chart, Target, Trigger};
use crate::machine::ids::Id;

#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "json", derive(Deserialize, Serialize))]
pub struct Outline {
    pub name: String,
    /// Empty unless it was read from a trace.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_unset"))]
    pub module: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// A parent comes before its children.
    pub states: Vec<State>,
    #[cfg_attr(feature = "json", serde(default))]
    pub histories: Vec<History>,
    pub rules: Vec<Rule>,
    pub edges: Vec<Edge>,
    /// Empty unless it was read from a trace.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_unset"))]
    pub source: Vec<Digests>,
}

#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "json", derive(Deserialize, Serialize))]
pub struct Place {
    /// `None` for the outline's own.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_unset"))]
    pub file: Option<String>,
    pub line: u32,
}

#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "json", derive(Deserialize, Serialize))]
pub struct State {
    /// The state's path, such as `Phase2::Idle` in a scope.
    pub name: String,
    pub kind: StateKind,
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_unset"))]
    pub parent: Option<usize>,
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_unset"))]
    pub label: Option<String>,
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_unset"))]
    pub overlay: bool,
    /// The nodes that its initial dot leads to, if it has one.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_unset"))]
    pub initial: Vec<usize>,
    /// The machine that it holds, such as `swing: Swing`.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_unset"))]
    pub inner: Option<String>,
    /// The path of that machine's type, or of its trait, for rustdoc.
    #[cfg_attr(feature = "json", serde(skip))]
    pub inner_link: Option<String>,
    /// Those that are no rules, by their keywords.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_unset"))]
    pub blocks: BTreeMap<String, Place>,
    #[cfg_attr(feature = "json", serde(flatten))]
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "json",
    derive(Deserialize, Serialize),
    serde(rename_all = "snake_case")
)]
pub enum StateKind {
    Parallel,
    Final,
    #[cfg_attr(feature = "json", serde(other))]
    State,
}

#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "json", derive(Deserialize, Serialize))]
pub struct History {
    pub name: String,
    pub parent: usize,
    pub deep: bool,
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_unset"))]
    pub label: Option<String>,
    /// Nodes.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_unset"))]
    pub default: Vec<usize>,
}

#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "json", derive(Deserialize, Serialize))]
pub struct Rule {
    pub state: usize,
    pub keyword: String,
    pub text: String,
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_unset"))]
    pub label: Option<String>,
    /// What a `run` or an `async` block waits for, in the order written.
    #[cfg_attr(feature = "json", serde(skip))]
    pub steps: Vec<Step>,
    #[cfg_attr(feature = "json", serde(flatten))]
    pub place: Place,
}

#[derive(Clone, PartialEq)]
pub struct Step {
    pub text: String,
    /// The path of the named sequence that it calls, for rustdoc.
    pub link: Option<String>,
}

#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "json", derive(Deserialize, Serialize))]
pub struct Edge {
    pub rule: usize,
    /// `false` for a `=>`.
    pub goto: bool,
    /// `None` if its target has an error.
    pub kind: Option<Move>,
    /// Nodes. `pop` and `back` have none.
    #[cfg_attr(feature = "json", serde(default))]
    pub targets: Vec<usize>,
    /// As it is written, without arguments.
    pub target: String,
    /// Of its arrow.
    pub text: String,
    #[cfg_attr(feature = "json", serde(flatten))]
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "json",
    derive(Deserialize, Serialize),
    serde(rename_all = "snake_case")
)]
pub enum Move {
    Reenter,
    Push,
    ClearTo,
    Pop,
    Back,
    #[cfg_attr(feature = "json", serde(other))]
    To,
}

#[cfg(feature = "json")]
fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Outline {
    pub(crate) fn new(chart: &Chart) -> Self {
        let name = chart.header.name.span();
        Self {
            name: chart.states[chart::ROOT].path.clone(),
            module: String::new(),
            file: name.file(),
            line: name.start().line as u32,
            column: name.start().column as u32 + 1,
            states: chart.states.ids().map(|id| state(chart, id)).collect(),
            histories: Vec::from_iter(chart.histories.iter().map(|it| history(chart, it))),
            rules: chart.rules.iter().map(|it| rule(chart, it)).collect(),
            edges: chart.edges.iter().map(|it| edge(chart, it)).collect(),
            source: Vec::new(),
        }
    }

    pub fn file_of<'a>(&'a self, place: &'a Place) -> &'a str {
        place.file.as_ref().unwrap_or(&self.file)
    }
}

impl Place {
    pub(crate) fn new(chart: &Chart, span: Span) -> Self {
        Self {
            file: Some(span.file()).filter(|file| *file != chart.header.name.span().file()),
            line: span.start().line as u32,
        }
    }
}

impl Rule {
    /// Whether it has no trigger, and so never fires.
    pub fn is_plain_block(&self) -> bool {
        matches!(&*self.keyword, "execute" | "run" | "async")
    }
}

fn state(chart: &Chart, id: chart::StateId) -> State {
    let state = &chart.states[id];
    let has_dot = state.initial.is_some() || !chart.is_leaf(id) && !chart.is_parallel(id);
    let keyword = |code: &Option<chart::Code>| code.as_ref().map(|code| code.keyword);
    let of_root = |hook: &Option<chart::Hook>| {
        Some(hook.as_ref().filter(|_| id == chart::ROOT)?.body.keyword)
    };
    let inner = state.inner.as_ref();
    let blocks = [
        ("enter", keyword(&state.enter)),
        ("exit", keyword(&state.exit)),
        ("pause", keyword(&state.pause)),
        ("resume", keyword(&state.resume)),
        ("machine", inner.map(|inner| inner.keyword.span())),
        ("on_transition", of_root(&chart.on_transition)),
        ("on_fault", of_root(&chart.on_fault)),
    ];
    let place =
        |(word, span): (&str, Option<Span>)| Some((word.to_owned(), Place::new(chart, span?)));
    State {
        blocks: blocks.into_iter().filter_map(place).collect(),
        name: state.path.clone(),
        label: label(&state.attributes),
        kind: match state.kind {
            chart::StateKind::State => StateKind::State,
            chart::StateKind::Parallel => StateKind::Parallel,
            chart::StateKind::Final => StateKind::Final,
        },
        parent: (id != chart::ROOT).then_some(state.parent.index()),
        place: Place::new(chart, state.name.span()),
        overlay: state.attributes.overlay.is_some(),
        initial: if has_dot {
            numbers(chart, &chart.initial_nodes(id))
        } else {
            Vec::new()
        },
        inner: inner.map(wording::inner),
        inner_link: inner.and_then(|inner| links::of_type(&inner.ty, &chart.header.generics)),
    }
}

fn history(chart: &Chart, history: &chart::History) -> History {
    History {
        name: history.path.clone(),
        label: label(&history.attributes),
        parent: history.parent.index(),
        deep: history.deep,
        default: targets(chart, history.default.as_ref()),
    }
}

fn rule(chart: &Chart, rule: &chart::Rule) -> Rule {
    Rule {
        state: rule.state.index(),
        text: wording::rule(rule),
        label: label(&rule.attributes),
        keyword: rule.keyword.to_string(),
        place: Place::new(chart, rule.keyword.span()),
        steps: match (&rule.trigger, &rule.body) {
            (Trigger::Run, Body::Block(block)) => steps::of_run(&block.written),
            (Trigger::Async, Body::Block(block)) => steps::of_async(&block.written),
            _ => Vec::new(),
        },
    }
}

fn edge(chart: &Chart, edge: &chart::Edge) -> Edge {
    let (kind, word) = match edge.target {
        Target::To { reenter: false, .. } => (Some(Move::To), ""),
        Target::To { reenter: true, .. } => (Some(Move::Reenter), "reenter"),
        Target::Push(_) => (Some(Move::Push), "push"),
        Target::ClearTo(_) => (Some(Move::ClearTo), "clear_to"),
        Target::Pop => (Some(Move::Pop), "pop"),
        Target::Back => (Some(Move::Back), "back"),
        Target::Broken => (None, ""),
    };
    let destination = edge.target.destination();
    let nodes = destination.into_iter().flat_map(|it| &it.nodes);
    let names = Vec::from_iter(nodes.map(|&node| match node {
        chart::Node::State(state) => &*chart.states[state].path,
        chart::Node::History(history) => &*chart.histories[history].path,
    }));
    let target = match names.len() {
        0 | 1 => format!("{word} {}", names.concat()),
        _ => format!("{word} ({})", names.join(", ")),
    };
    let rule = &chart.rules[edge.rule];
    Edge {
        rule: edge.rule.index(),
        goto: !matches!(rule.body, Body::Arrow { .. }),
        kind,
        targets: targets(chart, destination),
        target: target.trim().to_owned(),
        text: wording::edge(rule, edge),
        place: Place::new(chart, edge.span),
    }
}

fn label(attributes: &Attributes) -> Option<String> {
    attributes.label.as_ref().map(syn::LitStr::value)
}

fn targets(chart: &Chart, destination: Option<&chart::Destination>) -> Vec<usize> {
    destination.map_or_else(Vec::new, |destination| numbers(chart, &destination.nodes))
}

fn numbers(chart: &Chart, nodes: &[chart::Node]) -> Vec<usize> {
    let number = |&node: &chart::Node| match node {
        chart::Node::State(state) => state.index(),
        chart::Node::History(history) => chart.states.len() + history.index(),
    };
    nodes.iter().map(number).collect()
}
