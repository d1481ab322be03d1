//! The machine's methods that run it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::can_send;
use crate::machine::chart::Parameter;
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, Signature, around, futures, hooks, only_if};
use crate::machine::emit::dispatch::{calls, time, update};
use crate::machine::emit::step::{loading, ops, selection};
use crate::machine::emit::storage::clocks;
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
                #visibility const fn unstarted() -> Self { Self { core: <#core>::empty() } }
            }
            #default { #[inline] fn default() -> Self { Self::unstarted() } }
        }
    });
    quote!(#[allow(dead_code, clippy::missing_errors_doc)] #inherent { #(#methods)* } #unstarted)
}

fn constructors(cx: &Context) -> TokenStream {
    let visibility = &cx.chart.header.visibility;
    let state = &cx.types.state;
    let Signature {
        lifetimes, public, ..
    } = &cx.with_new;
    let settle = ops::run_to_completion(cx);
    let stop = cx.call(Function::Stop, false);
    let undo = only_if(
        cx.chart.header.error.is_some(),
        || quote!(if __call.error.is_some() { #stop; #settle }),
    );
    let reading =
        cx.chart.header.clock_parameter().map(
            |Parameter { name, .. }| quote!(__core.reading.0.0 = __Some(__rt::copied(&#name));),
        );
    let undo = quote!(#reading #undo);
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
    let header = &cx.chart.header;
    let Signature {
        lifetimes, public, ..
    } = Signature::new(
        &header.generics,
        &[],
        &[&header.context, header.given_to_update()],
        None,
    );

    let output = calls::output(&cx.chart.header, quote!(#runtime::Status));
    let result = calls::result(cx, quote!(__core.top.leaves.status()));
    let body = hooks::either_copy(cx, |cx| {
        let read = read_clock(cx);
        let begin = calls::prepare_step(cx, Call::Update);
        let piece = whole_piece(cx);
        let update = update::call(cx);
        stepping(cx, quote!(#read #begin #piece #update; #result))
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
        /// Lets time pass, and runs one frame. A finished machine does nothing.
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
        let read = read_clock(cx);
        let begin = calls::prepare_step(cx, Call::Other);
        let catch_up = catch_up(cx);
        let offer = calls::offer(cx, quote!(event));
        let settle = ops::run_to_completion(cx);
        stepping(
            cx,
            quote!(#read #begin #catch_up let __outcome = __rt::Reply::outcome(#offer); #settle #result),
        )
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
    let read = read_clock(cx);
    let pass = header.clock.as_ref().map(|_| {
        let passed = clocks::passed(cx);
        let pass = cx.call(Function::PassTime, quote!(__rt::Lap::exact(#passed)));
        quote!(if __core.top.leaves.is_running() { #pass; })
    });
    let forgive = only_if(
        header.is_async(),
        || quote!(__core.turns.0.is_interrupted = false;),
    );
    let stop = cx.call(Function::Stop, false);
    let load = loading::before_stop(cx);
    let stop = quote!(#read #pass #forgive #load #stop;);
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

/// The statements of `update` or `send`, whose `body` has `__core`.
fn stepping(cx: &Context, body: TokenStream) -> TokenStream {
    let body = calls::guarded(cx, quote!(__rt::drive::NoClock), body);
    quote!(let __core = &mut self.core; #body)
}

/// Declares the `dt` of a machine with `clock`. An earlier instant than the last is kept only if nothing waits.
fn read_clock(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let Some(dt) = header.clock.as_ref().and(header.dt()) else {
        return TokenStream::new();
    };
    let Some(Parameter { name, ty, .. }) = header.clock_parameter() else {
        return quote!(let #dt = ::core::time::Duration::ZERO;);
    };
    let passed = quote_spanned!(around(ty.span())=> __core.reading.0.passed(&#name));
    let deadline = time::next_deadline(cx, true);
    quote! {
        let (__is_kept, #dt) = match #passed {
            __Some(__passed) => (true, __passed),
            __None => (#deadline == __rt::Nanos::NEVER, ::core::time::Duration::ZERO),
        };
        if __is_kept { __core.reading.0.0 = __Some(__rt::copied(&#name)); }
    }
}

/// Declares the `__piece` of an update that the host calls.
fn whole_piece(cx: &Context) -> TokenStream {
    let passed = clocks::passed(cx);
    let pass = only_if(cx.plan.layout.laps, || {
        let pass = cx.call(Function::PassTime, quote!(__piece.lap()));
        quote! {
            __core.turns.0.note_given(__piece.unspent());
            if __core.top.leaves.is_running() { #pass; }
            let __piece = __piece.spent();
        }
    });
    only_if(
        cx.plan.layout.takes_piece,
        || quote!(let __piece = __rt::Piece::whole(#passed); #pass),
    )
}

/// The updates that begin a `send` with `clock`, so that no event beats a timer.
fn catch_up(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let Some(dt) = header.clock.as_ref().and(header.dt()) else {
        return TokenStream::new();
    };
    let piece = whole_piece(cx);
    let update = update::call(cx);
    let renew = ops::renew_call(cx);
    let count = hooks::count_update(cx);
    let deadline = time::next_deadline(cx, true);
    let report = selection::report_fault(cx, quote!(__core.top.leaves.leaf(0)));
    quote! {
        #piece
        let (mut #dt, mut __piece, mut __updates) = (#dt, __piece, 0);
        loop {
            #count #update; #renew
            if #deadline != __rt::Nanos::ZERO { break; }
            (#dt, __piece, __updates) = (::core::time::Duration::ZERO, __rt::Piece::whole(__rt::Nanos::ZERO), __updates + 1);
            if __updates == __rt::STEP_LIMIT { let __fault = __rt::TOO_MANY_STEPS; #report; #[allow(unreachable_code)] break; }
        }
    }
}
