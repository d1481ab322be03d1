//! The private types: what a machine stores, and what lives for one call.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::names::{Named, hidden_type, numbered, plain};
use super::scope::around;
use super::{Emitter, number, only_if};
use crate::machine::chart::{Amount, Body, Code, EdgeId, ROOT, RuleId, StateId, Time, Trigger};
use crate::machine::plan::{LAYER_CELL, ROOT_CELL, argument_list};

/// A field, and the constant that it starts as.
pub(super) struct Field {
    pub name: Ident,
    pub ty: TokenStream,
    pub start: TokenStream,
}

impl Field {
    fn new(name: Ident, ty: TokenStream, start: TokenStream) -> Self {
        Self { name, ty, start }
    }

    /// Of a type with a constant to start from.
    fn constant(name: Ident, ty: TokenStream, constant: &str) -> Self {
        let constant = plain(constant);
        Self {
            name,
            start: quote!(<#ty>::#constant),
            ty,
        }
    }
}

fn declarations(fields: &[Field]) -> TokenStream {
    fields
        .iter()
        .map(|Field { name, ty, .. }| quote!(#name: #ty,))
        .collect()
}

/// The type of a timer's amount as the user gives it.
pub(super) fn time_type(time: &Time<Code>) -> TokenStream {
    let span = time
        .computed()
        .map_or_else(Span::call_site, |amount| around(amount.span));
    if time.in_frames {
        quote_spanned!(span=> ::core::primitive::u32)
    } else {
        quote_spanned!(span=> ::core::time::Duration)
    }
}

/// `value`, of a timer's [`time_type`], as it is stored.
pub(super) fn stored_time(time: &Time<Code>, value: TokenStream) -> TokenStream {
    if time.in_frames {
        value
    } else {
        quote!(__rt::StoredTime::new(#value))
    }
}

/// The amount of a timer, or zero for one that is computed.
pub(super) fn constant_amount(time: &Time<Code>) -> TokenStream {
    match &time.amount {
        Amount::Frames(frames) => quote!(#frames),
        Amount::Duration(duration) => stored_time(time, duration.expression()),
        Amount::Computed(_) if time.in_frames => quote!(0),
        Amount::Computed(_) => quote!(__rt::StoredTime::ZERO),
    }
}

impl Emitter<'_> {
    /// The variant that holds a state's record.
    pub(super) fn record_variant(&self, state: StateId) -> TokenStream {
        let cell = &self.types.cells[self.plan.storage.records[&state].home].name;
        let variant = format_ident!("S{state}");
        quote!(#cell::#variant)
    }

    /// The fields of a record, in the order in which they are dropped. `data` has no `start`.
    pub(super) fn record_fields(&self, state: StateId) -> Vec<Field> {
        let (record, runtime) = (&self.plan.storage.records[&state], self.runtime);
        let cells = record.cells.iter().rev().map(|&cell| {
            let ty = &self.types.cells[cell];
            let name = &ty.name;
            Field::new(
                numbered("cell", cell),
                ty.to_token_stream(),
                quote!(#name::Vacant),
            )
        });
        let mut fields: Vec<Field> = cells.collect();
        fields.extend(
            self.runs
                .get(&state)
                .map(|run| Field::constant(plain("run"), run.ty.to_token_stream(), "START")),
        );
        if record.counts_frames {
            fields.push(Field::new(
                plain("frames"),
                quote!(::core::primitive::u32),
                quote!(0),
            ));
        }
        if record.counts_time {
            fields.push(Field::constant(
                plain("elapsed"),
                quote!(#runtime::__private::StoredTime),
                "ZERO",
            ));
        }
        let stored_type = |time: &Time<Code>| {
            if time.in_frames {
                time_type(time)
            } else {
                quote!(#runtime::__private::StoredTime)
            }
        };
        let timed = |rules: &[RuleId]| -> Vec<_> {
            rules
                .iter()
                .filter_map(|&rule| Some((rule, self.chart.rules[rule].time()?)))
                .collect()
        };
        for (rule, time) in timed(&record.timers) {
            let (ty, period) = (stored_type(time), constant_amount(time));
            let (ty, start) = match self.chart.rules[rule].trigger {
                Trigger::After(_) => (
                    quote!(#runtime::__private::After),
                    quote!(__rt::After::Waiting),
                ),
                _ => (
                    quote!(#runtime::__private::Every<#ty>),
                    quote!(__rt::Every::new(#period)),
                ),
            };
            fields.push(Field::new(numbered("timer", rule), ty, start));
        }
        for (rule, time) in timed(&record.amounts) {
            fields.push(Field::new(
                numbered("amount", rule),
                stored_type(time),
                constant_amount(time),
            ));
        }
        if !self.chart.states[state].data.is_empty() {
            fields.push(Field::new(
                plain("data"),
                self.data_type(state).to_token_stream(),
                TokenStream::new(),
            ));
        }
        fields
    }

    /// A private struct beside the machine, with a constant to start from.
    pub(super) fn hidden_struct(
        &self,
        ty: &Named,
        fields: &[Field],
        constant: &str,
    ) -> TokenStream {
        let derives = self.inherited_derives();
        let definition = plain_struct(ty, fields, constant);
        quote!(#[doc(hidden)] #derives #definition)
    }

    /// Names the storage's types, innermost first, and gives their definitions.
    pub(super) fn define_storage(&mut self) -> TokenStream {
        let (chart, storage) = (self.chart, &self.plan.storage);
        let mut items: Vec<_> = self
            .runs
            .values()
            .map(|run| self.hidden_struct(&run.ty, &run.fields, "START"))
            .collect();
        let name = |cell: usize| hidden_type(chart, &format!("Cell{cell}"));
        self.types.cells = (0..storage.cells.len())
            .map(|cell| Named::new(chart, name(cell), &quote!()))
            .collect();
        for (cell, states) in storage.cells.iter().enumerate().rev() {
            let variants = states.iter().map(|&state| {
                let (variant, fields) = (
                    format_ident!("S{state}"),
                    declarations(&self.record_fields(state)),
                );
                quote!(#variant { #fields },)
            });
            let variants: TokenStream = variants.collect();
            self.types.cells[cell] = Named::new(chart, name(cell), &variants);
            let (derives, head) = (self.inherited_derives(), self.types.cells[cell].head());
            items.push(quote!(#[doc(hidden)] #[allow(dead_code)] #derives enum #head { Vacant, #variants }));
        }
        let layer = self.layer_fields();
        self.types.layer = Named::new(chart, self.types.layer.name.clone(), &declarations(&layer));
        items.push(self.hidden_struct(&self.types.layer, &layer, "EMPTY"));
        items.push(self.hidden_struct(&self.types.core, &self.core_fields(), "EMPTY"));
        quote!(#(#items)*)
    }

    fn cell_field(&self, name: &str, cell: usize) -> Field {
        let ty = &self.types.cells[cell];
        let cell = &ty.name;
        Field::new(plain(name), ty.to_token_stream(), quote!(#cell::Vacant))
    }

    fn memory_field(&self, name: Ident, width: usize) -> Field {
        let (runtime, state) = (self.runtime, &self.types.state);
        Field::constant(
            name,
            quote!(#runtime::__private::Memory<#state, #width>),
            "EMPTY",
        )
    }

    fn layer_fields(&self) -> Vec<Field> {
        let (plan, runtime, state) = (self.plan, self.runtime, &self.types.state);
        let (regions, dones) = (plan.regions, plan.dones);
        let mut fields = vec![
            Field::constant(
                plain("leaves"),
                quote!(#runtime::__private::Leaves<#state, #regions>),
                "UNSTARTED",
            ),
            self.cell_field("cell", LAYER_CELL),
        ];
        for (id, state) in plan.states.iter().enumerate() {
            fields.extend(
                state
                    .is_watched
                    .then(|| Field::new(numbered("is_in", id), quote!(bool), quote!(false))),
            );
            fields.extend(
                state
                    .keeps_previous
                    .then(|| self.memory_field(numbered("previous", id), 1)),
            );
            fields.extend(
                state
                    .keeps_back
                    .then(|| self.memory_field(numbered("back", id), 1)),
            );
        }
        if plan.layers.is_some() && plan.deferred > 0 {
            fields.push(Field::new(plain("floor"), quote!(u16), quote!(0)));
        }
        if plan.layers.is_some() && dones > 0 {
            fields.push(Field::constant(
                plain("waiting"),
                quote!(#runtime::__private::List<u16, #dones>),
                "EMPTY",
            ));
        }
        fields
    }

    /// In the order of dropping: the top layer first, the root last.
    fn core_fields(&self) -> Vec<Field> {
        let (chart, plan, runtime, layer) =
            (self.chart, self.plan, self.runtime, &self.types.layer);
        let mut fields = vec![Field::constant(
            plain("top"),
            layer.to_token_stream(),
            "EMPTY",
        )];
        if let Some(covered) = plan.layers.map(|layers| layers - 1) {
            fields.push(Field::constant(
                plain("covered"),
                quote!(#runtime::__private::Stack<#layer, #covered>),
                "EMPTY",
            ));
        }
        fields.push(self.cell_field("root", ROOT_CELL));
        for (id, history) in chart.histories.iter().enumerate() {
            let width = if history.deep {
                plan.states[history.parent].width
            } else {
                1
            };
            fields.push(self.memory_field(numbered("history", id), width));
        }
        if let (capacity @ 1.., Some(event)) = (plan.deferred, &self.types.event) {
            fields.push(Field::constant(
                plain("deferred"),
                quote!(#runtime::__private::List<#event, #capacity>),
                "EMPTY",
            ));
        }
        let generics = &chart.header.generics;
        let (lifetimes, types) = (
            generics.lifetimes().map(|p| &p.lifetime),
            generics.type_params().map(|p| &p.ident),
        );
        // Behind `fn`, a type that is only in the context does not decide `Send` and `Sync`.
        let marker = quote!(::core::marker::PhantomData);
        let unused = quote!(#marker<(#(&#lifetimes (),)* #(#marker<fn() -> #marker<#types>>,)*)>);
        fields.extend(
            (!generics.params.is_empty()).then(|| Field::new(plain("generics"), unused, marker)),
        );
        fields
    }

    pub(super) fn define_call_types(&mut self) -> TokenStream {
        let (chart, plan) = (self.chart, self.plan);
        let (regions, raised, dones) = (plan.regions, plan.raised, 2 * plan.dones);
        let mut fields = Vec::new();
        if plan.settles() {
            let event = self
                .types
                .event
                .as_ref()
                .filter(|_| plan.raised + plan.deferred > 0);
            let event = event.map_or(quote!(()), ToTokens::to_token_stream);
            fields.push(Field::constant(
                plain("agenda"),
                quote!(__rt::Agenda<#event, #raised, #dones>),
                "EMPTY",
            ));
        }
        if let Some(error) = &chart.header.error {
            fields.push(Field::new(
                plain("error"),
                quote!(__Option<#error>),
                quote!(__None),
            ));
        }
        if plan.states[ROOT].needs_trail {
            fields.push(Field::constant(
                plain("trail"),
                quote!(__rt::Trail<__State, #regions>),
                "START",
            ));
        }
        if plan.tracks_visit {
            fields.push(Field::constant(
                plain("visit"),
                quote!(__rt::Visit<#regions>),
                "WHOLE",
            ));
        }
        self.types.call = (!fields.is_empty())
            .then(|| Named::new(chart, plain("__Call"), &declarations(&fields)));
        let call = self
            .types
            .call
            .as_ref()
            .map(|call| plain_struct(call, &fields, "START"));

        let variants = (0..chart.edges.len())
            .filter(|&edge| self.has_go_variant(edge))
            .map(|edge| {
                let types = argument_list(chart, chart.edges[edge].target.destination())
                    .into_iter()
                    .map(|(_, ty, _)| ty);
                let variant = format_ident!("E{edge}");
                quote!(#variant(#(#types),*),)
            });
        let variants: TokenStream = variants.collect();
        self.types.go = Named::new(chart, plain("__Go"), &variants);
        let head = self.types.go.head();
        let go = only_if(
            !variants.is_empty() || regions > 1,
            || quote!(#[allow(dead_code)] enum #head { #variants }),
        );
        quote!(#call #go)
    }

    /// A `goto!` hands its choice over as a `__Go`. With regions, so do a rule's phases its arguments.
    fn has_go_variant(&self, edge: EdgeId) -> bool {
        let edge = &self.chart.edges[edge];
        matches!(self.chart.rules[edge.rule].body, Body::Block(_))
            || self.plan.regions > 1
                && !argument_list(self.chart, edge.target.destination()).is_empty()
    }

    /// Calls a function of the runtime's `Leaves` of the top layer on a state.
    pub(super) fn leaves(&self, method: &str, state: StateId) -> TokenStream {
        let (method, state) = (plain(method), number(state));
        quote!(__core.top.leaves.#method(#state))
    }
}

fn plain_struct(ty: &Named, fields: &[Field], constant: &str) -> TokenStream {
    let (head, implement, constant) = (ty.head(), ty.implement(quote!()), plain(constant));
    let (declarations, starts) = (
        declarations(fields),
        fields
            .iter()
            .map(|Field { name, start, .. }| quote!(#name: #start)),
    );
    quote! {
        #[allow(dead_code)]
        struct #head { #declarations }
        #implement {
            const #constant: Self = Self { #(#starts),* };
        }
    }
}
