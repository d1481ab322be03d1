//! `#[snapshot]`: moving values between a machine's storage and the runtime, which knows the format.

mod data;
mod layers;
mod parts;
mod schema;
mod timers;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics, parse_quote};

use crate::machine::chart::Events;
use crate::machine::emit::base::{Context, Types, names, types};
use crate::machine::plan::save::{Part, Save};

/// What the public types get, an item to stand beside them, and the impls.
pub fn items(cx: &Context) -> Option<(types::SerdeAttributes, TokenStream, TokenStream)> {
    let plan = cx.plan.save.as_ref()?;
    let runtime = cx.runtime;
    let data = plan.states_with(Part::Data).map(|state| {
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
    let Types {
        machine,
        core,
        layer,
        ..
    } = &cx.types;
    let regions = cx.plan.layout.regions;
    let types = bounded_types(cx, plan);
    let saving = bounded(&machine.generics, &types, &quote!(__serde::Serialize));
    let mut loading = bounded(
        &machine.generics,
        &types,
        &quote!(__serde::Deserialize<'__de>),
    );
    loading
        .params
        .insert(0, GenericParam::Lifetime(parse_quote!('__de)));
    let (save, _, save_bounds) = saving.split_for_impl();
    let (load, _, load_bounds) = loading.split_for_impl();
    let (draft_type, draft) = parts::draft(cx, plan);
    let storage = layers::implementation(cx, plan, &draft_type);
    let save_part = parts::save(cx, plan);
    let load_methods = parts::load_methods(cx, plan);
    let runs = cx.runs.values().map(|run| &run.save_impls);
    let structs = plan
        .states_with(Part::Field(0))
        .map(|state| data::impls(cx, state));
    quote! {
        #[allow(
            dead_code, deprecated, private_bounds, unreachable_patterns, unused_qualifications, unused_variables,
            clippy::all, clippy::nursery, clippy::pedantic
        )]
        const _: () = {
            use #runtime::__private::snapshot::{self as __snapshot, Part as __Part, serde as __serde};
            use ::core::result::Result as __Result;

            #draft
            #storage
            #(#runs)*
            #(#structs)*

            impl #save __snapshot::Save<#regions> for #core #save_bounds {
                fn save_part<__S: __serde::Serializer>(
                    &self, __layer: &#layer, __state: usize, __part: __Part, __serializer: __S,
                ) -> __Result<__S::Ok, __S::Error> {
                    let __core = self;
                    #save_part
                }
            }

            impl #load __snapshot::Load<'__de, #regions> for #core #load_bounds { #load_methods }

            impl #save __serde::Serialize for #machine #save_bounds {
                #[inline]
                fn serialize<__S: __serde::Serializer>(&self, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
                    __snapshot::save::<#core, __S, #regions>(&self.core, &self.core.top, __serializer)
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

/// The types in a save that may have serde's traits only for some generic arguments or lifetimes.
fn bounded_types(cx: &Context, plan: &Save) -> Vec<TokenStream> {
    let data = plan
        .states_with(Part::Data)
        .map(|state| types::data_type(cx.chart, state).into_token_stream());
    let kept = cx.runs.values().flat_map(|run| run.kept.iter().cloned());
    let inner = cx
        .chart
        .states
        .iter()
        .filter_map(|state| Some(state.inner.as_ref()?.ty.to_token_stream()));
    data.chain(kept)
        .chain(inner)
        .chain(saved_event(cx))
        .collect()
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

fn bounded(generics: &Generics, types: &[TokenStream], bound: &TokenStream) -> Generics {
    let mut generics = generics.clone();
    // A type that does not parse is reported where it is stored.
    let predicates = types
        .iter()
        .filter_map(|ty| syn::parse2::<syn::WherePredicate>(quote!(#ty: #bound)).ok());
    generics.make_where_clause().predicates.extend(predicates);
    generics
}
