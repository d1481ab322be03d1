//! The two warnings.

use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use crate::errors::Errors;
use crate::machine::analysis::reachable;
use crate::machine::chart::{Chart, Events, ROOT, StateId};

/// The warnings are uses of deprecated items, so rustc's own `allow(unused)` does not reach them.
pub(super) fn allows_unused<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> bool {
    attributes
        .into_iter()
        .filter(|attribute| attribute.path().is_ident("allow"))
        .filter_map(|attribute| {
            attribute
                .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                .ok()
        })
        .flatten()
        .any(|lint| lint.path().is_ident("unused") || lint.path().is_ident("dead_code"))
}

pub(super) fn unreachable_states(chart: &Chart, errors: &mut Errors) {
    // As with rustc's dead code, what an allowed state leads to is in use: `start_in` can begin there.
    let is_allowed = |&state: &StateId| {
        allows_unused(
            chart
                .ancestry(state)
                .flat_map(|state| &chart.states[state].attributes.lints),
        )
    };
    let is_reached = reachable(chart, chart.state_ids().filter(is_allowed));
    for (id, state) in chart.states.enumerate() {
        if !is_reached[id] && is_reached[state.parent] {
            let message = format!(
                "state `{}` cannot be reached; add a transition to it, or `#[allow(unused)]`",
                state.name
            );
            errors.warn(state.name.span(), message);
        }
    }
}

pub(super) fn untaken_events(chart: &Chart, errors: &mut Errors) {
    let Some(Events::Declared {
        attributes,
        variants,
        ..
    }) = &chart.header.events
    else {
        return;
    };
    let inner_machines = || chart.states.iter().filter_map(|state| state.inner.as_ref());
    let arms = inner_machines()
        .flat_map(|inner| inner.arms())
        .map(|arm| &arm.pattern);
    let patterns = chart
        .rules
        .iter()
        .filter_map(|rule| rule.pattern())
        .chain(arms);
    let alternatives = patterns.flat_map(|pattern| &pattern.alternatives);
    let taken: crate::sorted::SortedSet<_> =
        alternatives.map(|alternative| alternative.event).collect();
    if taken.contains(&None)
        || inner_machines().any(|inner| inner.takes_all_events())
        || allows_unused(
            attributes
                .iter()
                .chain(&chart.states[ROOT].attributes.lints),
        )
    {
        return;
    }
    for (event, variant) in variants.iter().enumerate() {
        if !taken.contains(&Some(event)) && !allows_unused(&variant.attrs) {
            let name = &variant.ident;
            errors.warn(
                name.span(),
                format!("no rule takes the event `{name}`; add `on {name}`, or `#[allow(unused)]`"),
            );
        }
    }
}
