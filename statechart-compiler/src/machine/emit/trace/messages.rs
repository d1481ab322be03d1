//! The functions that give transitions and ignored events to `log` and `defmt`.
//!
//! A program on a host has no logger for `defmt` and would not link, so that is for bare metal only.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, only_if};
use crate::outline::{Edge, Outline};

pub fn functions(cx: &Context, outline: &Outline) -> TokenStream {
    let listeners = cx.plan.listeners;
    let machine = &outline.states[0].name;
    let texts = Vec::from_iter(outline.edges.iter().map(|edge| text(outline, edge)));
    let state = quote!(<__State as __rt::Shape>::name_of(__leaf));

    let target = format!("statechart::{machine}");
    let log = quote!(__rt::Log { target: #target, machine: #machine });
    let log_transition = only_if(
        listeners.log,
        || quote!(if __rt::is_logged() { let __texts: &[&str] = &[#(#texts),*]; #log.transition(#state, __texts[__edge]); }),
    );
    let log_ignored = only_if(
        listeners.log,
        || quote!(#[allow(dead_code)] fn __log_ignored(__leaf: usize, __event: __rt::Shown<'_>) { #log.ignored(#state, __event); }),
    );

    // The format strings are interned, so the rules' texts take no flash.
    let edges = cx.chart.edges.ids();
    let escaped = |text: &str| text.replace('{', "{{").replace('}', "}}");
    let formats = (texts.iter()).map(|text| format!("{machine} in {{=str}}: {}", escaped(text)));
    let defmt_transition = only_if(listeners.defmt, || {
        quote!(#[cfg(target_os = "none")] {
            use __rt::defmt;
            match __edge { #(#edges => defmt::debug!(#formats, #state),)* _ => {} }
        })
    });
    let format = format!("{machine} in {{=str}}: ignored {{}}");
    let defmt_ignored = only_if(listeners.defmt, || {
        quote! {
            #[cfg(target_os = "none")]
            #[allow(dead_code)]
            fn __defmt_ignored<__Event: __rt::defmt::Format + ?::core::marker::Sized>(__leaf: usize, __event: &__Event) {
                use __rt::defmt;
                defmt::debug!(#format, #state, __event);
            }
        }
    });
    quote! {
        #[allow(dead_code)]
        fn __log_transition(__edge: usize, __leaf: usize) { #log_transition #defmt_transition }
        #log_ignored
        #defmt_ignored
    }
}

/// Such as `on Push => Open (src/main.rs:9)`, on one line.
fn text(outline: &Outline, edge: &Edge) -> String {
    let (rule, target) = (&outline.rules[edge.rule].text, &edge.target);
    let taken = if edge.goto {
        format!("{rule}, goto!({target})")
    } else {
        format!("{rule} => {target}")
    };
    let (file, line) = (outline.file_of(&edge.place), edge.place.line);
    format!("{taken} ({file}:{line})").replace(char::is_control, " ")
}
