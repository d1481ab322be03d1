//! Views: a method for each, and a function for each of their blocks.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::context::Extra;
use super::scope::{self, Access};
use super::signature::Signature;
use super::{Context, around, blocks, intrinsics, only_if};
use crate::machine::chart::ROOT;
use crate::machine::plan::Function;

pub(super) fn functions(cx: &Context) -> TokenStream {
    let views = cx.chart.states.iter().flat_map(|state| &state.views);
    let functions = views.map(|(&view, block)| {
        let scope = scope::bind_scope(cx, block.state, &[block], Access::Read);
        let rust = intrinsics::in_layer(cx.chart, cx.plan, block, quote!(__layer));
        let body = quote_spanned!(around(block.span)=> #scope let (): () = { #rust };);
        blocks::user_function(
            cx,
            Function::View(view, block.state),
            block.state,
            &block.lints,
            &Extra::default(),
            body,
        )
    });
    functions.collect()
}

pub(super) fn method(cx: &Context, id: usize) -> TokenStream {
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
    let function = |state| {
        cx.chart.states[state]
            .views
            .get(&id)
            .map(|_| Function::View(id, state))
    };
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
pub(super) fn overlays(cx: &Context) -> TokenStream {
    let overlays = cx
        .chart
        .state_ids()
        .filter(|&state| cx.chart.states[state].attributes.overlay.is_some());
    let implement = cx.types.layer.implement(quote!(__rt::Layer for));
    only_if(
        cx.plan.layout.layers.is_some(),
        || quote!(#implement { fn is_overlay(&self) -> bool { false #(|| self.leaves.holds(#overlays))* } }),
    )
}
