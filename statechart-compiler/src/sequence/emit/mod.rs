//! Prints a [`Graph`] as code.
//!
//! A thread is a `match` on where it stands, with one arm for each point that is not inline. An arm
//! takes the locals that it names out of their fields, runs the user's Rust as written up to the
//! next wait or join, and puts back the locals that are named later. Arms stand in source order, so
//! that rustc learns a field's type where it is filled before it meets the field again.

mod cancel;
mod fields;
mod labels;
mod piece;
mod scopes;
mod waits;

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

pub(super) use self::fields::{Fields, Register};
use self::piece::{Outcome, Transfer};
use super::graph::{EntryId, Graph, Locals, PointId, ROOT, Resume, Role, ThreadId};
use super::{hidden, label};

pub(super) struct Emitter<'a> {
    graph: &'a Graph,
    pub fields: Fields<'a>,
    /// The path of the runtime's helpers.
    support: &'a TokenStream,
    dt: TokenStream,
    carry_time: bool,
    /// Each point's value in its thread's position.
    numbers: Vec<usize>,
    /// The locals whose fields may hold a value at each point, named again or not.
    occupied: Vec<Locals>,
    transfers: BTreeMap<Transfer, usize>,
    thread: ThreadId,
    /// Where the arm being printed began.
    origin: PointId,
    /// The pinned locals in scope, and the locals passed on by value, on the way to here.
    pinned: Vec<EntryId>,
    spent: Locals,
}

impl<'a> Emitter<'a> {
    /// `owner` holds the fields; without one they are locals.
    pub fn new(
        graph: &'a Graph,
        support: &'a TokenStream,
        owner: Option<&'a Ident>,
        dt: TokenStream,
        carry_time: bool,
    ) -> Self {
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
        Self {
            graph,
            fields: Fields::new(graph, owner),
            support,
            dt,
            carry_time,
            numbers,
            occupied: graph.points.iter().map(|it| it.live.clone()).collect(),
            transfers: BTreeMap::new(),
            thread: ROOT,
            origin: 0,
            pinned: Vec::new(),
            spent: Locals::new(),
        }
    }

    /// Says that the field of `local` has a value before the first update.
    pub fn prefill(&mut self, local: EntryId) {
        self.fields.fill(local);
        self.occupied[self.graph.threads[ROOT].points[0]].insert(local);
    }

    pub fn number(&self, point: PointId) -> Literal {
        Literal::usize_unsuffixed(self.numbers[point])
    }

    /// One update, as an expression of type `Progress`. Print it before [`Self::cancel`].
    pub fn advance(&mut self) -> TokenStream {
        let support = self.support;
        let budget = self.carry_time.then(|| {
            let (budget, threads) = (hidden("budget"), self.graph.threads.len());
            quote!(let mut #budget = #support::Budget::new(#threads);)
        });
        let clock = self.clock(ROOT, &quote!(::core::time::Duration::ZERO));
        let body = self.advance_thread(ROOT);
        labels::unshadow(quote!({ #budget #clock #body }))
    }

    /// Declares the clock of `thread`, under `#[carry_time]`.
    fn clock(&self, thread: ThreadId, carried: &TokenStream) -> Option<TokenStream> {
        let (clock, support, dt) = (local(thread, "clock"), self.support, &self.dt);
        self.carry_time
            .then(|| quote!(let mut #clock = #support::Clock::new(#dt, #carried);))
    }

    fn advance_thread(&mut self, thread: ThreadId) -> TokenStream {
        let outer = std::mem::replace(&mut self.thread, thread);
        let mut arms = TokenStream::new();
        for &point in &self.graph.threads[thread].points {
            if self.graph.points[point].role != Role::Inline {
                let (number, body) = (self.number(point), self.arm(point));
                arms.extend(quote!(#number => { #body }));
            }
        }
        let ended = self.conclude(Outcome::Aborted);
        self.thread = outer;
        let (at, starting) = (local(thread, "at"), local(thread, "starting"));
        let field = self.fields.register(thread, Register::Position);
        let (position, end) = (local(thread, "position"), self.fields.ended(thread));
        let (leave, dispatch) = (thread_label(thread), label("dispatch"));
        let (support, progress) = (self.support, hidden("progress"));
        // A `break` or `continue` that a foreign macro hides cannot pass the labelled block, so it
        // is an error rather than a jump in this loop.
        quote!({
            let mut #at = #field as ::core::primitive::u32;
            let #position = #support::Position { now: &mut #field, ended: #end };
            let mut #starting = false;
            let #progress = #leave: loop {
                #dispatch: {
                    match #at { #arms _ => { #ended } }
                }
            };
            #position.settle(#progress)
        })
    }

    fn arm(&mut self, point: PointId) -> TokenStream {
        self.begin(point);
        let piece = match self.graph.points[point].resume {
            Resume::Block(block, from) => self.block(block, from),
            Resume::Wait(block, index) => return self.poll(point, block, index),
            Resume::Jump(jump) => self.jump(jump),
        };
        self.complete(piece)
    }

    fn begin(&mut self, point: PointId) {
        self.origin = point;
        self.spent.clear();
        let is_pinned = |id: &EntryId| self.graph.local(*id).is_some_and(|it| it.pinned);
        self.pinned = self.occupied[point]
            .iter()
            .copied()
            .filter(is_pinned)
            .collect();
    }
}

fn local(thread: ThreadId, name: &str) -> Ident {
    hidden(&format!("{name}_{thread}"))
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
