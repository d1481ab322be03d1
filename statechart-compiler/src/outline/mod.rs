//! What a diagram or a trace needs of a chart, as plain data. A tool can fill it in from a trace.
//!
//! States, rules and edges have the numbers that they have in the chart, and the root is state 0. A
//! node is a state's number, or the number of states plus a history's.

mod links;
mod steps;
mod typed;
mod wording;

use crate::machine::chart::{self, Attributes, Body, Chart, Target, Trigger};
use crate::machine::ids::Id;

pub struct Outline {
    /// A parent comes before its children.
    pub states: Vec<State>,
    pub histories: Vec<History>,
    pub rules: Vec<Rule>,
    pub edges: Vec<Edge>,
}

pub struct State {
    /// The state's path, such as `Phase2::Idle` in a scope.
    pub name: String,
    pub label: Option<String>,
    pub kind: StateKind,
    pub parent: usize,
    pub is_overlay: bool,
    /// The nodes that its initial dot leads to, if it has one.
    pub initial: Vec<usize>,
    /// The machine that it holds, such as `swing: Swing`.
    pub inner: Option<String>,
    /// The path of that machine's type, or of its trait, for rustdoc.
    pub inner_link: Option<String>,
}

#[derive(Clone, Copy)]
pub enum StateKind {
    State,
    Parallel,
    Final,
}

pub struct History {
    pub name: String,
    pub label: Option<String>,
    pub parent: usize,
    pub deep: bool,
    /// Nodes.
    pub default: Vec<usize>,
}

pub struct Rule {
    pub state: usize,
    pub text: String,
    pub label: Option<String>,
    /// Whether it has no trigger, as `execute` and `run` have none.
    pub is_plain_block: bool,
    pub takes_error: bool,
    /// What a `run` or an `async` block waits for, in the order written.
    pub steps: Vec<Step>,
}

pub struct Step {
    pub text: String,
    /// The path of the named sequence that it calls, for rustdoc.
    pub link: Option<String>,
}

pub struct Edge {
    pub rule: usize,
    pub text: String,
    /// `None` if its target has an error.
    pub kind: Option<Move>,
    /// Nodes. `pop` and `back` have none.
    pub targets: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Move {
    To,
    Reenter,
    Push,
    ClearTo,
    Pop,
    Back,
}

impl Outline {
    pub(crate) fn new(chart: &Chart) -> Self {
        Self {
            states: chart.states.ids().map(|id| state(chart, id)).collect(),
            histories: (chart.histories.iter())
                .map(|item| history(chart, item))
                .collect(),
            rules: chart.rules.iter().map(rule).collect(),
            edges: chart.edges.iter().map(|item| edge(chart, item)).collect(),
        }
    }
}

fn state(chart: &Chart, id: chart::StateId) -> State {
    let state = &chart.states[id];
    let has_dot = state.initial.is_some() || !chart.is_leaf(id) && !chart.is_parallel(id);
    State {
        name: state.path.clone(),
        label: label(&state.attributes),
        kind: match state.kind {
            chart::StateKind::State => StateKind::State,
            chart::StateKind::Parallel => StateKind::Parallel,
            chart::StateKind::Final => StateKind::Final,
        },
        parent: state.parent.index(),
        is_overlay: state.attributes.overlay.is_some(),
        initial: if has_dot {
            numbers(chart, &chart.initial_nodes(id))
        } else {
            Vec::new()
        },
        inner: state.inner.as_ref().map(wording::inner),
        inner_link: (state.inner.as_ref())
            .and_then(|inner| links::of_type(&inner.ty, &chart.header.generics)),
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

fn rule(rule: &chart::Rule) -> Rule {
    Rule {
        state: rule.state.index(),
        text: wording::rule(rule),
        label: label(&rule.attributes),
        is_plain_block: matches!(
            rule.trigger,
            Trigger::Execute | Trigger::Run | Trigger::Async
        ),
        takes_error: matches!(rule.trigger, Trigger::OnError(_)),
        steps: match (&rule.trigger, &rule.body) {
            (Trigger::Run, Body::Block(block)) => steps::of_run(&block.written),
            (Trigger::Async, Body::Block(block)) => steps::of_async(&block.written),
            _ => Vec::new(),
        },
    }
}

fn edge(chart: &Chart, edge: &chart::Edge) -> Edge {
    Edge {
        rule: edge.rule.index(),
        text: wording::edge(&chart.rules[edge.rule], edge),
        kind: match edge.target {
            Target::To { reenter: false, .. } => Some(Move::To),
            Target::To { reenter: true, .. } => Some(Move::Reenter),
            Target::Push(_) => Some(Move::Push),
            Target::ClearTo(_) => Some(Move::ClearTo),
            Target::Pop => Some(Move::Pop),
            Target::Back => Some(Move::Back),
            Target::Broken => None,
        },
        targets: targets(chart, edge.target.destination()),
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
