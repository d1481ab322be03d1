//! Names that would hide one another.

use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::errors::Errors;
use crate::machine::chart::{Body, Chart, Parameter, State, StateId};
use crate::machine::derives;

fn names(parameters: &[Parameter]) -> impl Iterator<Item = &Ident> {
    parameters.iter().map(|parameter| &parameter.name)
}

pub(super) fn report_clash<'a>(
    name: &Ident,
    mut earlier: impl Iterator<Item = &'a Ident>,
    errors: &mut Errors,
) {
    if let Some(first) = earlier.find(|first| first.unraw() == name.unraw()) {
        errors.duplicate(
            first.span(),
            name.span(),
            format!("`{name}`"),
            "one would hide the other, so rename one",
        );
    }
}

/// A block sees the context, its method's arguments and the data of its state and ancestors. Only
/// an argument of `new` may be hidden, by the data that is made from it.
pub(super) fn clashing_names(chart: &Chart, errors: &mut Errors) {
    let header = &chart.header;
    for (id, state) in chart.states.enumerate() {
        if declared_by(state).next().is_none() {
            continue;
        }
        let above = chart
            .ancestry(id)
            .skip(1)
            .flat_map(|ancestor| &chart.states[ancestor].data);
        let in_scope: Vec<_> = names(&header.context)
            .chain(arguments_seen_within(chart, id))
            .chain(above.map(|datum| &datum.field.name))
            .collect();
        for datum in &state.data {
            report_clash(&datum.field.name, in_scope.iter().copied(), errors);
        }
        if let Some(inner) = &state.inner {
            let data = state.data.iter().map(|datum| &datum.field.name);
            report_clash(&inner.name, in_scope.into_iter().chain(data), errors);
        }
    }
}

/// The arguments of `update` and of each view, if that method runs code of `state` or a descendant.
fn arguments_seen_within(chart: &Chart, state: StateId) -> impl Iterator<Item = &Ident> {
    let within = [state].into_iter().chain(chart.descendants(state));
    let within = within.map(|state| &chart.states[state]);
    let mut rules = within.clone().flat_map(|state| &state.rules);
    let is_updated = rules.any(|&rule| chart.rules[rule].is_updated())
        || within.clone().any(|state| state.inner.is_some());
    let has_view = |state: &State, view| {
        state.views.contains_key(&view)
            || state
                .inner
                .as_ref()
                .is_some_and(|inner| inner.views.contains_key(&view))
    };
    let views = (chart.header.views.iter().enumerate())
        .filter(move |(view, _)| within.clone().any(|state| has_view(state, *view)));
    (names(&chart.header.update).filter(move |_| is_updated))
        .chain(views.flat_map(|(_, view)| names(&view.parameters)))
}

/// An action runs after the exits, when what the rule's condition has bound is gone.
pub(super) fn bindings_in_actions(chart: &Chart, errors: &mut Errors) {
    for rule in &chart.rules {
        let Body::Arrow {
            action: Some(action),
            ..
        } = &rule.body
        else {
            continue;
        };
        // Where the action has a variable of its own and nothing else has that name, rustc can tell.
        let names_something_else = |name: &Ident| {
            let states = chart.ancestry(rule.state).map(|state| &chart.states[state]);
            let payload = rule
                .pattern()
                .or(rule.error_pattern())
                .into_iter()
                .flat_map(|it| &it.bindings);
            let mut others = names(&chart.header.context)
                .chain(names(&chart.header.update))
                .chain(payload)
                .chain(states.flat_map(declared_by));
            others.any(|other| other.unraw() == name.unraw())
        };
        for name in &rule.bindings {
            if action.mentions(name) && (!action.declares(name) || names_something_else(name)) {
                let message = format!(
                    "an action runs after the state is exited, so it cannot use `{name}`; write a \
                     plain block that ends in `goto!(..)`"
                );
                errors.at(action.span, message);
            }
        }
    }
}

/// The names of a state's data and of its inner machine.
fn declared_by(state: &State) -> impl Iterator<Item = &Ident> {
    let data = state.data.iter().map(|datum| &datum.field.name);
    data.chain(state.inner.iter().map(|inner| &inner.name))
}

pub(super) fn serde_without_snapshot(chart: &Chart, errors: &mut Errors) {
    for attribute in &chart.header.attributes {
        derives::filter(&attribute.meta, false, &mut |name| {
            if derives::is_serde(name) {
                let message = format!(
                    "a derived `{name}` would save the machine's internal layout, which changes; write `#[snapshot]` instead"
                );
                errors.at(name.span(), message);
            }
            false
        });
    }
}
