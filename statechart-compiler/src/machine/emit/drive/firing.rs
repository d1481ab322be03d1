//! Handling what has ended a wait.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::chart::{Body, RuleId, Trigger};
use crate::machine::emit::base::hooks::running::Block;
use crate::machine::emit::base::{Context, Extra, around, hooks, only_if};
use crate::machine::emit::dispatch::calls;
use crate::machine::emit::step::selection::Endings;
use crate::machine::emit::step::{ops, selection};
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::user_code::{blocks, intrinsics};
use crate::machine::plan::{Drive, Function, Reaction, Source};
use crate::machine::self_type;

/// Past this many, the rules that bind a result are handled in futures of their own, which rustc builds faster.
const BOUND_PER_FUTURE: usize = 16;

fn taking_result(cx: &Context) -> Extra {
    let go = &cx.types.go;
    Extra::default()
        .with(quote!(__is_ok), quote!(bool))
        .with(quote!(__chosen), quote!(__Option<#go>))
}

/// The sources whose results have types that cannot be named.
pub fn binding<'a>(cx: &Context, drive: &'a Drive) -> Vec<&'a Source> {
    drive
        .sources
        .iter()
        .filter(|source| cx.chart.rules[source.rule].binds())
        .collect()
}

/// A function for each source. That of a rule that binds its result only takes the transition that the rule has chosen.
pub fn functions(cx: &Context, drive: &Drive) -> TokenStream {
    let functions = drive.sources.iter().map(|Source { rule, attempt }| {
        let written = &cx.chart.rules[*rule];
        let body = match &attempt.reaction {
            Reaction::Block { gotos, .. } if written.binds() || matches!(written.trigger, Trigger::Async) => {
                let [if_open, if_stayed] = [&attempt.if_open, &attempt.if_stayed].map(|ops| ops::print(cx, ops));
                let follow = selection::follow(cx, gotos, &Endings::default());
                quote!(#if_open let __go = __chosen; if __go.is_none() && __is_ok { #if_stayed } #follow)
            }
            _ => selection::one(cx, attempt, &Endings::default()),
        };
        cx.define(Function::Fire(*rule), &taking_result(cx), body)
    });
    functions.collect()
}

/// The arms of a `match` on what has ended a wait, for a source and for an event.
pub fn handle(cx: &Context, drive: &Drive) -> TokenStream {
    let fire = Vec::from_iter(
        drive
            .sources
            .iter()
            .map(|source| Some(Function::Fire(source.rule))),
    );
    let fire = cx.call_row(&fire, quote!(__source), &taking_result(cx));
    let bound = fire_among(cx, &binding(cx, drive));
    let event = only_if(cx.types.event.is_some(), || {
        let offer = calls::offer(cx, quote!(__event));
        let [spare, queue] = [quote!(Spare), quote!(Queue)].map(|room| {
            only_if(
                cx.plan.layout.settles(),
                || quote!(__call.agenda.room = __rt::Room::#room;),
            )
        });
        quote!(__rt::drive::Woke::Event(__event) => { #spare let _ = #offer; #queue })
    });
    quote! {
        __rt::drive::Woke::Source(__source, __fired) => {
            let __is_ok = match __fired {
                __rt::drive::Fired::Plain(__is_ok) => __is_ok,
                __rt::drive::Fired::Bound(__result) => { { #bound } false }
            };
            #fire
        }
        #event
    }
}

/// Fires the one of `sources` whose result is in the tree `__result`.
fn fire_among(cx: &Context, sources: &[&Source]) -> TokenStream {
    let (first, second) = match sources {
        [] => return quote!(let _: ::core::convert::Infallible = __result;),
        [source] => return fire(cx, source),
        _ => sources.split_at(sources.len() / 2),
    };
    let [first, second] = [first, second].map(|half| {
        let fire = fire_among(cx, half);
        if half.len() <= BOUND_PER_FUTURE && sources.len() > BOUND_PER_FUTURE {
            quote!(async { #fire }.await)
        } else {
            fire
        }
    });
    quote!(match __result { ::core::result::Result::Ok(__result) => { #first } ::core::result::Result::Err(__result) => { #second } })
}

fn fire(cx: &Context, Source { rule: id, attempt }: &Source) -> TokenStream {
    let rule = &cx.chart.rules[*id];
    let (
        Trigger::Await {
            pattern: Some(pattern),
            ..
        },
        Reaction::Block { gotos, .. },
    ) = (&rule.trigger, &attempt.reaction)
    else {
        return TokenStream::new();
    };
    let lints = blocks::lints(cx, rule.state, &rule.attributes.lints);
    let body = bound_body(cx, *id, pattern);
    let lend = only_if(!gotos.is_empty(), || quote!(let __go = &mut __chosen;));
    let fire = hooks::fire_block(cx, *id, quote!());
    // The stack refuses a `=>` before its arguments are evaluated, and a `goto!` after.
    let limit = gotos
        .first()
        .filter(|_| matches!(rule.body, Body::Arrow { .. }))
        .and_then(|(_, movement)| movement.limit);
    let refusal = limit.map(|limit| selection::refusal(cx, limit, &quote!(break '__firing;)));
    quote!('__firing: { #[allow(unused_mut)] let mut __result = __result; #refusal #fire #lints let () = { #lend #body }; })
}

/// The part of a rule that sees what its pattern binds. The type of `__result` cannot be named, so
/// this stands in line where other rules have a function.
fn bound_body(cx: &Context, id: RuleId, pattern: &TokenStream) -> TokenStream {
    let rule = &cx.chart.rules[id];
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
    let awaits = codes.iter().any(|code| cx.awaits(code));
    let body = quote!(#scope let #pattern = __result; #body);
    let body = match codes.iter().any(|code| code.may_return()) {
        true => blocks::enclosed(cx, rule.state, awaits, body),
        false => body,
    };
    Block::of_rule(cx, id, "body").around(cx, awaits, body)
}
