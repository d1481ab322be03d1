//! One function for each piece of the user's Rust, however many transitions run it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Attribute;

use super::names::{Signature, numbered, plain};
use super::scope::{Access, around, owned};
use super::storage::time_type;
use super::{Emitter, only_if};
use crate::machine::chart::{
    Body, Code, Destination, Hook, Intrinsic, ROOT, Rule, RuleId, StateId, Trigger,
};
use crate::machine::plan::argument_list;

/// A function around the user's code, less its body.
pub(super) struct Frame<'a> {
    pub name: Ident,
    pub state: StateId,
    pub lints: &'a [Attribute],
    pub signature: &'a Signature,
    pub more: TokenStream,
    pub output: TokenStream,
}

/// The locals that hold a transition's arguments between its phases, each followed by a comma.
pub(super) fn argument_locals(count: usize) -> TokenStream {
    let locals = (0..count).map(|index| numbered("__argument", index));
    quote!(#(#locals,)*)
}

impl<'a> Emitter<'a> {
    pub(super) fn user_functions(&self) -> TokenStream {
        let chart = self.chart;
        let states = (0..chart.states.len()).map(|state| self.state_functions(state));
        let rules = (0..chart.rules.len()).map(|rule| self.rule_functions(rule));
        let defaults = chart
            .histories
            .iter()
            .enumerate()
            .filter_map(|(id, history)| {
                self.arguments_function(
                    numbered("history_arguments", id),
                    history.parent,
                    history.default.as_ref(),
                )
            });
        let runtime = self.runtime;
        let hooks = [
            ("on_transition", &chart.on_transition, quote!(__State)),
            ("on_fault", &chart.on_fault, quote!(#runtime::Fault)),
        ];
        let hooks = hooks.into_iter().filter_map(|(name, hook, ty)| {
            let Hook { bindings, body } = hook.as_ref()?;
            Some(self.block_function(
                Frame {
                    more: quote!(#(#bindings: #ty),*),
                    ..self.frame(plain(name), ROOT, &body.lints)
                },
                body,
            ))
        });
        states
            .chain(rules)
            .chain(defaults)
            .chain(hooks)
            .chain([self.start_function()])
            .collect()
    }

    pub(super) fn frame<'b>(
        &'b self,
        name: Ident,
        state: StateId,
        lints: &'b [Attribute],
    ) -> Frame<'b> {
        Frame {
            name,
            state,
            lints,
            signature: &self.hook,
            more: TokenStream::new(),
            output: TokenStream::new(),
        }
    }

    pub(super) fn user_function(&self, frame: Frame, body: TokenStream) -> TokenStream {
        let Frame {
            name,
            state,
            lints,
            signature,
            more,
            output,
        } = frame;
        let mut inherited: Vec<_> = self
            .chart
            .ancestry(state)
            .filter(|&state| state != ROOT)
            .collect();
        inherited.reverse();
        let inherited = inherited
            .into_iter()
            .flat_map(|state| &self.chart.states[state].attributes.lints);
        let (
            inline,
            Signature {
                lifetimes,
                user_parameters,
                ..
            },
        ) = (&self.inline, signature);
        quote!(#inline #(#inherited)* #(#lints)* fn #name #lifetimes(#user_parameters #more) #output { #body })
    }

    fn block_function(&self, frame: Frame, block: &Code) -> TokenStream {
        let (scope, statement) = (
            self.scope(block.state, &[block], Access::Write),
            self.statement(block, Access::Write),
        );
        self.user_function(frame, quote!(#scope #statement))
    }

    /// Runs a block. An error ends it alone.
    fn statement(&self, block: &Code, access: Access) -> TokenStream {
        let statement = self.infallible_statement(block, access);
        match self.chart.header.error {
            Some(_) => {
                let attempt = self.attempt(
                    quote!(()),
                    quote!(#statement ::core::result::Result::Ok(())),
                );
                quote!(#attempt;)
            }
            None => statement,
        }
    }

    pub(super) fn infallible_statement(&self, block: &Code, access: Access) -> TokenStream {
        let label = only_if(block.uses(Intrinsic::Goto), || quote!('__block:));
        let rust = self.rust(block, access);
        quote_spanned!(around(block.span)=> let (): () = #label { #rust };)
    }

    fn attempt(&self, ty: TokenStream, body: TokenStream) -> TokenStream {
        let error = &self.chart.header.error;
        quote!(__rt::note_error((|| -> ::core::result::Result<#ty, #error> { #body })(), &mut __call.error))
    }

    /// Evaluates an expression into a local of the given type.
    pub(super) fn value(
        &self,
        local: &dyn ToTokens,
        ty: &dyn ToTokens,
        value: Option<&Code>,
        access: Access,
    ) -> TokenStream {
        let Some(value) = value else {
            return quote!(let #local: #ty = __rt::missing(););
        };
        let rust = self.rust(value, access);
        quote_spanned!(around(value.span)=> let #local: #ty = #rust;)
    }

    fn condition(&self, guard: &Code) -> TokenStream {
        let holds = self.value(&quote!(__holds), &quote!(bool), Some(guard), Access::Write);
        match self.chart.header.error {
            Some(_) => self.attempt(
                quote!(bool),
                quote!(#holds ::core::result::Result::Ok(__holds)),
            ),
            None => quote!({ #holds __holds }),
        }
    }

    /// The function with the user's block for `what`. Where that is all there is to do on entry or
    /// exit, it serves as the state's own.
    pub(super) fn block_name(&self, what: &str, state: StateId) -> Ident {
        self.function(&format!("{what}_block"), state)
    }

    fn state_functions(&self, id: StateId) -> TokenStream {
        let state = &self.chart.states[id];
        let blocks = [
            ("enter", &state.enter),
            ("exit", &state.exit),
            ("pause", &state.pause),
            ("resume", &state.resume),
        ];
        let blocks = blocks.into_iter().filter_map(|(what, block)| {
            let block = block.as_ref()?;
            Some(self.block_function(
                self.frame(self.block_name(what, id), id, &block.lints),
                block,
            ))
        });
        let build = (id != ROOT && self.plan.storage.records.contains_key(&id)).then(|| {
            let (names, types): (Vec<_>, Vec<_>) =
                state.parameters().map(|p| (owned(&p.name), &p.ty)).unzip();
            let frame = Frame {
                more: quote!(#(mut #names: #types),*),
                ..self.frame(self.function("build", id), id, &[])
            };
            self.user_function(frame, self.build(id))
        });
        let initial = state.initial.as_ref().filter(|_| id != ROOT);
        let initial = initial.and_then(|_| {
            self.arguments_function(self.function("initial_arguments", id), id, initial)
        });
        blocks
            .chain(build)
            .chain(initial)
            .chain(self.view_functions(id))
            .collect()
    }

    /// Evaluates a state's `let`s, each seeing the data before it, and stores its record.
    pub(super) fn build(&self, id: StateId) -> TokenStream {
        let state = &self.chart.states[id];
        let Some(record) = self.plan.storage.records.get(&id) else {
            return TokenStream::new();
        };
        let codes: Vec<&Code> = state
            .data
            .iter()
            .filter_map(|datum| datum.value.as_ref())
            .collect();
        let inherited = if id == ROOT {
            Vec::new()
        } else {
            self.named_data(state.parent, &codes)
        };
        let (home, place) = self.cell_place(id, record.home);
        let wanted = inherited
            .iter()
            .map(|&(owner, _)| (owner, plain("data")))
            .chain(home)
            .collect();
        let (records, names) = (
            self.bind(id, &wanted, Access::Write),
            self.bind_names(inherited, Access::Write),
        );
        let clocks = only_if(
            codes
                .iter()
                .any(|code| code.uses(Intrinsic::Frame) || code.uses(Intrinsic::Elapsed)),
            || quote!(let (__frames, __elapsed) = (0u32, ::core::time::Duration::ZERO);),
        );
        let data = state.data.iter().map(|datum| {
            let (name, local) = (&datum.field.name, owned(&datum.field.name));
            let value = only_if(datum.value.is_some(), || {
                self.value(
                    &quote!(mut #local),
                    &datum.field.ty,
                    datum.value.as_ref(),
                    Access::Write,
                )
            });
            quote!(#value #[allow(unused_variables)] let #name = &mut #local;)
        });
        let fields = self.record_fields(id).into_iter().map(|field| {
            let (name, start) = (field.name, field.start);
            if name != "data" {
                return quote!(#name: #start);
            }
            let names = state.data.iter().map(|datum| &datum.field.name);
            let (ty, locals) = (self.data_type(id).name, names.clone().map(owned));
            quote!(data: #ty { #(#names: #locals),* })
        });
        let variant = self.record_variant(id);
        quote!(#records #names #clocks #(#data)* #place = #variant { #(#fields),* };)
    }

    /// Evaluates a destination's arguments into [`argument_locals`], with their scope in place.
    pub(super) fn evaluate_arguments(
        &self,
        destination: Option<&Destination>,
        access: Access,
    ) -> TokenStream {
        let arguments = argument_list(self.chart, destination)
            .into_iter()
            .enumerate();
        arguments
            .map(|(index, (_, ty, value))| {
                self.value(&numbered("__argument", index), ty, value, access)
            })
            .collect()
    }

    fn arguments_output(&self, destination: Option<&Destination>) -> (TokenStream, TokenStream) {
        let types: Vec<_> = argument_list(self.chart, destination)
            .into_iter()
            .map(|(_, ty, _)| ty)
            .collect();
        if types.is_empty() {
            return Default::default();
        }
        let locals = argument_locals(types.len());
        (quote!(-> (#(#types,)*)), quote!((#locals)))
    }

    /// For the arguments of an `initial` or a history's default, if it has any.
    fn arguments_function(
        &self,
        name: Ident,
        state: StateId,
        destination: Option<&Destination>,
    ) -> Option<TokenStream> {
        argument_list(self.chart, destination).first()?;
        let codes: Vec<_> = destination?.values().collect();
        let (scope, values) = (
            self.scope(state, &codes, Access::Write),
            self.evaluate_arguments(destination, Access::Write),
        );
        let (output, result) = self.arguments_output(destination);
        Some(self.user_function(
            Frame {
                output,
                ..self.frame(name, state, &[])
            },
            quote!(#scope #values #result),
        ))
    }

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

    fn rule_functions(&self, id: RuleId) -> TokenStream {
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
        let Some(tokens) = &pattern.tokens else {
            return self.user_function(frame, quote!(false));
        };
        let constants = pattern
            .constants
            .iter()
            .map(|name| quote_spanned!(around(name.span())=> use #name as _;));
        let condition = condition.unwrap_or(quote!(true));
        // The arm is never reached, so it moves nothing, and the guard sees the payload as in `match`.
        let body = quote! {
            { #(#constants)* }
            #scope
            match *__event {
                #[allow(unused_variables, unused_mut, clippy::diverging_sub_expression)]
                #tokens if (#condition) && { return true } => true,
                _ => false,
            }
        };
        self.user_function(frame, body)
    }

    /// If the rule's body uses its payload: the parameter for the event, and its pattern.
    fn payload(&self, id: RuleId) -> (TokenStream, TokenStream) {
        let pattern = self.chart.rules[id]
            .pattern()
            .filter(|_| self.chart.binds_payload(id));
        let (Some(pattern), Some(event)) = (pattern, &self.types.event) else {
            return Default::default();
        };
        let binding = match (&pattern.tokens, &pattern.bindings) {
            (Some(tokens), _) => quote!(let (#tokens) = __event else { __rt::vacant() };),
            (None, names) => quote!(let (#(#names,)*) = __rt::missing();),
        };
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
                        quote!(#names #statement ::core::result::Result::Ok(())),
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
