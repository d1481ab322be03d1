//! Mistakes in the use of `push` and `pop`.

use crate::errors::Errors;
use crate::machine::analysis::StackDepth;
use crate::machine::chart::{Chart, Node, ROOT, Recall, StateId, Target};
use crate::sorted::SortedSet;

pub(super) fn push_of_inner_state(chart: &Chart, errors: &mut Errors) {
    for edge in &chart.edges {
        let Target::Push(destination) = &edge.target else {
            continue;
        };
        let first = destination.nodes[0];
        let scene = chart.child_toward(ROOT, chart.anchor(first));
        if destination.nodes != [Node::State(scene)] {
            let message = format!(
                "`push` takes one top-level state; push `{}`, whose `initial` says where it begins",
                chart.states[scene].name
            );
            errors.at(destination.span, message);
        }
    }
}

pub(super) fn back_where_push_leads(chart: &Chart, errors: &mut Errors) {
    if chart.back_targets.is_empty() {
        return;
    }
    let pushes = chart
        .edges
        .ids()
        .filter(|&edge| matches!(chart.edges[edge].target, Target::Push(_)));
    let pushed: SortedSet<_> = pushes
        .flat_map(|edge| chart.entered_by(edge, Recall::Anything))
        .collect();
    for edge in chart
        .edges
        .iter()
        .filter(|edge| matches!(edge.target, Target::Back) && pushed.contains(&edge.source))
    {
        let name = &chart.states[edge.source].name;
        errors.at(
            edge.span,
            format!("a `push` leads to `{name}` and exits nothing to go `back` to; use `pop`"),
        );
    }
}

pub(super) fn unbounded_stack(chart: &Chart, depth: &StackDepth, errors: &mut Errors) {
    let names = |way: &Vec<StateId>| {
        let names = way.iter().map(|&leaf| chart.states[leaf].name.to_string());
        Vec::from_iter(names).join(" => ")
    };
    for (edge, way) in &depth.emptying_pops {
        let message = format!(
            "this `pop` could empty the stack, by the path {} => pop; enter its state only by `push`, \
             or declare `stack N;` to make this a fault at run time",
            names(way)
        );
        errors.at(chart.edges[*edge].span, message);
    }
    for (edge, ways) in &depth.recursing_pushes {
        let message = format!(
            "this `push` could recurse, by the path {}; leave the pushed state only by `pop` \
             or `clear_to` and keep this rule out of it, or declare `stack N;` to set a limit",
            Vec::from_iter(ways.iter().map(names)).join(" => push "),
        );
        errors.at(chart.edges[*edge].span, message);
    }
}
