//! The body over the fields of a struct: a `run`, whose struct the machine defines, or a named
//! sequence.
//!
//! Before [`lower`], the machine rewrites its own macros to plain Rust, and each `goto!` to a block
//! that ends in `__abort_run!()`. That runs the pending `finally!`s as cancelled and gives
//! `Aborted`, as does a failed `?`. The names of the fields are part of the saved format; see
//! [`super::emit::Fields`].

#![cfg_attr(
    not(all(feature = "serde", feature = "trace")),
    allow(dead_code, reason = "saves, traces and diagrams each read a part")
)]

mod queries;
#[cfg(feature = "serde")]
pub(crate) mod save;
#[cfg(feature = "serde")]
mod saved_layout;
#[cfg(feature = "serde")]
mod shape;
#[cfg(feature = "explore")]
mod visit;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Stmt, Type};

use super::build::{Form, Kind, build};
use super::emit::{Emitter, allowances};
use super::graph::{EntryId, Graph, ROOT, WaitKind};
use super::{hidden, recover};
use crate::errors::Errors;

/// What is in scope around the code of a body.
pub(crate) struct Host {
    /// The path of the runtime crate.
    pub runtime: TokenStream,
    /// A `&mut` of the struct, or a `&` around `deadline`, `waiting_at` and `is_consistent`.
    pub this: Ident,
    /// The names bound afresh around every call: the context, `update`'s arguments and state data.
    pub lent: Vec<Ident>,
    /// Those of `lent` that are state data, bound as `&mut T`.
    pub state_data: Vec<Ident>,
    /// Those of `lent` that are not bound around `cancel`.
    pub update_only: Vec<Ident>,
    /// Without it a timed wait is an error.
    pub dt: Option<Ident>,
    /// The machine's error type `E`, and a `&mut Option<E>` that takes the first error.
    pub error: Option<(Type, Ident)>,
    /// The runtime's `Piece` of the update, around [`Stored::advance`] of a `run`.
    pub piece: Ident,
    /// The `Lap` that [`Stored::pass_time`] lets pass.
    pub lap: Ident,
    pub is_for_editor: bool,
}

impl Host {
    /// A host that lends nothing and has no time.
    pub fn new(runtime: TokenStream, this: Ident) -> Self {
        Self {
            runtime,
            this,
            lent: Vec::new(),
            state_data: Vec::new(),
            update_only: Vec::new(),
            dt: None,
            error: None,
            piece: Ident::new("__piece", Span::call_site()),
            lap: Ident::new("__lap", Span::call_site()),
            is_for_editor: false,
        }
    }

    /// The path of the runtime's helpers.
    pub(super) fn support(&self) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::__private::sequence)
    }

    /// The context that `run!` may leave out, if there is only one.
    pub(super) fn only_context(&self) -> Option<&Ident> {
        let is_context =
            |it: &&Ident| !self.state_data.contains(it) && !self.update_only.contains(it);
        let mut contexts = self.lent.iter().filter(is_context);
        contexts.next().filter(|_| contexts.next().is_none())
    }
}

impl StoredField {
    /// Under `#[carry_time]`, the time that has passed and that the waits are yet to count.
    pub fn owed(runtime: &TokenStream) -> Self {
        Self {
            name: hidden("__owed"),
            ty: quote!(#runtime::__private::Nanos),
            start: quote!(#runtime::__private::Nanos::ZERO),
        }
    }
}

pub(crate) struct Stored {
    pub fields: Vec<StoredField>,
    /// The types of the kept locals, which are the last fields, each in an `Option`.
    pub kept: Vec<TokenStream>,
    /// One update, as an expression of type `__private::Progress`. An ended run gives `Aborted`.
    pub advance: TokenStream,
    /// Statements that end the run, with its pending `finally!`s and inner sequences.
    pub cancel: TokenStream,
    /// `Nanos`: zero before the start, and then the earliest timed wait.
    pub deadline: TokenStream,
    /// Statements that let [`Host::lap`] pass for the timed waits, and run none of the user's code.
    pub pass_time: TokenStream,
    /// Statements that show the waits to the local `__visit`.
    #[cfg(feature = "explore")]
    pub visit: TokenStream,
    /// Every wait, in source order.
    pub waits: Vec<WaitSummary>,
    /// An `Option<usize>`: which of `waits` the run stands at. In an `all!` or a `race!`, that is the
    /// wait of the first branch that still runs.
    pub waiting_at: TokenStream,
    /// A `bool`: whether the fields show a place where the run can be.
    pub is_consistent: TokenStream,
    #[cfg(feature = "serde")]
    layout: saved_layout::Layout,
    /// A constant `bool`: whether the body, or a sequence that it runs, may have a timed wait.
    pub(super) needs_time: TokenStream,
    /// The items that the whole body sees.
    pub(super) items: TokenStream,
    this: Ident,
}

pub(crate) struct StoredField {
    pub name: Ident,
    pub ty: TokenStream,
    /// A constant expression.
    pub start: TokenStream,
}

/// A wait, as a trace or a diagram shows it.
#[derive(Clone)]
pub(crate) struct WaitSummary {
    /// The name of its macro.
    pub span: Span,
    /// The user's tokens, with `..` for blocks and closures: `wait!(1.5s)`, `over!(0.5s, ..)`.
    pub tokens: TokenStream,
    /// The named sequence that a `run!` calls.
    pub sequence: Option<syn::Path>,
}

pub(crate) fn lower(body: syn::Block, host: &Host, errors: &mut Errors) -> Stored {
    let stored = lower_as(Form::run(host), body.stmts, errors);
    let Stored {
        items,
        advance,
        cancel,
        ..
    } = &stored;
    let support = host.support();
    let allowances = allowances();
    let [dt, piece, progress] = ["dt", "piece", "progress"].map(hidden);
    let given = &host.piece;
    let time = (host.dt.as_ref()).map_or(quote!(::core::time::Duration::ZERO), |it| quote!(#it));
    Stored {
        // The closure keeps a `return` or `?` that a foreign macro hides from leaving the machine.
        advance: quote!({
            #allowances
            let #progress = #support::call_now::<#support::Progress>(|| {
                let #dt: ::core::time::Duration = #time;
                let #piece = #given;
                { #items #advance }
            });
            #progress
        }),
        cancel: quote! {
            #allowances
            let _ = #support::call_now::<#support::Progress>(|| { #items #cancel #support::Progress::Aborted });
        },
        ..stored
    }
}

/// The waits of the `run` whose statements are `body`, in source order. Mistakes are left to
/// [`lower`].
pub(crate) fn waits(body: TokenStream) -> Vec<WaitSummary> {
    let host = Host::new(TokenStream::new(), hidden("this"));
    let block = recover::parse(
        syn::parse::Parse::parse,
        quote!({ #body }),
        Span::call_site(),
    );
    let statements = block.map(|it: syn::Block| it.stmts).unwrap_or_default();
    build(statements, Form::run(&host), &mut Errors::default()).waits
}

/// Leaves [`Stored::items`] and the hidden local `dt` for the caller to put in scope.
pub(super) fn lower_as(form: Form, body: Vec<Stmt>, errors: &mut Errors) -> Stored {
    let graph = build(body, form, errors);
    let mut emitter = Emitter::new(&graph, form);
    let mut stored = Stored {
        advance: emitter.advance(),
        cancel: emitter.cancel(),
        deadline: emitter.deadline(ROOT),
        pass_time: emitter.pass_time(ROOT),
        #[cfg(feature = "explore")]
        visit: emitter.visit(),
        waiting_at: emitter.waiting_at(ROOT),
        is_consistent: emitter.consistency(ROOT),
        fields: emitter.fields.registers(&form.host.support()).collect(),
        kept: Vec::new(),
        waits: graph.waits.clone(),
        #[cfg(feature = "serde")]
        layout: saved_layout::Layout::new(&emitter),
        needs_time: needs_time(&graph, form.host),
        items: graph.items.clone(),
        this: form.host.this.clone(),
    };
    let drop_all = emitter.fields.drop_all();
    if !drop_all.is_empty() {
        let (this, support) = (&form.host.this, form.host.support());
        let [guard, value] = ["guard", "value"].map(hidden);
        let guarded = |body: &TokenStream| {
            quote!({
                let mut #guard = #support::OnDrop(&mut *#this, |#this| { #drop_all });
                let #value = { let #this = &mut *#guard.0; #body };
                ::core::mem::forget(#guard);
                #value
            })
        };
        let cancel = guarded(&stored.cancel);
        (stored.advance, stored.cancel) = (guarded(&stored.advance), quote!(#cancel;));
    }
    if form.host.dt.is_none() {
        let checks = refuse_timed_sequences(&graph, form.host);
        let advance = &stored.advance;
        stored.advance = quote!({ #checks #advance });
    }
    let mut has_all_fields = true;
    for (id, name) in emitter.fields.kept() {
        let Some(ty) = field_type(&graph, id, form.kind, errors) else {
            has_all_fields = false;
            continue;
        };
        stored.kept.push(ty.clone());
        stored.fields.push(StoredField {
            name: name.clone(),
            ty: quote!(::core::option::Option<#ty>),
            start: quote!(::core::option::Option::None),
        });
    }
    if !has_all_fields {
        // Code that names a missing field would bury the error under others.
        let support = form.host.support();
        stored.advance = quote!(#support::Progress::Aborted);
        stored.cancel = TokenStream::new();
        stored.is_consistent = quote!(false);
    }
    stored
}

fn field_type<'a>(
    graph: &'a Graph,
    id: EntryId,
    kind: Kind,
    errors: &mut Errors,
) -> Option<&'a TokenStream> {
    let local = graph.local(id)?;
    let name = &local.name;
    let (body, owner) = match kind {
        Kind::Run => ("`run`", "the machine"),
        _ => ("a named sequence", "the sequence's type"),
    };
    if local.in_pattern {
        let need = if local.is_always_kept {
            "must last across"
        } else {
            "is used after"
        };
        let message = format!(
            "`{name}` {need} a wait, but {body} does not keep what a pattern binds; write \
             `let {name}: Type = {name};` before the wait"
        );
        errors.at(name.span(), message);
    } else if local.ty.is_none() {
        let message = format!(
            "`{name}` is kept across a wait, and so is stored in {owner}; write its type: \
             `let {name}: Type`"
        );
        errors.at(name.span(), message);
    }
    local.ty.as_ref()
}

fn named_sequences(graph: &Graph) -> impl Iterator<Item = &syn::Path> {
    graph.waits.iter().filter_map(|wait| wait.sequence.as_ref())
}

fn needs_time(graph: &Graph, host: &Host) -> TokenStream {
    let support = host.support();
    let mut waits = (0..graph.points.len()).filter_map(|point| graph.wait_at(point));
    let has_timed_wait = waits.any(|wait| match &wait.kind {
        WaitKind::Run(run) => run.holder.is_none(),
        kind => matches!(kind, WaitKind::Time | WaitKind::Over),
    });
    let named = named_sequences(graph);
    quote!(#has_timed_wait #(|| <#named as #support::Named>::NEEDS_TIME)*)
}

/// In a machine without `dt`, a timed wait in a named sequence would never end.
fn refuse_timed_sequences(graph: &Graph, host: &Host) -> TokenStream {
    let support = host.support();
    let message = "this sequence may wait for a duration, which needs the time that has passed; \
                   declare `update(dt: Duration);` in the machine";
    let check = |path: &syn::Path| {
        let needs_time = quote!(<#path as #support::Named>::NEEDS_TIME);
        quote_spanned!(path.span()=> const { ::core::assert!(!#needs_time, #message) };)
    };
    named_sequences(graph).map(check).collect()
}

#[cfg(test)]
mod tests;
