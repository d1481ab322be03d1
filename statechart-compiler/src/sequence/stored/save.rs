//! `SaveRun` and `LoadRun` for the struct of a `run` or a named sequence.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Generics, parse_quote};

use super::{Stored, StoredField};
use crate::sequence::emit::overdue_key;

impl Stored {
    /// `ty` is the struct with its generic arguments.
    pub fn save_impls(&self, ty: &dyn ToTokens, generics: &Generics) -> TokenStream {
        self.save_impls_with(ty, generics, &[])
    }

    /// `unsaved` are further fields of the struct.
    pub(in crate::sequence) fn save_impls_with(
        &self,
        ty: &dyn ToTokens,
        generics: &Generics,
        unsaved: &[StoredField],
    ) -> TokenStream {
        let Self {
            runtime,
            this,
            shape,
            is_consistent,
            ..
        } = self;
        let snapshot = quote!(#runtime::__private::snapshot);
        let saving = self.for_saving(generics);
        let loading = self.for_loading(generics);
        let (save, _, save_bounds) = saving.split_for_impl();
        let (load, _, load_bounds) = loading.split_for_impl();

        let names: Vec<&Ident> = self.fields.iter().map(|field| &field.name).collect();
        let (counters, locals) = names.split_at(names.len() - self.kept.len());
        let [counter_keys, local_keys] = [counters, locals]
            .map(|names| Vec::from_iter(names.iter().map(|it| it.unraw().to_string())));
        let overdue = counters
            .iter()
            .zip(&counter_keys)
            .filter_map(|(name, key)| Some((name, overdue_key(key)?)));
        let (times, flag_keys): (Vec<&Ident>, Vec<_>) = overdue.unzip();
        let flags = Vec::from_iter(
            (0..times.len()).map(|index| quote::format_ident!("__is_overdue_{index}")),
        );
        let required = counters.len();
        let indices = 0..locals.len();
        let starts = self.fields.iter().chain(unsaved);
        let starts = starts.map(|StoredField { name, start, .. }| quote!(#name: #start));
        quote! {
            #[allow(
                deprecated, private_bounds, unreachable_patterns, unused_qualifications, unused_variables,
                clippy::all, clippy::nursery, clippy::pedantic
            )]
            const _: () = {
                use ::core::option::Option::{self as __Option, None as __None, Some as __Some};
                use ::core::result::Result as __Result;

                impl #save #snapshot::SaveRun for #ty #save_bounds {
                    const SHAPE: &'static ::core::primitive::str = #shape;

                    fn count_values(&self) -> ::core::primitive::usize {
                        #required
                            #(+ self.#locals.is_some() as ::core::primitive::usize)*
                    }

                    fn save_values<__M: #snapshot::serde::ser::SerializeMap>(&self, __map: &mut __M) -> __Result<(), __M::Error> {
                        #(__map.serialize_entry(#counter_keys, &self.#counters)?;)*
                        #(if let __Some(__value) = &self.#locals { __map.serialize_entry(#local_keys, __value)?; })*
                        __Result::Ok(())
                    }
                }

                impl #load #snapshot::LoadRun<'__de> for #ty #load_bounds {
                    const SHAPE: __Option<&'static ::core::primitive::str> = __Some(#shape);
                    const NOT_STARTED: Self = Self { #(#starts),* };

                    fn load_values<__A: #snapshot::serde::de::MapAccess<'__de>>(&mut self, __map: __A) -> __Result<(), __A::Error> {
                        let __keys = [#(#counter_keys,)* #(#flag_keys,)* #(#local_keys,)*];
                        #(let mut #flags = false;)*
                        #snapshot::read_values(__map, __keys, #required, |__key, __map| {
                            match __key {
                                #(#counter_keys => self.#counters = __map.next_value()?,)*
                                #(#flag_keys => #flags = __map.next_value()?,)*
                                #(#local_keys => self.#locals = __Some(__map.next_value()?),)*
                                _ => {}
                            }
                            __Result::Ok(())
                        })?;
                        #(if #flags { self.#times = #runtime::__private::Nanos::ZERO; })*
                        __Result::Ok(())
                    }

                    fn is_consistent(&self) -> ::core::primitive::bool {
                        let #this = self;
                        #is_consistent
                    }

                    fn local(&mut self, __index: ::core::primitive::usize) -> __Option<&mut dyn #snapshot::KeptLocal<'__de>> {
                        match __index {
                            #(#indices => __Some(&mut self.#locals),)*
                            _ => __None,
                        }
                    }
                }
            };
        }
    }

    pub(in crate::sequence) fn for_saving(&self, generics: &Generics) -> Generics {
        self.bounded(generics, &quote!(Serialize))
    }

    pub(in crate::sequence) fn for_loading(&self, generics: &Generics) -> Generics {
        let mut generics = self.bounded(generics, &quote!(Deserialize<'__de>));
        generics
            .params
            .insert(0, GenericParam::Lifetime(parse_quote!('__de)));
        generics
    }

    /// `generics`, with the type of each kept local bound by one of serde's traits.
    fn bounded(&self, generics: &Generics, bound: &TokenStream) -> Generics {
        let runtime = &self.runtime;
        let mut generics = generics.clone();
        // A type that does not parse is reported where it is stored.
        let predicates = self.kept.iter().filter_map(|ty| {
            syn::parse2::<syn::WherePredicate>(
                quote!(#ty: #runtime::__private::snapshot::serde::#bound),
            )
            .ok()
        });
        generics.make_where_clause().predicates.extend(predicates);
        generics
    }
}
