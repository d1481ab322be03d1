//! Generated code, with the ways out of it.
//!
//! Such code never falls through: it ends in a `break` to the label of one of its exits. Whatever
//! surrounds it can act on an exit by wrapping it in a block of that label, and then breaking to the
//! same label further out. So a local is stored, and a `finally!` runs, only after everything
//! declared later has been dropped, and where its names mean what they did when it was written.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Lifetime;

use super::{Emitter, hidden_of_thread, thread_label};
use crate::sequence::graph::{Code, Jump, Locals, MacroBreak, PointId, Role};
use crate::sequence::{hidden, label};
use crate::sorted::{SortedMap, SortedSet};

#[derive(Default)]
pub(super) struct Printed {
    pub tokens: TokenStream,
    /// The outer locals that it needs in scope.
    pub named: Locals,
    /// The exits that leave scopes, each with the locals surely moved before it.
    pub jumps: SortedMap<Jump, Locals>,
    /// The exits that leave the arm while their scopes stay open.
    pub exits: SortedSet<ArmExit>,
    /// It has a `break` without a label, which needs a loop inside the nearest labelled block.
    pub macro_break: Option<MacroBreak>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ArmExit {
    pub after: AfterArm,
    /// The locals to store, besides the always kept ones that are not `moved`.
    pub keep: Locals,
    pub moved: Locals,
    /// Whether to drop the locals in fields that nothing names any more, as a wait does.
    pub drops_unkept: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AfterArm {
    /// Go on at once, at another arm.
    Dispatch,
    Running,
    Ended,
    /// For a branch, any jump out of it.
    Aborted,
    Cancelled,
}

impl Printed {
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
        self.exits.extend(other.exits);
        for (jump, moved) in other.jumps {
            match self.jumps.get_mut(&jump) {
                None => drop(self.jumps.insert(jump, moved)),
                Some(known) => known.retain(|id| moved.contains(id)),
            }
        }
        other.tokens
    }

    pub fn append(&mut self, other: Self) {
        let tokens = self.absorb(other);
        self.tokens.extend(tokens);
    }

    /// Runs `then` where the code so far breaks to `label`.
    pub fn on_break_to(&mut self, label: &Lifetime, then: &TokenStream) {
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
    pub(super) fn code(&mut self, code: &Code) -> Printed {
        self.moved.retain(|id| !code.writes.contains(id));
        let jumps = code.jumps.keys().map(|&jump| (jump, self.moved.clone()));
        let printed = Printed {
            tokens: code.tokens.clone(),
            named: &code.uses | &code.assigns,
            jumps: jumps.collect(),
            exits: SortedSet::new(),
            macro_break: code.macro_break,
        };
        let plain_moves = code
            .plain_moves
            .difference(&code.writes)
            .filter(|id| self.always_kept.contains(id));
        self.moved.extend(plain_moves);
        printed
    }

    pub(super) fn jump(&self, jump: Jump) -> Printed {
        let label = jump.label();
        Printed {
            jumps: SortedMap::from_iter([(jump, self.moved.clone())]),
            ..Printed::of(quote!(break #label;))
        }
    }

    pub(super) fn exit_label(&mut self, exit: &ArmExit) -> Lifetime {
        let count = self.exits.len();
        let number = *self.exits.get_or_insert(exit.clone(), || count);
        label(&format!("leave_{number}"))
    }

    pub(super) fn exit(&mut self, exit: ArmExit) -> Printed {
        let label = self.exit_label(&exit);
        Printed {
            exits: SortedSet::from_iter([exit]),
            ..Printed::of(quote!(break #label;))
        }
    }

    /// Leaves the arm for `point`, in this update if `after` is `Dispatch` or else in the next.
    pub(super) fn exit_to(&mut self, point: PointId, after: AfterArm) -> Printed {
        let target = &self.graph.points[point];
        let drops_unkept = target.role == Role::Stop;
        self.note_stored(point, drops_unkept);
        let mut printed = self.exit(ArmExit {
            after,
            keep: target.live.clone(),
            moved: self.moved.clone(),
            drops_unkept,
        });
        let number = self.number(point);
        if after == AfterArm::Dispatch {
            let at = hidden_of_thread(self.thread, "at");
            printed.prepend(quote!(#at = #number;));
        }
        if drops_unkept && point != self.origin {
            let position = hidden_of_thread(self.thread, "position");
            printed.prepend(quote!(*#position.now = #number;));
        }
        printed
    }

    /// Notes which fields may hold a value when control goes from here to `point`.
    pub(super) fn note_stored(&mut self, point: PointId, drops_unkept: bool) {
        let mut held: Vec<_> = self.always_kept.clone();
        if !drops_unkept {
            held.extend(&self.maybe_stored[self.origin]);
        }
        let floor = self.graph.points[point].floor;
        self.maybe_stored[point].extend(held.into_iter().filter(|&id| id < floor));
    }

    /// The last step of an arm, once every local is stored.
    pub(super) fn leave_arm(&self, after: AfterArm) -> TokenStream {
        let leave = thread_label(self.thread);
        let support = &self.support;
        match after {
            AfterArm::Dispatch => {
                let dispatch = label("dispatch");
                quote!(break #dispatch;)
            }
            AfterArm::Running => quote!(break #leave (#support::Progress::Running);),
            AfterArm::Ended => quote!(break #leave (#support::Progress::Ended);),
            AfterArm::Aborted => quote!(break #leave (#support::Progress::Aborted);),
            AfterArm::Cancelled => quote!(break #leave;),
        }
    }
}
