//! The functions around the user's Rust in a rule: its test, its time, its block and its action.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{blocks, conditions, intrinsics};
use crate::machine::analysis::data_in_scope;
use crate::machine::chart::{
    Body, Chart, Code, EdgeId, EventPattern, RuleId, StateId, Time, Trigger,
};
use crate::machine::emit::base::{Context, Extra, around, futures, hooks, names, only_if};
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::plan::{Function, Plan, RecordField};
use crate::machine::self_type;

pub fn functions(cx: &Context) -> TokenStream {
    let mut functions = TokenStream::new();
    for (id, rule) in cx
        .chart
        .rules
        .enumerate()
        .filter(|&(id, _)| is_printable(cx, id))
    {
        let is_part_of_drive = rule.is_part_of_drive();
        functions.extend(
            (cx.plan.rules[id].has_test && !is_part_of_drive).then(|| test_function(cx, id)),
        );
        functions.extend(amount_function(cx, id));
        functions.extend(match (&rule.trigger, &rule.body) {
            _ if is_part_of_drive => None,
            _ if rule.binds() => cx.plan.rules[id]
                .binding
                .as_ref()
                .map(|it| conditions::attempt_function(cx, id, it)),
            (Trigger::Run, Body::Block(block)) => Some(run_functions(cx, id, block)),
            (_, Body::Block(block)) => Some(body_function(cx, id, block)),
            _ => None,
        });
        let acting = rule
            .edges()
            .iter()
            .filter(|&&edge| cx.plan.edges[edge].has_act);
        functions.extend(acting.map(|&edge| act_function(cx, edge)));
    }
    functions
}

/// An `on` rule in a machine without events has been reported, and has no type to match.
pub fn is_printable(cx: &Context, rule: RuleId) -> bool {
    cx.chart.rules[rule].any_pattern().is_none() || matched_type(cx, rule).is_some()
}

/// The type of the event or the error that the rule matches.
pub fn matched_type<'a>(cx: &'a Context, rule: RuleId) -> Option<&'a syn::Type> {
    match cx.chart.rules[rule].trigger {
        Trigger::On(_) => cx.types.event.as_ref(),
        Trigger::OnError(_) => cx.chart.header.error.as_ref(),
        _ => None,
    }
}

pub fn rule_function(
    cx: &Context,
    function: Function,
    rule: RuleId,
    extra: &Extra,
    body: TokenStream,
) -> TokenStream {
    let rule = &cx.chart.rules[rule];
    blocks::user_function(
        cx,
        function,
        rule.state,
        &rule.attributes.lints,
        extra,
        body,
    )
}

/// The rule's pattern as Rust. `None` if it has none, or after an error.
pub fn pattern(cx: &Context, rule: RuleId) -> Option<TokenStream> {
    pattern_tokens(cx, cx.chart.rules[rule].any_pattern()?)
}

pub fn pattern_tokens(cx: &Context, pattern: &EventPattern) -> Option<TokenStream> {
    Some(self_type::in_code(
        pattern.tokens.clone()?,
        &cx.chart.header,
    ))
}

/// The value of a rule's guard, which is false after an error.
fn condition(cx: &Context, id: RuleId, guard: &Code) -> TokenStream {
    let rule = &cx.chart.rules[id];
    let arguments = if rule.is_updated() {
        &cx.chart.header.update[..]
    } else {
        &[]
    };
    let read_only = only_if(cx.chart.has_read_only_condition(id), || {
        access::make_read_only(cx, guard, arguments)
    });
    let if_failed = conditions::note_failure(cx, id);
    if rule.binds() {
        let nested = conditions::nest(
            cx,
            &if_failed,
            None,
            &rule.chain,
            quote!(break '__chain true;),
        );
        return quote!('__chain: { #[allow(unused_variables)] { #read_only #nested } false });
    }
    let borrows = futures::borrow_exclusively(cx, guard);
    let ty = quote_spanned!(around(guard.span)=> bool);
    let value = intrinsics::value(cx.chart, cx.plan, quote!(__is_true), ty, Some(guard));
    let Some(error) = &cx.chart.header.error else {
        return quote!({ #borrows #read_only #value __is_true });
    };
    if cx.plan.unfailing_guards.contains(&id) {
        return blocks::unfailing(
            cx,
            guard,
            quote!(bool),
            quote!(#borrows #read_only #value __is_true),
        );
    }
    let body = quote!(#borrows #read_only #value ::core::result::Result::Ok(__is_true));
    let result = futures::enclosed(
        cx.awaits(guard),
        quote!(::core::result::Result<bool, #error>),
        body,
    );
    let note = only_if(
        !if_failed.is_empty(),
        || quote!(.inspect_err(|_| { #if_failed })),
    );
    blocks::note_error(cx, guard.state, quote!(#result #note))
}

fn test_function(cx: &Context, id: RuleId) -> TokenStream {
    let rule = &cx.chart.rules[id];
    let event = matched_type(cx, id);
    let mut extra = Extra::giving(quote!(bool));
    if rule.any_pattern().is_some() {
        extra = extra.with(quote!(__event), quote!(&#event));
    }
    let scope = access::bind_scope(cx, rule.state, &Vec::from_iter(&rule.guard), Access::Write);
    let condition = rule
        .guard
        .as_ref()
        .map_or(quote!(true), |guard| condition(cx, id, guard));
    let condition = match (&rule.guard, rule.any_pattern()) {
        (Some(_), Some(_)) => hooks::guard(cx, id, condition),
        _ => condition,
    };
    let body = match pattern(cx, id) {
        // The arm is never reached, so it moves nothing, and the guard sees the payload as in `match`.
        Some(pattern) => quote! {
            #scope
            match *__event {
                #[allow(unused_variables, unused_mut, clippy::diverging_sub_expression)]
                #pattern if (#condition) && { return true } => true,
                _ => false,
            }
        },
        None if rule.any_pattern().is_some() => quote!(false),
        None => quote!(#scope #condition),
    };
    rule_function(cx, Function::Test(id), id, &extra, body)
}

fn amount_function(cx: &Context, id: RuleId) -> Option<TokenStream> {
    let rule = &cx.chart.rules[id];
    let time = rule.time().or(rule.expiry.as_ref())?;
    let amount = time.computed()?;
    let ty = written_type(time);
    let scope = access::bind_scope(cx, amount.state, &[amount], Access::Write);
    let value = intrinsics::value(cx.chart, cx.plan, quote!(__amount), &ty, Some(amount));
    Some(rule_function(
        cx,
        Function::Amount(id),
        id,
        &Extra::giving(ty),
        quote!(#scope #value __amount),
    ))
}

/// If the rule's body uses its payload, adds the event to `extra` and gives the binding.
fn with_payload(cx: &Context, rule: RuleId, extra: Extra) -> (Extra, TokenStream) {
    if !cx.plan.rules[rule].takes_payload {
        return (extra, TokenStream::new());
    }
    let pattern = pattern(cx, rule);
    let binding = quote! {
        #[allow(irrefutable_let_patterns, unused_variables, unused_mut, unused_parens)]
        let (#pattern) = __event else { __rt::vacant() };
    };
    (
        extra.with(
            quote!(#[allow(unused_mut)] mut __event),
            matched_type(cx, rule),
        ),
        binding,
    )
}

/// Adds the place for the edge that a block chooses, if it has any.
fn with_go(cx: &Context, block: &Code, extra: Extra) -> Extra {
    let go = &cx.types.go;
    if block.gotos.is_empty() {
        extra
    } else {
        extra.with(quote!(__go), quote!(&mut __Option<#go>))
    }
}

fn body_function(cx: &Context, id: RuleId, block: &Code) -> TokenStream {
    let (extra, payload) = with_payload(cx, id, Extra::default());
    let scope = access::bind_scope(cx, block.state, &[block], Access::Write);
    let statement = blocks::fallible(cx, block);
    rule_function(
        cx,
        Function::Body(id),
        id,
        &with_go(cx, block, extra),
        quote!(#scope #payload #statement),
    )
}

/// The statements that give a `run` a place for its error, and those that pass the error on.
fn own_error(cx: &Context, state: StateId) -> Option<(TokenStream, TokenStream)> {
    let ty = cx.chart.header.error.as_ref()?;
    let result = quote!(::core::result::Result);
    let note = blocks::note_error(
        cx,
        state,
        quote!(__own_error.map_or(#result::Ok(()), #result::Err)),
    );
    let declare =
        quote!(let mut __own_error: __Option<#ty> = __None; let __error = &mut __own_error;);
    Some((declare, quote!(#note;)))
}

/// One that advances the run and says whether it has just ended, and one that cancels it.
fn run_functions(cx: &Context, id: RuleId, block: &Code) -> TokenStream {
    let state = block.state;
    let (advance, cancel) = cx
        .runs
        .get(&state)
        .map_or((quote!(false), quote!()), |run| {
            let records = access::bind_records(
                cx,
                state,
                &[block],
                Some(RecordField::Run(id)),
                Access::Write,
            );
            let names = access::bind_names(data_in_scope(cx.chart, state, &[block]), Access::Write);
            let local = names::local(state, RecordField::Run(id));
            let inner = access::bind_inner(cx, state, &[block]);
            let (error, pass_on) = own_error(cx, state).unwrap_or_default();
            let scope = quote!(#records #names #inner let __run = #local; #error);
            let catch_up = run
                .catch_up
                .as_ref()
                .map(|code| quote!({ #records #names let __run = #local; #code }));
            let piece = piece_in(cx, state);
            let advance = &run.advance;
            let cancel = &run.cancel;
            let has_ended = quote!(::core::matches!(#advance, __rt::Progress::Ended));
            (
                quote!(#scope #piece let __has_ended = #has_ended; #catch_up #pass_on __has_ended),
                quote!(#scope { #cancel }; #pass_on),
            )
        });
    let advance = rule_function(
        cx,
        Function::Body(id),
        id,
        &with_go(cx, block, Extra::giving(quote!(bool))),
        advance,
    );
    let cancel = rule_function(cx, Function::CancelRun(id), id, &Extra::default(), cancel);
    quote!(#advance #cancel)
}

/// An edge's action, and its late arguments.
fn act_function(cx: &Context, edge: EdgeId) -> TokenStream {
    let id = cx.chart.edges[edge].rule;
    let rule = &cx.chart.rules[id];
    let arguments = cx.chart.edge_arguments(edge);
    let late = &cx.plan.edges[edge].late;
    let values = Vec::from_iter(late.iter().filter_map(|&index| arguments[index].value));
    let action = match &rule.body {
        Body::Arrow { action, .. } => action.as_ref(),
        _ => None,
    };
    let codes = Vec::from_iter(action.into_iter().chain(values.iter().copied()));
    let owners = codes
        .iter()
        .flat_map(|code| &code.takes)
        .map(|&(_, owner)| owner);
    let access = owners.min().map_or(Access::Write, Access::Take);
    let records = access::bind_records(cx, rule.state, &codes, None, access);
    let bound = data_in_scope(cx.chart, rule.state, &codes);
    let is_payload = |name: &Ident| {
        rule.any_pattern()
            .is_some_and(|pattern| pattern.bindings.contains(name))
    };
    let names = |codes: &[&Code]| {
        let named = data_in_scope(cx.chart, rule.state, codes).into_iter();
        access::bind_names(
            named.filter(|datum| bound.contains(datum) && !is_payload(datum.1)),
            access,
        )
    };
    // In a closure, so that a `return` or an error does not skip the arguments. The names are
    // bound inside it, since it may also take what they borrow.
    let action = action.map(|action| {
        let statements = TokenStream::from_iter([names(&[action]), blocks::statement(cx, action)]);
        blocks::enclosed(cx, rule.state, cx.awaits(action), statements)
    });
    let argument_names = names(&values);
    let values = intrinsics::evaluate(cx.chart, cx.plan, &arguments, late.iter().copied());
    let (extra, result) = blocks::giving_arguments(&arguments, late);
    let (extra, payload) = if act_takes_payload(cx, edge) {
        with_payload(cx, id, extra)
    } else {
        (extra, TokenStream::new())
    };
    let inner = access::bind_inner(cx, rule.state, &codes);
    let body = quote!(#records #inner #payload #action #argument_names #values #result);
    rule_function(cx, Function::Act(edge), id, &extra, body)
}

/// A `goto!`'s block has had the event already.
pub fn act_takes_payload(cx: &Context, edge: EdgeId) -> bool {
    let rule = cx.chart.edges[edge].rule;
    cx.plan.rules[rule].takes_payload && matches!(cx.chart.rules[rule].body, Body::Arrow { .. })
}

/// The type of an amount as the user gives it.
pub fn written_type(time: &Time<Code>) -> TokenStream {
    let span = time
        .computed()
        .map_or_else(Span::call_site, |amount| around(amount.span));
    if time.in_frames {
        quote_spanned!(span=> ::core::primitive::u32)
    } else {
        quote_spanned!(span=> ::core::time::Duration)
    }
}

/// The name of the struct that stores a `run`, and its body as plain Rust.
pub fn run_source(chart: &Chart, plan: &Plan, block: &Code) -> (Ident, TokenStream) {
    let name = names::hidden_type(&chart.header, &format!("Run{}", block.state));
    (name, intrinsics::plain_rust(chart, plan, block))
}

/// Makes `__piece` what the state's `run` or inner machine is to get.
pub fn piece_in(cx: &Context, state: StateId) -> TokenStream {
    only_if(
        cx.plan.timing.passed_first.contains(&state),
        || quote!(let __piece = __piece.spent();),
    )
}
