//! Reading the clock, and setting its alarm.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::Trigger;
use crate::machine::emit::base::{Context, hooks, only_if};
use crate::machine::emit::dispatch::deadlines;
use crate::machine::emit::step::expiry;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::{access, clocks};
use crate::machine::plan::Drive;

/// A statement that lets the time since the clock's last reading pass.
pub fn take(cx: &Context) -> TokenStream {
    let runtime = cx.runtime;
    let core = &cx.types.core;
    only_if(
        cx.chart.header.dt().is_some(),
        || quote!(<#core>::lap(__core, #runtime::clock::Clock::lap(clock));),
    )
}

pub fn functions(cx: &Context, drive: &Drive) -> TokenStream {
    let Some(dt) = cx.chart.header.dt() else {
        return TokenStream::new();
    };
    let core = &cx.types.core;
    let passes = cx.plan.visits.0.iter().filter_map(|(&state, visit)| {
        let clocks = clocks::pass_clocks(cx, state, visit);
        let waits = clocks::pass_waits(cx, state);
        let waits = only_if(!waits.is_empty(), || quote!(if !__core.turns.has_new_wait() { #waits }));
        let has_spent_lap = quote!(__core.top.leaves.is_active(#state) && __core.turns.has_spent_lap_in::<__State>(#state));
        (!clocks.is_empty() || !waits.is_empty()).then(|| quote!(if #has_spent_lap { #clocks #waits }))
    });
    let age = expiry::age(cx, 0, clocks::stored_dt(cx));
    let advance = hooks::clocks::advance(cx, dt);
    let deadline = deadlines::next_deadline(cx, quote!(__core));
    let waits = waits_function(cx, drive);
    quote! {
        fn lap(__core: &mut #core, #dt: ::core::time::Duration) {
            if __core.top.leaves.is_running() { #age #advance #(#passes)* }
            __core.turns.end_lap();
        }
        fn next_wake(__core: &#core) -> __Option<::core::time::Duration> { #deadline }
        #waits
    }
}

/// A digest of the deadlines of the active `run`s and inner machines.
fn waits_function(cx: &Context, drive: &Drive) -> TokenStream {
    let core = &cx.types.core;
    let runtime = cx.runtime;
    let deadlines = drive.with_own_waits.iter().map(|&state| {
        let runs = cx.chart.rules_of(state).filter(|(_, rule)| matches!(rule.trigger, Trigger::Run));
        let runs = runs.map(|(rule, _)| clocks::time_left(cx, rule));
        let inner = access::with_inner(cx, state, Access::Read, |inner| quote!(#runtime::traits::Machine::next_deadline(__rt::started(#inner))));
        let deadlines = runs.chain(inner);
        quote!(if __layer.leaves.is_running() && __layer.leaves.is_active(#state) { #(__digest.add(#deadlines);)* })
    });
    only_if(!drive.with_own_waits.is_empty(), || {
        quote! {
            fn own_waits(__core: &#core) -> __rt::drive::Deadlines {
                let __layer = &__core.top;
                let mut __digest = __rt::drive::Deadlines::EMPTY;
                #(#deadlines)*
                __digest
            }
        }
    })
}

/// Statements that await the future `update`. A `run` or an inner machine does not tell when it begins a wait,
/// so if one seems to have, and a block has taken time, they sit the lap out.
pub fn await_update(cx: &Context, drive: &Drive, update: TokenStream) -> TokenStream {
    let core = &cx.types.core;
    if drive.with_own_waits.is_empty() || cx.chart.header.dt().is_none() {
        return quote!((#update).await;);
    }
    quote! {
        let __before = <#core>::own_waits(__core);
        let __has_waited = __rt::drive::has_waited(__rt::drive::pin!(#update)).await;
        if __has_waited && __before != <#core>::own_waits(__core) { __core.turns.note_new_wait(); }
    }
}

/// The sleep until the next deadline, and whether that has come.
pub fn alarm(cx: &Context, drive: &Drive) -> TokenStream {
    if cx.chart.header.dt().is_none() {
        return quote!(__rt::drive::NO_ALARM);
    }
    let core = &cx.types.core;
    let mut deadline = quote!(<#core>::next_wake(__core));
    if cx.plan.layout.has_expiry() {
        let floor = access::floor(cx);
        // To wake for it would restart an `async` block.
        let unless_blocked = only_if(
            !drive.sortings.is_empty(),
            || quote!(.filter(|_| __block == 0)),
        );
        deadline = quote!(__rt::earliest([#deadline, __rt::drive::until_room(&__core.limits, #floor) #unless_blocked]));
    }
    quote!(__rt::drive::alarm(clock, #deadline))
}
