//! Taking each state's record apart for a save, and building it from one.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::storage::loading_place;
use crate::machine::emit::names::local;
use crate::machine::emit::scope::{self, Access};
use crate::machine::emit::{Context, public, storage};
use crate::machine::plan::RecordField;
use crate::machine::plan::save::Save;

pub(super) fn save(cx: &Context, plan: &Save) -> TokenStream {
    let write = quote!(write::<__State, __S>(__timers, __memories, __serializer));
    let arms = cx.plan.layout.records.of.iter().map(|(&state, record)| {
        let find = |test: &dyn Fn(RecordField) -> bool| record.fields.iter().copied().find(|&it| test(it)).map(|it| local(state, it));
        let stored = |field: RecordField| find(&|it| it == field);
        let [data, run] = [stored(RecordField::Data), find(&|it| matches!(it, RecordField::Run(_)))]
            .map(|local| local.map_or(quote!(__None::<&()>), |local| quote!(__Some(#local))));
        let [frames, elapsed] = [RecordField::Frames, RecordField::Elapsed]
            .map(|field| stored(field).map_or(quote!(__None), |local| quote!(__Some(*#local))));
        let timers = plan.timers[state].iter().map(|timer| {
            let progress = match stored(RecordField::Timer(timer.rule)) {
                Some(local) if timer.is_periodic => quote!(of_every(*#local)),
                Some(local) => quote!(of_after(*#local)),
                None => quote!(WAITING),
            };
            let amount = stored(RecordField::Amount(timer.rule)).map(|local| quote!(.computed(*#local)));
            quote!(__snapshot::Timer::#progress #amount)
        });
        let bind = scope::bind_own(cx, state, record.fields.iter().copied(), Access::Read);
        quote!(#state => {
            #bind
            __snapshot::Saving { data: #data, run: #run, frames: #frames, elapsed: #elapsed, timers: &[#(#timers),*] }.#write
        })
    });
    quote!(match __state { #(#arms)* _ => __snapshot::Saving::NOTHING.#write })
}

pub(super) fn load(cx: &Context, plan: &Save) -> TokenStream {
    let no_data = quote!(__serde::de::IgnoredAny);
    let arms = cx.plan.layout.records.of.iter().map(|(&state, record)| {
        let has_data = record.fields.contains(&RecordField::Data);
        let data = if has_data {
            public::data_type(cx.chart, state).into_token_stream()
        } else {
            no_data.clone()
        };
        let run = cx
            .runs
            .get(&state)
            .map_or(quote!(()), |run| run.ty.to_token_stream());
        let timers = &plan.timers[state];
        let fields = record.fields.iter().map(|&field| match field {
            RecordField::Holder(holder) => storage::vacant(cx, holder),
            RecordField::Timer(rule) | RecordField::Amount(rule) => {
                let index = timers.iter().position(|timer| timer.rule == rule);
                let part = match field {
                    RecordField::Amount(_) => quote!(amount),
                    _ if index.is_some_and(|index| timers[index].is_periodic) => quote!(every),
                    _ => quote!(after),
                };
                quote!(__record.timers[#index].#part())
            }
            _ => quote!(__record.#field),
        });
        let names = &record.fields;
        let place = loading_place(record.home);
        let variant = storage::record_variant(cx, state);
        let count = timers.len();
        quote!(#state => __source.read::<__State, #data, #run, #count>().map(|__record| {
            #place = #variant { #(#names: #fields),* };
            __record.memories
        }),)
    });
    quote!(match __state {
        #(#arms)*
        _ => __source.read::<__State, #no_data, (), 0>().map(|__record| __record.memories),
    })
}
