//! The constant that tells the runtime a machine's names, and what a save is checked against.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use crate::machine::chart::{Amount, Code, StateId, Time};
use crate::machine::check::{StackNeeds, stack_needs};
use crate::machine::emit::{Emitter, only_if};

impl Emitter<'_> {
    pub(super) fn schema(&self) -> TokenStream {
        let (chart, plan) = (self.chart, self.plan);
        let (layers, deferred) = (plan.layers.unwrap_or(1), plan.deferred);
        let expects_faults = chart.header.stack.is_some() || chart.on_fault.is_some();
        let needs = match plan.layers {
            Some(layers) if !expects_faults => stack_needs(chart, layers),
            _ => Vec::new(),
        };
        let states =
            (0..chart.states.len()).map(|state| self.state_schema(state, needs.get(state)));
        let histories = chart.histories.iter().map(|history| {
            let (name, aliases) = (history.name.unraw().to_string(), &history.attributes.aliases);
            let (parent, deep) = (history.parent, history.deep);
            quote!(__snapshot::HistorySchema { name: #name, aliases: &[#(#aliases),*], parent: #parent, deep: #deep })
        });
        let can_be_unstarted = chart.header.new.is_none();
        quote!(__snapshot::Schema {
            states: &[#(#states),*],
            histories: &[#(#histories),*],
            layers: #layers,
            deferred: #deferred,
            can_be_unstarted: #can_be_unstarted,
        })
    }

    fn state_schema(&self, state: StateId, needs: Option<&StackNeeds>) -> TokenStream {
        let (chart, plan) = (self.chart, &self.plan.states[state]);
        let flags = [
            (
                self.plan.storage.records.contains_key(&state),
                quote!(has_record: true,),
            ),
            (plan.keeps_previous, quote!(keeps_previous: true,)),
            (plan.hears_done, quote!(hears_done: true,)),
        ];
        let flags = flags
            .into_iter()
            .map(|(is_set, flag)| only_if(is_set, || flag));
        let back = chart.back_targets.get(&state).map(|targets| {
            let can_restart = chart.lacking(&chart.back_to_initial(state).1, None).is_none();
            quote!(back: __Some(__snapshot::Back { targets: &[#(#targets),*], can_restart: #can_restart }),)
        });
        let needs = needs.map(|StackNeeds { pops, pushes }| quote!(pops: #pops, pushes: #pushes,));
        let (aliases, timers) = (
            &chart.states[state].attributes.aliases,
            self.timer_schemas(state),
        );
        quote!(__snapshot::StateSchema {
            aliases: &[#(#aliases),*], timers: &[#timers], #(#flags)* #back #needs ..__snapshot::StateSchema::PLAIN
        })
    }

    fn timer_schemas(&self, state: StateId) -> TokenStream {
        let mut counts = BTreeMap::new();
        let timers = self.timed_rules(state).into_iter().filter_map(|rule| {
            let (time, is_periodic) = (self.chart.rules[rule].time()?, self.is_periodic(rule));
            let mut name = timer_name(is_periodic, time);
            let count = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if count > 1 {
                name = format!("{name} #{count}");
            }
            let amount = match &time.amount {
                Amount::Frames(frames) => quote!(__Some(__snapshot::Time::Frames(#frames))),
                Amount::Duration(duration) => {
                    let duration = duration.expression();
                    quote!(__Some(__snapshot::Time::Duration(#duration)))
                }
                Amount::Computed(_) => quote!(__None),
            };
            Some(quote!(__snapshot::TimerSchema { name: #name, is_periodic: #is_periodic, amount: #amount },))
        });
        timers.collect()
    }
}

/// Saves hold these names, so they may never change. One does not depend on how its time is spelt.
fn timer_name(is_periodic: bool, time: &Time<Code>) -> String {
    const SECOND: u128 = 1_000_000_000;
    let keyword = if is_periodic { "every" } else { "after" };
    match (time.constant(), time.in_frames) {
        (None, true) => format!("{keyword} (..) frames"),
        (None, false) => format!("{keyword} (..)"),
        (Some(frames), true) => format!("{keyword} {frames} frames"),
        (Some(nanos), false) => {
            let seconds = format!("{}.{:09}", nanos / SECOND, nanos % SECOND);
            format!(
                "{keyword} {}s",
                seconds.trim_end_matches('0').trim_end_matches('.')
            )
        }
    }
}
