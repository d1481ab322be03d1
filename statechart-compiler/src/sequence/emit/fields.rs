//! What a sequence stores between updates, and under which names.
//!
//! Saves of formats 1 and 2 hold these names and values, so neither may change. For the body, and with
//! the prefix `branch_N_` for the Nth branch of an `all!` or `race!` in source order:
//!
//! - `wait`: 0 before the start, then the waits in source order from 1, then one more for having
//!   ended. A `step!` has two numbers: running, and done. A `u8` if that is enough, or a `u16`.
//! - `wait_frames`: the updates left of a `wait!(n frames)`, or the next `f` of a `step!`.
//! - `wait_time_left`, and for `over!` also `wait_time_total`.
//! - `wait_is_overdue`, only in saves of format 2: `wait_time_left` is the time since the wait was due.
//!
//! A kept local has its own name, with `_2`, `_3` and so on if that is taken. The Nth `for` that
//! holds a wait keeps `for_N_next`, and `for_N_left` or, unless it counts in `usize`, `for_N_last`.
//! A named sequence that `run!` calls is a kept local of its own name.

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use crate::sequence::graph::{EntryId, Graph, Locals, ROOT, Role, ThreadId, WaitKind};
use crate::sequence::hidden;
use crate::sequence::stored::StoredField;
use crate::sorted::{SortedMap, SortedSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::sequence) enum Register {
    Position,
    Frames,
    TimeLeft,
    TimeTotal,
}

const REGISTERS: [(Register, &str); 4] = [
    (Register::Position, "wait"),
    (Register::Frames, "wait_frames"),
    (Register::TimeLeft, "wait_time_left"),
    (Register::TimeTotal, "wait_time_total"),
];

pub(in crate::sequence) struct Fields<'a> {
    graph: &'a Graph,
    owner: Option<&'a Ident>,
    /// Each thread's position once it has ended.
    ended: Vec<usize>,
    registers: SortedSet<(ThreadId, Register)>,
    /// The field of each local that may need one.
    names_by_local: SortedMap<EntryId, Ident>,
    existing: Locals,
    taken: HashMap<String, usize>,
}

impl<'a> Fields<'a> {
    pub fn new(graph: &'a Graph, owner: Option<&'a Ident>) -> Self {
        let threads = 0..graph.threads.len();
        let reserved = threads.clone().flat_map(|thread| {
            let names = REGISTERS.map(|(register, _)| register_name(thread, register).to_string());
            let overdue = [format!("{}_is_overdue", names[Register::Position as usize])];
            names.into_iter().chain(overdue).map(|name| (name, 1))
        });
        let mut fields = Self {
            graph,
            owner,
            ended: threads.map(|it| graph.stops(it).count() + 1).collect(),
            registers: SortedSet::new(),
            names_by_local: SortedMap::new(),
            existing: Locals::new(),
            taken: reserved.collect(),
        };
        let mut kept: Locals = (0..graph.entries.len())
            .filter(|&id| graph.is_local(id, |it| it.is_always_kept))
            .collect();
        for (id, point) in graph.points.iter().enumerate() {
            if point.role != Role::Inline {
                kept.extend(&point.live);
            }
            if let Some(WaitKind::Run(run)) = graph.wait_at(id).map(|wait| &wait.kind) {
                kept.extend(run.holder);
            }
        }
        for id in kept {
            fields.name(id);
        }
        fields
    }

    fn name(&mut self, id: EntryId) {
        let Some(local) = self.graph.local(id).filter(|_| !self.may_keep(id)) else {
            return;
        };
        let base = local.name.unraw().to_string();
        let mut name = local.name.clone();
        while self.taken.contains_key(&name.unraw().to_string()) {
            let count = self.taken.entry(base.clone()).or_default();
            *count += 1;
            name = Ident::new(&format!("{base}_{count}"), name.span());
        }
        self.taken.insert(name.unraw().to_string(), 1);
        let span = Span::mixed_site().located_at(local.name.span());
        if self.owner.is_none() {
            name = Ident::new(&format!("kept_{}", name.unraw()), span);
        }
        name.set_span(span);
        self.names_by_local.insert(id, name);
    }

    pub fn may_keep(&self, id: EntryId) -> bool {
        self.names_by_local.contains_key(&id)
    }

    /// Whether any code so far names the field of `id`.
    pub fn exists(&self, id: EntryId) -> bool {
        self.existing.contains(&id)
    }

    /// The field of `id`, which exists from the first call on.
    pub fn field(&mut self, id: EntryId) -> TokenStream {
        self.name(id);
        self.existing.insert(id);
        self.place(&self.names_by_local[&id])
    }

    /// Statements that drop the kept locals, the last first. They are for after a panic, which has left them there.
    pub fn drop_all(&self) -> TokenStream {
        let kept = self
            .kept()
            .filter(|&(id, _)| self.graph.is_local(id, |it| !it.is_counter));
        let places = Vec::from_iter(kept.map(|(_, name)| self.place(name)));
        let places = places.iter().rev();
        quote!(#(#places = ::core::option::Option::None;)*)
    }

    pub fn register(&mut self, thread: ThreadId, register: Register) -> TokenStream {
        self.registers.insert((thread, register));
        self.place(&register_name(thread, register))
    }

    fn place(&self, name: &Ident) -> TokenStream {
        let owner = self.owner.iter();
        quote!(#(#owner.)* #name)
    }

    pub fn ended(&self, thread: ThreadId) -> Literal {
        Literal::usize_unsuffixed(self.ended[thread])
    }

    pub fn position_type(&self, thread: ThreadId) -> TokenStream {
        if self.ended[thread] <= usize::from(u8::MAX) {
            quote!(::core::primitive::u8)
        } else {
            quote!(::core::primitive::u16)
        }
    }

    #[cfg(feature = "explore")]
    pub fn in_use(&self) -> impl Iterator<Item = (ThreadId, Register)> {
        self.registers.iter().copied()
    }

    /// The counters and timers in use.
    pub fn registers(&self, support: &TokenStream) -> impl Iterator<Item = StoredField> {
        self.registers.iter().map(move |&(thread, register)| {
            let (ty, start) = match register {
                Register::Position => (self.position_type(thread), quote!(0)),
                Register::Frames => (quote!(::core::primitive::u32), quote!(0)),
                _ => (quote!(#support::Nanos), quote!(#support::Nanos::ZERO)),
            };
            let name = register_name(thread, register);
            StoredField { name, ty, start }
        })
    }

    #[cfg(feature = "serde")]
    pub fn registers_of(&self, thread: ThreadId) -> impl Iterator<Item = (Register, Ident)> {
        let own = self.registers.iter().filter(move |it| it.0 == thread);
        own.map(|&(thread, register)| (register, register_name(thread, register)))
    }

    /// The kept locals, with their fields' names.
    pub fn kept(&self) -> impl Iterator<Item = (EntryId, &Ident)> {
        self.existing
            .iter()
            .map(|id| (*id, &self.names_by_local[id]))
    }
}

fn register_name(thread: ThreadId, register: Register) -> Ident {
    let name = REGISTERS[register as usize].1;
    if thread == ROOT {
        hidden(name)
    } else {
        hidden(&format!("branch_{thread}_{name}"))
    }
}
