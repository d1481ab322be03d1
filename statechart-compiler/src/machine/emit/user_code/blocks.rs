//! One function for each piece of the user's Rust outside rules, however many transitions run it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Attribute;

use super::intrinsics;
use crate::machine::analysis::data_in_scope;
use crate::machine::chart::{Argument, Code, Destination, Hook, Intrinsic, ROOT, StateId};
use crate::machine::emit::base::{Context, Extra, around, futures, hooks, names, only_if};
use crate::machine::emit::storage;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::plan::{BlockKind, Function, RecordField};

pub fn functions(cx: &Context) -> TokenStream {
    let Context { chart, runtime, .. } = cx;
    let mut functions = TokenStream::new();
    for (id, state) in chart.states.enumerate() {
        for kind in BlockKind::ALL {
            functions.extend(kind.of(state).map(|block| {
                block_function(cx, Function::Block(kind, id), Extra::default(), block)
            }));
        }
        if id != ROOT {
            functions.extend(build_function(cx, id));
            functions.extend(arguments_function(
                cx,
                Function::InitialArguments(id),
                id,
                state.initial.as_ref(),
            ));
        }
    }
    for (id, history) in chart.histories.enumerate() {
        functions.extend(arguments_function(
            cx,
            Function::HistoryArguments(id),
            history.parent,
            history.default.as_ref(),
        ));
    }
    let hooks = [
        (
            Function::OnTransition,
            &chart.on_transition,
            quote!(__State),
        ),
        (Function::OnFault, &chart.on_fault, quote!(#runtime::Fault)),
    ];
    for (function, hook, ty) in hooks {
        functions.extend(hook.as_ref().map(|Hook { bindings, body }| {
            let extra = bindings
                .iter()
                .fold(Extra::default(), |extra, binding| extra.with(binding, &ty));
            block_function(cx, function, extra, body)
        }));
    }

    functions
}

/// A function around code of `state`, under the lints of that state, its ancestors and `lints`.
pub fn user_function(
    cx: &Context,
    function: Function,
    state: StateId,
    lints: &[Attribute],
    extra: &Extra,
    body: TokenStream,
) -> TokenStream {
    let lints = self::lints(cx, state, lints);
    // What follows a value such as `todo!()` is generated, and so no reason to warn.
    let has_values =
        !extra.output.is_empty() || matches!(function, Function::Build(_) | Function::Start);
    let allow = only_if(has_values, || quote!(#[allow(unreachable_code)]));
    let inlining = cx.inlining(function);
    let item = cx.item(
        function,
        &cx.signature(function).user_parameters,
        extra,
        body,
    );
    quote!(#inlining #allow #lints #item)
}

/// The lints of `state` and its ancestors, and then `own`.
pub fn lints(cx: &Context, state: StateId, own: &[Attribute]) -> TokenStream {
    let path = Vec::from_iter(cx.chart.ancestry(state).filter(|&state| state != ROOT));
    let inherited = path
        .into_iter()
        .rev()
        .flat_map(|state| &cx.chart.states[state].attributes.lints);
    quote!(#(#inherited)* #(#own)*)
}

fn block_function(cx: &Context, function: Function, extra: Extra, block: &Code) -> TokenStream {
    let scope = access::bind_scope(cx, block.state, &[block], Access::Write);
    let statement = match function {
        Function::Block(BlockKind::Enter, state) if cx.plan.unfailing_entries.contains(&state) => {
            let block = unfailing(cx, block, quote!(()), statement(cx, block));
            quote!(#block;)
        }
        _ => fallible(cx, block),
    };
    user_function(
        cx,
        function,
        block.state,
        &block.lints,
        &extra,
        quote!(#scope #statement),
    )
}

/// Runs a block.
pub fn statement(cx: &Context, block: &Code) -> TokenStream {
    let label = only_if(block.uses(Intrinsic::Goto), || quote!('__block:));
    let rust = intrinsics::plain_rust(cx.chart, cx.plan, block);
    let borrows = futures::borrow_exclusively(cx, block);
    // In an `async` block, clippy takes a block that ends in `return` for a slip.
    let allow = only_if(
        cx.awaits(block),
        || quote!(#[allow(clippy::diverging_sub_expression)]),
    );
    quote_spanned!(around(block.span)=> #borrows #allow let (): () = #label { #rust };)
}

/// Runs a block that an error ends alone.
pub fn fallible(cx: &Context, block: &Code) -> TokenStream {
    match cx.chart.header.error {
        Some(_) => enclosed(cx, block.state, cx.awaits(block), statement(cx, block)),
        None => statement(cx, block),
    }
}

/// The `value` of type `ty`, made of `code`. rustc refuses a `?` that a macro hides in it.
pub fn unfailing(cx: &Context, code: &Code, ty: TokenStream, value: TokenStream) -> TokenStream {
    let ty = quote!(::core::result::Result<#ty, __rt::NoOnErrorRule>);
    let body = quote!(let __value = { #value }; #[allow(unreachable_code)] ::core::result::Result::Ok(__value));
    let result = futures::enclosed(cx.awaits(code), ty, body);
    quote!(__rt::unfailing(#result))
}

/// Statements of `state` that a `return` or an error ends alone.
pub fn enclosed(
    cx: &Context,
    state: StateId,
    awaits: bool,
    statements: TokenStream,
) -> TokenStream {
    let enclosed = match &cx.chart.header.error {
        Some(error) => {
            let body =
                quote!(#statements #[allow(unreachable_code)] ::core::result::Result::Ok(()));
            note_error(
                cx,
                state,
                futures::enclosed(awaits, quote!(::core::result::Result<(), #error>), body),
            )
        }
        None => futures::enclosed(awaits, quote!(()), statements),
    };
    quote!(#enclosed;)
}

fn build_function(cx: &Context, state: StateId) -> Option<TokenStream> {
    let body = build(cx, state)?;
    let extra = cx.chart.states[state]
        .parameters()
        .fold(Extra::default(), |extra, parameter| {
            let local = names::owned(&parameter.name);
            extra.with(quote!(mut #local), &parameter.ty)
        });
    Some(user_function(
        cx,
        Function::Build(state),
        state,
        &[],
        &extra,
        body,
    ))
}

/// Evaluates a state's `let`s, each seeing the data before it, and stores its record, if it has one.
pub fn build(cx: &Context, id: StateId) -> Option<TokenStream> {
    let state = &cx.chart.states[id];
    let record = cx.plan.layout.records.of.get(&id)?;
    let codes = Vec::from_iter(state.data.iter().filter_map(|datum| datum.value.as_ref()));
    let mut inherited = data_in_scope(cx.chart, id, &codes);
    inherited.retain(|&(owner, _)| owner != id);
    let (home, place) = access::holder_place(cx, record.home);
    let wanted = inherited
        .iter()
        .map(|&(owner, _)| (owner, RecordField::Data))
        .chain(home);
    let records = access::bind(cx, wanted, Access::Write);
    let names = access::bind_names(inherited, Access::Write);
    let reads_clock = codes
        .iter()
        .any(|code| code.uses(Intrinsic::Frame) || code.uses(Intrinsic::Elapsed));
    let clocks = only_if(
        reads_clock,
        || quote!(let (__frames, __elapsed) = (0u32, ::core::time::Duration::ZERO);),
    );
    let data = state.data.iter().map(|datum| {
        let name = &datum.field.name;
        let local = names::owned(name);
        let value = (datum.value.as_ref()).map(|code| {
            intrinsics::value(
                cx.chart,
                cx.plan,
                quote!(mut #local),
                &datum.field.ty,
                Some(code),
            )
        });
        quote!(#value #[allow(unused_variables)] let #name = &mut #local;)
    });
    let fields = record
        .fields
        .iter()
        .map(|&field| storage::record_field(cx, id, field).at_start());
    let variant = storage::record_variant(cx, id);
    Some(quote!(#records #names #clocks #(#data)* #place = #variant { #(#fields)* };))
}

/// What a function gives that evaluates the arguments at `indexes`, and the expression that it ends in.
pub fn giving_arguments(arguments: &[Argument], indexes: &[usize]) -> (Extra, TokenStream) {
    if indexes.is_empty() {
        return Default::default();
    }
    let types = indexes.iter().map(|&index| arguments[index].ty);
    let locals = names::arguments(indexes.iter().copied());
    (Extra::giving(quote!((#(#types,)*))), quote!((#locals)))
}

/// Evaluates the arguments of an `initial` or a history's default to a tuple, if it has any.
pub fn default_arguments(
    cx: &Context,
    state: StateId,
    destination: Option<&Destination>,
) -> Option<(Extra, TokenStream)> {
    let arguments = cx.chart.argument_list(destination);
    arguments.first()?;
    let scope = access::bind_scope(
        cx,
        state,
        &Vec::from_iter(destination?.values()),
        Access::Write,
    );
    let values = intrinsics::evaluate(cx.chart, cx.plan, &arguments, 0..arguments.len());
    let (extra, result) = giving_arguments(&arguments, &Vec::from_iter(0..arguments.len()));
    Some((extra, quote!(#scope #values #result)))
}

fn arguments_function(
    cx: &Context,
    function: Function,
    state: StateId,
    destination: Option<&Destination>,
) -> Option<TokenStream> {
    let (extra, body) = default_arguments(cx, state, destination)?;
    Some(user_function(cx, function, state, &[], &extra, body))
}

/// The value in `result`, which code of `state` gives. After an error, the default of its type.
pub fn note_error(cx: &Context, state: StateId, result: TokenStream) -> TokenStream {
    let result = hooks::result(cx, state, result);
    match cx.plan.layout.catches_errors() {
        true => quote!(__rt::note_failure(#result, &mut __call.failure, #state)),
        false => quote!(__rt::note_error(#result, &mut __call.error)),
    }
}
