//! The beginning and the end of one call of a machine, and the offer of an event from outside.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::Header;
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, futures, hooks, only_if};
use crate::machine::emit::step::{expiry, ops};
use crate::machine::plan::Function;

/// The output type of a method that gives `ty`.
pub fn output(header: &Header, ty: TokenStream) -> TokenStream {
    match &header.error {
        Some(error) => quote!(::core::result::Result<#ty, #error>),
        None => ty,
    }
}

/// `value`, or the call's first error.
pub fn result(cx: &Context, value: TokenStream) -> TokenStream {
    match cx.chart.header.error {
        Some(_) => quote!(__rt::first_error(#value, __call.error.take())),
        None => value,
    }
}

/// `outer` gives the caller, in a method that an outer machine calls.
pub fn begin_call(
    cx: &Context,
    machine: TokenStream,
    kind: Call,
    outer: Option<TokenStream>,
) -> TokenStream {
    let declare = [hooks::begin_call(cx, kind, outer), declare_call(cx)];
    quote!(let __core = &mut #machine.core; #(#declare)*)
}

pub fn declare_call(cx: &Context) -> TokenStream {
    let call = cx.types.call.iter();
    quote!(#(let __call = &mut { <#call>::EMPTY };)*)
}

/// Begins a call on `__core`, starting the machine if it has not been.
pub fn prepare_step(cx: &Context, kind: Call) -> TokenStream {
    let begin = TokenStream::from_iter([hooks::begin_call(cx, kind, None), declare_call(cx)]);
    let wake = cx.run(Function::Wake);
    let wake = only_if(
        cx.chart.header.new.is_none(),
        || quote!(if !__core.top.leaves.is_running() { #wake }),
    );
    quote!(#begin #wake)
}

/// Statements that make `__machine`, and start it in the state whose number `at` gives.
pub fn start(cx: &Context, at: TokenStream, outer: Option<TokenStream>) -> TokenStream {
    let header = &cx.chart.header;
    let core = &cx.types.core;
    let begin = begin_call(cx, quote!(__machine), Call::Other, outer);
    let start = cx.path(Function::Start);
    let wait = futures::wait(cx, Function::Start);
    let context = &cx.plain.arguments;
    // Unlike the context, `new`'s own arguments are moved.
    let own = header.new.iter().flatten().map(|parameter| &parameter.name);
    let settle = ops::run_to_completion(cx);
    quote!(let mut __machine = Self { core: <#core>::EMPTY }; #begin #start(#context #(#own,)* #at) #wait; #settle)
}

/// The `Outcome` of offering the local `event`, which comes from outside.
pub fn offer(cx: &Context, event: TokenStream) -> TokenStream {
    let react = cx.call(Function::React, &event);
    let react = hooks::events::offer(cx, hooks::events::Origin::Sent, event, react);
    let react = expiry::around_sent(cx, react);
    let outcome = if cx.plan.layout.deferred > 0 {
        quote!(outcome_deferring(&mut __core.deferred))
    } else {
        quote!(outcome())
    };
    quote!(#react.#outcome)
}
