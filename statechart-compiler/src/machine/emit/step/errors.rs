//! Noting errors, and offering them to `on_error` rules.

use proc_macro2::TokenStream;
use quote::quote;

use super::selection;
use super::selection::Endings;
use crate::machine::emit::base::{Context, Extra, only_if};
use crate::machine::plan::Function;

/// Offers the step's first error, if there is one, and answers `No`, `Yes` or `Moved`.
pub fn offer_function(cx: &Context) -> TokenStream {
    let endings = Endings {
        // A transition counts as a step, so that rules which keep failing come to an end.
        moved: quote!(__call.agenda.spend_on_always(); __answer_if_taken = __rt::Answer::Moved; break '__rules __None;),
        stayed: quote!(break '__rules __None;),
        refused: quote!(break '__rules __Some(__event);),
        failed: quote!(break '__rules __Some(__event);),
        ..Endings::default()
    };
    // Along one line of ancestors, a higher number is further in.
    let states = cx.plan.catches.iter().rev().map(|(state, own)| {
        let own = selection::list(cx, own, &endings);
        quote! {
            let __event = match <__State as __rt::Shape>::contains(#state, __state) && __core.top.leaves.is_active(#state) {
                true => { #own __event }
                false => __event,
            };
        }
    });
    let body = quote! {
        let __Some((__event, __state)) = __call.failure.begin_offer() else { return __rt::Answer::No };
            #[allow(unused_mut)] let mut __answer_if_taken = __rt::Answer::Yes;
        let __untaken = '__rules: {
            if !__core.top.leaves.is_running() { break '__rules __Some(__event); }
            #(#states)*
            __Some(__event)
        };
        let __answer = if __untaken.is_none() { __answer_if_taken } else { __rt::Answer::No };
        __call.failure.end_offer(__untaken, &mut __call.error);
        __answer
    };
    only_if(cx.plan.layout.catches_errors(), || {
        cx.define(
            Function::OfferError,
            &Extra::giving(quote!(__rt::Answer)),
            body,
        )
    })
}
