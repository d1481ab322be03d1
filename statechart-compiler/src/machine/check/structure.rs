//! Constructs that have no meaning where they stand.

use crate::errors::Errors;
use crate::machine::chart::{Chart, ROOT, StateKind, Target};
use crate::machine::conditional::Part;

pub(super) fn misplaced_in_finals(chart: &Chart, errors: &mut Errors) {
    for (id, state) in chart
        .states
        .enumerate()
        .filter(|(_, state)| state.kind == StateKind::Final)
    {
        let name = &state.name;
        if !state.children.is_empty() {
            errors.at(
                name.span(),
                format!("a `final` has no states inside; make `{name}` a `state`"),
            );
        }
        if chart.is_parallel(state.parent) {
            let message = format!(
                "a `final` cannot be a region; put `{name}` inside a `state` of this `parallel`"
            );
            errors.at(name.span(), message);
        }
        if chart.is_top_level_final(id) {
            let blocks = [&state.exit, &state.pause, &state.resume]
                .into_iter()
                .flatten()
                .map(|block| block.keyword);
            for span in chart
                .rules_of(id)
                .map(|(_, rule)| rule.keyword.span())
                .chain(blocks)
                .chain(state.inner.iter().map(|inner| inner.keyword.span()))
            {
                let message = format!(
                    "this would never run, since the top-level final `{name}` finishes the machine; remove it, or make `{name}` a `state`"
                );
                errors.at(span, message);
            }
        }
    }
}

pub(super) fn misplaced_scene_parts(chart: &Chart, errors: &mut Errors) {
    let root = &chart.states[ROOT];
    for block in [&root.pause, &root.resume].into_iter().flatten() {
        errors.at(
            block.keyword,
            "the root is shared by all layers and never paused; move this block into a state",
        );
    }
    for state in chart.states.iter().filter(|state| state.parent != ROOT) {
        if let Some(span) = state.attributes.overlay {
            errors.at(
                span,
                "`#[overlay]` describes a whole layer; move it to the top-level state",
            );
        }
    }
}

pub(super) fn derives_without_data(chart: &Chart, errors: &mut Errors) {
    let is_whole = chart.skipped.is_empty() && !chart.configuration.has_removed(Part::Datum);
    for state in chart
        .states
        .iter()
        .filter(|state| is_whole && state.data.is_empty())
    {
        for derive in &state.attributes.derives {
            let message = format!(
                "this derive is for the data of `{}`, which has none; for the enum of states, put \
                 `#[states(derive(..))]` on the machine",
                state.name
            );
            errors.over(derive, message);
        }
    }
}

pub(super) fn reenter_at_root(chart: &Chart, errors: &mut Errors) {
    for edge in &chart.edges {
        if edge.source == ROOT && matches!(edge.target, Target::To { reenter: true, .. }) {
            errors.at(
                edge.span,
                "the root is only exited when the machine finishes; remove `reenter`",
            );
        }
    }
}

/// SCXML restarts all regions for such a transition, which few would expect unasked.
pub(super) fn restart_without_reenter(chart: &Chart, errors: &mut Errors) {
    for edge in &chart.edges {
        let Target::To {
            destination,
            reenter: false,
        } = &edge.target
        else {
            continue;
        };
        let domain = chart.domain(edge.source, &destination.nodes, false);
        let restarted = chart
            .ancestry(edge.source)
            .take_while(|&state| state != domain)
            .find(|&state| {
                chart.is_parallel(state)
                    && destination
                        .nodes
                        .iter()
                        .all(|&node| chart.is_below(node, state))
            });
        if let Some(parallel) = restarted {
            let message = format!(
                "this transition does not stay within one region, so it exits and restarts all of `{}`; \
                 write `reenter` before the target if you mean that, or move the rule into the target's region",
                chart.states[parallel].name
            );
            errors.at(edge.span, message);
        }
    }
}
