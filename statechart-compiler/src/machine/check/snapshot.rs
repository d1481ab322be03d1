//! `#[snapshot]`, and the `#[serde(..)]` attributes that go with it.

use proc_macro2::Span;

use crate::Options;
use crate::errors::Errors;
use crate::machine::chart::{Attributes, Body, Chart, ROOT, Rule, Target, Trigger};
use crate::saving;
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
    if chart.header.snapshot.is_some() {
        return;
    }
    let data = chart.states.iter().flat_map(|state| &state.data);
    let attributes = data.flat_map(|datum| &datum.field.attributes);
    for attribute in attributes.filter(|it| it.path().is_ident("serde")) {
        errors.over(attribute, NEEDS_SNAPSHOT);
    }
    let of_rules = chart.rules.iter().map(|rule| &rule.attributes);
    let of_states = named(chart).map(|(_, _, attributes)| attributes);
    for name in of_states
        .chain(of_rules)
        .chain([&chart.states[ROOT].attributes])
        .flat_map(saved_names)
    {
        errors.at(name.span(), NEEDS_SNAPSHOT);
    }
}

#[cfg(feature = "serde")]
pub(super) fn static_references(chart: &Chart, errors: &mut Errors) {
    if chart.header.snapshot.is_none() {
        return;
    }
    let is_plain = |attributes: &[syn::Attribute]| {
        let written = attributes.iter().filter(|it| it.path().is_ident("serde"));
        let mut options = written.flat_map(|it| saving::arguments(&it.meta)).flatten();
        let ways = [
            "skip",
            "skip_deserializing",
            "with",
            "deserialize_with",
            "borrow",
        ];
        !options.any(|it| ways.iter().any(|way| it.path().is_ident(way)))
    };
    let data = chart.states.iter().flat_map(|state| &state.data);
    let data = data.map(|datum| (&datum.field.attributes, &datum.field.ty));
    let defers = chart.rules.iter().any(|it| matches!(it.body, Body::Defer));
    let events = chart.header.event_variants().unwrap_or_default().iter();
    let events = events.filter(|event| defers && is_plain(&event.attrs));
    let payloads = events
        .flat_map(|event| &event.fields)
        .map(|it| (&it.attrs, &it.ty));
    for (_, ty) in data
        .chain(payloads)
        .filter(|(attributes, _)| is_plain(attributes))
    {
        saving::refuse_static_references(ty, ", or leave it out with `#[serde(skip)]`", errors);
    }
}

fn saved_names(attributes: &Attributes) -> impl Iterator<Item = &syn::LitStr> {
    attributes.rename.iter().chain(&attributes.aliases)
}

pub(super) fn misused_load_rules(chart: &Chart, errors: &mut Errors) {
    let is_saved = chart.header.snapshot.is_some() || chart.configuration.may_be_saved;
    for rule in chart
        .rules
        .iter()
        .filter(|it| matches!(it.trigger, Trigger::OnChanged | Trigger::OnLoad))
    {
        let keyword = &rule.keyword;
        if !is_saved {
            errors.at(
                keyword.span(),
                format!("`{keyword}` runs only after a load; put `#[snapshot]` on the machine"),
            );
        }
        let is_on_changed = |rule: &&Rule| matches!(rule.trigger, Trigger::OnChanged);
        let mut own = chart.rules_of(rule.state).map(|(_, rule)| rule);
        if let Some(first) = own
            .find(is_on_changed)
            .filter(|first| is_on_changed(&rule) && !std::ptr::eq(*first, rule))
        {
            errors.duplicate(
                first.keyword.span(),
                keyword.span(),
                "`on_changed`",
                "keep one",
            );
        } else if let Some(guard) = &rule.guard {
            let message = "`on_changed` takes no guard, since the state cannot stay; to choose, go to a state that has `always` rules";
            errors.over(&guard.written, message);
        } else if let Body::Arrow { edge, .. } = rule.body
            && let Target::Push(_) = chart.edges[edge].target
        {
            let message =
                "`on_changed` must leave its state, which `push` would only cover; remove `push`";
            errors.at(chart.edges[edge].span, message);
        }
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
    for state in chart.states.ids() {
        let names = chart
            .rules_of(state)
            .flat_map(|(_, rule)| saved_names(&rule.attributes));
        saving::check_distinct(names, "timer", errors);
    }
}
