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
        if rows
            .iter()
            .flatten()
            .any(|function| function.is_async(self.chart))
        {
            let arms = arms(self, rows, extra.arguments());
            return quote!(match #row { #arms _ => { #otherwise } });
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
            __rt::#call(__table, #row, |__function| __function(#arguments #more))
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

/// The arms of a `match` on a row, each of which calls a function.
pub fn arms(cx: &Context, rows: &[Option<Function>], arguments: TokenStream) -> TokenStream {
    let mut patterns = HashMap::<_, Vec<_>>::new();
    for (row, function) in rows.iter().enumerate() {
        patterns.entry(function).or_default().push(number(row));
    }
    let arms = rows.iter().filter_map(|function| {
        let patterns = patterns.remove(function)?;
        let call = cx.call((*function)?, &arguments);
        Some(quote!(#(#patterns)|* => #call,))
    });
    arms.collect()
}
