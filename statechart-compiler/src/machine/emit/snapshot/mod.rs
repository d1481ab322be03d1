//! `#[snapshot]`: moving values between a machine's storage and the runtime, which knows the format.

mod records;
mod schema;
mod storage;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, GenericParam, Generics, LitStr, parse_quote};

use super::names::hidden_type;
use super::{Emitter, only_if};
use crate::machine::chart::Events;
use crate::machine::derives;

impl Emitter<'_> {
    /// Without the feature, `#[snapshot]` has been reported.
    pub(super) fn is_saved(&self) -> bool {
        cfg!(feature = "serde") && self.chart.header.snapshot.is_some()
    }

    /// Derives those of serde's traits that the `written` attributes do not.
    fn serde_derives(&self, written: &[Attribute]) -> TokenStream {
        let mut lacking = vec!["Serialize", "Deserialize"];
        for attribute in written {
            derives::filter(&attribute.meta, false, &mut |name| {
                lacking.retain(|it| name != it);
                false
            });
        }
        let (runtime, path) = (self.runtime, hidden_type(self.chart, "Serde").to_string());
        let traits = lacking.iter().map(|name| super::names::plain(name));
        only_if(
            !lacking.is_empty(),
            || quote!(#[derive(#(#runtime::__private::snapshot::serde::#traits),*)] #[serde(crate = #path)]),
        )
    }

    /// All data structs have one name, so that a save which holds it outlives a state's.
    pub(super) fn data_attributes(&self) -> TokenStream {
        only_if(self.is_saved(), || {
            let derives = self.serde_derives(&[]);
            quote!(#derives #[serde(rename = "Data")])
        })
    }

    /// Data that holds a state has the state enum's own `Deserialize`, which needs the aliases too.
    pub(super) fn state_aliases(&self, aliases: &[LitStr]) -> TokenStream {
        let attributes = self.chart.header.state_attributes.iter();
        let mut unconditional = attributes.filter(|meta| meta.path().is_ident("derive"));
        let is_derived = unconditional
            .any(|meta| derives::filter(meta, false, &mut |name| name == "Deserialize").is_some());
        only_if(is_derived, || quote!(#(#[serde(alias = #aliases)])*))
    }

    /// Only a machine that defers events saves any.
    pub(super) fn event_attributes(&self) -> TokenStream {
        match &self.chart.header.events {
            Some(Events::Declared { attributes, .. })
                if self.is_saved() && self.plan.deferred > 0 =>
            {
                self.serde_derives(attributes)
            }
            _ => TokenStream::new(),
        }
    }

    /// `#[serde(crate = "..")]` takes a string, which cannot hold `$crate`.
    pub(super) fn serde_import(&self) -> TokenStream {
        let (runtime, name) = (self.runtime, hidden_type(self.chart, "Serde"));
        only_if(
            self.is_saved(),
            || quote!(#[allow(unused_imports)] use #runtime::__private::snapshot::serde as #name;),
        )
    }

    pub(super) fn snapshot(&self) -> TokenStream {
        if !self.is_saved() {
            return TokenStream::new();
        }
        let (runtime, machine, core, layer) = (
            self.runtime,
            &self.types.machine,
            &self.types.core,
            &self.types.layer,
        );
        let (regions, types) = (self.plan.regions, self.saved_types());
        let (saving, loading) = (
            for_saving(&machine.generics, &types),
            for_loading(&machine.generics, &types),
        );
        let (save, _, save_bounds) = saving.split_for_impl();
        let (load, _, load_bounds) = loading.split_for_impl();
        let (storage, save_record, load_record) =
            (self.storage_impl(), self.save_record(), self.load_record());
        let runs = self.runs.values().map(records::run_impls);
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
    fn saved_types(&self) -> Vec<TokenStream> {
        let with_data =
            (0..self.chart.states.len()).filter(|&state| !self.chart.states[state].data.is_empty());
        let data = with_data.map(|state| self.data_type(state).into_token_stream());
        let kept = self.runs.values().flat_map(|run| run.kept.iter().cloned());
        data.chain(kept).chain(self.saved_event()).collect()
    }

    fn saved_event(&self) -> Option<TokenStream> {
        let event = self.types.event.as_ref().filter(|_| self.plan.deferred > 0);
        event.map(ToTokens::to_token_stream)
    }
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

fn for_saving(generics: &Generics, types: &[TokenStream]) -> Generics {
    bounded(generics, types, &quote!(__serde::Serialize))
}

fn for_loading(generics: &Generics, types: &[TokenStream]) -> Generics {
    let mut generics = bounded(generics, types, &quote!(__serde::Deserialize<'__de>));
    generics
        .params
        .insert(0, GenericParam::Lifetime(parse_quote!('__de)));
    generics
}
