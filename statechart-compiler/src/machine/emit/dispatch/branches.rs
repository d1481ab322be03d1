//! `react` and `always` for a small machine with few regions.

use proc_macro2::TokenStream;
use quote::quote;

use super::{cells, settle};
use crate::machine::emit::base::{Context, number, only_if};
use crate::machine::emit::step::selection;
use crate::machine::emit::step::selection::Endings;
use crate::machine::plan::{Branch, Branches, Function};

pub fn functions(cx: &Context, branches: &Branches) -> TokenStream {
    let react = only_if(cx.types.event.is_some(), || {
        let endings = cells::endings(|reply| quote!(return __rt::Reply::#reply;));
        let arms = branches.on_event.iter().map(|(columns, branches)| {
            let columns = columns.iter().copied().map(number);
            let branches = list(cx, branches, &endings);
            quote!(#(#columns)|* => { #branches __rt::Reply::Ignored(__event) })
        });
        let otherwise = quote!(_ => __rt::Reply::Ignored(__event));
        cells::react(cx, quote!(match __column { #(#arms)* #otherwise }))
    });
    let always = only_if(cx.plan.layout.has_always, || {
        let branches = list(cx, &branches.always, &settle::endings(quote!(return;)));
        let body = quote!(if __core.top.leaves.is_running() { #branches });
        cx.procedure(Function::Always, body)
    });
    quote!(#react #always)
}

fn list(cx: &Context, branches: &[Branch], endings: &Endings) -> TokenStream {
    let branch = |branch: &Branch| {
        let state = branch.state;
        let test = branch.gate.test.into_iter();
        let test = test.map(|rule| selection::test(cx, rule, &quote!(&__event)));
        let later = list(cx, &branch.later, endings);
        let tries = selection::list(cx, &branch.tries, endings);
        let condition = quote!(__core.top.leaves.is_active(#state) #(&& #test)*);
        let mut acting = branch.tries.iter().filter_map(|attempt| attempt.gate.acts);
        match acting.any(|function| selection::takes_event(cx, function)) {
            true => quote!(let __event = if #condition { #tries __event } else { __event };),
            false => quote!(if #condition { #later #tries }),
        }
    };
    branches.iter().map(branch).collect()
}
