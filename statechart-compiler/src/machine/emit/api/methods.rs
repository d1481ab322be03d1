//! The machine's methods that run it.

use proc_macro2::TokenStream;
use quote::quote;

use super::can_send;
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, Signature, futures, hooks, only_if};
use crate::machine::emit::dispatch::calls;
use crate::machine::emit::step::ops;
use crate::machine::ids::Id;
use crate::machine::plan::Function;

pub fn methods(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let visibility = &header.visibility;
    let core = &cx.types.core;
    let inherent = cx.types.machine.implement(quote!());
    let default = cx
        .types
        .machine
        .implement(quote!(::core::default::Default for));
    let methods = [
        constructors(cx),
        update(cx),
        only_if(!header.is_async(), || update_each(cx)),
        send(cx),
        can_send::method(cx).unwrap_or_default(),
        stop(cx),
    ];
    let unstarted = only_if(header.new.is_none(), || {
        quote! {
            #inherent {
                /// A machine that enters its initial state on the first `update` or `send`, which then goes on.
                #[allow(dead_code)] #[inline] #[must_use]
                #visibility const fn unstarted() -> Self { Self { core: <#core>::EMPTY } }
            }
            #default { #[inline] fn default() -> Self { Self::unstarted() } }
        }
    });
    quote!(#[allow(dead_code, clippy::missing_errors_doc)] #inherent { #(#methods)* } #unstarted)
}

/// Begins a call of `update` or `send`.
fn begin_step(cx: &Context, kind: Call) -> TokenStream {
    let prepare = calls::prepare_step(cx, kind);
    quote!(let __core = &mut self.core; #prepare)
}

fn constructors(cx: &Context) -> TokenStream {
    let visibility = &cx.chart.header.visibility;
    let state = &cx.types.state;
    let Signature {
        lifetimes, public, ..
    } = &cx.with_new;
    let settle = ops::run_to_completion(cx);
    let stop = cx.run(Function::Stop);
    let undo = only_if(
        cx.chart.header.error.is_some(),
        || quote!(if __call.error.is_some() { #stop #settle }),
    );
    let end = hooks::end_call(cx);
    let [start_initial, start_in] = [quote!(0), quote!(state as usize + 1)]
        .map(|at| TokenStream::from_iter([calls::start(cx, at, None), undo.clone(), end.clone()]));
    let [machine, maybe_machine] =
        [quote!(Self), quote!(__Option<Self>)].map(|ty| calls::output(&cx.chart.header, ty));
    let [whole, some] =
        [quote!(__machine), quote!(__Some(__machine))].map(|value| calls::result(cx, value));
    let none = if cx.chart.header.error.is_some() {
        quote!(::core::result::Result::Ok(__None))
    } else {
        quote!(__None)
    };
    let can_start = &cx.plan.api.can_start_in;
    let refuse = only_if(
        can_start.contains(&false),
        || quote!(if !const { &[#(#can_start),*] }[state as usize] { return #none; }),
    );
    let new = futures::method(cx, machine, quote!(#start_initial #whole));
    let start_in = futures::method(cx, maybe_machine, quote!(#refuse #start_in #some));
    quote! {
        /// Enters the initial state, running `enter` blocks.
        #[inline]
        #visibility fn new #lifetimes(#public) #new
        /// Like `new`, but in `state`. Gives `None`, with no block run, if a state to enter would lack arguments.
        #[inline]
        #visibility fn start_in #lifetimes(#public state: #state) #start_in
    }
}

fn update(cx: &Context) -> TokenStream {
    let visibility = &cx.chart.header.visibility;
    let runtime = cx.runtime;
    let Signature {
        lifetimes, public, ..
    } = &cx.with_update;

    let output = calls::output(&cx.chart.header, quote!(#runtime::Status));
    let result = calls::result(cx, quote!(__core.top.leaves.status()));
    let body = hooks::either_copy(cx, |cx| {
        let begin = begin_step(cx, Call::Update);
        let update = cx.run(Function::Update);
        quote!(#begin #update #result)
    });
    let rest = futures::method(cx, output, body);
    let inlining = match cx.plan.api.inlines_update {
        true => quote! {
            #[cfg_attr(any(debug_assertions, target_os = "none"), inline)]
            #[cfg_attr(not(any(debug_assertions, target_os = "none")), inline(always))]
        },
        false => quote!(#[inline]),
    };
    quote! {
        /// Runs one frame. A finished machine does nothing.
        #inlining
        #visibility fn update #lifetimes(&mut self, #public) #rest
    }
}

fn update_each(cx: &Context) -> TokenStream {
    let visibility = &cx.chart.header.visibility;
    let states = cx.chart.states.len() - 1;
    let groups = cx.plan.api.groups;
    let leaves = &cx.plan.api.specialised_groups;
    let rows = leaves.iter().map(|leaf| leaf.index() - 1);
    let visit = match leaves.is_empty() {
        true => quote!(__group.visit(|_| true, &mut visit)),
        false => quote!({
            let __leaves_of = |__machine: &Self| __machine.core.top.leaves.first();
            match __key {
                #(#rows => __group.visit_in(#leaves, __leaves_of, &mut visit),)*
                _ => __group.visit_singly(__leaves_of, &mut visit),
            }
        }),
    };
    quote! {
        /// Calls `visit` once for each machine, with its index. Machines in the same state go together, which is
        /// faster than a plain loop, in an order that depends only on their states.
        #[inline]
        #visibility fn update_each(machines: &mut [Self], mut visit: impl ::core::ops::FnMut(usize, &mut Self)) {
            __rt::update_each::<Self, #groups>(
                machines,
                |__machine| ::core::cmp::min(__machine.core.top.leaves.row(), #states) % #groups,
                |__key, __group| #visit,
            );
        }
    }
}

fn send(cx: &Context) -> TokenStream {
    let Some(event) = &cx.types.event else {
        return TokenStream::new();
    };
    let visibility = &cx.chart.header.visibility;
    let runtime = cx.runtime;
    let Signature {
        lifetimes, public, ..
    } = &cx.with_event;

    let output = calls::output(&cx.chart.header, quote!(#runtime::Outcome<#event>));
    let result = calls::result(cx, quote!(__outcome));
    let body = hooks::either_copy(cx, |cx| {
        let begin = begin_step(cx, Call::Other);
        let offer = calls::offer(cx, quote!(event));
        let settle = ops::run_to_completion(cx);
        quote!(#begin let __outcome = #offer; #settle #result)
    });
    let rest = futures::method(cx, output, body);
    quote! {
        /// Offers an event to the active states, innermost first, and runs to completion.
        #[inline]
        #visibility fn send #lifetimes(&mut self, #public event: #event) #rest
    }
}

fn stop(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let visibility = &header.visibility;
    let Signature {
        lifetimes, public, ..
    } = &cx.plain;
    let begin = calls::begin_call(cx, quote!(self), Call::Other, None);
    let stop = cx.run(Function::Stop);
    let settle = ops::run_to_completion(cx);
    let output = header
        .error
        .as_ref()
        .map(|error| quote!(::core::result::Result<(), #error>));
    let result = header.error.as_ref().map(|_| calls::result(cx, quote!(())));
    let rest = futures::method(
        cx,
        output.unwrap_or_default(),
        quote!(#begin #stop #settle #result),
    );
    quote! {
        /// Exits every state and finishes.
        #[inline]
        #visibility fn stop #lifetimes(&mut self, #public) #rest
    }
}
