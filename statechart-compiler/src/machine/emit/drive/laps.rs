//! Reading the clock, and setting its alarm.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::{Context, only_if, queries, timers, trace};

/// A statement that lets the time since the clock's last reading pass.
pub(super) fn take(cx: &Context) -> TokenStream {
    let runtime = cx.runtime;
    let core = &cx.types.core;
    only_if(
        cx.chart.header.dt().is_some(),
        || quote!(<#core>::lap(__core, #runtime::clock::Clock::lap(clock));),
    )
}

pub(super) fn functions(cx: &Context) -> TokenStream {
    let Some(dt) = cx.chart.header.dt() else {
        return TokenStream::new();
    };
    let core = &cx.types.core;
    let passes = cx.plan.visits.0.iter().filter_map(|(&state, visit)| {
        let pass = timers::pass_time(cx, state, visit);
        let has_spent_lap = quote!(__core.top.leaves.holds(#state) && __core.turns.has_spent_lap_in::<__State>(#state));
        (!pass.is_empty()).then(|| quote!(if #has_spent_lap { #pass }))
    });
    let advance = trace::clocks::advance(cx, dt);
    let deadline = queries::next_deadline(cx, quote!(__core));
    quote! {
        fn lap(__core: &mut #core, #dt: ::core::time::Duration) {
            if __core.top.leaves.is_running() { #advance #(#passes)* }
            __core.turns.end_lap();
        }
        fn next_wake(__core: &#core) -> __Option<::core::time::Duration> { #deadline }
    }
}

/// The sleep until the next deadline, and whether that has come.
pub(super) fn alarm(cx: &Context) -> TokenStream {
    if cx.chart.header.dt().is_none() {
        return quote!(__rt::drive::NO_ALARM);
    }
    let core = &cx.types.core;
    quote!(__rt::drive::alarm(clock, <#core>::next_wake(__core)))
}
