//! Building rules, `execute`, `run` and `async` among them.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::build::Builder;
use super::place::Place;
use super::{Amount, Body, Code, ROOT, Rule, StateId, Time, Trigger, bindings};
use crate::machine::syntax::{self, Rust};

/// An operand of the `&&`s in a condition that binds.
pub(crate) struct Clause {
    /// What follows `let`. Without one, `value` is a `bool`.
    pub pattern: Option<TokenStream>,
    pub value: Code,
}

/// A condition, whole and as the clauses of its `let` chain.
#[derive(Default)]
pub(super) struct Guard {
    pub whole: Option<Code>,
    pub chain: Vec<Clause>,
    pub bindings: Vec<Ident>,
}

impl Builder<'_> {
    pub(super) fn block_as_rule(&mut self, state: StateId, block: syntax::Block, trigger: Trigger) {
        let place = match trigger {
            Trigger::Run => Place::Run,
            Trigger::OnLoad => Place::OnLoad,
            _ => Place::Block,
        };
        self.give_update_arguments(&trigger);
        let body = Body::Block(self.code(block.body, state, place));
        self.add_rule(Rule {
            state,
            attributes: block.attributes,
            keyword: block.name,
            trigger_tokens: TokenStream::new(),
            trigger,
            guard: None,
            chain: Vec::new(),
            bindings: Vec::new(),
            expiry: None,
            body,
        });
    }

    pub(super) fn rule(&mut self, state: StateId, rule: syntax::Rule) {
        let syntax::Rule {
            attributes,
            keyword,
            trigger_tokens,
            trigger,
            guard,
            mut body,
        } = rule;
        let mut bindings = Vec::new();
        let mut binds = guard.as_ref().is_some_and(|guard| !guard.chain.is_empty());
        let trigger = match trigger {
            syntax::Trigger::On(pattern) => {
                let mut pattern = self.pattern(pattern, &keyword);
                self.bind_refused(&mut pattern, &mut body);
                Trigger::On(pattern)
            }
            syntax::Trigger::OnError(pattern) => {
                let mut pattern = self.error_pattern(pattern, &keyword);
                self.bind_refused(&mut pattern, &mut body);
                Trigger::OnError(pattern)
            }
            syntax::Trigger::Await { pattern, future } => {
                binds |= pattern.is_some();
                bindings.extend(pattern.as_deref().into_iter().flat_map(bindings::bound_by));
                Trigger::Await {
                    pattern: pattern.map(ToTokens::into_token_stream),
                    future: self.code(future, state, Place::Future),
                }
            }
            syntax::Trigger::OnChanged => {
                if let syntax::Body::Arrow { target, .. } = &mut body
                    && let syntax::TargetKind::To { reenter, .. } = &mut target.kind
                {
                    *reenter |= state != ROOT;
                }
                Trigger::OnChanged
            }
            syntax::Trigger::When => Trigger::When,
            syntax::Trigger::After(time) => Trigger::After(self.time(time, state, Place::Timer)),
            syntax::Trigger::Every(time) => Trigger::Every(self.time(time, state, Place::Timer)),
            syntax::Trigger::Always => Trigger::Always,
            syntax::Trigger::Done => Trigger::Done,
        };
        self.give_update_arguments(&trigger);
        self.given.extend(bindings.iter().cloned());
        let guard = self.guard(guard, state, Place::Guard);
        bindings.extend(guard.bindings);
        let mut expiry = None;
        let body = match body {
            syntax::Body::Arrow { target, action } => {
                let arguments = if binds {
                    Place::EarlyArgument
                } else {
                    Place::ArrowArgument
                };
                Body::Arrow {
                    edge: self.edge(target, state, arguments, None),
                    action: action.map(|action| self.code(action, state, Place::Action)),
                }
            }
            syntax::Body::Block(block) => Body::Block(self.code(block, state, Place::Block)),
            syntax::Body::Defer(time) => {
                expiry = time.map(|time| self.time(time, state, Place::Expiry));
                Body::Defer
            }
        };
        self.add_rule(Rule {
            state,
            attributes,
            keyword,
            trigger_tokens,
            trigger,
            guard: guard.whole,
            chain: guard.chain,
            bindings,
            expiry,
            body,
        });
    }

    pub(super) fn guard(
        &mut self,
        guard: Option<syntax::Guard>,
        state: StateId,
        place: Place,
    ) -> Guard {
        let Some(syntax::Guard { whole, chain }) = guard else {
            return Guard::default();
        };
        let patterns = chain.iter().filter_map(|clause| clause.pattern.as_ref());
        let bindings = Vec::from_iter(patterns.flat_map(bindings::bound_by));
        self.given.extend(bindings.iter().cloned());
        let clause = |clause: syntax::Clause| Clause {
            pattern: clause.pattern.map(ToTokens::into_token_stream),
            value: self.code(clause.value, state, place),
        };
        let chain: Vec<_> = chain.into_iter().map(clause).collect();
        let reported = self.errors.count();
        let mut whole = self.code(whole, state, place);
        if !chain.is_empty() {
            // A chain is not a statement, so only its clauses could be followed.
            whole.can_fail = chain.iter().any(|clause| clause.value.can_fail);
            // The clauses have reported the same.
            self.errors.truncate(reported);
        }
        Guard {
            whole: Some(whole),
            chain,
            bindings,
        }
    }

    fn give_update_arguments(&mut self, trigger: &Trigger) {
        let parameters = self
            .chart
            .header
            .update
            .iter()
            .filter(|_| trigger.is_updated());
        self.given.extend(parameters.map(|it| it.name.clone()));
    }

    fn add_rule(&mut self, rule: Rule) {
        let (state, id) = (rule.state, self.chart.rules.push(rule));
        self.chart.states[state].rules.push(id);
        self.refuse_changes_in_condition(id);
    }

    fn time(&mut self, time: Time<Rust>, state: StateId, place: Place) -> Time<Code> {
        let amount = match time.amount {
            Amount::Frames(frames) => Amount::Frames(frames),
            Amount::Duration(duration) => Amount::Duration(duration),
            Amount::Computed(amount) => Amount::Computed(self.code(amount, state, place)),
        };
        Time {
            in_frames: time.in_frames,
            amount,
        }
    }
}
