//! Handling what has ended a wait.

use proc_macro2::TokenStream;
use quote::quote;

use super::sources;
use crate::machine::chart::{Body, Rule, Trigger};
use crate::machine::emit::base::{Context, around, hooks, only_if};
use crate::machine::emit::dispatch::calls;
use crate::machine::emit::step::selection::Endings;
use crate::machine::emit::step::{ops, selection};
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::{blocks, intrinsics};
use crate::machine::plan::{Drive, Reaction, Source};
use crate::machine::self_type;

/// Declares the place for the edge that an `async` block chooses, if any of them can.
pub fn declare_chosen(cx: &Context, drive: &Drive) -> TokenStream {
    let mut rules = drive
        .sources
        .iter()
        .map(|source| &cx.chart.rules[source.rule]);
    let is_used =
        rules.any(|rule| matches!(rule.trigger, Trigger::Async) && !rule.edges().is_empty());
    let go = &cx.types.go;
    only_if(
        is_used,
        || quote!(let mut __chosen: __Option<#go> = __None;),
    )
}

/// Handles `__woke`. For the alarm, which leaves nothing to settle, it breaks out of `'__handling`.
pub fn handle(cx: &Context, drive: &Drive) -> TokenStream {
    let arms = drive.sources.iter().enumerate().map(|(index, source)| {
        let variant = sources::variant(index);
        let fire = fire(cx, source);
        quote!(__rt::drive::Woke::Source(__Source::#variant(mut __result)) => '__firing: { #fire })
    });
    let event = only_if(cx.types.event.is_some(), || {
        let offer = calls::offer(cx, quote!(__event));
        quote!(__rt::drive::Woke::Event(__event) => { let _ = #offer; })
    });
    quote!(match __woke { #(#arms)* #event _ => break '__handling })
}

fn fire(cx: &Context, Source { rule: id, attempt }: &Source) -> TokenStream {
    let rule = &cx.chart.rules[*id];
    let endings = Endings::default();
    match (&rule.trigger, &attempt.reaction) {
        (Trigger::Async, Reaction::Block { gotos, .. }) => {
            let if_open = ops::print(cx, &attempt.if_open);
            let if_stayed = ops::print(cx, &attempt.if_stayed);
            let go = if gotos.is_empty() {
                quote!(__None::<()>)
            } else {
                quote!(__chosen)
            };
            let is_ok = only_if(cx.chart.header.error.is_some(), || {
                quote!(&&__result.is_ok())
            });
            let note = only_if(cx.chart.header.error.is_some(), || {
                blocks::note_error(cx, rule.state, quote!(__result))
            });
            let follow = selection::follow(cx, gotos, &endings);
            quote!(#if_open let __go = #go; if __go.is_none() #is_ok { #if_stayed } #note; #follow)
        }
        (
            Trigger::Await {
                pattern: Some(pattern),
                ..
            },
            Reaction::Block { gotos, .. },
        ) => {
            let lints = blocks::lints(cx, rule.state, &rule.attributes.lints);
            let body = bound_body(cx, rule, pattern);
            let go = &cx.types.go;
            let declare = only_if(
                !gotos.is_empty(),
                || quote!(let mut __go: __Option<#go> = __None;),
            );
            let lend = only_if(!gotos.is_empty(), || quote!(let __go = &mut __go;));
            let follow = selection::follow(cx, gotos, &endings);
            let fire = hooks::fire_block(cx, *id, quote!());
            // The stack refuses a `=>` before its arguments are evaluated, and a `goto!` after.
            let limit = gotos
                .first()
                .filter(|_| matches!(rule.body, Body::Arrow { .. }))
                .and_then(|(_, movement)| movement.limit);
            let refusal =
                limit.map(|limit| selection::refusal(cx, limit, &quote!(break '__firing;)));
            quote!(#refusal #fire #declare #lints let () = { #lend #body }; #follow)
        }
        _ => {
            let attempt = selection::one(cx, attempt, &endings);
            quote!(::core::mem::drop(__result); #attempt)
        }
    }
}

/// The part of a rule that sees what its pattern binds. The type of `__result` cannot be named, so
/// this stands in line where other rules have a function.
fn bound_body(cx: &Context, rule: &Rule, pattern: &TokenStream) -> TokenStream {
    let pattern = self_type::in_code(pattern.clone(), &cx.chart.header);
    let mut codes = Vec::new();
    let body = match &rule.body {
        Body::Arrow { edge, .. } => {
            let arguments = cx.chart.edge_arguments(*edge);
            codes.extend(
                cx.plan.edges[*edge]
                    .early
                    .iter()
                    .filter_map(|&index| arguments[index].value),
            );
            intrinsics::choose(cx.chart, cx.plan, *edge, around(rule.keyword.span()))
        }
        Body::Block(block) => {
            codes.push(block);
            blocks::statement(cx, block)
        }
        Body::Defer => TokenStream::new(),
    };
    let scope = access::bind_scope(cx, rule.state, &codes, Access::Write);
    blocks::enclosed(
        cx,
        rule.state,
        quote!(#scope let #pattern = __result; #body),
    )
}
