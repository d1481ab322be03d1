//! Conditions that bind: a `let` chain, and the block or the arguments that follow it at once.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat, visit_mut};

use super::{blocks, intrinsics, rules};
use crate::machine::chart::{Body, Clause, Code, RuleId};
use crate::machine::emit::base::{Context, Extra, around, hooks, only_if};
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::plan::{Binding, Cost, Function, Gate, OnFailure};

/// Statements that run `then` if a guard is true, with its names. After an error they run `if_failed`.
pub fn nest(
    cx: &Context,
    if_failed: &TokenStream,
    guard: Option<&Code>,
    chain: &[Clause],
    then: TokenStream,
) -> TokenStream {
    let whole = guard
        .filter(|_| chain.is_empty())
        .map(|guard| (None, guard));
    let clauses = chain
        .iter()
        .map(|clause| (clause.pattern.as_ref(), &clause.value))
        .chain(whole);
    // Nested `if`s are Rust in every edition, where a chain is not.
    let nested = clauses.rfold(then, |then, (pattern, code)| {
        let pattern = pattern.map(|pattern| quote!(let #pattern =));
        let value = leaving_on_error(cx, code, if_failed);
        quote_spanned!(around(code.span)=> if #pattern #value { #then })
    });
    quote!(#[allow(unused_labels, irrefutable_let_patterns, clippy::collapsible_if, clippy::collapsible_match)] '__condition: { #nested })
}

/// The clause with a `break` for each `?`. A closure around it would end the borrows that it binds.
fn leaving_on_error(cx: &Context, code: &Code, if_failed: &TokenStream) -> TokenStream {
    struct Rewrite(TokenStream);
    impl VisitMut for Rewrite {
        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            if !matches!(
                expression,
                Expr::Closure(_) | Expr::Async(_) | Expr::Const(_)
            ) {
                visit_mut::visit_expr_mut(self, expression);
            }
            if let Expr::Try(syn::ExprTry {
                expr,
                question_token,
                ..
            }) = expression
            {
                let note = &self.0;
                *expression = Expr::Verbatim(quote_spanned! {around(question_token.span)=>
                    (match #expr {
                        ::core::result::Result::Ok(__value) => __value,
                        ::core::result::Result::Err(__error) => { #note; break '__condition }
                    })
                });
            }
        }

        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    }
    let rust = intrinsics::plain_rust(cx.chart, cx.plan, code);
    let (Some(error), Ok(mut expression)) =
        (&cx.chart.header.error, syn::parse2::<Expr>(rust.clone()))
    else {
        return rust;
    };
    let result =
        quote!(::core::result::Result::<(), #error>::Err(::core::convert::From::from(__error)));
    let note = blocks::note_error(cx, code.state, result);
    Rewrite(quote!(#if_failed #note)).visit_expr_mut(&mut expression);
    expression.into_token_stream()
}

/// The function of a rule whose condition binds. It gives its answer, and the event if that is still
/// there, and leaves the edge to take in `__go`.
pub fn attempt_function(cx: &Context, id: RuleId, binding: &Binding) -> TokenStream {
    let rule = &cx.chart.rules[id];
    let matched = rules::matched_type(cx, id);
    let left = if matched.is_some() {
        quote!(__Some(__event))
    } else {
        quote!(__None)
    };
    let left_type = matched.map_or(quote!(()), ToTokens::to_token_stream);
    let mut extra = Extra::giving(quote!((__rt::Answer, __Option<#left_type>)));
    if matched.is_some() {
        extra = extra.with(quote!(#[allow(unused_mut)] mut __event), matched);
    }
    let go = &cx.types.go;
    if !rule.edges().is_empty() {
        extra = extra.with(quote!(__go), quote!(&mut __Option<#go>));
    }

    let follow = match &rule.body {
        Body::Block(block) => hooks::fire_block(
            cx,
            id,
            blocks::enclosed(
                cx,
                rule.state,
                cx.awaits(block),
                blocks::statement(cx, block),
            ),
        ),
        Body::Arrow { edge, .. } => {
            intrinsics::choose(cx.chart, cx.plan, *edge, around(rule.keyword.span()))
        }
        Body::Defer => TokenStream::new(),
    };
    let pattern = rules::pattern(cx, id);
    let follow = match pattern.clone().filter(|_| !binding.payload.is_empty()) {
        Some(pattern) => {
            let pattern = binding_only(pattern, &binding.payload);
            quote! {
                #[allow(irrefutable_let_patterns, unused_variables, unused_mut, unused_parens)]
                let (#pattern) = __event else { __rt::vacant() };
                #follow
                return (__rt::Answer::Yes, __None);
            }
        }
        None => quote!(#follow break '__attempt __rt::Answer::Yes;),
    };
    let [is_true, is_false] = [true, false].map(|answer| hooks::guard(cx, id, quote!(#answer)));
    let admission = admission(cx, &binding.gate);
    let refusal = binding
        .limit
        .map(access::stack_fault)
        .map(|fault| quote!(|| #fault.is_some()));
    let then = quote! {
        let _ = #is_true;
        let __answer = #admission;
        if __answer != __rt::Answer::Yes #refusal { break '__attempt __answer; }
        #follow
    };
    let nested = nest(
        cx,
        &note_failure(cx, id),
        rule.guard.as_ref(),
        &rule.chain,
        then,
    );
    let tried = match pattern {
        // The guard never comes back true, so the arm moves nothing, and the event can be taken in it.
        Some(pattern) => quote! {
            match *&__event {
                #[allow(unused_variables, unused_mut, clippy::diverging_sub_expression)]
                #pattern if { #nested #is_false } && __rt::vacant() => __rt::vacant(),
                _ => {}
            }
        },
        None => only_if(matched.is_none(), || quote!(#nested let _ = #is_false;)),
    };
    let codes = Vec::from_iter(rule.guard.iter().chain(Binding::codes(cx.chart, id)));
    let scope = access::bind_scope(cx, rule.state, &codes, Access::Write);
    let body = quote! {
        #scope
        #[allow(unused_labels, clippy::deref_addrof)]
        let __answer = '__attempt: { #tried __rt::Answer::No };
        (__answer, #left)
    };
    rules::rule_function(cx, Function::Attempt(id), id, &extra, body)
}

/// `pattern` with no binding but `names`, so that it moves nothing which the condition may borrow.
fn binding_only(pattern: TokenStream, names: &[Ident]) -> TokenStream {
    struct Blank<'a>(&'a [Ident]);
    impl VisitMut for Blank<'_> {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            visit_mut::visit_pat_mut(self, pattern);
            if let Pat::Ident(binding) = pattern
                && !self.0.contains(&binding.ident)
            {
                *pattern = binding
                    .subpat
                    .take()
                    .map_or(Pat::Verbatim(quote!(_)), |(_, inner)| *inner);
            }
        }

        fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
            field.colon_token.get_or_insert_default();
            self.visit_pat_mut(&mut field.pat);
        }
    }
    let Ok(mut parsed) = Pat::parse_multi_with_leading_vert.parse2(pattern.clone()) else {
        return pattern;
    };
    Blank(names).visit_pat_mut(&mut parsed);
    parsed.into_token_stream()
}

/// The answer of a gate whose test has passed.
pub fn admission(cx: &Context, gate: &Gate) -> TokenStream {
    let targets = &gate.holds_while;
    let hold = gate.holding_rule.map(|rule| {
        let report = hooks::hold(cx, rule);
        quote!(if #(__core.top.leaves.is_active(#targets))&&* { #report __rt::Answer::Holds } else)
    });
    let stop = gate.cost.map(|cost| match cost {
        Cost::Step => quote!(if !__call.agenda.spend() { __rt::Answer::Stop } else),
        Cost::AlwaysStep => quote!(if !__call.agenda.spend_on_always() { __rt::Answer::Stop } else),
    });
    quote!(#hold #stop { __rt::Answer::Yes })
}

/// Tells a trace that the rule's guard has failed, and its gate if that is to matter.
pub fn note_failure(cx: &Context, rule: RuleId) -> TokenStream {
    let note = OnFailure::of(cx.chart, rule).map(|_| quote!(__call.guard_failed = true;));
    hooks::guard_failed(cx)
        .into_iter()
        .chain(note.unwrap_or_default())
        .collect()
}
