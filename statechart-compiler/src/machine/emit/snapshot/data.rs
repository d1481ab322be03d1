//! serde's traits for the data structs and the event enum.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Attribute;
use syn::ext::IdentExt;

use crate::machine::chart::StateId;
use crate::machine::derives;
use crate::machine::emit::base::{Context, names, only_if};

/// Derives those of serde's traits that the `written` attributes do not.
pub fn derives(cx: &Context, written: &[Attribute]) -> TokenStream {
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

pub fn field_names<'a>(cx: &Context<'a>, state: StateId) -> Vec<&'a Ident> {
    cx.chart.states[state]
        .data
        .iter()
        .map(|datum| &datum.field.name)
        .collect()
}

/// A slice of the names of the fields of a state's data struct.
pub fn keys(cx: &Context, state: StateId) -> TokenStream {
    let keys = field_names(cx, state)
        .into_iter()
        .map(|name| name.unraw().to_string());
    quote!(&[#(#keys),*])
}

/// For a struct that is saved by its fields. The machine does not use them; users may.
pub fn impls(cx: &Context, state: StateId) -> TokenStream {
    let ty = names::data_type(cx.chart, state);
    let keys = keys(cx, state);
    let fields = field_names(cx, state);
    let locals = Vec::from_iter((0..fields.len()).map(part_local));
    let references = nested(fields.iter().map(|name| quote!(&self.#name)));
    let pattern = nested(locals.iter().map(|local| quote!(#local)));
    quote! {
        impl __serde::Serialize for #ty {
            fn serialize<__S: __serde::Serializer>(&self, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
                __snapshot::save_struct(#keys, #references, __serializer)
            }
        }

        impl<'__de> __serde::Deserialize<'__de> for #ty {
            fn deserialize<__D: __serde::Deserializer<'__de>>(__from: __D) -> __Result<Self, __D::Error> {
                __snapshot::load_struct(#keys, __from, |#pattern| Self { #(#fields: #locals),* })
            }
        }
    }
}

pub fn part_local(index: usize) -> Ident {
    format_ident!("__part_{index}")
}

/// `(first, (second, ()))`
fn nested(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}
