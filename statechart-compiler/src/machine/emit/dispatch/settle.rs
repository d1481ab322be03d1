//! `settle`: doing what the runtime's `Agenda` says until the machine has come to rest.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, Extra, hooks, only_if};
use crate::machine::emit::step::selection;
use crate::machine::emit::step::selection::Endings;
use crate::machine::emit::storage::access;
use crate::machine::plan::{CallField, Function};

/// How the selection of an `always` or a `done` rule ends. One is selected at a time.
pub fn endings(leave: TokenStream) -> Endings {
    Endings {
        // A refused rule has reported its fault, and is not tried again until something else happens.
        refused: quote!(__call.agenda.rest_always(); #leave),
        moved: leave.clone(),
        stayed: leave.clone(),
        stopped: leave,
        ..Endings::default()
    }
}

pub fn functions(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    if !layout.settles() {
        return TokenStream::new();
    }
    let endings = endings(quote!(return;));
    let dones = (cx.plan.dones.iter()).map(|(&state, own)| {
        cx.procedure(Function::Done(state), selection::list(cx, own, &endings))
    });
    let has_always = layout.has_always;
    let always = only_if(has_always, || cx.run(Function::Always));
    let done = cx.call_state(
        |state| cx.plan.dones.get(&state).map(|_| Function::Done(state)),
        &Extra::default(),
    );
    let deferred = access::deferred(cx);
    let pending = access::pending_dones(cx);
    let floor = access::floor(cx);
    let event = only_if(layout.raised + layout.deferred > 0, || {
        let react = cx.call(Function::React, quote!(__event));
        let react = hooks::events::offer(cx, hooks::events::Origin::Queued, quote!(__event), react);

        quote!(let __reply = #react; __call.agenda.answered(__reply, #deferred);)
    });
    let fault = selection::report_fault(cx, quote!(__core.top.leaves.leaf(0)));
    let catch = only_if(layout.catches_errors(), || cx.run(Function::OfferError));
    // What has just begun counts none of the time before. An event that is kept for a time is no transition.
    let lap = only_if(layout.laps, || {
        let lap = cx.run(Function::Lap);
        let has_expiry = layout.has_expiry;
        quote!(if #has_expiry || __core.turns.0.has_begun { #lap })
    });
    let lap_after_catch = only_if(layout.catches_errors(), || lap.clone());
    // A `pop` may have uncovered a state that cannot go on.
    let changes = only_if(layout.call.contains(&CallField::HoldsChanges), || {
        let changes = cx.run(Function::Changed);
        quote!(if !__call.holds_changes { #changes })
    });
    let body = quote! {
        while let __Some(__work) = {
            #changes
            #lap
            #catch
            #lap_after_catch
            __call.agenda.next(#has_always, __core.top.leaves.is_halted(), #deferred, #floor, #pending)
        } {
            match __work {
                __rt::Work::Always => { #always }
                __rt::Work::Done(__state) => { #done }
                __rt::Work::Event(__event) => { #event }
                __rt::Work::Fault(__fault) => { #fault; }
            }
        }
    };
    dones
        .chain([cx.procedure(Function::Settle, body)])
        .collect()
}
