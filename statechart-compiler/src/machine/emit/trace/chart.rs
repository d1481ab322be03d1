//! A machine's chart, once as the runtime's constants and once as the JSON of docs/trace-format.md.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::json;
use super::json::Members;
use crate::CHART_MARKER;
use crate::machine::chart::{Body, Chart, EdgeId, RuleId};
use crate::machine::emit::base::Context;
use crate::machine::ids::Id;
use crate::outline::{Move, Outline, StateKind};

/// Defines `__CHART`. It is `#[used]`, so that coverage finds a machine that nothing starts.
pub fn constant(cx: &Context, outline: &Outline) -> TokenStream {
    let chart = cx.chart;
    let states = outline.states.iter().zip(&chart.states).enumerate().map(|(number, (state, written))| {
        let name = &state.name;
        let kind = format_ident!("{}", kind_names(state.kind).1);
        let parent = state.parent;
        let has_inner = written.inner.is_some();
        let location = location(written.name.span());
        quote!(__rt::trace::State::__new(#number, #name, __rt::trace::StateKind::#kind, #parent, #has_inner, #location))
    });
    let rules = chart.rules.enumerate().map(|(id, rule)| {
        let state = rule.state;
        let keyword = rule.keyword.to_string();
        let text = &outline.rules[id.index()].text;
        let location = location(rule.keyword.span());
        quote!(__rt::trace::Rule::__new(#id, #state, #keyword, #text, #location))
    });
    let edges = chart.edges.enumerate().map(|(id, edge)| {
        let rule = edge.rule;
        let is_goto = is_goto(chart, rule);
        let target = target(outline, id);
        let location = location(edge.span);
        quote!(__rt::trace::Edge::__new(#id, #rule, #is_goto, #target, #location))
    });
    let before_module = format!("{CHART_MARKER}{{\"module\":\"");
    let after_module = format!("\",{}}}", members(chart, outline).text());
    quote! {
        #[used]
        static __CHART: __rt::trace::Chart = __rt::trace::Chart::__new(
            ::core::module_path!(), &[#(#states),*], &[#(#rules),*], &[#(#edges),*],
            ::core::concat!(#before_module, ::core::module_path!(), #after_module),
        );
    }
}

pub fn location(span: Span) -> TokenStream {
    let file = span.file();
    let line = span.start().line as u32;
    quote!(__rt::trace::Location::__new(#file, #line))
}

pub fn is_goto(chart: &Chart, rule: RuleId) -> bool {
    !matches!(chart.rules[rule].body, Body::Arrow { .. })
}

/// An edge's target as it is written, without arguments.
pub fn target(outline: &Outline, edge: EdgeId) -> String {
    let edge = &outline.edges[edge.index()];
    let name = |&node: &usize| match node.checked_sub(outline.states.len()) {
        Some(history) => outline.histories[history].name.as_str(),
        None => outline.states[node].name.as_str(),
    };
    let names = Vec::from_iter(edge.targets.iter().map(name)).join(", ");
    let names = if edge.targets.len() > 1 {
        format!("({names})")
    } else {
        names
    };
    match move_name(edge.kind) {
        "to" => names,
        word => format!("{word} {names}").trim_end().to_owned(),
    }
}

/// Its keyword, and its variant in the runtime.
fn kind_names(kind: StateKind) -> (&'static str, &'static str) {
    match kind {
        StateKind::State => ("state", "State"),
        StateKind::Parallel => ("parallel", "Parallel"),
        StateKind::Final => ("final", "Final"),
    }
}

fn move_name(kind: Option<Move>) -> &'static str {
    match kind {
        Some(Move::To) | None => "to",
        Some(Move::Reenter) => "reenter",
        Some(Move::Push) => "push",
        Some(Move::ClearTo) => "clear_to",
        Some(Move::Pop) => "pop",
        Some(Move::Back) => "back",
    }
}

/// All but `module`, which only rustc knows.
fn members(chart: &Chart, outline: &Outline) -> Members {
    let name = chart.header.name.span();
    let file = name.file();
    let at = |span: Span, members: Members| {
        let own_file = Some(span.file()).filter(|own| *own != file);
        members
            .optional_string("file", own_file.as_deref())
            .value("line", span.start().line)
            .object()
    };
    let states =
        outline
            .states
            .iter()
            .zip(&chart.states)
            .enumerate()
            .map(|(number, (state, written))| {
                let members = Members::default()
                    .string("name", &state.name)
                    .string("kind", kind_names(state.kind).0)
                    .optional("parent", (number > 0).then_some(state.parent))
                    .optional_string("label", state.label.as_deref())
                    .optional("overlay", state.is_overlay.then_some(true))
                    .numbers("initial", &state.initial)
                    .optional_string("inner", state.inner.as_deref());
                at(written.name.span(), members)
            });
    let histories = outline.histories.iter().map(|history| {
        Members::default()
            .string("name", &history.name)
            .value("parent", history.parent)
            .value("deep", history.deep)
            .optional_string("label", history.label.as_deref())
            .numbers("default", &history.default)
            .object()
    });
    let rules = outline
        .rules
        .iter()
        .zip(&chart.rules)
        .map(|(rule, written)| {
            let members = Members::default()
                .value("state", rule.state)
                .string("keyword", &written.keyword.to_string())
                .string("text", &rule.text)
                .optional_string("label", rule.label.as_deref());
            at(written.keyword.span(), members)
        });
    let edges = outline
        .edges
        .iter()
        .zip(chart.edges.enumerate())
        .map(|(edge, (id, written))| {
            let members = Members::default()
                .value("rule", edge.rule)
                .value("goto", is_goto(chart, written.rule))
                .string("kind", move_name(edge.kind))
                .value("targets", json::list(&edge.targets))
                .string("target", &target(outline, id))
                .string("text", &edge.text);
            at(written.span, members)
        });
    Members::default()
        .string("name", &outline.states[0].name)
        .string("file", &file)
        .value("line", name.start().line)
        .value("column", name.start().column + 1)
        .value("states", json::list(states))
        .value("histories", json::list(histories))
        .value("rules", json::list(rules))
        .value("edges", json::list(edges))
}
