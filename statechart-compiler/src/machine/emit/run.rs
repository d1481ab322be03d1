//! A state's `run`: the sequence lowering, over a struct in the state's record.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use super::blocks::Frame;
use super::names::{Named, plain};
use super::scope::{Access, local};
use super::storage::Field;
use crate::errors::Errors;
use crate::machine::chart::{Body, Code, RuleId, StateId};

/// Its code expects the struct as `__run`.
pub(super) struct Run {
    pub ty: Named,
    pub fields: Vec<Field>,
    pub advance: TokenStream,
    pub cancel: TokenStream,
    pub deadline: TokenStream,
    /// The types of the kept locals, which are the last fields.
    pub kept: Vec<TokenStream>,
    pub is_consistent: TokenStream,
    pub shape: String,
}

impl Emitter<'_> {
    pub(super) fn lower_runs(&self, errors: &mut Errors) -> BTreeMap<StateId, Run> {
        let records = self.plan.storage.records.iter();
        let runs =
            records.filter_map(
                |(&state, record)| match &self.chart.rules[record.run?].body {
                    Body::Block(block) => Some((state, self.lower_run(block, errors)?)),
                    _ => None,
                },
            );
        runs.collect()
    }

    #[cfg(not(feature = "sequence"))]
    fn lower_run(&self, block: &Code, errors: &mut Errors) -> Option<Run> {
        errors.at(
            block.span,
            "`run` needs the feature `sequence` of statechart-runtime; turn it on",
        );
        None
    }

    #[cfg(feature = "sequence")]
    fn lower_run(&self, block: &Code, errors: &mut Errors) -> Option<Run> {
        use crate::sequence::{recover, stored};

        let header = &self.chart.header;
        let names = |parameters: &[crate::machine::chart::Parameter]| -> Vec<_> {
            parameters
                .iter()
                .map(|parameter| parameter.name.clone())
                .collect()
        };
        let state_data: Vec<_> = self
            .named_data(block.state, &[block])
            .into_iter()
            .map(|(_, name)| name.clone())
            .collect();
        let host = stored::Host {
            lent: [
                names(&header.context),
                names(&header.update),
                state_data.clone(),
            ]
            .concat(),
            state_data,
            update_only: names(&header.update),
            dt: header.dt().cloned(),
            error: header.error.clone().map(|error| (error, plain("__error"))),
            ..stored::Host::new(self.runtime.clone(), plain("__run"))
        };
        let rust = self.rust(block, Access::Write);
        let braced = quote::quote_spanned!(block.span=> { #rust });
        let body = errors.ok(recover::parse(syn::parse::Parse::parse, braced, block.span))?;
        let stored = stored::lower(body, &host, errors);
        let fields: Vec<_> = stored
            .fields
            .into_iter()
            .map(|f| Field {
                name: f.name,
                ty: f.ty,
                start: f.start,
            })
            .collect();
        let types = fields.iter().map(|field| &field.ty);
        let name = super::names::hidden_type(self.chart, &format!("Run{}", block.state));
        let ty = Named::new(self.chart, name, &quote!(#(#types)*));
        Some(Run {
            ty,
            fields,
            advance: stored.advance,
            cancel: stored.cancel,
            deadline: stored.deadline,
            kept: stored.kept,
            is_consistent: stored.is_consistent,
            shape: stored.shape,
        })
    }

    /// One that advances the run and says whether it has just ended, and one that cancels it.
    pub(super) fn run_functions(&self, id: RuleId, block: &Code) -> TokenStream {
        let (state, go) = (block.state, self.go_parameter(block));
        let (advance, cancel) = match self.runs.get(&state) {
            Some(Run {
                advance, cancel, ..
            }) => {
                let records =
                    self.bind_records(state, &[block], [(state, plain("run"))], Access::Write);
                let names = self.bind_names(self.named_data(state, &[block]), Access::Write);
                let run = local(state, &plain("run"));
                let error = self
                    .chart
                    .header
                    .error
                    .as_ref()
                    .map(|_| quote!(let __error = &mut __call.error;));
                let scope = quote!(#records #names let __run = #run; #error);
                (
                    quote!(#scope ::core::matches!(#advance, __rt::Progress::Ended)),
                    quote!(#scope #cancel),
                )
            }
            None => (quote!(false), quote!()),
        };
        let advance = self.user_function(
            Frame {
                more: go,
                output: quote!(-> bool),
                ..self.rule_frame("body", id)
            },
            advance,
        );
        let cancel = self.user_function(
            Frame {
                signature: &self.hook,
                ..self.rule_frame("cancel", id)
            },
            cancel,
        );
        quote!(#advance #cancel)
    }
}
