//! The constant that tells the runtime a machine's names, and what a save is checked against.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::data;
use crate::machine::analysis::StackNeeds;
use crate::machine::chart::{History, ROOT, StateId};
use crate::machine::emit::base::{Context, only_if};
use crate::machine::plan::Memo;
use crate::machine::plan::save::{Part, Save, SavedTimer};
use crate::machine::plan::saved_data::{Fallback, SavedDatum};
use crate::saving::name_hash;

pub fn schema(cx: &Context, plan: &Save) -> TokenStream {
    let states = cx.chart.states.ids().map(|id| state(cx, plan, id));
    let histories = cx.chart.histories.iter().map(|History { path, attributes, parent, deep, .. }| {
        let aliases = &attributes.aliases;
        quote!(__snapshot::HistorySchema { name: #path, aliases: &[#(#aliases),*], parent: #parent, deep: #deep })
    });
    let layers = cx.plan.layout.layers.unwrap_or(1);
    let deferred = cx.plan.layout.deferred;
    let has_spare_slot = cx.plan.layout.deferred_slots > deferred;

    let can_be_unstarted = cx.chart.header.new.is_none();
    // The outermost map of formats 1 and 2 has these keys.
    let name = &cx.chart.states[ROOT].path;
    let is_taken = "version status last root layers history offers done_next"
        .split(' ')
        .any(|key| key == name);
    let key = format!("3{name}{}", if is_taken { "_" } else { "" });
    let left_when_done = &plan.left_when_done;
    let keeps = |state, memo| cx.plan.layout.keeps(state, memo);
    let remembering = cx
        .chart
        .state_ids()
        .filter(|&state| keeps(state, Memo::Previous) || keeps(state, Memo::Back));
    let with_on_changed = cx.plan.changes.keys();
    let (hears_done, has_runs) = (!cx.plan.layout.hearing_done.is_empty(), !cx.runs.is_empty());
    quote!(__snapshot::Schema {
        key: #key,
        hears_done: #hears_done,
        has_runs: #has_runs,
        left_when_done: &[#(#left_when_done),*],
        remembering: &[#(#remembering),*],
        with_on_changed: &[#(#with_on_changed),*],
        states: &[#(#states),*],
        histories: &[#(#histories),*],
        layers: #layers,
        deferred: #deferred,
        has_spare_slot: #has_spare_slot,
        can_be_unstarted: #can_be_unstarted,
    })
}

fn state(cx: &Context, plan: &Save, state: StateId) -> TokenStream {
    let layout = &cx.plan.layout;
    let (own, saved) = (&cx.chart.states[state], &plan.states[state]);
    let flags = [
        (quote!(has_record), layout.records.of.contains_key(&state)),
        (quote!(run_completes), saved.run_completes),
        (quote!(has_machine), own.inner.is_some()),
        (quote!(keeps_previous), layout.keeps(state, Memo::Previous)),
        (quote!(hears_done), layout.hearing_done.contains(&state)),
        (quote!(has_on_load), cx.plan.loads.contains_key(&state)),
        (
            quote!(has_blocks),
            own.enter.is_some() || own.exit.is_some(),
        ),
    ];
    let flags = flags
        .into_iter()
        .filter_map(|(flag, is_set)| is_set.then_some(flag));
    let back = cx.plan.procedures.backs.get(&state).map(|(_, can_restart)| {
        let targets = &cx.chart.back_targets[&state];
        quote!(back: __Some(__snapshot::Back { targets: &[#(#targets),*], can_restart: #can_restart }),)
    });
    let needs = plan.stack_needs.as_ref().map(|needs| &needs[state]);
    let needs = needs.map(|StackNeeds { pops, pushes }| quote!(pops: #pops, pushes: #pushes,));
    let data = only_if(!saved.data.is_empty(), || {
        let (data, keys) = (saved.data.iter().map(datum), data::keys(cx, state));
        let old = if saved.parts.contains(&Part::OldData) {
            quote!(Whole)
        } else {
            quote!(Fields(#keys))
        };
        quote!(data: &[#(#data),*], old_data: __snapshot::OldData::#old,)
    });
    let (aliases, leaves) = (&own.attributes.aliases, &saved.default_leaves);
    let timers = saved.timers.iter().map(|it| timer(cx, it));
    quote!(__snapshot::StateSchema {
        aliases: &[#(#aliases),*], timers: &[#(#timers),*], default_leaves: &[#(#leaves),*], #(#flags: true,)* #data #back #needs
        ..__snapshot::StateSchema::PLAIN
    })
}

fn datum(
    SavedDatum {
        names,
        may_be_missing,
        fallback,
        ..
    }: &SavedDatum,
) -> TokenStream {
    let hashes = names.iter().map(|name| name_hash(name));
    let fallback = match fallback {
        Fallback::Default(_) => quote!(Default),
        Fallback::Let => quote!(Let),
        Fallback::None => quote!(None),
        Fallback::Parameter => quote!(Parameter),
    };
    quote!(__snapshot::DatumSchema { names: &[#((#names, #hashes)),*], fallback: __snapshot::Fallback::#fallback, may_be_missing: #may_be_missing })
}

fn timer(
    cx: &Context,
    SavedTimer {
        rule,
        id,
        key,
        old_key,
        always_leaves,
        ..
    }: &SavedTimer,
) -> TokenStream {
    let rule = &cx.chart.rules[*rule];
    let option =
        |value: Option<TokenStream>| value.map_or(quote!(__None), |value| quote!(__Some(#value)));
    let amount = option(
        rule.time()
            .and_then(|time| time.constant())
            .map(|amount| (amount as u64).into_token_stream()),
    );
    let name = option(
        rule.attributes
            .rename
            .as_ref()
            .map(ToTokens::to_token_stream),
    );
    let aliases = &rule.attributes.aliases;
    quote!(__snapshot::TimerSchema {
        id: #id, key: #key, old_key: #old_key, name: #name, aliases: &[#(#aliases),*], amount: #amount, always_leaves: #always_leaves,
    })
}
