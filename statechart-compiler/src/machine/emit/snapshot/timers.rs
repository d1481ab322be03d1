//! A state's clocks and timers, between its record and the runtime's `Clocks`.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::{RuleId, StateId, Trigger};
use crate::machine::emit::base::Context;
use crate::machine::emit::base::names::local;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::plan::RecordField;
use crate::machine::plan::save::Save;

/// The body of `save_clocks`.
pub fn save(cx: &Context, plan: &Save) -> TokenStream {
    let arms = cx
        .plan
        .layout
        .records
        .of
        .iter()
        .filter_map(|(&state, record)| {
            let fields = Vec::from_iter(record.fields.iter().copied().filter(is_clock));
            let stored = |field: RecordField| fields.contains(&field).then(|| local(state, field));
            let clocks = [RecordField::Frames, RecordField::Elapsed]
                .map(|field| stored(field).map(|local| quote!(__clocks.#field = __Some(*#local);)));
            let timers = plan.states[state].timers.iter().enumerate().filter_map(
                |(index, timer)| {
                    let amount = stored(RecordField::Amount(timer.rule));
                    let progress = match stored(RecordField::Timer(timer.rule)) {
                        Some(local) if timer.is_periodic => quote!(of_every(*#local)),
                        Some(local) => quote!(of_after(*#local)),
                        None if amount.is_some() => quote!(WAITING),
                        None => return None,
                    };
                    let amount = amount.map(|local| quote!(.computed(*#local)));
                    Some(quote!(__clocks.set_timer(#index, __snapshot::Timer::#progress #amount);))
                },
            );
            let ended = stored(RecordField::HasEnded)
                .map(|local| quote!(__clocks.has_ended = __Some(*#local);));
            let bind = access::bind_own(cx, state, fields.iter().copied(), Access::Read);
            (!fields.is_empty()).then(|| quote!(#state => { #bind #(#clocks)* #(#timers)* #ended }))
        });
    quote!(match __state { #(#arms)* _ => {} })
}

fn is_clock(field: &RecordField) -> bool {
    matches!(
        field,
        RecordField::HasEnded
            | RecordField::Frames
            | RecordField::Elapsed
            | RecordField::Timer(_)
            | RecordField::Amount(_)
    )
}

/// The value of a `Timer` field of a record that is being loaded.
pub fn loaded_timer(cx: &Context, plan: &Save, state: StateId, rule: RuleId) -> TokenStream {
    let timer = loaded(plan, state, rule);
    match cx.chart.rules[rule].trigger {
        Trigger::Every(_) => quote!(#timer.every()),
        _ => quote!(#timer.after()),
    }
}

/// The value of an `Amount` field in a record that is being loaded.
pub fn loaded_amount(plan: &Save, state: StateId, rule: RuleId) -> TokenStream {
    let timer = loaded(plan, state, rule);
    quote!(#timer.amount())
}

fn loaded(plan: &Save, state: StateId, rule: RuleId) -> TokenStream {
    let index = plan.states[state]
        .timers
        .iter()
        .position(|timer| timer.rule == rule);
    quote!(__clocks.timer(#index))
}
