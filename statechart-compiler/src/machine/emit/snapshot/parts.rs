//! The parts of each record whose types are the state's own: its data, `run` and inner machine.
//!
//! While a record is loaded they are in a variant of `__Draft`, since its keys come in any order.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::{data, layers, timers};
use crate::machine::chart::StateId;
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, names, types};
use crate::machine::emit::storage;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::generics::Named;
use crate::machine::plan::RecordField;
use crate::machine::plan::save::{Part, Save};

/// The states that have parts.
fn with_parts(plan: &Save) -> impl Iterator<Item = (StateId, &[Part])> {
    let states = plan
        .states
        .enumerate()
        .map(|(id, state)| (id, &state.parts[..]));
    states.filter(|(_, parts)| !parts.is_empty())
}

impl ToTokens for Part {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Field(index) => quote!(__Part::Field(#index)),
            Self::Data => quote!(__Part::Data),
            Self::Run(_) => quote!(__Part::Run),
            Self::Machine => quote!(__Part::Machine),
        });
    }
}

/// The body of `save_part`.
pub fn save(cx: &Context, plan: &Save) -> TokenStream {
    let arms = with_parts(plan).map(|(state, parts)| {
        let mut fields = Vec::from_iter(parts.iter().map(|part| part.field()));
        fields.dedup();
        let bind = access::bind_own(cx, state, fields, Access::Read);
        let write = choose(parts.iter().map(|&part| {
            let local = local(state, part.field());
            let write = match part {
                Part::Field(index) => {
                    let name = &cx.chart.states[state].data[index].field.name;
                    quote!(__serde::Serialize::serialize(&#local.#name, __serializer))
                }
                Part::Data => quote!(__snapshot::save_data(#local, __serializer)),
                Part::Machine => quote!(__snapshot::save_machine(#local, __serializer)),
                // The `run` has an error, which has been reported.
                Part::Run(_) if !cx.runs.contains_key(&state) => {
                    quote!(__serializer.serialize_unit())
                }
                Part::Run(_) => quote!(__snapshot::save_values(#local, __serializer)),
            };
            (part, write)
        }));
        quote!(#state => { #bind #write })
    });
    quote!(match __state { #(#arms)* _ => __serializer.serialize_unit() })
}

/// An expression that takes the arm for `__part`, which is one of those given.
fn choose(arms: impl Iterator<Item = (Part, TokenStream)>) -> TokenStream {
    let (parts, mut codes): (Vec<_>, Vec<_>) = arms.unzip();
    let last = codes.pop();
    if codes.is_empty() {
        return last.into_token_stream();
    }
    quote!(match __part { #(#parts => #codes,)* _ => #last })
}

fn draft_variants(cx: &Context, plan: &Save) -> TokenStream {
    let variants = with_parts(plan).map(|(state, parts)| {
        let variant = names::record_variant(state);
        let types = parts.iter().map(|&part| match part {
            Part::Field(index) => {
                let ty = &cx.chart.states[state].data[index].field.ty;
                quote!(__Option<#ty>)
            }
            Part::Data => {
                let ty = types::data_type(cx.chart, state);
                quote!(__Option<#ty>)
            }
            Part::Run(_) | Part::Machine => storage::record_field(cx, state, part.field()).ty,
        });
        quote!(#variant(#(#types),*),)
    });
    quote!(Bare, #(#variants)*)
}

/// The type `__Draft`, and its definition.
pub fn draft(cx: &Context, plan: &Save) -> (Named, TokenStream) {
    let variants = draft_variants(cx, plan);
    let ty = Named::new(
        &cx.chart.header.generics,
        format_ident!("__Draft"),
        &variants,
    );
    let head = ty.head();
    (ty, quote!(enum #head { #variants }))
}

/// The methods of `Load`.
pub fn load_methods(cx: &Context, plan: &Save) -> TokenStream {
    let starts = with_parts(plan).map(|(state, parts)| {
        let variant = names::record_variant(state);
        let values = parts.iter().map(|&part| match part {
            Part::Run(_) => storage::record_field(cx, state, part.field()).start,
            _ => quote!(__None),
        });
        quote!(#state => __Draft::#variant(#(#values),*),)
    });
    let reads = with_parts(plan).filter_map(|(state, parts)| read_arm(state, parts));
    let runs = cx.runs.keys().filter_map(|&state| {
        let parts = &plan.states[state].parts;
        let variant = names::record_variant(state);
        let index = syn::Index::from(parts.iter().position(|part| matches!(part, Part::Run(_)))?);
        Some(quote!(__Draft::#variant { #index: __run, .. } => __snapshot::load_values(__run, __values),))
    });
    let stores = cx
        .plan
        .layout
        .records
        .of
        .keys()
        .map(|&state| store_arm(cx, plan, state));
    quote! {
        fn draft(__state: usize) -> Self::Draft {
            match __state { #(#starts)* _ => __Draft::Bare }
        }

        fn load_part<__D: __serde::Deserializer<'__de>>(__draft: &mut Self::Draft, __part: __Part, __from: __D) -> __Result<(), __D::Error> {
            match __draft { #(#reads)* _ => __Result::Ok(()) }
        }

        fn load_run<__A: __serde::de::MapAccess<'__de>>(__draft: &mut Self::Draft, __values: __A) -> __Result<bool, __A::Error> {
            match __draft { #(#runs)* _ => __Result::Ok(false) }
        }

        fn store(&mut self, __holders: &mut Self::Holders, __state: usize, __draft: Self::Draft, __clocks: &__snapshot::Clocks<'_>) {
            match __state { #(#stores)* _ => {} }
        }
    }
}

fn read_arm(state: StateId, parts: &[Part]) -> Option<TokenStream> {
    let variant = names::record_variant(state);
    let locals = (0..parts.len()).map(data::part_local);
    let reads = parts
        .iter()
        .zip(locals.clone())
        .filter_map(|(&part, local)| match part {
            Part::Field(_) | Part::Machine => {
                Some((part, quote!(__snapshot::load_value(#local, __from))))
            }
            Part::Data => Some((part, quote!(__snapshot::load_data(#local, __from)))),
            Part::Run(_) => None,
        });
    let read = choose(reads);
    (!read.is_empty()).then(|| quote!(__Draft::#variant(#(#locals),*) => #read,))
}

fn store_arm(cx: &Context, plan: &Save, state: StateId) -> TokenStream {
    let record = &cx.plan.layout.records.of[&state];
    let parts = &plan.states[state].parts;
    let local_of = |field: RecordField| {
        parts
            .iter()
            .position(|part| part.field() == field)
            .map(data::part_local)
    };
    let values = record.fields.iter().map(|&field| match field {
        RecordField::Holder(holder) => storage::vacant(cx, holder),
        RecordField::Frames | RecordField::Elapsed => quote!(__clocks.#field()),
        RecordField::HasEnded => quote!(__clocks.async_ended),
        RecordField::HasStarted | RecordField::Onset => {
            storage::record_field(cx, state, field).start
        }
        RecordField::Timer(rule) => timers::loaded_timer(cx, plan, state, rule),
        RecordField::Amount(rule) => timers::loaded_amount(plan, state, rule),
        RecordField::Data if !parts.contains(&Part::Data) => {
            let ty = names::data_type(cx.chart, state);
            let names = data::field_names(cx, state);
            let locals = (0..names.len()).map(data::part_local);
            quote!(#ty { #(#names: #locals),* })
        }
        RecordField::Data | RecordField::Inner | RecordField::Run(_) => {
            local_of(field).into_token_stream()
        }
    });
    let fields = &record.fields;
    let place = layers::loading_place(record.home);
    let holder_variant = storage::record_variant(cx, state);
    let store = quote!(#place = #holder_variant { #(#fields: #values),* };);
    if parts.is_empty() {
        return quote!(#state => { #store });
    }
    let variant = names::record_variant(state);
    let patterns = parts.iter().enumerate().map(|(index, part)| {
        let local = data::part_local(index);
        if matches!(part, Part::Run(_) | Part::Machine) {
            quote!(#local)
        } else {
            quote!(__Some(#local))
        }
    });
    quote!(#state => if let __Draft::#variant(#(#patterns),*) = __draft { #store },)
}
