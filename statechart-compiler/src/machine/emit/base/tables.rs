//! Calling the function that a table holds for a state, a leaf or another index.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::{Context, Extra, number, only_if};
use crate::machine::chart::StateId;
use crate::machine::plan::Function;

impl Context<'_> {
    /// An entry of a table of function pointers.
    pub fn entry(&self, function: Option<Function>) -> TokenStream {
        let path = function.map(|function| self.path(function));
        path.map_or(quote!(__None), |path| quote!(__Some(#path)))
    }

    /// An expression that calls the function in a row of a table. Without one, it gives the default
    /// of their output.
    pub fn call_row(
        &self,
        rows: &[Option<Function>],
        row: TokenStream,
        extra: &Extra,
    ) -> TokenStream {
        let count = rows
            .iter()
            .rposition(Option::is_some)
            .map_or(0, |last| last + 1);
        self.call_through(
            self.plan.reads_by_constant(count),
            &rows[..count],
            row,
            extra,
        )
    }

    /// As `call_row`, but always by an indirect call.
    pub fn call_indexed(
        &self,
        rows: &[Option<Function>],
        row: TokenStream,
        extra: &Extra,
    ) -> TokenStream {
        self.call_through(false, rows, row, extra)
    }

    fn call_through(
        &self,
        is_by_constant: bool,
        rows: &[Option<Function>],
        row: TokenStream,
        extra: &Extra,
    ) -> TokenStream {
        let otherwise = only_if(!extra.output.is_empty(), || {
            quote!(::core::default::Default::default())
        });
        let Some(&first) = rows.iter().flatten().next() else {
            return otherwise;
        };
        // A trace marks a block as running where it is called.
        let is_marked = self.plan.listeners.trace && matches!(first, Function::Block(..));
        if self.chart.header.is_async() || is_marked {
            return choose(self, rows, &row, &extra.arguments(), &otherwise);
        }
        let signature = self.signature(first);
        let pointer = extra.pointer(signature);
        let count = rows.len();
        let entries = rows.iter().map(|&function| self.entry(function));
        let arguments = &signature.arguments;
        let more = extra.arguments();
        let call = if is_by_constant {
            quote!(call_constant_row)
        } else {
            quote!(call_row)
        };
        quote!({
            let __table: &[__Option<#pointer>; #count] = const { &[#(#entries),*] };
            __rt::#call(__table, #row, #[inline(always)] |__function| __function(#arguments #more))
        })
    }

    /// Calls the function that `function` gives for the state `__state`, if it gives one.
    pub fn call_state(
        &self,
        function: impl Fn(StateId) -> Option<Function>,
        extra: &Extra,
    ) -> TokenStream {
        let rows = Vec::from_iter(self.chart.states.ids().map(function));
        self.call_row(&rows, quote!(__state), extra)
    }

    /// Calls the function that `function` gives for the leaf whose row is `__row`, if it gives one.
    pub fn call_leaf(
        &self,
        function: impl Fn(StateId) -> Option<Function>,
        extra: &Extra,
    ) -> TokenStream {
        let rows = self
            .chart
            .state_ids()
            .map(|state| function(state).filter(|_| self.chart.is_leaf(state)));
        self.call_row(&Vec::from_iter(rows), quote!(__row), extra)
    }
}

/// rustc takes long over a future with more `.await`s than this.
const AWAITS_PER_FUTURE: usize = 16;
/// Up to this many are left in one all the same, since each level of futures costs an unpredictable jump.
const UNGROUPED_AWAITS: usize = 96;

/// A `match` on `row` in place of a table, since a pointer can neither give a future nor take a clock of any type.
pub fn choose(
    cx: &Context,
    rows: &[Option<Function>],
    row: &TokenStream,
    arguments: &TokenStream,
    otherwise: &TokenStream,
) -> TokenStream {
    let mut patterns = HashMap::<_, Vec<_>>::new();
    for (row, function) in rows.iter().enumerate() {
        patterns.entry(function).or_default().push(number(row));
    }
    let (mut awaiting, mut plain) = (Vec::new(), Vec::new());
    for function in rows {
        if let (Some(patterns), &Some(function)) = (patterns.remove(function), function) {
            let arms = if cx.reach(function).awaits {
                &mut awaiting
            } else {
                &mut plain
            };
            arms.push((quote!(#(#patterns)|*), cx.call(function, arguments)));
        }
    }
    let choice = |arms: &[(TokenStream, TokenStream)]| {
        let arms = arms
            .iter()
            .map(|(pattern, call)| quote!(#pattern => #call,));
        quote!(match #row { #(#arms)* _ => { #otherwise } })
    };
    while awaiting.len() > UNGROUPED_AWAITS {
        let groups = awaiting.chunks(AWAITS_PER_FUTURE).map(|arms| {
            let patterns = arms.iter().map(|(pattern, _)| pattern);
            let choice = choice(arms);
            (quote!(#(#patterns)|*), quote!(async { #choice }.await))
        });
        awaiting = groups.collect();
    }
    choice(&[plain, awaiting].concat())
}
