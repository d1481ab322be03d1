//! Prints the plan.
//!
//! The public types and the storage stand beside the invocation. All code is in one `const _`, as
//! private functions of the hidden struct that the machine wraps.
//!
//! Locals such as `__core` have the hygiene of the `macro_rules!` front, so users' code cannot name
//! them; the underscores keep them apart from users' constants.

mod api;
mod blocks;
mod events;
mod lifecycle;
mod names;
mod queries;
mod regions;
mod rules;
mod run;
mod scope;
mod settle;
mod snapshot;
mod storage;
mod transition;
mod types;
mod update;

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::chart::{Chart, ROOT, StateId};
use super::plan::{Plan, Router};
use crate::errors::Errors;
use names::{Signature, Types};

struct Emitter<'a> {
    chart: &'a Chart,
    plan: &'a Plan,
    router: Router<'a>,
    /// The path of the runtime crate.
    runtime: &'a TokenStream,
    runs: BTreeMap<StateId, run::Run>,
    types: Types,
    /// Of a function that takes the context.
    hook: Signature,
    /// The same, able to name the event's type.
    reactor: Signature,
    /// Of a function that also takes `update`'s arguments.
    updater: Signature,
    /// `#[inline]` where the machine is small enough to be optimised as a whole.
    inline: TokenStream,
}

pub(super) fn machine<'a>(
    chart: &'a Chart,
    plan: &'a Plan,
    runtime: &'a TokenStream,
    errors: &mut Errors,
) -> impl FnOnce(Option<TokenStream>) -> TokenStream + use<'a> {
    let mut emitter = Emitter {
        chart,
        plan,
        router: Router { chart, plan },
        runtime,
        runs: BTreeMap::new(),
        types: Types::public(chart),
        hook: Signature::default(),
        reactor: Signature::default(),
        updater: Signature::default(),
        inline: if plan.is_fused {
            // The hint overrides `opt-level = "s"`, and flash is what a bare-metal target lacks.
            quote!(#[cfg_attr(not(target_os = "none"), inline)])
        } else {
            TokenStream::new()
        },
    };
    // Each of these needs the types that the one before has named.
    emitter.runs = emitter.lower_runs(errors);
    let storage = emitter.define_storage();
    let private_types = emitter.define_call_types();
    emitter.define_signatures();
    move |picture| {
        let (public_types, state_impls) = (emitter.public_types(picture), emitter.state_impls());
        let (api, queries, blocks) = (emitter.api(), emitter.queries(), emitter.user_functions());
        let plumbing = [
            emitter.lifecycle(),
            emitter.dispatch(),
            emitter.updates(),
            emitter.settle(),
        ];
        let (lints, core, state) = (
            &chart.states[ROOT].attributes.lints,
            &emitter.types.core,
            &emitter.types.state,
        );
        let (serde_import, snapshot) = (emitter.serde_import(), emitter.snapshot());
        let (generics, _, bounds) = chart.header.generics.split_for_impl();
        quote! {
            #public_types
            #serde_import
            #storage
            #[allow(non_snake_case, private_interfaces, unused_imports, clippy::ptr_arg, clippy::too_many_arguments)]
            #(#lints)*
            const _: () = {
                use #runtime::__private as __rt;
                use ::core::option::Option::{self as __Option, None as __None, Some as __Some};
                type __State = #state;

                #private_types
                #state_impls
                #api
                #queries
                #snapshot
                #[allow(dead_code)]
                impl #generics #core #bounds {
                    #blocks
                }
                #[allow(dead_code, unreachable_code, unused_variables)]
                impl #generics #core #bounds {
                    #(#plumbing)*
                }
            };
        }
    }
}

fn number(number: usize) -> Literal {
    Literal::usize_unsuffixed(number)
}

/// `tokens` if `condition` holds, and otherwise nothing.
fn only_if(condition: bool, tokens: impl FnOnce() -> TokenStream) -> TokenStream {
    if condition {
        tokens()
    } else {
        TokenStream::new()
    }
}
