//! The assertions about an inner machine's type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::machine::chart::InnerMachine;
use crate::machine::emit::base::{Context, around};
use crate::machine::emit::storage::clocks;
use crate::machine::plan::{Fact, InnerChecks};

pub fn items(cx: &Context) -> TokenStream {
    let all = cx.chart.inner_machines();
    let checks = all.flat_map(|(_, inner)| assertions(cx, inner, false));
    quote!(#(const _: () = #checks;)*)
}

/// Statements for a function that has the machine's generic parameters.
pub fn in_function(cx: &Context, inner: &InnerMachine) -> TokenStream {
    let checks = assertions(cx, inner, true);
    quote!(#(const { #checks };)*)
}

fn assertions(cx: &Context, inner: &InnerMachine, is_in_function: bool) -> Vec<TokenStream> {
    let checks = InnerChecks::new(cx.chart, cx.plan, inner);
    if checks.are_in_function != is_in_function {
        return Vec::new();
    }
    let InnerMachine { name, ty, .. } = inner;
    let facts = quote_spanned!(around(ty.span())=> __rt::facts::<#ty>());
    let assertion = |(fact, message): (Fact, String)| {
        let is_true = match fact {
            Fact::IsScaled => clocks::is_scaled(cx, inner),
            Fact::ScalesTime => quote!(#facts.scales_time),
            Fact::HasEvents => quote!(#facts.has_events),
            Fact::KeepsEvents => quote!(#facts.keeps_events),
            Fact::KeepsForTime => quote!(#facts.keeps_for_time),
            Fact::HasView(view) => quote!(#facts.has_view(#view)),
        };
        quote_spanned!(around(name.span())=> ::core::assert!(!#is_true, "{}", #message))
    };
    let bound = |derived: &str| {
        let bound = format_ident!("Derives{derived}");
        quote_spanned!(around(ty.span())=> <#ty as __rt::#bound>::CHECK)
    };
    let bounds = checks.derives.into_iter().map(bound);
    checks
        .mistakes
        .into_iter()
        .map(assertion)
        .chain(bounds)
        .collect()
}
