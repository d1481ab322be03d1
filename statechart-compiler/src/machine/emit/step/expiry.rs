//! `defer .. for`. Each function here prints nothing new in a machine without one.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::{Amount, RuleId};
use crate::machine::emit::base::{Context, hooks, only_if};
use crate::machine::emit::storage::access;
use crate::machine::plan::Function;

/// Gives the event that a `defer` has selected its limit, unless it has one.
pub fn decide(cx: &Context, rule: RuleId) -> TokenStream {
    let limit = cx.chart.rules[rule]
        .expiry
        .as_ref()
        .map_or(quote!(None), |time| {
            let amount = match &time.amount {
                Amount::Frames(frames) => quote!(#frames),
                Amount::Duration(duration) => duration.expression(),
                Amount::Computed(_) => cx.call(Function::Amount(rule), quote!()),
            };
            if time.in_frames {
                quote!(Frames(#amount))
            } else {
                quote!(Time(__rt::StoredTime::new(#amount)))
            }
        });
    quote!(if __call.keeping.is_undecided() { let __limit = __rt::Limit::#limit; __call.keeping.decide(__limit); })
}

/// Around `reply`, the reply to an event from outside.
pub fn around_sent(cx: &Context, reply: TokenStream) -> TokenStream {
    if !cx.plan.layout.has_expiry() {
        return reply;
    }
    quote!({ let __reply = #reply; __call.keeping.end(__reply, __None, &mut __core.limits) })
}

/// Around `reply`, the reply to an `__event` that was raised or deferred.
pub fn around_queued(cx: &Context, reply: TokenStream) -> TokenStream {
    if !cx.plan.layout.has_expiry() {
        return reply;
    }
    quote!({
        let __index = __call.agenda.offered_index();
        __call.keeping.begin(__index, &mut __core.limits);
        let __is_passed_over = __index.is_some() && __call.agenda.offers_only_limited() && !__call.keeping.is_limited();
        let __reply = if __is_passed_over { __rt::Reply::Defer(__event) } else { #reply };
        __call.keeping.end(__reply, __index, &mut __core.limits)
    })
}

/// Ages the top layer's events by `frames` and by the stored time `dt`.
pub fn age(cx: &Context, frames: u32, dt: TokenStream) -> TokenStream {
    only_if(cx.plan.layout.has_expiry(), || {
        let floor = access::floor(cx);
        let expire = hooks::expired(cx);
        quote! {
            if __core.top.leaves.is_running() {
                __rt::age_deferred(&mut __core.deferred, &mut __core.limits, #floor, #frames, #dt, |__event| { #expire });
            }
        }
    })
}

/// At the end of an update.
pub fn offer_again(cx: &Context) -> TokenStream {
    only_if(cx.plan.layout.has_expiry(), || {
        let floor = access::floor(cx);
        let settle = cx.run(Function::Settle);
        quote!(if __call.agenda.offer_limited(#floor, __core.deferred.len()) { #settle })
    })
}
