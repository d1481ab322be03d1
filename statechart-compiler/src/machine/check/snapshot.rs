//! `#[snapshot]`, and the `#[serde(..)]` attributes that go with it.

use proc_macro2::Span;

use crate::Options;
use crate::errors::Errors;
use crate::machine::chart::{Attributes, Chart};
use crate::sorted::SortedMap;

const NEEDS_SNAPSHOT: &str =
    "`#[serde(..)]` says how a machine is saved; put `#[snapshot]` on the machine";

/// Each state and history: its key in a save, where it is declared, and its attributes.
fn named(chart: &Chart) -> impl Iterator<Item = (&str, Span, &Attributes)> {
    let states = chart
        .states
        .iter()
        .skip(1)
        .map(|it| (&*it.path, it.name.span(), &it.attributes));
    states.chain(
        chart
            .histories
            .iter()
            .map(|it| (&*it.path, it.name.span(), &it.attributes)),
    )
}

pub(super) fn snapshot_without_feature(chart: &Chart, options: &Options, errors: &mut Errors) {
    if let Some(span) = chart.header.snapshot.filter(|_| !options.serde) {
        errors.at(
            span,
            "`#[snapshot]` needs the feature `serde` of statechart-runtime; turn it on",
        );
    }
}

pub(super) fn misplaced_serde_attributes(chart: &Chart, errors: &mut Errors) {
    let is_serde = |attribute: &&syn::Attribute| attribute.path().is_ident("serde");
    for attribute in chart.header.attributes.iter().filter(is_serde) {
        let message =
            "a machine's saved format is fixed; put `#[serde(..)]` on its data, states or events";
        errors.over(attribute, message);
    }
    if chart.header.snapshot.is_some() {
        return;
    }
    let data = chart.states.iter().flat_map(|state| &state.data);
    for attribute in data
        .flat_map(|datum| &datum.field.attributes)
        .filter(is_serde)
    {
        errors.over(attribute, NEEDS_SNAPSHOT);
    }
    for alias in named(chart).flat_map(|(_, _, attributes)| &attributes.aliases) {
        errors.at(alias.span(), NEEDS_SNAPSHOT);
    }
}

pub(super) fn clashing_aliases(chart: &Chart, errors: &mut Errors) {
    let mut taken: SortedMap<_, _> = named(chart)
        .map(|(key, span, _)| (key.to_owned(), span))
        .collect();
    for alias in named(chart).flat_map(|(_, _, attributes)| &attributes.aliases) {
        if let Some(first) = taken.insert(alias.value(), alias.span()) {
            let remedy = "a name in a save must mean one state, so remove this alias";
            errors.duplicate(first, alias.span(), format!("`{}`", alias.value()), remedy);
        }
    }
}
