//! The hooks around an event's offer.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Fields;
use syn::ext::IdentExt;

use crate::machine::emit::base::{Context, only_if};

#[derive(Clone, Copy)]
pub enum Origin {
    Sent,
    /// The agenda knows whether it was raised or deferred.
    Queued,
}

/// Gives the `Reply` of `react`, an expression that takes the local `event`.
pub fn offer(cx: &Context, origin: Origin, event: TokenStream, react: TokenStream) -> TokenStream {
    let listeners = cx.plan.listeners;
    if !listeners.trace && !listeners.want_messages() {
        return react;
    }
    let is_kept = match origin {
        Origin::Queued if cx.plan.layout.has_expiry => quote!(__call.agenda.is_offering_expiring()),
        _ => quote!(false),
    };
    let origin = match origin {
        Origin::Sent => quote!(__rt::trace::Origin::Sent),
        Origin::Queued => quote!(__rt::trace::origin(__call.agenda.is_offering())),
    };
    let has_room = if cx.plan.layout.deferred > 0 {
        quote!(__call.agenda.is_offering() || __core.deferred.has_room(__call.agenda.room))
    } else {
        quote!(false)
    };
    let shown = shown(cx, quote!(&#event));
    let offer = only_if(
        listeners.trace,
        || quote!(__rt::trace::offer(&*__core, #shown, #origin, __is_kept);),
    );
    let reply = super::tell(cx, quote!(reply(&__reply, #has_room)));
    let message = only_if(listeners.want_messages(), || {
        let message = ignored_message(cx, quote!(__core.top.leaves.leaf(0)));
        quote!(if let __Some(__ignored) = __reply.ignored(#has_room).filter(|_| !__is_kept) { #message })
    });
    quote!({ let __is_kept = #is_kept; #offer let __reply = #react; #reply #message __reply })
}

/// For an `__event` that does not end a wait. `__defer` is the rule that keeps it, unless no rule matches.
#[cfg(feature = "async")]
pub fn sorted(cx: &Context) -> TokenStream {
    let shown = shown(cx, quote!(&__event));
    let steps = super::tell(cx, quote!(sorted(#shown, __defer)));
    let message = only_if(cx.plan.listeners.want_messages(), || {
        let message = ignored_message(cx, quote!(__leaves.leaf(0)));
        quote!(if __defer.is_none() { let __ignored = &__event; #message })
    });
    quote!(#steps #message)
}

/// Logs the event that `__ignored` refers to.
fn ignored_message(cx: &Context, leaf: TokenStream) -> TokenStream {
    let name = name(cx, quote!(__ignored));
    let shown = shown(cx, quote!(__ignored));
    let log = only_if(
        cx.plan.listeners.log,
        || quote!(if __rt::is_logged() { __log_ignored(#leaf, #shown); }),
    );
    let defmt = only_if(
        cx.plan.listeners.defmt,
        || quote!(#[cfg(target_os = "none")] __defmt_ignored(#leaf, __rt::Probe(__ignored).__format(#name));),
    );
    quote!(#log #defmt)
}

/// The runtime's `Shown` of the event that `event` gives a reference to.
pub fn shown(cx: &Context, event: TokenStream) -> TokenStream {
    let name = name(cx, event.clone());
    quote!(__rt::Shown { debug: __rt::Probe(#event).__debug(), name: #name })
}

/// What stands for an event that has no `Debug`.
fn name(cx: &Context, event: TokenStream) -> TokenStream {
    let Some(variants) = cx.chart.header.event_variants() else {
        let name = super::type_name(&cx.types.event);
        return quote!(#name);
    };
    let ty = cx.chart.header.item_name("Event");
    let arms = variants.iter().map(|variant| {
        let name = &variant.ident;
        let payload = match variant.fields {
            Fields::Unit => "",
            Fields::Unnamed(_) => "(..)",
            Fields::Named(_) => " { .. }",
        };
        let text = format!("{}{payload}", name.unraw());
        quote!(#ty::#name { .. } => #text,)
    });
    quote!({ let __shown = #event; match *__shown { #(#arms)* } })
}
