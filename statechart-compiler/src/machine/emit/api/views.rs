//! Views: a method for each, and a function for each of their blocks.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::machine::chart::{ROOT, StateId};
use crate::machine::emit::base::{Context, Extra, Signature, around, only_if};
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::{blocks, inner, intrinsics};
use crate::machine::plan::Function;

pub fn functions(cx: &Context) -> TokenStream {
    let views = cx
        .chart
        .states
        .ids()
        .flat_map(|state| (0..cx.views.len()).map(move |view| (state, view)));
    let functions = views
        .filter(|&(state, view)| has_function(cx, state, view))
        .map(|(state, view)| {
            let block = cx.chart.states[state].views.get(&view);
            let own = block.map(|block| {
                let scope = access::bind_scope(cx, state, &[block], Access::Read);
                let rust = intrinsics::in_layer(cx.chart, cx.plan, block, quote!(__layer));
                quote_spanned!(around(block.span)=> #scope let (): () = { #rust };)
            });
            let body = match inner::view(cx, state, view) {
                // In a closure, so that a `return` does not skip the inner machine.
                Some(inner) => quote!((|| { #own })(); #inner),
                None => own.unwrap_or_default(),
            };
            let lints = block.map_or(&[][..], |block| &block.lints);
            blocks::user_function(
                cx,
                Function::View(view, state),
                state,
                lints,
                &Extra::default(),
                body,
            )
        });
    functions.collect()
}

fn has_function(cx: &Context, state: StateId, view: usize) -> bool {
    let state = &cx.chart.states[state];
    state.views.contains_key(&view)
        || state
            .inner
            .as_ref()
            .is_some_and(|inner| inner.views.contains_key(&view))
}

pub fn method(cx: &Context, id: usize) -> TokenStream {
    let header = &cx.chart.header;
    let visibility = &header.visibility;
    let view = &header.views[id];
    let name = &view.name;
    let Signature {
        lifetimes, public, ..
    } = &cx.views[id];
    let docs = &view.attributes;
    let default_doc = format!("Runs the `{name}` blocks of the root and of each visible layer.");
    let default_doc = only_if(docs.is_empty(), || quote!(#[doc = #default_doc]));
    let function = |state| has_function(cx, state, id).then_some(Function::View(id, state));
    let root = function(ROOT).map(|function| cx.run(function));
    let call = cx.call_state(
        |state| function(state).filter(|_| state != ROOT),
        &Extra::default(),
    );
    let layers = match cx.plan.layout.layers {
        Some(_) => quote!(__core.covered.visible(&__core.top)),
        None => quote!([&__core.top]),
    };
    quote! {
        #(#docs)* #default_doc
        #[allow(unused_variables)]
        #visibility fn #name #lifetimes(&self, #public) {
            let (__core, __layer) = (&self.core, &self.core.top);
            if __layer.leaves.shown().is_unstarted() { return; }
            #root
            for __layer in #layers { for __state in __layer.leaves.outermost_first() { #call } }
        }
    }
}

/// Tells the runtime which layers let those beneath them show.
pub fn overlays(cx: &Context) -> TokenStream {
    let overlays = cx
        .chart
        .state_ids()
        .filter(|&state| cx.chart.states[state].attributes.overlay.is_some());
    let implement = cx.types.layer.implement(quote!(__rt::Layer for));
    only_if(
        cx.plan.layout.layers.is_some(),
        || quote!(#implement { fn is_overlay(&self) -> bool { false #(|| self.leaves.is_active(#overlays))* } }),
    )
}
