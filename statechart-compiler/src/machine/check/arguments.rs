//! Whether each state gets its data, and each `take!` may have it.

use proc_macro2::Span;
use quote::ToTokens;

use crate::errors::Errors;
use crate::machine::chart::{Body, Chart, Destination, Entry, Node, ROOT, StateId, Target};

/// `Name(socket, size)`
fn with_parameters(chart: &Chart, state: StateId) -> String {
    let state = &chart.states[state];
    let names: Vec<_> = state
        .parameters()
        .map(|parameter| parameter.name.to_token_stream().to_string())
        .collect();
    format!("{}({})", state.path, names.join(", "))
}

pub(super) fn wrong_arguments(chart: &Chart, errors: &mut Errors) {
    for (id, edge) in chart.edges.enumerate() {
        if let (Some(destination), Some((_, entries))) =
            (edge.target.destination(), chart.domain_and_entries(id))
        {
            check_destination(chart, destination, &entries, errors);
        }
    }
    for (id, state) in chart.states.enumerate() {
        if let Some(initial) = &state.initial {
            check_destination(chart, initial, &chart.default_entries(id), errors);
        }
    }
    for (id, history) in chart.histories.enumerate() {
        if let Some(default) = &history.default {
            check_destination(chart, default, &chart.history_fallback(id), errors);
        }
    }
    if let Some(state) = chart.missing_arguments(&[Entry::Default(ROOT)], None) {
        report_default_entry(chart, state, chart.states[state].name.span(), errors);
    }
}

fn check_destination(
    chart: &Chart,
    destination: &Destination,
    entries: &[Entry],
    errors: &mut Errors,
) {
    for given in &destination.arguments {
        let name = &chart.states[given.state].name;
        let (wanted, count) = (
            chart.states[given.state].parameters().count(),
            given.values.len(),
        );
        let message = if !entries.contains(&Entry::State(given.state)) {
            format!(
                "`{name}` stays active in this transition and keeps its data; remove `in {name}(..)`"
            )
        } else if wanted == 0 {
            format!("`{name}` has no parameters; remove the parentheses")
        } else if wanted != count {
            let (plural, form) = (
                if wanted == 1 { "" } else { "s" },
                with_parameters(chart, given.state),
            );
            format!("`{name}` takes {wanted} argument{plural}, not {count}; write `{form}`")
        } else {
            continue;
        };
        errors.at(given.span, message);
    }
    for entry in entries {
        let Some(state) = chart.missing_arguments(&[*entry], Some(destination)) else {
            continue;
        };
        let (name, form) = (&chart.states[state].name, with_parameters(chart, state));
        if destination.nodes.contains(&Node::State(state)) {
            errors.at(
                destination.span,
                format!("`{name}` needs its arguments; write `{form}`"),
            );
        } else if destination
            .nodes
            .iter()
            .any(|&node| chart.is_below(node, state))
        {
            let message = format!(
                "this also enters `{name}`, which needs its arguments; add `in {form}` after the target"
            );
            errors.at(destination.span, message);
        } else {
            report_default_entry(chart, state, destination.span, errors);
        }
    }
}

fn report_default_entry(chart: &Chart, state: StateId, span: Span, errors: &mut Errors) {
    if chart.skipped.contains("initial") {
        return;
    }
    let (name, form) = (&chart.states[state].name, with_parameters(chart, state));
    let parent = &chart.states[chart.states[state].parent].name;
    errors.at(span, format!("`{name}` is entered by default and needs its arguments; write `initial {form};` in `{parent}`"));
}

pub(super) fn history_of_parameters(chart: &Chart, errors: &mut Errors) {
    for (id, history) in chart.histories.enumerate() {
        let lacking = chart
            .recallable(id)
            .into_iter()
            .find_map(|state| chart.missing_arguments(&Entry::by_default(state), None));
        if let Some(state) = lacking {
            let message = format!(
                "a history restores no data, so it cannot enter `{}`, which has parameters; keep that data in a `let` or in `{}`",
                chart.states[state].name, chart.states[history.parent].name
            );
            errors.at(history.name.span(), message);
        }
    }
}

pub(super) fn back_to_parameters(chart: &Chart, errors: &mut Errors) {
    let backs = || {
        chart
            .edges
            .iter()
            .filter(|edge| matches!(edge.target, Target::Back))
    };
    let initial = if backs().next().is_some() {
        chart.initial_states()
    } else {
        return;
    };
    for edge in backs() {
        let remembered = chart.back_targets[&edge.source].iter();
        let mut entries: Vec<Entry> = remembered.copied().flat_map(Entry::by_default).collect();
        if initial.contains(&edge.source) {
            entries.extend(chart.back_to_initial(edge.source).1);
        }
        if let Some(state) = chart.missing_arguments(&entries, None) {
            let message = format!(
                "`back` can lead to `{}` from here, but has no arguments for it; name the target, or use `push` and `pop`, which keep data",
                chart.states[state].name
            );
            errors.at(edge.span, message);
        }
    }
}

pub(super) fn take_of_data_that_stays(chart: &Chart, errors: &mut Errors) {
    for (id, edge) in chart.edges.enumerate() {
        let target = &edge.target;
        let action = match &chart.rules[edge.rule].body {
            Body::Arrow { action, .. } => action.as_ref(),
            _ => None,
        };
        let values = target
            .destination()
            .into_iter()
            .flat_map(Destination::values);
        for (name, owner) in action
            .into_iter()
            .chain(values)
            .flat_map(|code| &code.takes)
        {
            let stays_inside = |domain: StateId| chart.contains(*owner, domain);
            let stays = match target {
                Target::Push(_) => true,
                Target::Pop | Target::ClearTo(_) => *owner == ROOT,
                Target::To { .. } => chart
                    .domain_and_entries(id)
                    .is_some_and(|(domain, _)| stays_inside(domain)),
                Target::Back => chart
                    .back_domains(edge.source)
                    .into_iter()
                    .chain([chart.back_to_initial(edge.source).0])
                    .any(stays_inside),
                Target::Broken => false,
            };
            if stays {
                let message = format!(
                    "`{name}` belongs to `{}`, which this transition does not exit; clone it, or leave a value in its place with `core::mem::take`",
                    chart.states[*owner].name
                );
                errors.at(name.span(), message);
            }
        }
    }
}
