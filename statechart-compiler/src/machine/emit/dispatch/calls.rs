//! The beginning and the end of one call of a machine, and the offer of an event from outside.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::Header;
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, hooks, only_if};
use crate::machine::emit::step::{ops, selection};
use crate::machine::emit::storage::access;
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
    let clock = without_clock(cx);
    quote!(let __core = &mut #machine.core; #clock #(#declare)*)
}

pub fn declare_call(cx: &Context) -> TokenStream {
    let call = cx.types.call.iter();
    quote!(#(let __call = &mut <#call>::empty();)*)
}

/// Begins a call on `__core` that may step it.
pub fn prepare_step(cx: &Context, kind: Call) -> TokenStream {
    TokenStream::from_iter([
        hooks::begin_call(cx, kind, None),
        note_host_call(cx),
        declare_call(cx),
        report_interruption(cx),
        wake(cx),
    ])
}

/// Tells statechart-explore of a call that comes from no outer machine.
fn note_host_call(cx: &Context) -> TokenStream {
    let machine = &cx.types.machine;
    only_if(
        cx.plan.listeners.explore(),
        || quote!(__rt::explore::note_call(&mut __core.tag.0, __rt::facts::<#machine>().time_use);),
    )
}

pub fn report_interruption(cx: &Context) -> TokenStream {
    only_if(cx.plan.awaits_in_steps(), || {
        let report = selection::report_fault(cx, quote!(__core.top.leaves.leaf(0)));
        let runtime = cx.runtime;
        quote!(if ::core::mem::take(&mut __core.turns.0.is_interrupted) { let __fault = #runtime::Fault::Interrupted; #report; })
    })
}

/// Starts the machine if it has not been, or takes up what the last call has left undone.
pub fn wake(cx: &Context) -> TokenStream {
    let may_be_unstarted = cx
        .chart
        .header
        .new
        .is_none()
        .then(|| quote!(!__core.top.leaves.is_running()));
    let reasons = Vec::from_iter(
        may_be_unstarted
            .into_iter()
            .chain(access::has_any_leftovers(cx)),
    );
    let wake = cx.run(Function::Wake);
    only_if(!reasons.is_empty(), || quote!(if #(#reasons)||* { #wake }))
}

/// Declares `__clock` for a call of an async machine that has none.
pub fn without_clock(cx: &Context) -> TokenStream {
    only_if(
        cx.plan.layout.laps,
        || quote!(let __clock = &mut __rt::drive::NoClock;),
    )
}

/// `body`, which steps `__core` and sees `clock` as `__clock`. In an async machine, the time that has passed and an
/// interrupted transition are noted also if the future is dropped.
pub fn guarded(cx: &Context, clock: TokenStream, body: TokenStream) -> TokenStream {
    if !cx.chart.header.is_async() {
        return body;
    }
    let lap = only_if(cx.plan.layout.laps, || cx.run(Function::Lap));
    if !cx.plan.awaits_in_steps() {
        return quote! {
            let mut __guard = __rt::OnDrop((__core, #clock), |(__core, __clock)| { #lap });
            let (__core, __clock) = &mut __guard.0;
            let __core = &mut **__core;
            #body
        };
    }
    quote! {
        let __had_finished = __core.top.leaves.is_halted();
        let mut __guard = __rt::OnDrop((__core, #clock, false), move |(__core, __clock, __is_suspended)| {
            #lap
            __core.turns.0.is_interrupted |= *__is_suspended && !__had_finished && __core.top.leaves.is_halted();
        });
        let (__core, __clock, __is_suspended) = &mut __guard.0;
        let __core = &mut **__core;
        __rt::drive::watch(__rt::drive::pin!(async move { #body }), __is_suspended).await
    }
}

/// Statements that make `__machine`, and start it in the state whose number `at` gives.
pub fn start(cx: &Context, at: TokenStream, outer: Option<TokenStream>) -> TokenStream {
    let header = &cx.chart.header;
    let core = &cx.types.core;
    let note = only_if(outer.is_none(), || note_host_call(cx));
    let begin = begin_call(cx, quote!(__machine), Call::Other, outer);
    let start = cx.path(Function::Start);
    let wait = only_if(cx.reach(Function::Start).awaits, || quote!(.await));
    let context = &cx.plain.arguments;
    // Unlike the context, `new`'s own arguments are moved.
    let own = header.new.iter().flatten().map(|parameter| &parameter.name);
    let settle = ops::run_to_completion(cx);
    quote!(let mut __machine = Self { core: <#core>::empty() }; #begin #note #start(#context #(#own,)* #at) #wait; #settle)
}

/// The runtime's `Reply` to the local `event`, which comes from outside.
pub fn offer(cx: &Context, event: TokenStream) -> TokenStream {
    let react = cx.call(Function::React, &event);
    let react = hooks::events::offer(cx, hooks::events::Origin::Sent, event, react);
    match cx.plan.layout.deferred {
        0 => react,
        _ => quote!({ let __reply = #react; __call.agenda.keep(__reply, &mut __core.deferred) }),
    }
}
