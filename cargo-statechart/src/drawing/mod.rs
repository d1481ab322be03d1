//! The diagram of a chart that was read from a trace.

use anyhow::anyhow;
use statechart_compiler::diagram::numbered_svg;
use statechart_compiler::diagram::outline::{self, Move, Outline, StateKind};

use crate::trace_file::{Chart, Edge, History, Rule, State};

/// Colours, for light and dark, each such SVG inside an element of the class `diagram`.
pub const STYLE: &str = include_str!("diagram.css");

/// The picture that the feature `diagrams` draws. Its parts have `data-state`, `data-rule` or
/// `data-edge`, with their places in the chart's lists. Users' text in it is escaped.
pub fn svg(chart: &Chart) -> anyhow::Result<String> {
    chart.check()?;
    let outline = Outline {
        states: chart.states.iter().map(state).collect(),
        histories: chart.histories.iter().map(history).collect(),
        rules: chart.rules.iter().map(rule).collect(),
        edges: chart.edges.iter().map(edge).collect(),
    };
    numbered_svg(&outline).map_err(|cause| anyhow!(cause))
}

fn state(state: &State) -> outline::State {
    outline::State {
        name: state.name.clone(),
        label: state.label.clone(),
        kind: match state.kind.as_str() {
            "parallel" => StateKind::Parallel,
            "final" => StateKind::Final,
            _ => StateKind::State,
        },
        parent: state.parent.unwrap_or_default(),
        is_overlay: state.overlay,
        initial: state.initial.clone(),
        inner: state.inner.clone(),
        inner_link: None,
    }
}

fn history(history: &History) -> outline::History {
    outline::History {
        name: history.name.clone(),
        label: history.label.clone(),
        parent: history.parent,
        deep: history.deep,
        default: history.default.clone(),
    }
}

fn rule(rule: &Rule) -> outline::Rule {
    outline::Rule {
        state: rule.state,
        text: rule.text.clone(),
        label: rule.label.clone(),
        is_plain_block: matches!(rule.keyword.as_str(), "execute" | "run" | "async"),
        takes_error: rule.keyword == "on_error",
        steps: Vec::new(),
    }
}

fn edge(edge: &Edge) -> outline::Edge {
    outline::Edge {
        rule: edge.rule,
        text: edge.text.clone(),
        kind: Some(match edge.kind.as_str() {
            "reenter" => Move::Reenter,
            "push" => Move::Push,
            "clear_to" => Move::ClearTo,
            "pop" => Move::Pop,
            "back" => Move::Back,
            _ => Move::To,
        }),
        targets: edge.targets.clone(),
    }
}
