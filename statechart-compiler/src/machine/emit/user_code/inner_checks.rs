//! The checks of an inner machine's declaration that only rustc can make, since they depend on its type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::machine::chart::InnerMachine;
use crate::machine::emit::base::{Context, around, only_if};
use crate::machine::emit::storage::clocks;
use crate::machine::generics::Named;

/// `cargo check` evaluates only an item, and an item cannot name a generic parameter.
fn is_generic(cx: &Context, inner: &InnerMachine) -> bool {
    !Named::new(&cx.chart.header.generics, inner.name.clone(), &inner.ty)
        .generics
        .params
        .is_empty()
}

pub fn items(cx: &Context) -> TokenStream {
    let plain = cx
        .chart
        .inner_machines()
        .filter(|(_, inner)| !is_generic(cx, inner));
    plain
        .flat_map(|(_, inner)| assertions(cx, inner))
        .map(|check| quote!(const _: () = #check;))
        .collect()
}

/// Statements for a function that has the machine's generic parameters.
pub fn in_function(cx: &Context, inner: &InnerMachine) -> TokenStream {
    only_if(is_generic(cx, inner), || {
        assertions(cx, inner)
            .into_iter()
            .map(|check| quote!(const { #check };))
            .collect()
    })
}

fn assertions(cx: &Context, inner: &InnerMachine) -> Vec<TokenStream> {
    let header = &cx.chart.header;
    let InnerMachine { name, ty, .. } = inner;
    let facts = quote_spanned!(around(ty.span())=> __rt::facts::<#ty>());
    let mut mistakes = Vec::new();
    if header.keeps_deadlines() {
        let is_scaled = clocks::is_scaled(cx, inner);
        let why = "a machine with `clock`, `#[carry_time]` or `async` has to know every deadline inside it";
        mistakes.push((is_scaled, format!("{why}; give `{name}` exactly `dt` as its time, and scale the amounts of its timers instead")));
        mistakes.push((quote!(#facts.scales_time), format!("{why}, and `{name}` scales the time of an inner machine; have it pass on exactly `dt`")));
    }
    if inner.events.is_none() {
        let message = format!(
            "`{name}` has events and is offered none; write `events;` or `events {{ Outer => Inner, }}` in its braces, or `events {{}}` for none"
        );
        mistakes.push((quote!(#facts.has_events), message));
    }
    if inner.takes_all_events() && cx.plan.layout.deferred == 0 {
        let message = format!(
            "`{name}` defers events, and those that it still keeps when it stops join this machine's queue; declare `queue 8;` in this machine"
        );
        mistakes.push((quote!(#facts.keeps_events), message));
    }
    for (_, view) in header
        .views
        .iter()
        .enumerate()
        .filter(|(index, _)| !inner.views.contains_key(index))
    {
        let view = view.name.unraw().to_string();
        mistakes.push((quote!(#facts.has_view(#view)), format!("`{name}` has a view `{view}` too, which would never run; write `view {view}(..);` in its braces")));
    }
    let assertion = |(is_made, message): (TokenStream, String)| quote_spanned!(around(name.span())=> ::core::assert!(!#is_made, "{}", #message));
    mistakes.into_iter().map(assertion).collect()
}
