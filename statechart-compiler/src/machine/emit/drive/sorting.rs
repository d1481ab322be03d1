//! Taking events from the stream, and sorting out those that need none of the user's code while a source waits.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::InnerMachine;
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, hooks, only_if};
use crate::machine::emit::step::{expiry, selection};
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::rules;
use crate::machine::generics;
use crate::machine::plan::{Drive, RecordField, Sorting};

/// Declares `__block`: the state whose `async` block is to run, or the root. One that has been started before is a fault.
pub fn find_waiting_block(cx: &Context, drive: &Drive) -> TokenStream {
    let core = &cx.types.core;
    let runtime = cx.runtime;
    let report = selection::report_fault(cx, quote!(__block));
    if drive.blocks.is_empty() {
        return quote!(let __block = 0;);
    }
    quote! {
        let (__block, __was_started) = <#core>::waiting_block(__core);
        if __was_started { let __fault = #runtime::Fault::Interrupted; #report; }
    }
}

pub fn functions(cx: &Context, drive: &Drive) -> TokenStream {
    let core = &cx.types.core;
    let blocks = drive.blocks.iter().map(|&state| {
        let fields = [RecordField::HasEnded, RecordField::HasStarted];
        let bind = access::bind_own(cx, state, fields, Access::Write);
        let [has_ended, has_started] = fields.map(|field| local(state, field));
        quote!(#state => { #bind if *#has_ended { (0, false) } else { (#state, #has_started.0) } })
    });
    let held = access::held(cx);
    let sort = sort(cx, drive);
    quote! {
        #[inline]
        fn waiting_block(__core: &mut #core) -> (usize, bool) { match __core.top.leaves.leaf(0) { #(#blocks)* _ => (0, false) } }
        #[inline]
        fn held(__core: &mut #core, __is_to_drop: bool) -> __Option<usize> { #held }
        #sort
    }
}

/// What the rules of one state make of an event, with the `defer` that keeps it. `None` leaves it to the parent.
fn sort(cx: &Context, drive: &Drive) -> Option<TokenStream> {
    let event = cx.types.event.as_ref()?;
    let states = drive.sortings.iter().map(|(&state, tried)| {
        let inner = cx.chart.states[state].inner.as_ref();
        let arms = tried.iter().flat_map(|sorting| {
            let wake = quote!(__rt::drive::Sorted::Wake);
            let (patterns, sorted) = match *sorting {
                Sorting::Inner if inner.is_some_and(InnerMachine::takes_all_events) => {
                    (vec![Some(quote!(_))], wake)
                }
                Sorting::Inner => (
                    inner
                        .iter()
                        .flat_map(|it| it.arms())
                        .map(|arm| rules::pattern_tokens(cx, &arm.pattern))
                        .collect(),
                    wake,
                ),
                Sorting::Wake(rule) => (vec![rules::pattern(cx, rule)], wake),
                Sorting::Defer(rule) => {
                    let expiry = expiry::of(cx, rule);
                    (
                        vec![rules::pattern(cx, rule)],
                        quote!(__rt::drive::Sorted::Defer(#rule, #expiry)),
                    )
                }
            };
            // The arm is never reached, so it moves nothing.
            patterns
                .into_iter()
                .flatten()
                .map(move |pattern| quote!(#pattern if { return __Some(#sorted) } => __None,))
        });
        quote!(#state => match *__event { #(#arms)* _ => __None },)
    });
    let lifetimes = generics::free_lifetimes(&cx.chart.header.generics, [event].into_iter());
    Some(quote! {
        #[inline]
        #[allow(deprecated, unused_mut, clippy::all)]
        fn sort<#(#lifetimes),*>(__state: usize, __event: &mut #event) -> __Option<__rt::drive::Sorted> {
            match __state { #(#states)* _ => __None }
        }
    })
}

/// A closure that polls for the next event that is to end the wait.
pub fn poll_event(cx: &Context, drive: &Drive) -> TokenStream {
    if cx.types.event.is_none() {
        return quote!(|_, _| __rt::drive::Poll::Ready(__None::<::core::convert::Infallible>));
    }
    let core = &cx.types.core;
    let defers = cx.plan.layout.deferred > 0;
    let is_held = only_if(defers, || {
        match cx.plan.layout.has_expiry && cx.plan.layout.laps {
            true => {
                let (floor, expire) = (access::floor(cx), hooks::expired(cx));
                quote!(|| __clock.is_held(&mut __core.deferred, #floor, |__event| { #expire }))
            }
            false => quote!(|| __core.deferred.held(false).is_some()),
        }
    });
    let keep = only_if(defers, || {
        quote! {
            if let __rt::drive::Sorted::Defer(_, __expiry) = __sorted {
                let _ = __core.deferred.push(__event, __clock.from_now(__expiry), __rt::Room::Spare);
            }
        }
    });
    let report = hooks::events::sorted(cx);
    let sort = match drive.sources.is_empty() {
        true => quote!(__Some),
        false => quote!(|mut __event| {
            if !__has_sources { return __Some(__event); }
            let __sorted = __rt::drive::sort(__leaves, |__state| <#core>::sort(__state, &mut __event));
            let __defer = match __sorted {
                __rt::drive::Sorted::Wake => return __Some(__event),
                __rt::drive::Sorted::Defer(__rule, _) => __Some::<usize>(__rule),
                __rt::drive::Sorted::Drop => __None,
            };
            #report #keep
            __None
        }),
    };
    quote!(|__context, __clock| {
        if __is_held && __block == 0 #is_held { return __rt::drive::Poll::Ready(__None); }
        __rt::drive::poll_event(__context, &mut events, #sort)
    })
}
