//! Prints the chains that [`crate::machine::plan::Router`] has worked out.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::blocks::argument_locals;
use super::names::{numbered, plain};
use super::scope::Access;
use super::{Emitter, number, only_if};
use crate::machine::chart::{Body, Destination, EdgeId, Entry, Node, ROOT, RuleId, StateId};
use crate::machine::plan::{Announced, Chain, Move, Op, Reaction, StackLimit, argument_list};

/// What the code around a rule does after it.
pub(super) struct Outcomes {
    pub moved: TokenStream,
    /// After a `=>` rule that the stack has refused.
    pub refused: TokenStream,
}

impl Emitter<'_> {
    /// Runs a rule that has been selected. `__event` is in scope if it is an `on` rule.
    pub(super) fn fire(&self, reaction: &Reaction, outcomes: &Outcomes) -> TokenStream {
        match reaction {
            Reaction::Move(movement) => self.movement(movement, outcomes),
            Reaction::Block { rule, gotos } => {
                let call = self.call_body(*rule, &quote!(__event), quote!(&mut __go));
                let (declare, follow) = self.follow_gotos(gotos, &outcomes.moved);
                quote!(#declare #call; #follow)
            }
            Reaction::Defer => TokenStream::new(),
        }
    }

    /// Calls a rule's block, with `event` and `go` if it has use for them.
    pub(super) fn call_body(
        &self,
        id: RuleId,
        event: &TokenStream,
        go: TokenStream,
    ) -> TokenStream {
        let rule = &self.chart.rules[id];
        let event = only_if(self.chart.binds_payload(id), || quote!(#event,));
        let go = only_if(!rule.edges().is_empty(), || go);
        self.signature_of(rule)
            .call(&self.rule_function("body", id), quote!(#event #go))
    }

    /// Declares `__go`, and takes the transition that a block has left in it.
    pub(super) fn follow_gotos(
        &self,
        gotos: &[(EdgeId, Move)],
        moved: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        if gotos.is_empty() {
            return Default::default();
        }
        let outcomes = Outcomes {
            moved: moved.clone(),
            refused: TokenStream::new(),
        };
        let arms = gotos.iter().map(|(edge, movement)| {
            let (pattern, movement) = (self.go_value(*edge), self.movement(movement, &outcomes));
            quote!(__Some(#pattern) => { #movement })
        });
        (
            quote!(let mut __go = __None;),
            quote!(match __go { #(#arms)* _ => {} }),
        )
    }

    /// An edge with its arguments, as a pattern or a value.
    pub(super) fn go_value(&self, edge: EdgeId) -> TokenStream {
        let variant = format_ident!("E{edge}");
        let locals = argument_locals(
            argument_list(self.chart, self.chart.edges[edge].target.destination()).len(),
        );
        quote!(__Go::#variant(#locals))
    }

    fn movement(&self, movement: &Move, Outcomes { moved, refused }: &Outcomes) -> TokenStream {
        let chains = self.choose_chain(movement, |_, chain| {
            let ops = self.ops(chain.ops(), &quote!(__event));
            let halt = only_if(
                chain.ops().next().is_some() || chain.lands.is_none(),
                || quote!(__core.top.leaves.halt();),
            );
            let end = self.land(chain.lands);
            quote!(#halt #ops #end)
        });
        match movement.limit {
            Some(limit) => {
                let refusal = self.refusal(limit, refused);
                quote!(#refusal else { #chains #moved })
            }
            None => quote!(#chains #moved),
        }
    }

    fn land(&self, leaf: Option<StateId>) -> TokenStream {
        match leaf {
            Some(leaf) if self.plan.regions == 1 => {
                let land = self.leaves("land", leaf);
                quote!(#land;)
            }
            _ => {
                let place = self.ops(leaf.map(Op::Place), &quote!());
                quote!(#place __core.top.leaves.commit();)
            }
        }
    }

    /// An `if` that reports the fault and does `refused` if the stack does not allow the transition.
    pub(super) fn refusal(&self, limit: StackLimit, refused: &TokenStream) -> TokenStream {
        let (check, state) = match limit {
            StackLimit::Full(state) => (quote!(refuses_push), state),
            StackLimit::Empty(state) => (quote!(refuses_pop), state),
        };
        let state = if state == ROOT {
            quote!(__core.top.leaves.leaf(0))
        } else {
            quote!(#state)
        };
        let report = self.report_fault(state);
        quote!(if let __Some(__fault) = __core.covered.#check() { #report #refused })
    }

    /// Hands `__fault` to the hook, or panics.
    pub(super) fn report_fault(&self, state: TokenStream) -> TokenStream {
        let report = match self.chart.on_fault {
            Some(_) => self.hook.call(&plain("on_fault"), quote!(__fault)),
            None => quote!(__rt::panic_on::<__State>(__fault, #state)),
        };
        quote!(#report;)
    }

    /// What `each` makes of the one chain, or for `back` of the one that fits what is remembered.
    pub(super) fn choose_chain(
        &self,
        movement: &Move,
        each: impl Fn(usize, &Chain) -> TokenStream,
    ) -> TokenStream {
        let Some(memory) = movement.back.map(|state| numbered("back", state)) else {
            return each(0, &movement.chains[0]);
        };
        let arms = movement.chains.iter().enumerate().map(|(index, chain)| {
            let (domain, body) = (chain.domain, each(index, chain));
            let pattern = if index + 1 == movement.chains.len() {
                quote!(_)
            } else {
                quote!(__Some(#domain))
            };
            quote!(#pattern => { #body })
        });
        quote!(match __core.top.#memory.domain() { #(#arms)* })
    }

    /// `event` is the expression that gives an action its event.
    pub(super) fn ops(
        &self,
        ops: impl IntoIterator<Item = Op>,
        event: &TokenStream,
    ) -> TokenStream {
        ops.into_iter().map(|op| self.op(op, event)).collect()
    }

    /// Enters `entries` with the arguments of `destination`, which are in their locals.
    pub(super) fn enter(
        &self,
        entries: &[Entry],
        destination: Option<&Destination>,
    ) -> TokenStream {
        self.ops(self.router.entry(entries, destination), &quote!())
    }

    fn op(&self, op: Op, event: &TokenStream) -> TokenStream {
        let call = |name: &str, more: TokenStream| self.hook.call(&plain(name), more);
        let expression = match op {
            Op::NoteTransition => quote!(__call.agenda.note_transition()),
            Op::EndVisitAt(state) => quote!(__call.visit.end_at::<__State>(#state)),
            Op::EndVisitBelow(state) => quote!(__call.visit.end_below::<__State>(#state)),
            Op::BeginTrail => quote!(__call.trail.begin(&__core.top.leaves)),
            Op::AimTrail(domain) => quote!(__call.trail.aim(#domain)),
            Op::Announce { domain, to } => self.announce(domain, to),
            Op::Exit(state) => self.hook.call(&self.exit_function(state), quote!()),
            Op::ExitBelow(state) => call("exit_below", quote!(#state)),
            Op::ExitCovered => call("exit_covered", quote!()),
            Op::Pause => call("pause", quote!()),
            Op::Act(rule) => self.act(rule, event),
            Op::Clear(cell) => {
                let state = self.plan.storage.cells[cell][0];
                let (field, place) = self.cell_place(state, cell);
                let (bind, ty) = (
                    self.bind(state, &field.into_iter().collect(), Access::Write),
                    &self.types.cells[cell].name,
                );
                quote!({ #bind #place = #ty::Vacant; })
            }
            Op::Vacate(domain) => self.leaves("vacate", domain),
            Op::Cover => call("cover", quote!()),
            Op::Uncover => call("uncover", quote!()),
            Op::UncoverAll => call("uncover_all", quote!()),
            Op::Enter { state, arguments } => {
                let values = self.chart.states[state]
                    .parameters()
                    .enumerate()
                    .map(|(index, _)| match arguments {
                        Some(first) => quote::ToTokens::into_token_stream(numbered(
                            "__argument",
                            first + index,
                        )),
                        None => quote!(__rt::missing()),
                    });
                self.hook
                    .call(&self.entry_function(state), quote!(#(#values),*))
            }
            Op::Place(leaf) => self.leaves("place", leaf),
            Op::Default(state) => self.hook.call(&self.function("default", state), quote!()),
            Op::Restore(history) => self.hook.call(&numbered("restore", history), quote!()),
            Op::Remembered { state, domain } => {
                let (memory, descend) = (
                    numbered("back", state),
                    call("descend", quote!(#domain, &__targets)),
                );
                quote!({ let __targets = __core.top.#memory.states(); #descend; })
            }
            Op::Resume => call("resume", quote!()),
        };
        quote!(#expression;)
    }

    fn act(&self, id: RuleId, event: &TokenStream) -> TokenStream {
        let rule = &self.chart.rules[id];
        let destination = match rule.body {
            Body::Arrow { edge, .. } => self.chart.edges[edge].target.destination(),
            _ => None,
        };
        let locals = argument_locals(argument_list(self.chart, destination).len());
        let event = only_if(self.chart.binds_payload(id), || event.clone());
        let call = self
            .signature_of(rule)
            .call(&self.rule_function("act", id), event);
        quote!(let (#locals) = #call)
    }

    fn announce(&self, domain: StateId, to: Announced) -> TokenStream {
        let to = match to {
            Announced::Node(node) => self.gone_to(node, domain),
            Announced::Remembered(state) => {
                let memory = numbered("back", state);
                quote!(__core.top.#memory.first())
            }
            Announced::Beneath => quote!(
                __core
                    .covered
                    .beneath()
                    .map_or(0, |__layer| __layer.leaves.leaf(0))
            ),
        };
        let (from, call) = (
            self.leaves("leaf_below", domain),
            self.hook
                .call(&plain("on_transition"), quote!(__from, __to)),
        );
        quote!({
            let __from = <__State as __rt::Shape>::or_initial(#from);
            let __to = <__State as __rt::Shape>::or_initial(#to);
            #call;
        })
    }

    /// The number of a target. A history stands for the first state that it will enter.
    fn gone_to(&self, node: Node, domain: StateId) -> TokenStream {
        let Node::History(id) = node else {
            return quote::ToTokens::into_token_stream(number(self.chart.anchor(node)));
        };
        let history = &self.chart.histories[id];
        let default = match self.chart.history_nodes(id).first() {
            Some(&node) => self.gone_to(node, domain),
            None => quote::ToTokens::into_token_stream(number(history.parent)),
        };
        let stored = numbered("history", id);
        // If this transition exits the parent, the history is about to change.
        let memory = if domain < history.parent {
            let (is_active, recorded) = (self.leaves("holds", history.parent), self.recorded(id));
            quote!(if #is_active { #recorded } else { __core.#stored })
        } else {
            quote!(__core.#stored)
        };
        quote!({
            let __memory = #memory;
            if __memory.is_empty() { #default } else { __memory.first() }
        })
    }

    /// What a history holds once its parent has been exited.
    pub(super) fn recorded(&self, history: usize) -> TokenStream {
        let history = &self.chart.histories[history];
        let (record, parent) = (
            if history.deep {
                quote!(leaves_below)
            } else {
                quote!(child_of)
            },
            history.parent,
        );
        quote!(__rt::Memory::#record(#parent, &__core.top.leaves))
    }
}
