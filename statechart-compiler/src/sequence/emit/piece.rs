//! Generated code, with the ways out of it.
//!
//! A piece never falls through: it ends in a `break` to the label of one of its exits. Whatever
//! surrounds it can act on an exit by wrapping it in a block of that label, and then breaking to the
//! same label further out. So a local is put away, and a `finally!` runs, only after everything
//! declared later has been dropped, and where its names mean what they did when it was written.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Lifetime;

use super::{Emitter, local, thread_label};
use crate::sequence::graph::{Code, Jump, Locals, MacroBreak, PointId, Role};
use crate::sequence::{hidden, label};
use crate::sorted::{SortedMap, SortedSet};

#[derive(Default)]
pub(super) struct Piece {
    pub tokens: TokenStream,
    /// The outer locals that it needs in scope.
    pub named: Locals,
    /// The exits that leave scopes, each with the locals surely spent before it.
    pub jumps: SortedMap<Jump, Locals>,
    /// The exits that leave the arm while their scopes stay open.
    pub transfers: SortedSet<Transfer>,
    /// It has a `break` without a label, which needs a loop inside the nearest labelled block.
    pub macro_break: Option<MacroBreak>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Transfer {
    pub outcome: Outcome,
    /// The locals to put away, besides the pinned ones that are not `spent`.
    pub keep: Locals,
    pub spent: Locals,
    /// Whether to drop the locals in fields that nothing names any more, as a wait does.
    pub tidy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    /// Go on at once, at another arm.
    Dispatch,
    Running,
    Ended,
    /// For a branch, any jump out of it.
    Aborted,
    Cancelled,
}

impl Piece {
    pub fn of(tokens: TokenStream) -> Self {
        Self {
            tokens,
            ..Self::default()
        }
    }

    /// Takes on the names and exits of `other`, and returns its code.
    pub fn absorb(&mut self, other: Self) -> TokenStream {
        self.named.extend(other.named);
        self.macro_break = self.macro_break.max(other.macro_break);
        self.transfers.extend(other.transfers);
        for (jump, spent) in other.jumps {
            match self.jumps.get_mut(&jump) {
                None => drop(self.jumps.insert(jump, spent)),
                Some(known) => known.retain(|id| spent.contains(id)),
            }
        }
        other.tokens
    }

    pub fn append(&mut self, other: Self) {
        let tokens = self.absorb(other);
        self.tokens.extend(tokens);
    }

    /// Runs `then` where the code so far breaks to `label`.
    pub fn catch(&mut self, label: &Lifetime, then: &TokenStream) {
        self.catch_macro_break();
        let body = std::mem::take(&mut self.tokens);
        self.tokens = quote!(#label: { #body }; #then);
    }

    pub fn catch_macro_break(&mut self) {
        let then = match self.macro_break.take() {
            None => return,
            Some(MacroBreak::Unreached) => {
                quote!(::core::panic!(
                    "a macro hides a `break`; give the loop a label, and pass `break 'label` to it"
                ))
            }
            Some(MacroBreak::Takes(jump)) => {
                let label = jump.label();
                quote!(break #label)
            }
        };
        // A hidden `continue` would run the code again. rustc refuses the second assignment.
        let check = hidden("once");
        let body = &self.tokens;
        self.tokens =
            quote!(#[allow(unused_variables)] let #check; loop { #check = (); #body }; #then;);
    }

    pub fn prepend(&mut self, tokens: TokenStream) {
        let body = std::mem::replace(&mut self.tokens, tokens);
        self.tokens.extend(body);
    }
}

impl Emitter<'_> {
    pub(super) fn code(&mut self, code: &Code) -> Piece {
        self.spent.retain(|id| !code.writes.contains(id));
        let jumps = code.jumps.keys().map(|&jump| (jump, self.spent.clone()));
        let piece = Piece {
            tokens: code.tokens.clone(),
            named: &code.uses | &code.assigns,
            jumps: jumps.collect(),
            transfers: SortedSet::new(),
            macro_break: code.macro_break,
        };
        let spends = code
            .spends
            .difference(&code.writes)
            .filter(|id| self.pinned.contains(id));
        self.spent.extend(spends);
        piece
    }

    pub(super) fn jump(&self, jump: Jump) -> Piece {
        let label = jump.label();
        Piece {
            jumps: SortedMap::from_iter([(jump, self.spent.clone())]),
            ..Piece::of(quote!(break #label;))
        }
    }

    pub(super) fn transfer_label(&mut self, transfer: &Transfer) -> Lifetime {
        let count = self.transfers.len();
        let number = *self.transfers.get_or_insert(transfer.clone(), || count);
        label(&format!("leave_{number}"))
    }

    pub(super) fn transfer(&mut self, transfer: Transfer) -> Piece {
        let label = self.transfer_label(&transfer);
        Piece {
            transfers: SortedSet::from_iter([transfer]),
            ..Piece::of(quote!(break #label;))
        }
    }

    /// Leaves the arm for `point`, in this update if `outcome` is `Dispatch` or else in the next.
    pub(super) fn go(&mut self, point: PointId, outcome: Outcome) -> Piece {
        let target = &self.graph.points[point];
        let tidy = target.role == Role::Stop;
        self.occupy(point, tidy);
        let mut piece = self.transfer(Transfer {
            outcome,
            keep: target.live.clone(),
            spent: self.spent.clone(),
            tidy,
        });
        let number = self.number(point);
        if outcome == Outcome::Dispatch {
            let at = local(self.thread, "at");
            piece.prepend(quote!(#at = #number;));
        }
        if tidy && point != self.origin {
            let position = local(self.thread, "position");
            piece.prepend(quote!(*#position.now = #number;));
        }
        piece
    }

    /// Notes which fields may hold a value when control goes from here to `point`.
    pub(super) fn occupy(&mut self, point: PointId, tidy: bool) {
        let mut held: Vec<_> = self.pinned.clone();
        if !tidy {
            held.extend(&self.occupied[self.origin]);
        }
        let floor = self.graph.points[point].floor;
        self.occupied[point].extend(held.into_iter().filter(|&id| id < floor));
    }

    /// The last step of an arm, once every local is put away.
    pub(super) fn conclude(&self, outcome: Outcome) -> TokenStream {
        let leave = thread_label(self.thread);
        let support = &self.support;
        match outcome {
            Outcome::Dispatch => {
                let dispatch = label("dispatch");
                quote!(break #dispatch;)
            }
            Outcome::Running => quote!(break #leave (#support::Progress::Running);),
            Outcome::Ended => quote!(break #leave (#support::Progress::Ended);),
            Outcome::Aborted => quote!(break #leave (#support::Progress::Aborted);),
            Outcome::Cancelled => quote!(break #leave;),
        }
    }
}
