//! Choosing a rule for an event, and the `always` rules: `react` and `always`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::names::{Signature, numbered, plain, pointer_to};
use super::transition::Outcomes;
use super::{Emitter, number, only_if};
use crate::machine::chart::{Rule, RuleId, StateId, Trigger};
use crate::machine::plan::{Cell, Cells, Handler, Reaction};

impl Emitter<'_> {
    pub(super) fn dispatch(&self) -> TokenStream {
        if self.plan.regions > 1 {
            return self.region_dispatch();
        }
        let (events, always) = (
            only_if(self.types.event.is_some(), || self.cells()),
            self.always(),
        );
        quote!(#events #always)
    }

    /// Defines `react`. Its `body` has `__event`, and that event's `__column`.
    pub(super) fn react_function(&self, body: TokenStream) -> TokenStream {
        let (
            event,
            Signature {
                lifetimes,
                parameters,
                ..
            },
        ) = (&self.types.event, &self.reactor);
        let column = match (
            &self.types.event_enum,
            self.chart.header.event_variants(),
            &self.plan.columns[..],
        ) {
            (Some(named), Some(variants), [Some(_), ..]) => {
                let (name, variants) = (&named.name, variants.iter().map(|variant| &variant.ident));
                let columns = (0..self.plan.columns.len()).map(number);
                quote!(match __event { #(#name::#variants { .. } => #columns,)* })
            }
            _ => quote!(0),
        };
        quote! {
            #[inline(always)]
            fn react #lifetimes(#parameters __event: #event) -> __rt::Reply<#event> {
                if !__core.top.leaves.is_running() {
                    return __rt::Reply::Ignored(__event);
                }
                let __column: usize = #column;
                #body
            }
        }
    }

    fn cells(&self) -> TokenStream {
        let Cells { rows, handlers } = Cells::new(self.router);
        let (event, arguments) = (&self.types.event, &self.reactor.arguments);
        let (columns, count) = (self.plan.columns.len(), rows.len());
        let calls = only_if(!handlers.is_empty(), || {
            let names: Vec<_> = (0..handlers.len())
                .map(|handler| numbered("handler", handler))
                .collect();
            let table = grid(count, columns, |row, column| match rows[row][column] {
                Cell::Call(handler) => pointer_to(Some(&names[handler])),
                _ => pointer_to(None),
            });
            let pointer = self.reactor.pointer(quote!(#event), self.handler_output());
            quote! {
                let __table: &[[__Option<#pointer>; #columns]; #count] = #table;
                let __reply = __rt::call_cell(
                    __table,
                    __core,
                    |__core| &mut __core.top.leaves,
                    __column,
                    __event,
                    |__function, __core, __event| __function(#arguments __event),
                );
                let __event = match __reply {
                    __rt::Reply::Ignored(__event) => __event,
                    __reply => return __reply,
                };
            }
        });
        let jumps = if rows
            .iter()
            .flatten()
            .any(|cell| matches!(cell, Cell::Jump(_)))
        {
            let table = grid(columns, count, |column, row| {
                let (next, is_taken) = match rows[row][column] {
                    Cell::Jump(next) => (number(next), true),
                    _ => (number(row + 1), false),
                };
                quote!((#next, #is_taken))
            });
            quote!(__rt::jump(#table, &mut __core.top.leaves, __row, __column, __event))
        } else {
            quote!(__rt::Reply::Ignored(__event))
        };
        let react = self.react_function(quote!(let __row = __core.top.leaves.row(); #calls #jumps));
        handlers
            .iter()
            .enumerate()
            .map(|(index, handler)| self.handler(index, handler))
            .chain([react])
            .collect()
    }

    fn handler_output(&self) -> TokenStream {
        let event = &self.types.event;
        quote!(-> (__rt::Leaves<__State, 1>, __rt::Reply<#event>))
    }

    fn handler(&self, index: usize, handler: &Handler) -> TokenStream {
        let reply = |reply: TokenStream| quote!(return (__core.top.leaves, __rt::Reply::#reply););
        let outcomes = Outcomes {
            moved: reply(quote!(Handled)),
            refused: reply(quote!(Ignored(__event))),
        };
        let tries = handler.tries.iter().map(|(test, reaction)| {
            let mut fire = self.fire(reaction, &outcomes);
            match reaction {
                Reaction::Block { .. } => fire.extend(outcomes.moved.clone()),
                Reaction::Defer => fire.extend(reply(quote!(Defer(__event)))),
                Reaction::Move(_) => {}
            }
            match test.map(|rule| self.test(rule, quote!(&__event))) {
                Some(test) => quote!(if #test { #fire }),
                None => fire,
            }
        });
        let rest = match (handler.tries.last(), handler.then) {
            (Some((None, _)), _) => quote!(),
            (_, Some(then)) => self
                .reactor
                .call(&numbered("handler", then), quote!(__event)),
            (_, None) => outcomes.refused.clone(),
        };
        let (name, event) = (numbered("handler", index), &self.types.event);
        self.plumbing(
            &name,
            &self.reactor,
            quote!(__event: #event),
            self.handler_output(),
            quote!(#(#tries)* #rest),
        )
    }

    /// Whether a rule's pattern and guard let it fire.
    pub(super) fn test(&self, id: RuleId, event: TokenStream) -> TokenStream {
        let rule = &self.chart.rules[id];
        if !self.has_test(rule) {
            return quote!(true);
        }
        self.signature_of(rule).call(
            &self.rule_function("test", id),
            only_if(rule.pattern().is_some(), || event),
        )
    }

    /// Whether a rule whose test has passed only holds, if it is one that can.
    pub(super) fn holds(&self, rule: RuleId) -> Option<TokenStream> {
        let targets = self
            .chart
            .holds_while(rule)?
            .into_iter()
            .map(|state| self.leaves("holds", state));
        Some(quote!(#(#targets)&&*))
    }

    /// Tries the `always` or `done` rules of one state, and returns `result` if one fires.
    pub(super) fn try_counted(
        &self,
        state: StateId,
        is_kind: fn(&Rule) -> bool,
        spend: &str,
        result: &TokenStream,
    ) -> TokenStream {
        let spend = plain(spend);
        let tries = self
            .chart
            .rules_of(state)
            .filter(|(_, rule)| is_kind(rule))
            .map(|(rule, _)| {
                let hold = self
                    .holds(rule)
                    .map(|holds| quote!(if #holds { break '__rules; }));
                // A refused rule has reported its fault, and is not tried again until something else happens.
                let outcomes = Outcomes {
                    moved: quote!(return #result;),
                    refused: quote!(__call.agenda.rest_always();),
                };
                let (test, fire) = (
                    self.test(rule, quote!()),
                    self.fire(&self.router.reaction(rule, None), &outcomes),
                );
                quote!(if #test { #hold if __call.agenda.#spend() { #fire } return #result; })
            });
        quote!('__rules: { #(#tries)* })
    }

    fn always(&self) -> TokenStream {
        let is_always: fn(&Rule) -> bool = |rule| matches!(rule.trigger, Trigger::Always);
        let chart = self.chart;
        let has_own: Vec<bool> = (0..chart.states.len())
            .map(|state| chart.rules_of(state).any(|(_, rule)| is_always(rule)))
            .collect();
        let innermost = |from: Option<StateId>| -> Option<Ident> {
            chart
                .ancestry(from?)
                .find(|&state| has_own[state])
                .map(|state| self.function("always", state))
        };
        let output = quote!(-> bool);
        let functions = (0..chart.states.len())
            .filter(|&state| has_own[state])
            .map(|state| {
                let own = self.try_counted(state, is_always, "spend_on_always", &quote!(true));
                let above = innermost(chart.ancestry(state).nth(1))
                    .map_or(quote!(false), |above| self.hook.call(&above, quote!()));
                self.plumbing(
                    &self.function("always", state),
                    &self.hook,
                    quote!(),
                    output.clone(),
                    quote!(#own #above),
                )
            });
        let always = only_if(self.plan.has_always, || {
            let table = self.table(self.hook.pointer(quote!(), output.clone()), 1, |state| {
                innermost(Some(state))
            });
            let arguments = &self.hook.arguments;
            let call = quote!(__rt::call_leaf(__table, __core.top.leaves.row(), |__function| __function(#arguments)););
            self.procedure(&plain("always"), quote!(#table #call))
        });
        functions.chain([always]).collect()
    }
}

fn grid(outer: usize, inner: usize, cell: impl Fn(usize, usize) -> TokenStream) -> TokenStream {
    let lines = (0..outer).map(|line| {
        let cells = (0..inner).map(|index| cell(line, index));
        quote!([#(#cells),*])
    });
    quote!(const { &[#(#lines),*] })
}
