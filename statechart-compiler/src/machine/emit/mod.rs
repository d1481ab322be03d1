//! Prints the plan. It decides nothing and reports no error.
//!
//! The public types and the storage stand beside the invocation. All code is in one `const _`, as
//! private functions of the hidden struct that the machine wraps, its **core**.
//!
//! Locals such as `__core` have the hygiene of the `macro_rules!` front, so users' code cannot name
//! them; the underscores keep them apart from users' constants.

mod api;
mod asking;
mod awaiting;
mod blocks;
mod carry;
mod cells;
mod conditions;
mod context;
#[cfg(feature = "async")]
mod drive;
mod errors;
mod inner;
mod intrinsics;
mod lifecycle;
mod limits;
mod mounting;
mod names;
mod ops;
mod public;
mod queries;
mod rows;
mod rules;
mod scope;
mod settle;
mod signature;
#[cfg(feature = "serde")]
mod snapshot;
mod storage;
mod timers;
mod trace;
mod transitions;
mod tries;
mod update;
mod views;

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use super::chart::ROOT;
use super::plan::Dispatch;
pub(super) use context::Context;
pub(super) use mounting::machine_trait;
#[cfg(feature = "sequence")]
pub(super) use {intrinsics::plain_rust, names::run_type};

/// `picture` is an attribute for the machine's struct.
pub(super) fn machine(cx: &Context, picture: Option<TokenStream>) -> TokenStream {
    let runtime = cx.runtime;
    let state = &cx.types.state;
    let lints = &cx.chart.states[ROOT].attributes.lints;
    let core = cx.types.core.implement(quote!());
    #[cfg(feature = "serde")]
    let (serde, import, snapshot) = snapshot::items(cx).unwrap_or_default();
    #[cfg(not(feature = "serde"))]
    let (serde, import, snapshot): (_, TokenStream, TokenStream) = Default::default();
    let beside = [
        public::types(cx, picture, &serde),
        import,
        storage::stored_types(cx),
    ];
    let inside = [
        storage::call_types(cx),
        public::state_impls(cx),
        api::methods(cx),
        queries::methods(cx),
        mounting::impls(cx),
        trace::items(cx),
    ];
    let user_functions = [
        blocks::functions(cx),
        rules::functions(cx),
        views::functions(cx),
        inner::functions(cx),
    ];
    let untraced = cx.untraced.as_deref().map(plumbing);
    let plumbing = plumbing(cx);
    #[cfg(feature = "async")]
    let drive = cx.plan.drive.as_ref().map(|plan| drive::items(cx, plan));
    #[cfg(not(feature = "async"))]
    let drive = TokenStream::new();
    quote! {
        #(#beside)*

        #[allow(non_snake_case, private_interfaces, unused_imports, clippy::diverging_sub_expression, clippy::manual_async_fn, clippy::ptr_arg, clippy::too_many_arguments)]
        #(#lints)*
        const _: () = {
            use #runtime::__private as __rt;
            use ::core::option::Option::{self as __Option, None as __None, Some as __Some};
            type __State = #state;
            #(#inside)*
            #drive
            #snapshot
            #[allow(dead_code)]
            #core { #(#user_functions)* }
            #[allow(dead_code, unreachable_code, unused_variables)]
            #core { #plumbing #untraced }
        };
    }
}

/// The functions that hold none of the user's code.
fn plumbing(cx: &Context) -> TokenStream {
    let dispatch = match &cx.plan.dispatch {
        Dispatch::Cells(table) => cells::functions(cx, table),
        Dispatch::Rows(table) => rows::functions(cx, table),
    };
    TokenStream::from_iter([
        lifecycle::functions(cx),
        dispatch,
        update::functions(cx),
        settle::functions(cx),
        errors::offer_function(cx),
        carry::functions(cx),
        asking::functions(cx),
        timers::pass_time_functions(cx),
    ])
}

fn number(number: usize) -> Literal {
    Literal::usize_unsuffixed(number)
}

/// `tokens` if `condition` holds, and otherwise nothing.
fn only_if(condition: bool, tokens: impl FnOnce() -> TokenStream) -> TokenStream {
    condition.then(tokens).unwrap_or_default()
}

/// A span for generated tokens around the user's. Errors point at the user's line, and lints know
/// that the user did not write them.
fn around(span: Span) -> Span {
    Span::call_site().located_at(span)
}
