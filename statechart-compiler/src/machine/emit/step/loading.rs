//! What the first call after a load runs: `on_load` blocks, and then `on_changed` rules.

use proc_macro2::TokenStream;
use quote::quote;

use super::selection::{self, Endings};
use crate::machine::chart::ROOT;
use crate::machine::emit::base::{Context, only_if};
use crate::machine::emit::storage::access;
use crate::machine::plan::{Function, LayerField};

pub fn functions(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    let loads = only_if(layout.has_on_load(), || loads(cx));
    let changes = only_if(layout.has_on_changed(), || changes(cx));
    quote!(#loads #changes)
}

/// Statements that run the `on_load` blocks, if they are pending.
pub fn run_loads(cx: &Context) -> TokenStream {
    only_if(cx.plan.layout.has_on_load(), || {
        let run = cx.run(Function::Loaded);
        quote!(if ::core::mem::take(&mut __core.is_loaded) { #run })
    })
}

/// Statements that fire the `on_changed` rules that are pending in the top layer.
pub fn run_changes(cx: &Context) -> TokenStream {
    only_if(cx.plan.layout.has_on_changed(), || {
        cx.run(Function::Changed)
    })
}

/// Statements that have the inner machines of the top layer fire theirs.
pub fn run_inner_changes(cx: &Context) -> TokenStream {
    let calls = cx.chart.inner_machines().map(|(state, _)| {
        let call = cx.call(Function::CoverInner(state), quote!(__rt::Notice::Changed));
        quote!(if __core.top.leaves.is_running() && __core.top.leaves.is_active(#state) { #call; })
    });
    only_if(cx.plan.layout.has_on_load(), || {
        calls.collect::<TokenStream>()
    })
}

/// Statements that run all that a load has left, with `between` after the `on_load` blocks.
pub fn take_up(cx: &Context, between: &TokenStream) -> TokenStream {
    let (loads, changes, inner) = (run_loads(cx), run_changes(cx), run_inner_changes(cx));
    if inner.is_empty() {
        return quote!(#loads #between #changes);
    }
    quote!(let __is_loaded = __core.is_loaded; #loads #between #changes if __is_loaded { #inner })
}

/// Statements that run both before a `stop`.
pub fn before_stop(cx: &Context) -> Option<TokenStream> {
    let wake = cx.run(Function::Wake);
    access::is_loading(cx).map(|is_loading| quote!(if #is_loading { #wake }))
}

/// The machine is halted meanwhile, so that a panic finishes it and leaves no layer out of place.
fn loads(cx: &Context) -> TokenStream {
    let block = |state| {
        Some(selection::list(
            cx,
            cx.plan.loads.get(&state)?,
            &Endings::default(),
        ))
    };
    let root = block(ROOT);
    let of_states = cx.chart.state_ids().filter_map(|state| {
        let inner = cx.chart.states[state].inner.as_ref();
        let inner =
            inner.map(|_| cx.call(Function::CoverInner(state), quote!(__rt::Notice::Loaded)));
        let block = block(state);
        (block.is_some() || inner.is_some())
            .then(|| quote!(if __core.top.leaves.is_active(#state) { #block #inner; }))
    });
    let of_layer = TokenStream::from_iter(of_states);
    let covered = only_if(cx.plan.layout.layers.is_some(), || {
        let set_aside = only_if(
            cx.plan.layout.layer.contains(&LayerField::PendingDones),
            || quote!(__call.agenda.cover(&mut __core.top.pending_dones, &mut __core.dones);),
        );
        quote!(for __index in 0..__core.covered.0.len() {
            __core.covered.swap(__index, &mut __core.top);
            #of_layer #set_aside
            __core.covered.swap(__index, &mut __core.top);
        })
    });
    cx.procedure(
        Function::Loaded,
        quote!(__core.top.leaves.halt(); #root #covered #of_layer __core.top.leaves.commit();),
    )
}

/// Outermost first. A rule that pops uncovers a layer that may have its own.
fn changes(cx: &Context) -> TokenStream {
    let rules = cx.plan.changes.iter().map(|(state, own)| {
        let fire = selection::list(cx, own, &Endings::default());
        quote!(if __core.top.changes.contains(#state) { __core.top.changes.set(#state, false); #fire continue; })
    });
    cx.procedure(
        Function::Changed,
        quote!(while __core.top.leaves.is_running() { #(#rules)* break; }),
    )
}
