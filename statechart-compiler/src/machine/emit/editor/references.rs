//! A path of Rust at each name of a state, a history, an event or taken data, to what it means.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use crate::editor::unplaced;
use crate::machine::chart::{Among, Chart, Node, ROOT, StateId};
use crate::machine::emit::base::names;

pub fn paths(chart: &Chart) -> TokenStream {
    let states = unplaced(chart.header.item_name("State"));
    let variant = |state: StateId, span: Span| {
        let mut variant = chart.states[state].variant.clone();
        variant.set_span(span);
        quote!(#states::#variant)
    };
    let events = unplaced(chart.header.item_name("Event"));
    let is_event = |name: &Ident| {
        let variants = chart.header.event_variants().unwrap_or_default();
        variants
            .iter()
            .any(|variant| variant.ident.unraw() == name.unraw())
    };
    let mut patterns = Vec::new();
    for reference in &chart.references {
        let name = &reference.name;
        if let Some(node) = reference.node.filter(|&node| is_local(chart, node)) {
            let owner = local_enum(chart, chart.scope_of(node));
            patterns.push(quote!(#owner::#name));
        }
        if let Some(Node::State(state)) = reference.node {
            patterns.push(variant(state, name.span()));
        } else if matches!(reference.among, Among::Events { .. }) && is_event(name) {
            patterns.push(quote!(#events::#name { .. }));
        }
    }
    // rust-analyzer renames a name that begins with the renamed one, such as `BossIdle` with `Boss`.
    for state in chart.state_ids() {
        let scopes = chart.scopes(chart.states[state].parent);
        let outermost = scopes.take_while(|&scope| scope != ROOT).last();
        patterns.extend(outermost.map(|scope| variant(state, chart.states[scope].name.span())));
    }
    for (name, owner) in chart.codes().flat_map(|code| &code.takes) {
        let data = unplaced(names::data_type(chart, *owner));
        patterns.push(quote!(#data { #name: _, .. }));
    }
    let enums = chart.all_scopes().map(|scope| {
        let nodes = chart.nodes_in(scope).filter(|&node| is_local(chart, node));
        let variants = nodes.map(|node| {
            let docs = match node {
                Node::History(history) => &chart.histories[history].attributes.docs[..],
                // The variant has them.
                Node::State(_) => &[],
            };
            let name = chart.node_name(node);
            quote!(#(#docs)* #name)
        });
        let name = local_enum(chart, scope);
        quote!(enum #name { #(#variants),* })
    });
    quote! {
        #[allow(warnings)]
        const _: () = {
            #(#enums)*
            fn __value<T>() -> T { loop {} }
            fn __references() { #(if let #patterns = __value() {})* }
        };
    }
}

/// Whether the enum of states lacks the name as it is written. The editor searches by that text.
fn is_local(chart: &Chart, node: Node) -> bool {
    matches!(node, Node::History(_)) || chart.scope_of(node) != ROOT
}

/// The enum that declares the local names of `scope`. A hover shows it.
fn local_enum(chart: &Chart, scope: StateId) -> TokenStream {
    unplaced(match scope {
        ROOT => chart.header.item_name("History").into_token_stream(),
        _ => chart.states[scope].variant.to_token_stream(),
    })
}
