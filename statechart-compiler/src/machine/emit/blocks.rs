//! One function for each piece of the user's Rust, however many transitions run it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Attribute;

use super::names::{Signature, numbered, plain};
use super::scope::{Access, around, owned};
use super::{Emitter, only_if};
use crate::machine::chart::{Code, Destination, Hook, Intrinsic, ROOT, StateId};
use crate::machine::plan::argument_list;

/// A function around the user's code, less its body.
pub(super) struct Frame<'a> {
    pub name: Ident,
    pub state: StateId,
    pub lints: &'a [Attribute],
    pub signature: &'a Signature,
    pub more: TokenStream,
    pub output: TokenStream,
    /// Whether it evaluates expressions of the user's, as any with an output does.
    pub uses_values: bool,
}

/// The locals that hold a transition's arguments between its phases, each followed by a comma.
pub(super) fn argument_locals(count: usize) -> TokenStream {
    let locals = (0..count).map(|index| numbered("__argument", index));
    quote!(#(#locals,)*)
}

impl Emitter<'_> {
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

    pub(super) fn frame<'a>(
        &'a self,
        name: Ident,
        state: StateId,
        lints: &'a [Attribute],
    ) -> Frame<'a> {
        Frame {
            name,
            state,
            lints,
            signature: &self.hook,
            more: TokenStream::new(),
            output: TokenStream::new(),
            uses_values: false,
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
            uses_values,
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
        // What follows a value such as `todo!()` is generated, and so no reason to warn.
        let uses_values = only_if(
            uses_values || !output.is_empty(),
            || quote!(#[allow(unreachable_code)]),
        );
        quote!(#inline #uses_values #(#inherited)* #(#lints)* fn #name #lifetimes(#user_parameters #more) #output { #body })
    }

    fn block_function(&self, frame: Frame, block: &Code) -> TokenStream {
        let (scope, statement) = (
            self.scope(block.state, &[block], Access::Write),
            self.statement(block, Access::Write),
        );
        self.user_function(frame, quote!(#scope #statement))
    }

    /// Runs a block. An error ends it alone.
    pub(super) fn statement(&self, block: &Code, access: Access) -> TokenStream {
        let statement = self.infallible_statement(block, access);
        match self.chart.header.error {
            Some(_) => {
                let attempt = self.attempt(
                    quote!(()),
                    quote!(#statement #[allow(unreachable_code)] ::core::result::Result::Ok(())),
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

    pub(super) fn attempt(&self, ty: TokenStream, body: TokenStream) -> TokenStream {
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

    pub(super) fn condition(&self, guard: &Code) -> TokenStream {
        let holds = self.value(
            &quote!(__holds),
            &quote_spanned!(around(guard.span)=> bool),
            Some(guard),
            Access::Write,
        );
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
                uses_values: true,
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

    pub(super) fn arguments_output(
        &self,
        destination: Option<&Destination>,
    ) -> (TokenStream, TokenStream) {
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
}
