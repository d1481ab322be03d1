//! How long the active states may be left alone.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, Extra, only_if};
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::{access, clocks};
use crate::machine::plan::Function;

pub fn deadline_functions(cx: &Context) -> TokenStream {
    let functions = cx.plan.api.deadlines.iter().map(|(&state, rules)| {
        let runtime = cx.runtime;
        let inner = access::with_inner(
            cx,
            state,
            Access::Read,
            |inner| quote!(#runtime::traits::Machine::next_deadline(__rt::started(#inner))),
        );
        let times = rules
            .iter()
            .map(|&rule| clocks::time_left(cx, rule))
            .chain(inner);
        cx.define(
            Function::Deadline(state),
            &time_left(),
            quote!(__rt::earliest([#(#times),*])),
        )
    });
    let implement = cx.types.core.implement(quote!());
    only_if(
        !cx.plan.api.deadlines.is_empty(),
        || quote!(#[allow(dead_code)] #implement { #(#functions)* }),
    )
}

pub fn next_deadline(cx: &Context, core: TokenStream) -> TokenStream {
    let api = &cx.plan.api;
    if api.deadlines.is_empty() {
        return quote!(__None);
    }
    let at_start = only_if(api.is_timed_at_start, || {
        quote!(if __layer.leaves.is_unstarted() {
            return __Some(::core::time::Duration::ZERO);
        })
    });
    let call = cx.call_state(
        |state| api.deadlines.get(&state).map(|_| Function::Deadline(state)),
        &time_left(),
    );
    quote! {
        let __core = #core;
        let __layer = &__core.top;
        #at_start
        __rt::next_deadline(__layer.leaves, |__state| #call)
    }
}

fn time_left() -> Extra {
    Extra::giving(quote!(__Option<::core::time::Duration>))
}
