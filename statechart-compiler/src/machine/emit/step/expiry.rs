//! `defer .. for`: giving a deferred event its expiry, ageing it, and offering it at the end of each update.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::{Amount, RuleId};
use crate::machine::emit::base::{Context, hooks, only_if};
use crate::machine::emit::storage::access;
use crate::machine::plan::Function;

/// The runtime's `Expiry` for an event that the `defer` rule is the first to keep.
pub fn of(cx: &Context, rule: RuleId) -> TokenStream {
    let Some(time) = &cx.chart.rules[rule].expiry else {
        return quote!(__rt::Expiry::None);
    };
    let amount = match &time.amount {
        Amount::Frames(frames) => quote!(#frames),
        Amount::Duration(duration) => duration.expression(),
        Amount::Computed(_) => cx.call(Function::Amount(rule), quote!()),
    };
    match time.in_frames {
        true => quote!(__rt::Expiry::Frames(#amount)),
        false => quote!(__rt::Expiry::Time(__rt::Nanos::new(#amount), __rt::Onset::NEW)),
    }
}

/// Gives the event that a `defer` has selected its expiry, unless it has one.
pub fn decide(cx: &Context, rule: RuleId) -> TokenStream {
    let expiry = of(cx, rule);
    quote!(if __call.agenda.expiry.is_none() { __call.agenda.expiry = __Some(#expiry); })
}

/// Ages the top layer's events by a `lap`.
pub fn age(cx: &Context, lap: TokenStream) -> TokenStream {
    only_if(cx.plan.layout.has_expiry, || {
        let floor = access::floor(cx);
        let expire = hooks::expired(cx);
        quote!(__core.deferred.age(#floor, #lap, |__event| { #expire });)
    })
}

/// At the end of an update.
pub fn offer_again(cx: &Context) -> TokenStream {
    only_if(cx.plan.layout.has_expiry, || {
        let floor = access::floor(cx);
        let settle = cx.run(Function::Settle);
        quote!(if __core.deferred.offer_expiring(#floor) { __call.agenda.rest_always(); #settle })
    })
}
