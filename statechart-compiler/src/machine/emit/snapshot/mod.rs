//! `#[snapshot]`: moving values between a machine's storage and the runtime, which knows the format.

mod data;
mod layers;
mod parts;
mod schema;
mod timers;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::machine::chart::{Events, InnerMachine};
use crate::machine::emit::base::{Context, Types, names, types};
use crate::machine::plan::save::{Part, Save};
use crate::saving::{bounded, saved_inside};

/// What the public types get, an item to stand beside them, and the impls.
pub fn items(cx: &Context) -> Option<(types::SerdeAttributes, TokenStream, TokenStream)> {
    let plan = cx.plan.save.as_ref()?;
    let runtime = cx.runtime;
    let data = plan.states_with(Part::OldData).map(|state| {
        let derives = data::derives(cx, &[]);
        // All data structs have one name, so that a save which holds it outlives a state's.
        (state, quote!(#derives #[serde(rename = "Data")]))
    });
    let attributes = types::SerdeAttributes {
        data: data.collect(),
        events: match &cx.chart.header.events {
            Some(Events::Declared { attributes, .. }) if saved_event(cx).is_some() => {
                data::derives(cx, attributes)
            }
            _ => TokenStream::new(),
        },
    };
    // `#[serde(crate = "..")]` takes a string, which cannot hold `$crate`.
    let name = names::hidden_type(&cx.chart.header, "Serde");
    let import =
        quote!(#[allow(unused_imports)] use #runtime::__private::snapshot::serde as #name;);
    Some((attributes, import, impls(cx, plan)))
}

fn impls(cx: &Context, plan: &Save) -> TokenStream {
    let runtime = cx.runtime;
    let Types { machine, core, .. } = &cx.types;
    let regions = cx.plan.layout.regions;
    let [saving, loading] = [false, true].map(|is_for_loading| {
        bounded(
            &machine.generics,
            &bounds(cx, plan, is_for_loading),
            is_for_loading,
        )
    });
    let (save, _, save_bounds) = saving.split_for_impl();
    let (load, _, load_bounds) = loading.split_for_impl();
    let (draft_type, draft) = parts::draft(cx, plan);
    let storage = layers::implementation(cx, plan, &draft_type);
    let save_methods = parts::save_methods(cx, plan);
    let load_methods = parts::load_methods(cx, plan);
    let runs = cx.runs.values().map(|run| &run.saving.0);
    let structs = plan
        .states_with(Part::Datum(0))
        .filter(|&state| !plan.states[state].parts.contains(&Part::OldData))
        .map(|state| data::impls(cx, state));
    quote! {
        #[allow(
            dead_code, deprecated, private_bounds, unreachable_patterns, unused_parens, unused_qualifications, unused_variables,
            clippy::all, clippy::nursery, clippy::pedantic
        )]
        const _: () = {
            use #runtime::__private::snapshot::{self as __snapshot, Part as __Part, serde as __serde};
            use ::core::result::Result as __Result;

            #draft
            #storage
            #(#runs)*
            #(#structs)*

            impl #save __snapshot::Save<#regions> for #core #save_bounds { #save_methods }

            impl #load __snapshot::Load<'__de, #regions> for #core #load_bounds { #load_methods }

            impl #save __serde::Serialize for #machine #save_bounds {
                #[inline]
                fn serialize<__S: __serde::Serializer>(&self, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
                    __snapshot::save::<#core, __S, #regions>(&self.core, __serializer)
                }
            }

            impl #load __serde::Deserialize<'__de> for #machine #load_bounds {
                #[inline]
                fn deserialize<__D: __serde::Deserializer<'__de>>(__deserializer: __D) -> __Result<Self, __D::Error> {
                    __snapshot::load::<#core, __D, #regions>(__deserializer).map(|__core| Self { core: __core })
                }
            }
        };
    }
}

/// The predicates on the types in a save that may have serde's traits only for some generic arguments or lifetimes.
fn bounds(cx: &Context, plan: &Save, is_for_loading: bool) -> Vec<TokenStream> {
    let side = usize::from(is_for_loading);
    let structs = plan.states_with(Part::OldData).filter(|_| is_for_loading);
    let structs = structs.map(|state| types::data_type(cx.chart, state).into_token_stream());
    let inner =
        cx.chart
            .inner_machines()
            .map(|(_, InnerMachine { ty, .. })| match is_for_loading {
                true => quote!(#ty: __snapshot::LoadedMachine<'__de>),
                false => saved_inside(ty),
            });
    let bound = if is_for_loading {
        quote!(Deserialize<'__de>)
    } else {
        quote!(Serialize)
    };
    let whole = structs
        .chain(saved_event(cx))
        .map(|ty| quote!(#ty: __serde::#bound))
        .chain(inner);
    let data = plan
        .states
        .iter()
        .flat_map(|state| &state.data)
        .map(|datum| &datum.bounds[side]);
    let kept = cx.runs.values().map(|run| &run.saving.1[side]);
    whole.chain(data.chain(kept).flatten().cloned()).collect()
}

/// The type of the saved events. Only a machine that defers events saves any.
fn saved_event(cx: &Context) -> Option<TokenStream> {
    let event = cx
        .types
        .event
        .as_ref()
        .filter(|_| cx.plan.layout.deferred > 0);
    event.map(ToTokens::to_token_stream)
}
