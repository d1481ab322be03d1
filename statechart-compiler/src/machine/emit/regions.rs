//! `react` and `always` for a machine with regions: rows and links for the runtime's `Regions`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::blocks::argument_locals;
use super::names::{numbered, plain, pointer_to};
use super::scope::around;
use super::{Emitter, number, only_if};
use crate::machine::chart::{EdgeId, RuleId, StateId};
use crate::machine::plan::{Chain, Choice, Op, Row, RowWork, Rows, StackLimit, argument_list};

impl Emitter<'_> {
    pub(super) fn region_dispatch(&self) -> TokenStream {
        let rows = Rows::new(self.router);
        let (go, arguments) = (&self.types.go, &self.reactor.arguments);
        let event = self
            .types
            .event
            .as_ref()
            .map_or(quote!(()), |event| quote!(#event));
        let answer = quote!(-> __rt::Answer);
        let more = quote!(__phases: __rt::Phases, __event: &mut __Option<#event>, __go: &mut __Option<#go>);
        let mut functions = Vec::new();
        let mut entries = vec![quote!(__rt::Row::NONE)];
        let mut used = std::collections::BTreeSet::new();
        for (index, row) in rows.rows.iter().enumerate() {
            let phases: Vec<_> = self
                .phases(row, &rows)
                .into_iter()
                .filter(|(_, code)| !code.is_empty())
                .collect();
            let name = (!phases.is_empty()).then(|| numbered("row", index));
            let (flags, codes): (Vec<_>, Vec<_>) = phases
                .into_iter()
                .map(|(flag, code)| (plain(flag), code))
                .unzip();
            let body =
                quote!(#(if __phases.has(__rt::Phases::#flags) { #codes })* __rt::Answer::Yes);
            functions.extend(name.as_ref().map(|name| {
                self.plumbing(name, &self.reactor, more.clone(), answer.clone(), body)
            }));
            used.extend(flags.iter().cloned());
            let reaction = match &row.work {
                RowWork::Transition { chain, .. } => {
                    let lands = chain.lands.filter(|_| !lands_in_function(chain));
                    let (domain, lands) = (number(chain.domain), number(lands.unwrap_or(0)));
                    quote!(Transition { domain: #domain, lands: #lands })
                }
                RowWork::Block(_) => quote!(Block),
                RowWork::Back(_) => quote!(Choice),
                RowWork::Defer => quote!(Defer),
            };
            let (source, function) = (
                number(self.chart.rules[row.rule].state),
                pointer_to(name.as_ref()),
            );
            entries.push(quote!(__rt::Row {
                source: #source,
                reaction: __rt::Reaction::#reaction,
                phases: __rt::Phases(0 #(| __rt::Phases::#flags.0)*),
                function: #function,
            }));
        }
        let links = rows.links.iter().map(|link| {
            let (row, tested, next) = (number(link.row + 1), link.is_tested, number(link.next));
            quote!(__rt::Link { row: #row, tested: #tested, next: #next })
        });
        let pointer = self.reactor.pointer(
            quote!(__rt::Phases, &mut __Option<#event>, &mut __Option<#go>),
            answer,
        );
        let step = quote! {
            let __rows: &[__rt::Row<#pointer>] = const { &[#(#entries),*] };
            __rt::step_regions(
                __rt::Regions { links: const { &[#(#links),*] }, rows: __rows, starts: __starts, phases: __rt::Phases(0 #(| __rt::Phases::#used.0)*) },
                __core,
                __event,
                |__core| &mut __core.top.leaves,
                |__function, __core, __phases, __event, __go| __function(#arguments __phases, __event, __go),
            )
        };
        let more = quote!(__event: __Option<#event>, __starts: &[__rt::Start]);
        functions.push(self.plumbing(
            &plain("step"),
            &self.reactor,
            more,
            quote!(-> __rt::Reply<__Option<#event>>),
            step,
        ));

        let start = |(state, link): (StateId, usize)| {
            let (link, direct) = rows.start(self.router, state, link);
            let (link, direct) = (number(link), number(direct));
            quote!(__rt::Start { link: #link, direct: #direct })
        };
        if self.types.event.is_some() {
            let columns = (0..self.plan.columns.len()).map(|column| {
                let links = rows
                    .on_event
                    .iter()
                    .map(|links| links[column])
                    .enumerate()
                    .map(start);
                quote!([#(#links),*])
            });
            let step = self
                .reactor
                .call(&plain("step"), quote!(__Some(__event), &__table[__column]));
            functions.push(self.react_function(
                quote!(let __table = const { &[#(#columns),*] }; #step.with_event()),
            ));
        }
        if self.plan.has_always {
            let links = rows.always.iter().copied().enumerate().map(start);
            let step = self
                .reactor
                .call(&plain("step"), quote!(__None, &[#(#links),*]));
            // As for a machine without regions, a rule that was refused is not tried again at once.
            let body =
                quote!(if let __rt::Reply::Ignored(_) = #step { __call.agenda.rest_always(); });
            functions.push(self.procedure(&plain("always"), body));
        }
        quote!(#(#functions)*)
    }

    /// The code of a row for each of the runtime's `Phases`.
    fn phases(&self, row: &Row, rows: &Rows) -> Vec<(&'static str, TokenStream)> {
        let rule = &self.chart.rules[row.rule];
        if rule.pattern().is_some() && self.types.event.is_none() {
            return Vec::new();
        }
        let event = if rows.cloning.contains(&row.rule) {
            let span = around(syn::spanned::Spanned::span(&rule.trigger_tokens));
            quote_spanned!(span=> __rt::clone_event(__event))
        } else {
            quote!(__rt::take_event(__event))
        };
        let mut phases = vec![("TEST", only_if(row.is_tested, || self.test_phase(row.rule)))];
        match &row.work {
            RowWork::Transition { edge, limit, chain } => {
                phases.extend(self.transition_phases(*edge, *limit, chain, &event))
            }
            RowWork::Back(choice) => phases.push(("CHOOSE", self.chosen_row(choice))),
            RowWork::Block(choices) => {
                let call = self.call_body(row.rule, &event, quote!(__go));
                let arms = choices.iter().map(|choice| {
                    let (variant, row) = (
                        quote::format_ident!("E{}", choice.edge),
                        self.chosen_row(choice),
                    );
                    quote!(__Some(__Go::#variant(..)) => { #row })
                });
                phases.push((
                    "CHOOSE",
                    quote!(#call; match __go { #(#arms)* _ => return __rt::Answer::No }),
                ));
            }
            RowWork::Defer => {}
        }
        phases
    }

    fn test_phase(&self, rule: RuleId) -> TokenStream {
        let test = self.test(rule, quote!(__rt::peek_event(__event)));
        let hold = self
            .holds(rule)
            .map(|holds| quote!(if #holds { return __rt::Answer::Holds; }));
        let is_always = self.chart.rules[rule].pattern().is_none();
        let spend = only_if(is_always, || {
            quote!(if !__call.agenda.spend_on_always() {
                return __rt::Answer::No;
            })
        });
        quote!(if !#test { return __rt::Answer::No; } #hold #spend)
    }

    fn chosen_row(&self, choice: &Choice) -> TokenStream {
        self.choose_chain(&choice.movement, |index, _| {
            let row = number(choice.first_row + index + 1);
            quote!(return __rt::Answer::Row(#row);)
        })
    }

    /// The target's arguments wait in `__go` for the last phase.
    fn transition_phases(
        &self,
        edge: EdgeId,
        limit: Option<StackLimit>,
        chain: &Chain,
        event: &TokenStream,
    ) -> [(&'static str, TokenStream); 5] {
        let ops = |ops: &[Op]| self.ops(ops.iter().copied(), event);
        let arguments =
            argument_list(self.chart, self.chart.edges[edge].target.destination()).len();
        let (go, locals) = (self.go_value(edge), argument_locals(arguments));
        let evaluates = chain.act.iter().any(|op| matches!(op, Op::Act(_)));
        let keep = only_if(
            !locals.is_empty() && evaluates,
            || quote!(*__go = __Some(#go);),
        );
        let fetch = only_if(
            !locals.is_empty(),
            || quote!(let __Some(#go) = __go.take() else { __rt::vacant() };),
        );
        let (act, enter) = (ops(&chain.act), ops(&chain.enter));
        let lands = chain.lands.filter(|_| lands_in_function(chain));
        let place = self.ops(lands.map(Op::Place), event);
        [
            (
                "ADMIT",
                limit
                    .map(|limit| self.refusal(limit, &quote!(return __rt::Answer::No;)))
                    .unwrap_or_default(),
            ),
            ("ANNOUNCE", ops(&chain.announce)),
            ("EXIT", ops(&chain.exit)),
            ("ACT", quote!(#act #keep)),
            ("ENTER", quote!(#fetch #enter #place)),
        ]
    }
}

/// Placing the leaf is cheaper in a row's function, where its slot is a constant, but is not worth a
/// call of its own.
fn lands_in_function(chain: &Chain) -> bool {
    !chain.enter.is_empty()
}
