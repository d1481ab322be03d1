//! A machine's outline as the runtime's `Chart`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::CHART_MARKER;
use crate::machine::chart::{Body, Chart};
use crate::outline::{Digests, Outline, Place};
use crate::sorted::SortedMap;

/// Defines `__CHART`. It is `#[used]`, so that coverage finds a machine that nothing starts.
pub fn constant(chart: &Chart, outline: &Outline) -> TokenStream {
    let states = outline.states.iter().enumerate().map(|(number, state)| {
        let (name, at) = (&state.name, location(outline, &state.place));
        let kind = format_ident!("{}", format!("{:?}", state.kind));
        let parent = state.parent.map_or(quote!(__None), |parent| quote!(__Some(#parent)));
        let has_inner = state.inner.is_some();
        quote!(__rt::trace::State::__new(#number, #name, __rt::trace::StateKind::#kind, #parent, #has_inner, #at))
    });
    let rules = outline.rules.iter().enumerate().map(|(number, rule)| {
        let (state, keyword, text) = (rule.state, &rule.keyword, &rule.text);
        let at = location(outline, &rule.place);
        quote!(__rt::trace::Rule::__new(#number, #state, #keyword, #text, #at))
    });
    let edges = outline.edges.iter().enumerate().map(|(number, edge)| {
        let (rule, is_goto, target) = (edge.rule, edge.goto, &edge.target);
        let at = location(outline, &edge.place);
        quote!(__rt::trace::Edge::__new(#number, #rule, #is_goto, #target, #at))
    });
    let mut with_source = outline.clone();
    with_source.source = digests(chart, outline);
    let json = serde_json::to_string(&with_source).unwrap_or_default();
    // Only rustc knows the module.
    let before_module = format!("{CHART_MARKER}{{\"module\":\"");
    let after_module = json.replacen('{', "\",", 1);
    let name = &outline.name;
    quote! {
        #[used]
        static __CHART: __rt::trace::Chart = __rt::trace::Chart::__new(
            #name, ::core::module_path!(), &[#(#states),*], &[#(#rules),*], &[#(#edges),*],
            ::core::concat!(#before_module, ::core::module_path!(), #after_module),
        );
    }
}

pub fn location(outline: &Outline, place: &Place) -> TokenStream {
    let (file, line) = (outline.file_of(place), place.line);
    quote!(__rt::trace::Location::__new(#file, #line))
}

/// For each file that can be read, from the first line that a step can lead to, to the last.
fn digests(chart: &Chart, outline: &Outline) -> Vec<Digests> {
    let block_ends = chart.rules.iter().filter_map(|rule| match &rule.body {
        Body::Block(block) => Some(Place {
            line: block.span.end().line as u32,
            ..Place::new(chart, block.span)
        }),
        _ => None,
    });
    let states = outline.states.iter();
    let places = (states.flat_map(|state| state.blocks.values().chain([&state.place])))
        .chain(outline.rules.iter().map(|rule| &rule.place))
        .chain(outline.edges.iter().map(|edge| &edge.place));
    let mut ranges = SortedMap::new();
    for Place { file, line } in places.cloned().chain(block_ends) {
        let (first, last) = ranges.get_or_insert(file, || (line, line));
        (*first, *last) = (line.min(*first), line.max(*last));
    }
    let read = ranges.into_iter().filter_map(|(file, (line, last))| {
        let first = Place { file, line };
        let text = std::fs::read_to_string(outline.file_of(&first)).ok()?;
        Some(Digests::new(&text, first, last))
    });
    read.collect()
}
