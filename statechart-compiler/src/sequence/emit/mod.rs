//! Prints a [`Graph`] as code.
//!
//! A thread is a `match` on where it stands, with one arm for each point that is not inline. An arm
//! takes the locals that it names out of their fields, runs the user's Rust as written up to the
//! next wait or join, and puts back the locals that are named later. Arms stand in source order, so
//! that rustc learns a field's type where it is filled before it meets the field again.

mod cancel;
mod fields;
mod labels;
mod printed;
mod scopes;
mod waits;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

pub(super) use self::fields::{Fields, Register};
use self::printed::{AfterArm, ArmExit};
use super::build::{Form, Kind};
use super::graph::{EntryId, Graph, Locals, PointId, ROOT, Resume, Role, ThreadId, WaitKind};
use super::{hidden, inert, label};
use crate::sorted::SortedMap;

pub(super) struct Emitter<'a> {
    pub graph: &'a Graph,
    pub form: Form<'a>,
    pub fields: Fields<'a>,
    /// The path of the runtime's helpers.
    pub support: TokenStream,

    /// Each point's value in its thread's position.
    numbers: Vec<usize>,
    /// The locals whose fields may hold a value at each point, named again or not.
    pub maybe_stored: Vec<Locals>,
    exits: SortedMap<ArmExit, usize>,
    thread: ThreadId,
    /// Where the arm being printed began.
    origin: PointId,
    /// The always kept locals in scope, and the locals passed on by value, on the way to here.
    always_kept: Vec<EntryId>,
    moved: Locals,
}

impl<'a> Emitter<'a> {
    /// The code expects the hidden locals `piece` and `dt`, since the body may shadow the user's.
    pub fn new(graph: &'a Graph, form: Form<'a>) -> Self {
        let mut numbers = vec![0; graph.points.len()];
        for thread in 0..graph.threads.len() {
            let mut next = 1;
            for stop in graph.stops(thread) {
                numbers[stop] = next;
                next += 1;
            }
            // `next` is now the number for having ended. Joins are never stored.
            for &point in &graph.threads[thread].points {
                if graph.points[point].role == Role::Join {
                    next += 1;
                    numbers[point] = next;
                }
            }
        }
        let owner = (!matches!(form.kind, Kind::Closure)).then_some(&form.host.this);

        let mut emitter = Self {
            graph,
            form,
            fields: Fields::new(graph, owner),
            support: form.host.support(),
            numbers,
            maybe_stored: graph.points.iter().map(|it| it.live.clone()).collect(),
            exits: SortedMap::new(),
            thread: ROOT,
            origin: 0,
            always_kept: Vec::new(),
            moved: Locals::new(),
        };
        // A parameter's field has a value before the first update.
        for parameter in 0..form.parameters.len() {
            emitter.fields.field(parameter);
            emitter.maybe_stored[graph.threads[ROOT].points[0]].insert(parameter);
        }
        emitter
    }

    pub fn number(&self, point: PointId) -> Literal {
        Literal::usize_unsuffixed(self.numbers[point])
    }

    /// One update, as an expression of type `Progress`. Print it before [`Self::cancel`].
    pub fn advance(&mut self) -> TokenStream {
        let graph = self.graph;
        let rounds = graph.counted_loops.iter().map(|&head| rounds(head));
        let waits = (0..graph.points.len()).filter_map(|point| graph.wait_at(point));
        let results = waits.filter_map(|wait| match &wait.kind {
            WaitKind::Run(run) => run.result.as_ref(),
            _ => None,
        });
        let body = self.advance_thread(ROOT);
        let body = self.with_checks(body);
        labels::rename_nested(quote!({
            #(let mut #rounds = 0u64;)*
            #(let mut #results = ::core::option::Option::None;)*
            #body
        }))
    }

    /// Has rustc check that each value which `body` drops early is inert.
    fn with_checks(&mut self, body: TokenStream) -> TokenStream {
        let support = self.support.clone();
        let ties = (0..self.form.parameters.len()).filter_map(|id| {
            let tag = self.graph.local(id)?.tag.as_ref()?;
            let field = self.fields.field(id);
            Some(quote!(#tag.tie(#support::borrow(&mut #field));))
        });
        inert::with_checks(body, ties.collect(), &self.graph.tags, &support)
    }

    fn advance_thread(&mut self, thread: ThreadId) -> TokenStream {
        let outer = std::mem::replace(&mut self.thread, thread);
        let has_named = self.graph.waits.iter().any(|wait| wait.sequence.is_some());
        let nests_named = has_named || matches!(self.form.kind, Kind::Named(_));
        let mut arms = TokenStream::new();
        let mut rare_arms = TokenStream::new();
        for &point in &self.graph.threads[thread].points {
            if self.graph.points[point].role != Role::Inline {
                let number = self.number(point);
                let body = self.arm(point);
                let is_rare =
                    nests_named && !matches!(self.graph.points[point].resume, Resume::Wait(..));
                let list = if is_rare { &mut rare_arms } else { &mut arms };
                list.extend(quote!(#number => { #body }));
            }
        }
        let ended = self.leave_arm(AfterArm::Aborted);
        self.thread = outer;
        let at = hidden_of_thread(thread, "at");
        let starting = hidden_of_thread(thread, "starting");
        let field = self.fields.register(thread, Register::Position);
        let position = hidden_of_thread(thread, "position");
        let end = self.fields.ended(thread);
        let leave = thread_label(thread);
        let dispatch = label("dispatch");
        let support = &self.support;
        let progress = hidden("progress");
        let again = nests_named.then(|| quote!(#position.hide_from_optimiser();));
        let otherwise = match nests_named {
            true => quote!(match #support::rare_point(#at) { #rare_arms _ => { #ended } }),
            false => ended,
        };
        // A `break` or `continue` that a foreign macro hides cannot pass the labelled block, so it
        // is an error rather than a jump in this loop.
        quote!({
            let mut #at = #field as ::core::primitive::u32;
            let #position = #support::Position { now: &mut #field, ended: #end };
            let mut #starting = false;
            let #progress = #leave: loop {
                #dispatch: {
                    match #at { #arms _ => { #otherwise } }
                }
                #again
            };
            #position.keep_if_running(#progress)
        })
    }

    fn arm(&mut self, point: PointId) -> TokenStream {
        self.begin_arm(point);
        let printed = match self.graph.points[point].resume {
            Resume::Block(block, from) => self.block(block, from),
            Resume::Wait(block, index) => return self.poll(point, block, index),
            Resume::Jump(jump) => self.jump(jump),
        };
        let body = self.whole_arm(printed);
        let counter = self.graph.counted_loops.get(&point).into_iter();
        let counter = counter.map(|&head| rounds(head));
        // A `step!` that is done rests here until the next frame.
        let rest = (self.graph.points[point].role == Role::Stop).then(|| {
            let (piece, stay) = (hidden("piece"), self.leave_arm(AfterArm::Running));
            quote!(if !#piece.is_frame { #stay })
        });
        quote!(#rest #(#counter += 1;)* #body)
    }

    fn begin_arm(&mut self, point: PointId) {
        self.origin = point;
        self.moved.clear();
        let is_always_kept = |id: &EntryId| self.graph.is_local(*id, |it| it.is_always_kept);
        let stored = self.maybe_stored[point].iter().copied();
        self.always_kept = stored.filter(is_always_kept).collect();
    }
}

fn hidden_of_thread(thread: ThreadId, name: &str) -> Ident {
    hidden(&format!("{name}_{thread}"))
}

/// The local that counts the rounds, in this update, of the loop at `head`.
fn rounds(head: PointId) -> Ident {
    hidden(&format!("rounds_{head}"))
}

fn thread_label(thread: ThreadId) -> syn::Lifetime {
    label(&format!("thread_{thread}"))
}

/// The lints that splitting the user's code would otherwise set off.
pub(super) fn allowances() -> TokenStream {
    quote! {
        #[allow(
            unreachable_code,
            unused_assignments,
            unused_braces,
            unused_labels,
            unused_mut,
            unused_parens,
            clippy::collection_is_never_read,
            clippy::diverging_sub_expression,
            clippy::never_loop,
            clippy::no_effect_underscore_binding,
            clippy::used_underscore_binding
        )]
    }
}
