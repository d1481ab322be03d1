//! One update's visit of each state: its clocks, and its blocks and rules in the order written.
//!
//! A state's function first calls its nearest ancestor's, so the table needs one entry per leaf.
//! Each says whether the visit has ended.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::names::{numbered, plain};
use super::scope::{Access, around, local};
use super::storage::constant_amount;
use super::transition::Outcomes;
use super::{Emitter, only_if};
use crate::machine::chart::{Code, RuleId, StateId, Time, Trigger};
use crate::machine::plan::Reaction;

impl Emitter<'_> {
    pub(super) fn updates(&self) -> TokenStream {
        let updated =
            (0..self.plan.states.len()).filter(|&state| self.plan.states[state].has_update);
        updated
            .map(|state| self.visit(state))
            .chain([self.update_function()])
            .collect()
    }

    /// The function of the innermost state from `from` outward that has one and is visited with
    /// the leaf in `slot`.
    fn innermost_visit(&self, from: Option<StateId>, slot: usize) -> Option<Ident> {
        let mut in_slot = self
            .chart
            .ancestry(from?)
            .take_while(|&state| self.plan.states[state].slot == slot);
        in_slot
            .find(|&state| self.plan.states[state].has_update)
            .map(|state| self.function("update", state))
    }

    fn update_function(&self) -> TokenStream {
        let (plan, arguments) = (self.plan, &self.updater.arguments);
        let table = self.table(
            self.updater.pointer(quote!(), quote!(-> bool)),
            1,
            |state| {
                self.innermost_visit(
                    self.chart.is_leaf(state).then_some(state),
                    plan.states[state].slot,
                )
            },
        );
        let visit = quote!(__rt::call_leaf(__table, __row, |__function| __function(#arguments)));
        let settle = self.run_to_completion(quote!(Self));
        let body = if plan.regions == 1 {
            quote!(#table let __row = __core.top.leaves.row(); #visit;)
        } else {
            quote! {
                #table
                if __core.top.leaves.is_running() {
                    for __row in __rt::Visit::rows(&__core.top.leaves) {
                        if #visit { #settle }
                    }
                }
            }
        };
        let body = only_if(plan.states.iter().any(|state| state.has_update), || body);
        let super::names::Signature {
            lifetimes,
            parameters,
            ..
        } = &self.updater;
        quote!(#[inline(always)] fn update #lifetimes(#parameters) { #body #settle })
    }

    fn return_if_ended(&self, state: StateId) -> TokenStream {
        only_if(
            self.plan.tracks_visit,
            || quote!(if __call.visit.has_ended::<__State>(#state) { return true; }),
        )
    }

    fn visit(&self, state: StateId) -> TokenStream {
        let above = self
            .innermost_visit(
                self.chart.ancestry(state).nth(1),
                self.plan.states[state].slot,
            )
            .map(|above| {
                let call = self.updater.call(&above, quote!());
                quote!(if #call { return true; })
            });
        let (ended, tick) = (self.return_if_ended(state), self.tick(state));
        let groups = [true, false].map(|in_frames| self.unordered_afters(state, in_frames));
        let orders = groups
            .iter()
            .enumerate()
            .map(|(group, rules)| only_if(!rules.is_empty(), || self.due_order(group, rules)));
        let can_hold = self
            .chart
            .rules_of(state)
            .any(|(id, rule)| rule.is_updated() && self.chart.holds_while(id).is_some());
        let holding = only_if(can_hold, || quote!(let mut __holding = false;));
        let rules = self.chart.rules_of(state).filter(|(_, rule)| rule.is_updated()).map(|(id, rule)| {
            let place = groups.iter().enumerate().find_map(|(group, rules)| Some((group, rules.iter().position(|&r| r == id)?)));
            match (&rule.trigger, place) {
                (_, Some((group, position))) => {
                    let (order, table, arguments) = (numbered("__order", group), numbered("__timers", group), &self.updater.arguments);
                    quote!(while let __Some(__index) = #order.next_at(#position) { if #table[__index](#arguments) { return true; } })
                }
                (Trigger::After(time), None) => {
                    let (due, attempt) = (self.due(id, time), self.attempt_after(id));
                    quote!(if (#due).is_some() { #attempt })
                }
                (Trigger::Every(_), None) => {
                    let (bind, timer) = self.timer(id);
                    let (test, fire) = (self.test(id, quote!()), self.fire_updated(id));
                    quote!(if ({ #bind #timer.take_due() }) && #test { #fire })
                }
                (Trigger::When, None) => self.when(id, can_hold),
                _ => self.fire_updated(id),
            }
        });
        let body = quote!(#above #ended #tick #(#orders)* #holding #(#rules)* false);
        let timers = groups.iter().flatten().map(|&rule| {
            let attempt = self.attempt_after(rule);
            self.plumbing(
                &self.rule_function("timer", rule),
                &self.updater,
                quote!(),
                quote!(-> bool),
                quote!(#attempt false),
            )
        });
        timers
            .chain([self.plumbing(
                &self.function("update", state),
                &self.updater,
                quote!(),
                quote!(-> bool),
                body,
            )])
            .collect()
    }

    fn when(&self, rule: RuleId, can_hold: bool) -> TokenStream {
        let (test, fire) = (self.test(rule, quote!()), self.fire_updated(rule));
        let not_holding = only_if(can_hold, || quote!(!__holding &&));
        match self.holds(rule) {
            Some(holds) => {
                quote!(if #not_holding #test { if #holds { __holding = true; } else { #fire } })
            }
            None => quote!(if #not_holding #test { #fire }),
        }
    }

    fn fire_updated(&self, id: RuleId) -> TokenStream {
        let rule = &self.chart.rules[id];
        let outcomes = Outcomes {
            moved: quote!(return true;),
            refused: TokenStream::new(),
        };
        let settle = only_if(self.plan.settles_after(self.chart, id), || {
            let (settle, ended) = (
                self.run_to_completion(quote!(Self)),
                self.return_if_ended(rule.state),
            );
            quote!(#settle #ended)
        });
        match (&rule.trigger, self.router.reaction(id, None)) {
            (Trigger::Run, Reaction::Block { gotos, .. }) => {
                let (call, state) = (self.call_body(id, &quote!(), quote!(&mut __go)), rule.state);
                let (declare, follow) = self.follow_gotos(&gotos, &outcomes.moved);
                let done = only_if(
                    !settle.is_empty(),
                    || quote!(if __has_ended { __call.agenda.queue_done(#state); #settle }),
                );
                quote!({ #declare let __has_ended = #call; #follow #done })
            }
            (_, reaction) => {
                let fire = self.fire(&reaction, &outcomes);
                quote!({ #fire #settle })
            }
        }
    }

    /// Binds a rule's `After` or `Every`, and names it.
    fn timer(&self, rule: RuleId) -> (TokenStream, Ident) {
        let (state, field) = (self.chart.rules[rule].state, numbered("timer", rule));
        (
            self.bind_own(state, [field.clone()], Access::Write),
            local(state, &field),
        )
    }

    pub(super) fn has_timer(&self, rule: RuleId) -> bool {
        self.plan.storage.records[&self.chart.rules[rule].state]
            .timers
            .contains(&rule)
    }

    /// A timer's amount, and the field to bind for it.
    pub(super) fn amount(&self, rule: RuleId, time: &Time<Code>) -> (TokenStream, Option<Ident>) {
        let field = time.computed().map(|_| numbered("amount", rule));
        let local = field
            .as_ref()
            .map(|field| local(self.chart.rules[rule].state, field));
        (
            local.map_or_else(|| constant_amount(time), |local| quote!(*#local)),
            field,
        )
    }

    /// Calls `method` of a rule's `After` with its deadline and its state's clock.
    pub(super) fn ask_after(
        &self,
        rule: RuleId,
        time: &Time<Code>,
        method: &str,
        access: Access,
    ) -> TokenStream {
        let state = self.chart.rules[rule].state;
        let (clock, (amount, amount_field)) = (
            plain(if time.in_frames { "frames" } else { "elapsed" }),
            self.amount(rule, time),
        );
        let timer_field = self.has_timer(rule).then(|| numbered("timer", rule));
        let timer = timer_field
            .as_ref()
            .map_or(quote!(__rt::After::Waiting), |field| {
                local(state, field).into_token_stream()
            });
        let (now, method) = (local(state, &clock), plain(method));
        let bind = self.bind_own(
            state,
            [clock].into_iter().chain(amount_field).chain(timer_field),
            access,
        );
        quote!({ #bind #timer.#method(#amount, *#now) })
    }

    fn due(&self, rule: RuleId, time: &Time<Code>) -> TokenStream {
        self.ask_after(rule, time, "due", Access::Write)
    }

    /// Tries an `after` rule that is due.
    fn attempt_after(&self, rule: RuleId) -> TokenStream {
        let note = |progress: TokenStream| {
            only_if(self.has_timer(rule), || {
                let (bind, timer) = self.timer(rule);
                quote!({ #bind *#timer = __rt::After::#progress; })
            })
        };
        let (fired, refused, fire) = (
            note(quote!(Fired)),
            note(quote!(Refused)),
            self.fire_updated(rule),
        );
        match self.chart.rules[rule]
            .guard
            .as_ref()
            .map(|_| self.test(rule, quote!()))
        {
            Some(test) => quote!(if #test { #fired #fire } else { #refused }),
            None => quote!(#fired #fire),
        }
    }

    /// A state's `after` rules in one unit, unless their text is known to be in the order of their
    /// deadlines. Frames and durations cannot be compared, so between those the text decides.
    fn unordered_afters(&self, state: StateId, in_frames: bool) -> Vec<RuleId> {
        let afters = self
            .chart
            .rules_of(state)
            .filter_map(|(id, rule)| match &rule.trigger {
                Trigger::After(time) if time.in_frames == in_frames => Some((id, time.constant())),
                _ => None,
            });
        let (rules, deadlines): (Vec<_>, Vec<_>) = afters.unzip();
        let is_ordered =
            rules.len() < 2 || deadlines.iter().all(Option::is_some) && deadlines.is_sorted();
        if is_ordered { Vec::new() } else { rules }
    }

    fn due_order(&self, group: usize, rules: &[RuleId]) -> TokenStream {
        let (order, table, count) = (
            numbered("__order", group),
            numbered("__timers", group),
            rules.len(),
        );
        let dues = rules
            .iter()
            .filter_map(|&rule| Some(self.due(rule, self.chart.rules[rule].time()?)));
        let (pointer, functions) = (
            self.updater.pointer(quote!(), quote!(-> bool)),
            rules.iter().map(|&rule| self.rule_function("timer", rule)),
        );
        quote! {
            let mut #order = __rt::DueOrder([#(#dues),*]);
            let #table: [#pointer; #count] = [#(Self::#functions),*];
        }
    }

    fn tick(&self, state: StateId) -> TokenStream {
        let Some(record) = self.plan.storage.records.get(&state) else {
            return TokenStream::new();
        };
        let dt = self.chart.header.dt().map_or(
            quote!(__rt::StoredTime::ZERO),
            |dt| quote_spanned!(around(dt.span())=> __rt::StoredTime::new(#dt)),
        );
        let (mut fields, mut ticks) = (Vec::new(), Vec::new());
        if record.counts_frames {
            let frames = local(state, &plain("frames"));
            fields.push(plain("frames"));
            ticks.push(quote!(*#frames = #frames.saturating_add(1);));
        }
        if record.counts_time {
            let elapsed = local(state, &plain("elapsed"));
            fields.push(plain("elapsed"));
            ticks.push(quote!(#elapsed.advance(&#dt);));
        }
        for &rule in &record.timers {
            let Trigger::Every(time) = &self.chart.rules[rule].trigger else {
                continue;
            };
            let ((period, period_field), field) =
                (self.amount(rule, time), numbered("timer", rule));
            let (timer, dt) = (
                local(state, &field),
                only_if(!time.in_frames, || dt.clone()),
            );
            ticks.push(quote!(#timer.tick(#period, #dt);));
            fields.extend(period_field.into_iter().chain([field]));
        }
        let bind = self.bind_own(state, fields, Access::Write);
        only_if(!ticks.is_empty(), || quote!({ #bind #(#ticks)* }))
    }
}
