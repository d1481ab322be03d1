//! `run { }`: the body over the fields of a struct that the machine defines.
//!
//! Before [`lower`], the machine rewrites its own macros to plain Rust, and each `goto!` to a block
//! that ends in `__abort_run!()`. That runs the pending `finally!`s as cancelled and gives
//! `Aborted`, as does a failed `?`. The names of the fields are part of the saved format; see
//! [`super::emit::Fields`].

use std::fmt::Write;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Type;

use super::build::{Form, build};
use super::emit::{Emitter, Register, allowances};
use super::graph::{
    BlockId, EntryId, FixtureKind, Graph, Locals, ROOT, Statement, ThreadId, WaitKind,
};
use super::hidden;
use crate::errors::Errors;

/// What the machine puts in scope around the code of a [`Stored`].
pub(crate) struct Host {
    /// The path of the runtime crate.
    pub runtime: TokenStream,
    /// A `&mut` of the struct, or a `&` around `deadline` and `is_consistent`.
    pub this: Ident,
    /// The names bound afresh around every call: the context, `update`'s arguments and state data.
    pub lent: Vec<Ident>,
    /// Those of `lent` that are state data, bound as `&mut T`.
    pub state_data: Vec<Ident>,
    /// Those of `lent` that are not bound around `cancel`.
    pub update_only: Vec<Ident>,
    /// Without it a timed wait is an error, and `run!` passes no time to its sequence.
    pub dt: Option<Ident>,
    /// The machine's error type `E`, and a `&mut Option<E>` that takes the first error.
    pub error: Option<(Type, Ident)>,
}

impl Host {
    /// A host that lends nothing and has no time.
    #[allow(dead_code)]
    pub fn new(runtime: TokenStream, this: Ident) -> Self {
        Self {
            runtime,
            this,
            lent: Vec::new(),
            state_data: Vec::new(),
            update_only: Vec::new(),
            dt: None,
            error: None,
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
    /// An `Option<Duration>`: zero before the start, and then the earliest timed wait.
    pub deadline: TokenStream,
    /// A `bool`: whether the fields show a place where the run can be.
    pub is_consistent: TokenStream,
    /// Equal for two bodies whose fields mean the same.
    pub shape: String,
}

pub(crate) struct StoredField {
    pub name: Ident,
    pub ty: TokenStream,
    /// A constant expression.
    pub start: TokenStream,
}

pub(crate) fn lower(body: syn::Block, host: &Host, errors: &mut Errors) -> Stored {
    let runtime = &host.runtime;
    let support = quote!(#runtime::__private::sequence);
    let graph = build(body.stmts, Form::Stored(host), &support, errors);
    // The body may shadow `dt`.
    let dt = hidden("time_passed");
    let mut emitter = Emitter::new(
        &graph,
        &support,
        Some(&host.this),
        dt.to_token_stream(),
        false,
    );
    let (mut advance, mut cancel) = (emitter.advance(), emitter.cancel());
    let (mut deadline, mut is_consistent) = (
        deadline(&graph, &mut emitter, ROOT, &support),
        consistency(&graph, &mut emitter, ROOT),
    );
    let mut fields: Vec<StoredField> = emitter.fields.registers().collect();
    let mut has_all_fields = true;
    for (id, name) in emitter.fields.kept() {
        match field_type(&graph, id, errors) {
            Some(ty) => fields.push(StoredField {
                name: name.clone(),
                ty: quote!(::core::option::Option<#ty>),
                start: quote!(::core::option::Option::None),
            }),
            None => has_all_fields = false,
        }
    }
    if !has_all_fields {
        (advance, cancel) = (quote!(#support::Progress::Aborted), TokenStream::new());
        (deadline, is_consistent) = (quote!(::core::option::Option::None), quote!(false));
    }
    let mut shape = String::new();
    let kept: Vec<_> = emitter.fields.kept().collect();
    outline(&graph, graph.threads[ROOT].body, &kept, &mut shape);

    let (allowances, progress) = (allowances(), hidden("progress"));
    let time = (host.dt.as_ref()).map_or(quote!(::core::time::Duration::ZERO), |it| quote!(#it));
    Stored {
        fields,
        kept: kept
            .iter()
            .filter_map(|&(id, _)| graph.local(id)?.ty.clone())
            .collect(),
        // The closure keeps a `return` or `?` that a foreign macro hides from leaving the machine.
        advance: quote!({
            #allowances
            let #progress = #support::confine(|| {
                let #dt: ::core::time::Duration = #time;
                #advance
            });
            #progress
        }),
        cancel: quote! {
            #allowances
            let _ = #support::confine(|| { #cancel #support::Progress::Aborted });
        },
        deadline,
        is_consistent,
        shape,
    }
}

fn field_type<'a>(graph: &'a Graph, id: EntryId, errors: &mut Errors) -> Option<&'a TokenStream> {
    let local = graph.local(id)?;
    let name = &local.name;
    if local.in_pattern {
        let message = format!(
            "`{name}` is used after a wait, but `run` does not keep what a pattern binds; write \
             `let {name}: Type = {name};` before the wait"
        );
        errors.at(name.span(), message);
    } else if local.ty.is_none() {
        let message = format!(
            "`{name}` is kept across a wait, and so is stored in the machine; write its type: \
             `let {name}: Type`"
        );
        errors.at(name.span(), message);
    }
    local.ty.as_ref()
}

fn deadline(
    graph: &Graph,
    emitter: &mut Emitter,
    thread: ThreadId,
    support: &TokenStream,
) -> TokenStream {
    let mut arms = TokenStream::new();
    for stop in graph.stops(thread) {
        let left = match graph.wait_at(stop).map(|wait| &wait.kind) {
            Some(WaitKind::Time | WaitKind::Over) => {
                let left = emitter.fields.register(thread, Register::TimeLeft);
                quote!(::core::option::Option::Some(#left))
            }
            Some(WaitKind::Fork { branches, .. }) => {
                let each = branches
                    .iter()
                    .map(|&it| deadline(graph, emitter, it, support));
                quote!(#support::earliest(&[#(#each),*]))
            }
            _ => continue,
        };
        let number = emitter.number(stop);
        arms.extend(quote!(#number => #left,));
    }
    let position = emitter.fields.register(thread, Register::Position);
    quote! {
        match #position {
            0 => ::core::option::Option::Some(::core::time::Duration::ZERO),
            #arms
            _ => ::core::option::Option::None,
        }
    }
}

fn consistency(graph: &Graph, emitter: &mut Emitter, thread: ThreadId) -> TokenStream {
    let present = |emitter: &mut Emitter, locals: &Locals| {
        let fields = locals.iter().map(|&id| emitter.fields.fill(id));
        quote!(true #(&& #fields.is_some())*)
    };
    // A branch starts within the update that reaches it.
    let mut arms = (thread == ROOT)
        .then(|| quote!(0 => true,))
        .into_token_stream();
    for stop in graph.stops(thread) {
        let point = &graph.points[stop];
        let test = match graph.wait_at(stop).map(|wait| &wait.kind) {
            // The branches answer for the locals that they name, since they may have consumed them.
            Some(WaitKind::Fork { race, branches }) => {
                let mut untouched = point.live.clone();
                let (mut tests, mut running) = (Vec::new(), Vec::new());
                for &branch in branches {
                    untouched = &untouched - &graph.threads[branch].uses;
                    tests.push(consistency(graph, emitter, branch));
                    let position = emitter.fields.register(branch, Register::Position);
                    let ended = emitter.fields.ended(branch);
                    running.push(quote!(#position != #ended));
                }
                let untouched = present(emitter, &(&untouched | &graph.pending(point.scope)));
                let running = if *race {
                    quote!(#(#running)&&*)
                } else {
                    quote!(#(#running)||*)
                };
                quote!(#untouched && (#running) #(&& (#tests))*)
            }
            Some(WaitKind::Over) => {
                let left = emitter.fields.register(thread, Register::TimeLeft);
                let total = emitter.fields.register(thread, Register::TimeTotal);
                let present = present(emitter, &point.live);
                quote!(#present && #left <= #total)
            }
            _ => present(emitter, &point.live),
        };
        let number = emitter.number(stop);
        arms.extend(quote!(#number => #test,));
    }
    let position = emitter.fields.register(thread, Register::Position);
    let at_end = present(emitter, &graph.threads[thread].live_at_end);
    let ended = emitter.fields.ended(thread);
    quote!(match #position { #arms position => position == #ended && #at_end })
}

/// Writes the waits, `finally!`s and kept locals of `block`, with the control flow around them.
fn outline(graph: &Graph, block: BlockId, kept: &[(EntryId, &Ident)], shape: &mut String) {
    let locals = |binds: &[EntryId], shape: &mut String| {
        for (_, name) in kept.iter().filter(|(id, _)| binds.contains(id)) {
            let _ = write!(shape, "let {name};");
        }
    };
    let nested = |word: &str, binds: &[EntryId], block: BlockId, shape: &mut String| {
        let mut inner = String::new();
        locals(binds, &mut inner);
        outline(graph, block, kept, &mut inner);
        if !inner.is_empty() {
            let _ = write!(shape, "{word}{{{inner}}}");
        }
    };
    for statement in &graph.blocks[block].statements {
        match statement {
            Statement::Plain(_, binds) => locals(binds, shape),
            Statement::Fixture(id) => {
                if let Some(FixtureKind::Finally(_)) = graph.fixture(*id).map(|it| &it.kind) {
                    shape.push_str("finally;");
                }
            }
            Statement::Choice(choice) => {
                for arm in &choice.arms {
                    nested("arm", &arm.binds, arm.body, shape);
                }
                shape.push(';');
            }
            Statement::Loop { body, .. } => nested("loop", &[], *body, shape),
            Statement::Wait(wait) => {
                shape.push_str(match &wait.kind {
                    WaitKind::Frames => "frames",
                    WaitKind::Time => "time",
                    WaitKind::Until => "until",
                    WaitKind::Step => "step",
                    WaitKind::Over => "over",
                    WaitKind::Run(_) => "run",
                    WaitKind::Fork { race: true, .. } => "race",
                    WaitKind::Fork { race: false, .. } => "all",
                });
                if let WaitKind::Fork { branches, .. } = &wait.kind {
                    for &branch in branches {
                        shape.push('(');
                        outline(graph, graph.threads[branch].body, kept, shape);
                        shape.push(')');
                    }
                }
                shape.push(';');
            }
        }
    }
}

#[cfg(test)]
mod tests;
