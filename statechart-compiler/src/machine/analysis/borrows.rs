//! What a piece of an async machine's code has to itself.

use std::ptr;

use proc_macro2::Ident;

use super::data_in_scope;
use crate::machine::chart::{Chart, Code, StateId};

/// The `&mut` parameters and the data that `code` names, less those that a future waiting beside it names too.
pub(crate) fn exclusive_borrows<'a>(chart: &'a Chart, code: &Code) -> Vec<&'a Ident> {
    let header = &chart.header;
    let is_it = |other: &Code| ptr::eq(other, code);
    let owner = chart.rules_of(code.state).find(|&(id, rule)| {
        let clauses = rule.chain.iter().map(|clause| &clause.value);
        chart
            .body_codes(id)
            .into_iter()
            .chain(&rule.guard)
            .chain(clauses)
            .any(is_it)
    });
    let owner = owner.map(|(_, rule)| rule);
    let bound = owner.into_iter().flat_map(|rule| {
        rule.any_pattern()
            .into_iter()
            .flat_map(|it| &it.bindings)
            .chain(&rule.bindings)
    });
    let bound = Vec::from_iter(bound);

    let waits = chart
        .rules_of(code.state)
        .any(|(_, rule)| rule.awaited().is_some_and(is_it));
    let beside = chart
        .rules
        .iter()
        .filter(|_| waits)
        .filter_map(|rule| rule.awaited());
    let beside = Vec::from_iter(
        beside.filter(|other| !is_it(other) && can_both_be_active(chart, code.state, other.state)),
    );

    let of_update = header
        .update
        .iter()
        .filter(|_| owner.is_some_and(|rule| rule.is_updated()));
    let parameters = header
        .context
        .iter()
        .chain(of_update)
        .filter(|it| it.is_exclusive_reference())
        .map(|it| &it.name);
    let data = data_in_scope(chart, code.state, &[code])
        .into_iter()
        .map(|(_, name)| name);
    let is_own =
        |name: &&Ident| !bound.contains(name) && !beside.iter().any(|other| other.mentions(name));
    parameters
        .chain(data)
        .filter(|name| code.mentions(name))
        .filter(is_own)
        .collect()
}

pub(crate) fn can_both_be_active(chart: &Chart, a: StateId, b: StateId) -> bool {
    let common = chart.ancestry(a).find(|&state| chart.contains(state, b));
    common.is_some_and(|common| common == a || common == b || chart.is_parallel(common))
}
