//! The functions around the user's Rust in a rule: its test, its block and its action.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::blocks::Frame;
use super::names::Signature;
use super::scope::Access;
use super::storage::time_type;
use super::{Emitter, only_if};
use crate::machine::chart::{Body, Code, Destination, EventPattern, Rule, RuleId, Trigger};
use crate::machine::plan::argument_list;
use crate::machine::self_type;

impl Emitter<'_> {
    pub(super) fn signature_of(&self, rule: &Rule) -> &Signature {
        match rule.trigger {
            Trigger::On(_) => &self.reactor,
            Trigger::Always | Trigger::Done => &self.hook,
            _ => &self.updater,
        }
    }

    pub(super) fn rule_frame(&self, what: &str, id: RuleId) -> Frame<'_> {
        let rule = &self.chart.rules[id];
        Frame {
            signature: self.signature_of(rule),
            ..self.frame(
                self.rule_function(what, id),
                rule.state,
                &rule.attributes.lints,
            )
        }
    }

    /// Whether the rule's pattern or guard has a function that says if it fires.
    pub(super) fn has_test(&self, rule: &Rule) -> bool {
        let is_tested = |&column: &Option<usize>| {
            rule.pattern()
                .is_some_and(|p| p.may_match(column) && !p.must_match(column))
        };
        rule.guard.is_some() || self.plan.columns.iter().any(is_tested)
    }

    pub(super) fn rule_functions(&self, id: RuleId) -> TokenStream {
        let rule = &self.chart.rules[id];
        if rule.pattern().is_some() && self.types.event.is_none() {
            return TokenStream::new();
        }
        let test = only_if(self.has_test(rule), || self.test_function(id));
        let amount = rule.time().and_then(|time| {
            let (amount, ty) = (time.computed()?, time_type(time));
            let (scope, value) = (
                self.scope(rule.state, &[amount], Access::Write),
                self.value(&quote!(__amount), &ty, Some(amount), Access::Write),
            );
            let frame = Frame {
                signature: &self.hook,
                output: quote!(-> #ty),
                ..self.rule_frame("amount", id)
            };
            Some(self.user_function(frame, quote!(#scope #value __amount)))
        });
        let body = match (&rule.trigger, &rule.body) {
            (Trigger::Run, Body::Block(block)) => self.run_functions(id, block),
            (_, Body::Block(block)) => self.body_function(id, block),
            (_, Body::Arrow { edge, action }) => {
                let destination = self.chart.edges[*edge].target.destination();
                let has_work =
                    action.is_some() || !argument_list(self.chart, destination).is_empty();
                only_if(has_work, || {
                    self.act_function(id, action.as_ref(), destination)
                })
            }
            (_, Body::Defer) => TokenStream::new(),
        };
        quote!(#test #amount #body)
    }

    fn test_function(&self, id: RuleId) -> TokenStream {
        let rule = &self.chart.rules[id];
        let mut frame = Frame {
            output: quote!(-> bool),
            ..self.rule_frame("test", id)
        };
        let scope = self.scope(rule.state, &Vec::from_iter(&rule.guard), Access::Write);
        let condition = rule.guard.as_ref().map(|guard| self.condition(guard));
        let Some(pattern) = rule.pattern() else {
            return self.user_function(frame, quote!(#scope #condition));
        };
        let event = &self.types.event;
        frame.more = quote!(__event: &#event);
        let Some(tokens) = self.pattern(pattern) else {
            return self.user_function(frame, quote!(false));
        };
        let condition = condition.unwrap_or(quote!(true));
        // The arm is never reached, so it moves nothing, and the guard sees the payload as in `match`.
        let body = quote! {
            #scope
            match *__event {
                #[allow(unused_variables, unused_mut, clippy::diverging_sub_expression)]
                #tokens if (#condition) && { return true } => true,
                _ => false,
            }
        };
        self.user_function(frame, body)
    }

    fn pattern(&self, pattern: &EventPattern) -> Option<TokenStream> {
        let tokens = pattern.tokens.clone()?;
        Some(self_type::in_code(tokens, &self.chart.header))
    }

    /// If the rule's body uses its payload: the parameter for the event, and its pattern.
    fn payload(&self, id: RuleId) -> (TokenStream, TokenStream) {
        let pattern = self.chart.rules[id]
            .pattern()
            .filter(|_| self.chart.binds_payload(id));
        let (Some(pattern), Some(event)) = (pattern, &self.types.event) else {
            return Default::default();
        };
        let tokens = self.pattern(pattern);
        let binding = quote!(let (#tokens) = __event else { __rt::vacant() };);
        let allow =
            quote!(#[allow(irrefutable_let_patterns, unused_variables, unused_mut, unused_parens)]);
        (
            quote!(#[allow(unused_mut)] mut __event: #event,),
            quote!(#allow #binding),
        )
    }

    pub(super) fn go_parameter(&self, block: &Code) -> TokenStream {
        let go = &self.types.go;
        only_if(!block.gotos.is_empty(), || quote!(__go: &mut __Option<#go>))
    }

    fn body_function(&self, id: RuleId, block: &Code) -> TokenStream {
        let ((event, payload), go) = (self.payload(id), self.go_parameter(block));
        let (scope, statement) = (
            self.scope(block.state, &[block], Access::Write),
            self.statement(block, Access::Write),
        );
        self.user_function(
            Frame {
                more: quote!(#event #go),
                ..self.rule_frame("body", id)
            },
            quote!(#scope #payload #statement),
        )
    }

    /// A `=>` rule's action and its target's arguments.
    fn act_function(
        &self,
        id: RuleId,
        action: Option<&Code>,
        destination: Option<&Destination>,
    ) -> TokenStream {
        let rule = &self.chart.rules[id];
        let codes = self.chart.body_codes(id);
        let access = codes
            .iter()
            .flat_map(|code| &code.takes)
            .map(|&(_, owner)| owner)
            .min()
            .map_or(Access::Write, Access::Take);
        let records = self.bind_records(rule.state, &codes, [], access);
        let names = |codes: &[&Code]| {
            let is_payload = |name: &Ident| {
                rule.pattern()
                    .is_some_and(|pattern| pattern.bindings.contains(name))
            };
            let bound = self.named_data(rule.state, &self.chart.body_codes(id));
            let named = self.named_data(rule.state, codes).into_iter();
            self.bind_names(
                named.filter(|datum| bound.contains(datum) && !is_payload(datum.1)),
                access,
            )
        };
        // In a closure, so that a `return` or an error does not skip the arguments. The names are
        // bound inside it, since it may also take what they borrow.
        let action = action.map(|action| {
            let (names, statement) = (names(&[action]), self.statement(action, access));
            let inner = match self.chart.header.error {
                Some(_) => {
                    let statement = self.infallible_statement(action, access);
                    self.attempt(
                        quote!(()),
                        quote!(#names #statement #[allow(unreachable_code)] ::core::result::Result::Ok(())),
                    )
                }
                None => quote!((|| { #names #statement })()),
            };
            quote!(#inner;)
        });
        let argument_names = names(&Vec::from_iter(
            destination.into_iter().flat_map(Destination::values),
        ));
        let (values, (output, result)) = (
            self.evaluate_arguments(destination, access),
            self.arguments_output(destination),
        );
        let (more, payload) = self.payload(id);
        let body = quote!(#records #payload #action #argument_names #values #result);
        self.user_function(
            Frame {
                more,
                output,
                ..self.rule_frame("act", id)
            },
            body,
        )
    }
}
