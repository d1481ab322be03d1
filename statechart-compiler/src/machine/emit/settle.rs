//! `settle`: doing what the runtime's `Agenda` says until the machine has come to rest.

use proc_macro2::TokenStream;
use quote::quote;

use super::context::Extra;
use super::trace;
use super::tries::{self, Endings};
use super::{Context, only_if};
use crate::machine::plan::{Function, LayerField};

/// A statement that runs to completion, where the machine has anything to complete.
pub(super) fn run_to_completion(cx: &Context) -> TokenStream {
    only_if(cx.plan.layout.settles(), || cx.run(Function::Settle))
}

/// For `always` and `done` rules, of which one is selected at a time.
pub(super) fn endings(leave: TokenStream) -> Endings {
    Endings {
        // A refused rule has reported its fault, and is not tried again until something else happens.
        refused: quote!(__call.agenda.rest_always(); #leave),
        moved: leave.clone(),
        stayed: leave.clone(),
        stopped: leave,
        ..Endings::default()
    }
}

pub(super) fn functions(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    if !layout.settles() {
        return TokenStream::new();
    }
    let endings = endings(quote!(return;));
    let dones = (cx.plan.dones.iter())
        .map(|(&state, own)| cx.procedure(Function::Done(state), tries::list(cx, own, &endings)));
    let always = only_if(layout.has_always, || cx.run(Function::Always));
    let done = cx.call_state(
        |state| cx.plan.dones.get(&state).map(|_| Function::Done(state)),
        &Extra::default(),
    );
    let deferred = if layout.deferred > 0 {
        quote!(&mut __core.deferred)
    } else {
        quote!(&mut __rt::List::<_, 0>::new())
    };
    let floor = floor(cx);
    let event = only_if(layout.raised + layout.deferred > 0, || {
        let react = cx.call(Function::React, quote!(__event));
        let react = trace::events::offer(cx, trace::events::Origin::Queued, quote!(__event), react);
        let react = super::limits::around_queued(cx, react);
        quote!(let __reply = #react; __call.agenda.answered(__reply, #deferred);)
    });
    let fault = tries::report_fault(cx, quote!(__core.top.leaves.leaf(0)));
    let catch = only_if(layout.catches_errors(), || cx.run(Function::OfferError));
    // No time passes through `done`.
    let drop_overshoot = only_if(
        !layout.carried.is_empty(),
        || quote!(__call.carry.overshoot = __rt::StoredTime::ZERO;),
    );
    let body = quote! {
        while let __Some(__work) = {
            #catch
            __call.agenda.next(__core.top.leaves.is_halted(), __rt::Deferred { events: #deferred, floor: #floor })
        } {
            match __work {
                __rt::Work::Always => { #always }
                __rt::Work::Done(__state) => { #drop_overshoot #done }
                __rt::Work::Event(__event) => { #event }
                __rt::Work::Fault(__fault) => { #fault; }
            }
        }
    };
    dones
        .chain([cx.procedure(Function::Settle, body)])
        .collect()
}

/// Where the top layer's deferred events begin.
pub(super) fn floor(cx: &Context) -> TokenStream {
    if cx.plan.layout.layer.contains(&LayerField::Floor) {
        quote!(__core.top.floor)
    } else {
        quote!(0)
    }
}
