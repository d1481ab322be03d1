//! Prints the plan. It decides nothing and reports no error.
//!
//! Each folder uses only those after it: `api`; `drive`, `editor`, `snapshot` and `trace`; `dispatch`; `step`; `user_code`;
//! `storage`; `base`.
//!
//! The public types and the storage stand beside the invocation. All code is in one `const _`, as
//! private functions of the hidden struct that the machine wraps, its **core**.
//!
//! Locals such as `__core` have the hygiene of the `macro_rules!` front, so users' code cannot name
//! them; the underscores keep them apart from users' constants.

mod api;
mod base;
mod dispatch;
#[cfg(feature = "async")]
mod drive;
pub(super) mod editor;
#[cfg(feature = "explore")]
mod explore;
#[cfg(feature = "serde")]
mod snapshot;
mod step;
mod storage;
#[cfg(feature = "trace")]
mod trace;
mod user_code;

use proc_macro2::TokenStream;
use quote::quote;

use super::chart::ROOT;
use super::plan::Dispatch;
use api::{can_send, methods, public, queries, traits, views};
use dispatch::{branches, cells, rows, settle, time, update};
use step::{errors, lifecycle};

use user_code::{blocks, inner, inner_checks, rules};

pub(super) use {api::traits::machine_trait, base::Context, user_code::rules::run_source};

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
        methods::methods(cx),
        queries::methods(cx),
        traits::impls(cx),
        inner_checks::items(cx),
        #[cfg(feature = "trace")]
        trace::items(cx),
    ];
    let user_functions = [
        blocks::functions(cx),
        lifecycle::start_function(cx),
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
        Dispatch::Branches(lists) => branches::functions(cx, lists),
        Dispatch::Rows(table) => rows::functions(cx, table),
    };
    TokenStream::from_iter([
        lifecycle::functions(cx),
        dispatch,
        update::functions(cx),
        settle::functions(cx),
        errors::offer_function(cx),
        can_send::functions(cx),
        time::functions(cx),
    ])
}
