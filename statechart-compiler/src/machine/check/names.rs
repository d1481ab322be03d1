//! Names that would hide one another.

use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::errors::Errors;
use crate::machine::analysis::is_reserved_for_views;
use crate::machine::chart::{Chart, Parameter, StateId};
use crate::machine::derives;

fn names(parameters: &[Parameter]) -> impl Iterator<Item = &Ident> {
    parameters.iter().map(|parameter| &parameter.name)
}

fn report_clash<'a>(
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
    for (index, view) in header.views.iter().enumerate() {
        report_clash(
            &view.name,
            header.views[..index].iter().map(|view| &view.name),
            errors,
        );
    }
    for (id, state) in chart.states.enumerate() {
        if state.data.is_empty() {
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
    }
}

/// The arguments of `update` and of each view, if that method runs code of `state` or a descendant.
fn arguments_seen_within(chart: &Chart, state: StateId) -> impl Iterator<Item = &Ident> {
    let within = [state].into_iter().chain(chart.descendants(state));
    let within = within.map(|state| &chart.states[state]);
    let mut rules = within.clone().flat_map(|state| &state.rules);
    let is_updated = rules.any(|&rule| chart.rules[rule].is_updated());
    let views = (chart.header.views.iter().enumerate())
        .filter(move |(view, _)| within.clone().any(|state| state.views.contains_key(view)));
    (names(&chart.header.update).filter(move |_| is_updated))
        .chain(views.flat_map(|(_, view)| names(&view.parameters)))
}

pub(super) fn reserved_view_names(chart: &Chart, errors: &mut Errors) {
    for view in &chart.header.views {
        if is_reserved_for_views(&view.name) {
            let message = format!(
                "`{}` is a word or a method of every machine; give the view another name",
                view.name
            );
            errors.at(view.name.span(), message);
        }
    }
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
