//! Taking events from the stream, and sorting them while an `async` block waits.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, hooks, only_if};
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::rules;
use crate::machine::plan::{Drive, RecordField, Sorted};

/// Declares `__block`: the state whose `async` block is to run, or the root.
pub fn find_waiting_block(cx: &Context, drive: &Drive) -> TokenStream {
    let core = &cx.types.core;
    only_if(
        !drive.sortings.is_empty(),
        || quote!(let __block = <#core>::waiting_block(__core);),
    )
}

pub fn functions(cx: &Context, drive: &Drive) -> TokenStream {
    only_if(!drive.sortings.is_empty(), || {
        TokenStream::from_iter([waiting_block(cx, drive), sort(cx, drive)])
    })
}

fn waiting_block(cx: &Context, drive: &Drive) -> TokenStream {
    let core = &cx.types.core;
    let arms = drive.sortings.keys().map(|&state| {
        let has_ended = access::with_field(
            cx,
            state,
            RecordField::AsyncEnded,
            Access::Write,
            |flag| quote!(*#flag),
        );
        quote!(#state => if #has_ended { 0 } else { #state },)
    });
    quote! {
        #[inline]
        fn waiting_block(__core: &mut #core) -> ::core::primitive::u16 {
            match __core.top.leaves.leaf(0) { #(#arms)* _ => 0 }
        }
    }
}

fn sort(cx: &Context, drive: &Drive) -> TokenStream {
    let Some(event) = &cx.types.event else {
        return TokenStream::new();
    };
    let dropped = hooks::events::sorted(cx, None);
    let (tag, _) = hooks::events::tag_for_sorting(cx);
    let blocks = drive.sortings.iter().map(|(state, tried)| {
        let arms = tried.iter().filter_map(|&(rule, sorted)| {
            let pattern = rules::pattern(cx, rule)?;
            let report = only_if(matches!(sorted, Sorted::Defer), || {
                hooks::events::sorted(cx, Some(rule))
            });
            let sorted = match sorted {
                Sorted::Wake => quote!(__rt::drive::Sorted::Wake),
                Sorted::Defer => quote!(__rt::drive::Sorted::Defer),
            };
            // The arm is never reached, so it moves nothing.
            Some(quote!(#pattern if { #report return #sorted } => #sorted,))
        });
        quote!(#state => match *__event { #(#arms)* _ => { #dropped __rt::drive::Sorted::Drop } },)
    });
    let lifetimes =
        crate::machine::generics::free_lifetimes(&cx.chart.header.generics, [event].into_iter());
    quote! {
        #[inline]
        #[allow(unused_mut, clippy::all)]
        fn sort<#(#lifetimes),*>(__block: ::core::primitive::u16, __event: &mut #event #tag) -> __rt::drive::Sorted {
            match __block { #(#blocks)* _ => __rt::drive::Sorted::Wake }
        }
    }
}

/// A closure that polls for the next event that is to end the wait.
pub fn poll_event(cx: &Context, drive: &Drive) -> TokenStream {
    if cx.types.event.is_none() {
        return quote!(__rt::drive::no_event);
    }
    let core = &cx.types.core;
    let defers = cx.plan.layout.deferred > 0;
    let hold_back = only_if(defers, || {
        quote!(if __core.deferred.is_full() {
            return __rt::drive::Poll::Pending;
        })
    });
    let limit = only_if(
        cx.plan.layout.has_expiry(),
        || quote!(let _ = __core.limits.push(__rt::Limit::None);),
    );
    let defer = only_if(
        defers,
        || quote!(__rt::drive::Sorted::Defer => { let _ = __core.deferred.push(__event); #limit __None }),
    );
    let (_, tag) = hooks::events::tag_for_sorting(cx);
    let sort = match drive.sortings.is_empty() {
        true => quote!(__Some),
        false => quote!(|mut __event| match <#core>::sort(__block, &mut __event #tag) {
            __rt::drive::Sorted::Wake => __Some(__event),
            #defer
            _ => __None,
        }),
    };
    quote!(|__context: &mut ::core::task::Context<'_>| { #hold_back __rt::drive::poll_event(__context, &mut events, #sort) })
}
