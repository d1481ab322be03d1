//! Noting errors, and offering them to `on_error` rules.

use proc_macro2::TokenStream;
use quote::quote;

use super::selection;
use super::selection::Endings;
use crate::machine::emit::base::{Context, Extra, only_if};
use crate::machine::plan::Function;

/// Offers the step's errors, and answers `No`, `Yes` if a rule has taken any, or `Moved` if by a transition.
pub fn offer_function(cx: &Context) -> TokenStream {
    let endings = Endings {
        // A transition counts as a step, so that rules which keep failing come to an end.
        moved: quote!(__has_steps = __call.agenda.spend_on_always(); __has_moved = true; break '__rules __None;),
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
    let once = only_if(cx.plan.layout.offered_entries.is_empty(), || quote!(break;));
    let body = quote! {
        #[allow(unused_mut)] let (mut __is_taken, mut __has_moved, mut __has_steps) = (false, false, true);
        #[allow(unused_assignments, clippy::never_loop)]
        while let __Some((__event, __state)) = __call.failure.begin_offer() {
            let __untaken = '__rules: {
                if !__has_steps || !__core.top.leaves.is_running() { break '__rules __Some(__event); }
                #(#states)*
                __Some(__event)
            };
            __is_taken |= __untaken.is_none();
            __call.failure.end_offer(__untaken, &mut __call.error);
            #once
        }
        if __has_moved { __rt::Answer::Moved } else if __is_taken { __rt::Answer::Yes } else { __rt::Answer::No }
    };
    only_if(cx.plan.layout.catches_errors(), || {
        let offer = cx.call(Function::OfferError, quote!());
        let settle = cx.run(Function::Settle);
        let catch = quote!(if !::core::matches!(#offer, __rt::Answer::No) { #settle });
        TokenStream::from_iter([
            cx.define(
                Function::OfferError,
                &Extra::giving(quote!(__rt::Answer)),
                body,
            ),
            cx.procedure(Function::Catch, catch),
        ])
    })
}
