//! The constant that tells the runtime a machine's names, and what a save is checked against.

use proc_macro2::TokenStream;
use quote::quote;

use super::data;
use crate::machine::analysis::StackNeeds;
use crate::machine::chart::{Amount, History, StateId};
use crate::machine::emit::base::{Context, only_if};
use crate::machine::plan::Memo;
use crate::machine::plan::save::{Part, Save, SavedTimer};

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
    quote!(__snapshot::Schema {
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
    let flags = [
        only_if(
            plan.states[state].needs_version_2,
            || quote!(needs_version_2: true,),
        ),
        only_if(
            layout.records.of.contains_key(&state),
            || quote!(has_record: true,),
        ),
        only_if(
            layout.keeps(state, Memo::Previous),
            || quote!(keeps_previous: true,),
        ),
        only_if(
            layout.hearing_done.contains(&state),
            || quote!(hears_done: true,),
        ),
    ];
    let back = cx.plan.procedures.backs.get(&state).map(|(_, can_restart)| {
        let targets = &cx.chart.back_targets[&state];
        quote!(back: __Some(__snapshot::Back { targets: &[#(#targets),*], can_restart: #can_restart }),)
    });
    let needs = plan.stack_needs.as_ref().map(|needs| &needs[state]);
    let needs = needs.map(|StackNeeds { pops, pushes }| quote!(pops: #pops, pushes: #pushes,));
    let parts = plan.states[state]
        .parts
        .iter()
        .map(|&it| part(cx, state, it));
    let aliases = &cx.chart.states[state].attributes.aliases;
    let timers = plan.states[state].timers.iter().map(|it| timer(cx, it));
    quote!(__snapshot::StateSchema {
        aliases: &[#(#aliases),*], timers: &[#(#timers),*], #(#flags)* #(#parts)* #back #needs
        ..__snapshot::StateSchema::PLAIN
    })
}

/// The field of a `StateSchema` that says that the state has `part`.
fn part(cx: &Context, state: StateId, part: Part) -> Option<TokenStream> {
    Some(match part {
        Part::Field(0) => {
            let keys = data::keys(cx, state);
            quote!(data: __snapshot::DataSchema::Fields(#keys),)
        }
        Part::Field(_) => return None,
        Part::Machine => quote!(has_machine: true,),
        Part::Data => quote!(data: __snapshot::DataSchema::Whole,),
        Part::Run(_) => {
            let shape = &cx.runs.get(&state)?.shape;
            quote!(run: __Some(#shape),)
        }
    })
}

fn timer(
    cx: &Context,
    SavedTimer {
        rule,
        name,
        is_periodic,
    }: &SavedTimer,
) -> TokenStream {
    let amount = match cx.chart.rules[*rule].time().map(|time| &time.amount) {
        Some(Amount::Frames(frames)) => quote!(__Some(__snapshot::Time::Frames(#frames))),
        Some(Amount::Duration(duration)) => {
            let duration = duration.expression();
            quote!(__Some(__snapshot::Time::Duration(#duration)))
        }
        _ => quote!(__None),
    };
    quote!(__snapshot::TimerSchema { name: #name, is_periodic: #is_periodic, amount: #amount })
}
