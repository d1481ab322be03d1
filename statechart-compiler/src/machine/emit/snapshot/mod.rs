//! `#[snapshot]`: moving values between a machine's storage and the runtime, which knows the format.

mod records;
mod schema;
mod storage;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, GenericParam, Generics, parse_quote};

use super::public::{self, SerdeAttributes};
use super::storage::Types;
use super::{Context, names, only_if};
use crate::machine::chart::Events;
use crate::machine::derives;
use crate::machine::plan::save::Save;

/// What the public types get, an item to stand beside them, and the impls.
pub(super) fn items(cx: &Context) -> Option<(SerdeAttributes, TokenStream, TokenStream)> {
    let save = cx.plan.save.as_ref()?;
    let runtime = cx.runtime;
    let derives = serde_derives(cx, &[]);
    let attributes = SerdeAttributes {
        // All data structs have one name, so that a save which holds it outlives a state's.
        data: quote!(#derives #[serde(rename = "Data")]),
        events: match &cx.chart.header.events {
            Some(Events::Declared { attributes, .. }) if saved_event(cx).is_some() => {
                serde_derives(cx, attributes)
            }
            _ => TokenStream::new(),
        },
    };
    // `#[serde(crate = "..")]` takes a string, which cannot hold `$crate`.
    let name = names::hidden_type(&cx.chart.header, "Serde");
    let import =
        quote!(#[allow(unused_imports)] use #runtime::__private::snapshot::serde as #name;);
    Some((attributes, import, impls(cx, save)))
}

/// Derives those of serde's traits that the `written` attributes do not.
fn serde_derives(cx: &Context, written: &[Attribute]) -> TokenStream {
    let mut missing = vec![format_ident!("Serialize"), format_ident!("Deserialize")];
    for attribute in written {
        derives::filter(&attribute.meta, false, &mut |name| {
            missing.retain(|it| name != it);
            false
        });
    }
    let runtime = cx.runtime;
    let path = names::hidden_type(&cx.chart.header, "Serde").to_string();
    only_if(
        !missing.is_empty(),
        || quote!(#[derive(#(#runtime::__private::snapshot::serde::#missing),*)] #[serde(crate = #path)]),
    )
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
    let types = saved_types(cx);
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
    let storage = storage::implementation(cx, plan);
    let save_record = records::save(cx, plan);
    let load_record = records::load(cx, plan);
    let runs = cx.runs.values().map(|run| &run.save_impls);
    quote! {
        #[allow(unreachable_patterns, unused_variables, unused_qualifications, private_bounds, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            use #runtime::__private::snapshot::{self as __snapshot, serde as __serde};
            use ::core::result::Result as __Result;

            #storage
            #(#runs)*

            impl #save __snapshot::Save<#regions> for #core #save_bounds {
                fn save_record<__S: __serde::Serializer>(
                    &self, __layer: &#layer, __state: usize, __memories: __snapshot::Memories, __serializer: __S,
                ) -> __Result<__S::Ok, __S::Error> {
                    let __core = self;
                    let __timers = <Self as __snapshot::Storage<#regions>>::SCHEMA.states[__state].timers;
                    #save_record
                }
            }

            impl #load __snapshot::Load<'__de, #regions> for #core #load_bounds {
                fn load_record<__D: __serde::Deserializer<'__de>>(
                    &mut self, __cells: &mut Self::Cells, __state: usize, __source: __snapshot::RecordSource<__D>,
                ) -> __Result<__snapshot::Memories, __D::Error> {
                    #load_record
                }
            }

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

/// The user's types in a save.
fn saved_types(cx: &Context) -> Vec<TokenStream> {
    let data = public::with_data(cx.chart)
        .map(|state| public::data_type(cx.chart, state).into_token_stream());
    let kept = cx.runs.values().flat_map(|run| run.kept.iter().cloned());
    data.chain(kept).chain(saved_event(cx)).collect()
}

/// Only a machine that defers events saves any.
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
