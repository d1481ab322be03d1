//! The parts of each record whose types are the state's own: its data, `run` and inner machine.
//!
//! While a record is loaded they are in a variant of `__Draft`, since its keys come in any order.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::{data, layers, timers};
use crate::machine::chart::{Datum, StateId};
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, names, types};
use crate::machine::emit::storage;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::intrinsics;
use crate::machine::generics::Named;
use crate::machine::plan::RecordField;
use crate::machine::plan::save::{Part, Save};
use crate::machine::plan::saved_data::{Fallback, SavedDatum};

/// The states that have parts.
fn with_parts(plan: &Save) -> impl Iterator<Item = (StateId, &[Part])> {
    let states = plan
        .states
        .enumerate()
        .map(|(id, state)| (id, &state.parts[..]));
    states.filter(|(_, parts)| !parts.is_empty())
}

/// An expression that takes the arm for `__part`, which is one of those given.
fn choose(arms: impl Iterator<Item = (TokenStream, TokenStream)>) -> TokenStream {
    let (parts, mut codes): (Vec<_>, Vec<_>) = arms.unzip();
    let last = codes.pop();
    quote!(match __part { #(__Part::#parts => #codes,)* _ => #last })
}

/// The methods of `Save`.
pub fn save_methods(cx: &Context, plan: &Save) -> TokenStream {
    let layer = &cx.types.layer;
    let arms = with_parts(plan).map(|(state, parts)| {
        let mut fields = Vec::from_iter(parts.iter().map(|part| part.field()));
        fields.dedup();
        let bind = access::bind_own(cx, state, fields, Access::Read);
        let writes = parts
            .iter()
            .filter(|&&part| part != Part::OldData)
            .map(|&part| {
                let local = local(state, part.field());
                match part {
                    Part::Datum(index) if plan.states[state].data[index].is_written => {
                        let name = &cx.chart.states[state].data[index].field.name;
                        let write = plan.states[state].data[index].with[0]
                            .clone()
                            .unwrap_or(quote!(__serde::Serialize::serialize));
                        (
                            quote!(Datum(#index)),
                            quote!(#write(&#local.#name, __serializer)),
                        )
                    }
                    Part::Machine => (
                        quote!(Machine),
                        quote!(__snapshot::save_machine(#local, __serializer)),
                    ),
                    Part::Run(_) if cx.runs.contains_key(&state) => (
                        quote!(Local(_)),
                        quote!(__snapshot::save_local(#local, __part, __serializer)),
                    ),
                    // A datum that is skipped, or a `run` with an error.
                    _ => (quote!(OldData), quote!(__serializer.serialize_unit())),
                }
            });
        let write = choose(writes);
        quote!(#state => { #bind #write })
    });
    let skips = with_data(plan).filter_map(|(state, index, datum)| {
        let name = &cx.chart.states[state].data[index].field.name;
        let skips = match &datum.skip_if {
            _ if !datum.is_written => quote!(true),
            test => {
                let test = test.as_ref()?;
                access::with_field(
                    cx,
                    state,
                    RecordField::Data,
                    Access::Read,
                    |data| quote!(#test(&#data.#name)),
                )
            }
        };
        Some(quote!((#state, #index) => #skips,))
    });
    let runs = cx.runs.keys().filter_map(|&state| {
        let run = access::with_field(
            cx,
            state,
            RecordField::Run(cx.chart.run_of(state)?),
            Access::Read,
            |run| quote!(__Some(#run)),
        );
        Some(quote!(#state => #run,))
    });
    quote! {
        fn run_in<'__a>(&'__a self, __layer: &'__a #layer, __state: usize) -> __Option<&'__a dyn __snapshot::Run> {
            let __core = self;
            match __state { #(#runs)* _ => __None }
        }

        fn save_part<__S: __serde::Serializer>(&self, __layer: &#layer, __state: usize, __part: __Part, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
            let __core = self;
            match __state { #(#arms)* _ => __serializer.serialize_unit() }
        }

        fn skips(&self, __layer: &#layer, __state: usize, __index: usize) -> bool {
            let __core = self;
            match (__state, __index) { #(#skips)* _ => false }
        }
    }
}

/// Every datum, with its state and its index there.
fn with_data(plan: &Save) -> impl Iterator<Item = (StateId, usize, &SavedDatum)> {
    let states = plan.states.enumerate();
    states.flat_map(|(id, state)| {
        state
            .data
            .iter()
            .enumerate()
            .map(move |(index, datum)| (id, index, datum))
    })
}

/// A datum that has functions of its own for serde may be saved as any type.
pub fn primitive_method(cx: &Context, plan: &Save) -> TokenStream {
    let own = with_data(plan)
        .filter(|(_, _, datum)| datum.is_read && datum.with.iter().all(Option::is_none));
    let arms = own.map(|(state, index, _)| {
        let ty = &cx.chart.states[state].data[index].field.ty;
        quote!((#state, #index) => __snapshot::Primitive::of::<#ty>(),)
    });
    quote!(#[inline] fn primitive(__state: usize, __index: usize) -> __snapshot::Primitive {
        match (__state, __index) { #(#arms)* _ => __snapshot::Primitive::Other }
    })
}

fn draft_variants(cx: &Context, plan: &Save) -> TokenStream {
    let variants = with_parts(plan).map(|(state, parts)| {
        let variant = names::record_variant(state);
        let types = parts.iter().map(|&part| match part {
            Part::Datum(index) => {
                let ty = &cx.chart.states[state].data[index].field.ty;
                quote!(__Option<#ty>)
            }
            Part::OldData => {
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
    let reads = with_parts(plan).map(|(state, parts)| read_arm(cx, plan, state, parts));
    let slot = |state, index: usize| {
        let (variant, field) = (names::record_variant(state), syn::Index::from(index));
        quote!(__Draft::#variant { #field: __slot, .. })
    };
    let runs = cx.runs.keys().filter_map(|&state| {
        let slot = slot(
            state,
            plan.states[state]
                .parts
                .iter()
                .position(|part| matches!(part, Part::Run(_)))?,
        );
        Some(quote!(#slot => __Some(__slot),))
    });
    let runs = TokenStream::from_iter(runs);
    let tests = with_data(plan).map(|(state, index, _)| {
        let slot = slot(state, index);
        quote!((#slot, #index) => __slot.is_some(),)
    });
    let fallbacks = with_data(plan).filter_map(|(state, index, datum)| {
        let value = match &datum.fallback {
            Fallback::Default(function) => quote!(#function()),
            Fallback::Let => {
                let Datum { field, value } = &cx.chart.states[state].data[index];
                let value = intrinsics::value(
                    cx.chart,
                    cx.plan,
                    quote!(__value),
                    &field.ty,
                    value.as_ref(),
                );
                quote!({ #value __value })
            }
            Fallback::None | Fallback::Parameter => return None,
        };
        let slot = slot(state, index);
        Some(quote!((#slot, #index) => *__slot = __Some(#value),))
    });
    let stores = cx
        .plan
        .layout
        .records
        .of
        .keys()
        .map(|&state| store_arm(cx, plan, state));
    quote! {
        #[inline]
        fn draft(__state: usize) -> Self::Draft {
            match __state { #(#starts)* _ => __Draft::Bare }
        }

        #[inline]
        fn load_part<__D: __serde::Deserializer<'__de>>(
            __draft: &mut Self::Draft, __part: __Part, __from: __D, __outlook: &mut __snapshot::Outlook,
        ) -> __Result<(), __D::Error> {
            match __draft { #(#reads)* _ => __Result::Ok(()) }
        }

        #[inline]
        fn has_datum(__draft: &Self::Draft, __index: usize) -> bool {
            match (__draft, __index) { #(#tests)* _ => false }
        }

        fn fall_back(__draft: &mut Self::Draft, __index: usize) {
            match (__draft, __index) { #(#fallbacks)* _ => {} }
        }

        fn run(__draft: &Self::Draft) -> __Option<&dyn __snapshot::Run> {
            match __draft { #runs _ => __None }
        }

        #[inline]
        fn run_mut(__draft: &mut Self::Draft) -> __Option<&mut dyn __snapshot::Run> {
            match __draft { #runs _ => __None }
        }

        #[inline]
        fn store(&mut self, __holders: &mut Self::Holders, __state: usize, __draft: Self::Draft, __clocks: &__snapshot::Clocks<'_>) {
            match __state { #(#stores)* _ => {} }
        }
    }
}

fn read_arm(cx: &Context, plan: &Save, state: StateId, parts: &[Part]) -> TokenStream {
    let variant = names::record_variant(state);
    let locals = (0..parts.len()).map(data::part_local);
    let reads = parts
        .iter()
        .zip(locals.clone())
        .map(|(&part, local)| match part {
            Part::Datum(index) => (
                quote!(Datum(#index)),
                match &plan.states[state].data[index] {
                    SavedDatum { is_read: false, .. } => quote!(__snapshot::ignore_value(__from)),
                    SavedDatum {
                        with: [_, Some(read)],
                        ..
                    } => quote!(#read(__from).map(|__value| *#local = __Some(__value))),
                    _ => quote!(__snapshot::load_value(#local, __from)),
                },
            ),
            Part::OldData => (
                quote!(OldData),
                quote!(__snapshot::load_data(#local, __from)),
            ),
            Part::Machine => (
                quote!(Machine),
                quote!(__snapshot::load_value(#local, __from)),
            ),
            Part::Run(_) if cx.runs.contains_key(&state) => (
                quote!(Local(_)),
                quote!(__snapshot::load_local(#local, __part, __from, __outlook)),
            ),
            Part::Run(_) => (quote!(Local(_)), quote!(__Result::Ok(()))),
        });
    let read = choose(reads);
    quote!(__Draft::#variant(#(#locals),*) => #read,)
}

fn store_arm(cx: &Context, plan: &Save, state: StateId) -> TokenStream {
    let record = &cx.plan.layout.records.of[&state];
    let parts = &plan.states[state].parts;
    let local_of = |field: RecordField| {
        parts
            .iter()
            .rposition(|part| part.field() == field)
            .map(data::part_local)
    };
    let values = record.fields.iter().map(|&field| match field {
        RecordField::Holder(holder) => storage::vacant(cx, holder),
        RecordField::Frames | RecordField::Elapsed => quote!(__clocks.#field()),
        RecordField::HasEnded => quote!(__clocks.has_ended == __Some(true)),
        RecordField::HasStarted | RecordField::Onset => storage::record_field(cx, state, field).start,
        RecordField::Timer(rule) => timers::loaded_timer(cx, plan, state, rule),
        RecordField::Amount(rule) => timers::loaded_amount(plan, state, rule),
        RecordField::Data => {
            let ty = names::data_type(cx.chart, state);
            let names = data::field_names(cx, state);
            let locals = Vec::from_iter((0..names.len()).map(data::part_local));
            let whole = local_of(field).filter(|_| parts.contains(&Part::OldData)).into_iter();
            quote!(#(if let __Some(__whole) = #whole { __whole } else)* if let (#(__Some(#locals),)*) = (#(#locals,)*) { #ty { #(#names: #locals),* } } else { return })
        }
        RecordField::Run(_) if cx.runs.contains_key(&state) => {
            let run = local_of(field);
            quote!(__snapshot::restore_lateness(#run, __clocks.is_old))
        }
        RecordField::Inner | RecordField::Run(_) => local_of(field).into_token_stream(),
    });
    let fields = &record.fields;
    let place = layers::loading_place(record.home);
    let holder_variant = storage::record_variant(cx, state);
    let inner = cx.chart.states[state]
        .inner
        .as_ref()
        .and(local_of(RecordField::Inner))
        .into_iter();
    let store = quote! {
        #(self.is_loaded |= #inner.as_ref().is_some_and(__rt::Sealed::__is_loading);)*
        #place = #holder_variant { #(#fields: #values),* };
    };
    if parts.is_empty() {
        return quote!(#state => { #store });
    }
    let variant = names::record_variant(state);
    let locals = (0..parts.len()).map(data::part_local);
    quote!(#state => if let __Draft::#variant(#(#locals),*) = __draft { #store },)
}
