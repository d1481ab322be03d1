//! The runtime's `Observed`, through which it reads a machine for its reports and steps.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use super::chart;
use crate::machine::chart::{RuleId, StateId, Trigger};
use crate::machine::derives;
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, hooks, number, only_if};
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::{access, clocks};
use crate::machine::plan::{CoreField, RecordField};
use crate::outline::{Outline, Place};

/// A panic can leave a record missing, and a report must not panic in turn.
const FIND: Access = Access::Find { mutable: false };

pub fn observed(cx: &Context, outline: &Outline) -> TokenStream {
    let layout = &cx.plan.layout;
    let implement = cx.types.core.implement(quote!(__rt::trace::Observed for));
    let (covered, layer) = match layout.layers {
        Some(_) => (
            quote!(::core::iter::Iterator::map(
                self.covered.0.iter(),
                |__layer| __layer.leaves
            )),
            quote!(self.covered.0.get(__index).unwrap_or(&self.top)),
        ),
        None => (quote!(::core::iter::empty()), quote!(&self.top)),
    };
    let read = quote!(let __core = self; let __layer = #layer;);
    let clocks = clocks(cx);
    let states = layout.records.of.keys();
    let records = states.clone().map(|&state| record(cx, state));
    let waits = cx.chart.rules.enumerate().filter_map(|(id, rule)| {
        let state = rule.state;
        let run = cx
            .runs
            .get(&state)
            .filter(|_| matches!(rule.trigger, Trigger::Run))?;
        let waiting_at = &run.waiting_at;
        let locations = run
            .waits
            .iter()
            .map(|&span| chart::location(outline, &Place::new(cx.chart, span)));
        let found = access::with_field(cx, state, RecordField::Run(id), FIND, |run| {
            quote! {
                let __run = #run;
                let __waits: &[__rt::trace::Location] = &[#(#locations),*];
                let __wait: __Option<usize> = #waiting_at;
                __Some(__waits[__wait?])
            }
        });
        Some(quote!(#state => #found))
    });
    let deferred = only_if(layout.deferred > 0, || {
        let shown = hooks::events::shown(cx, quote!(__event));
        quote! {
            fn for_each_deferred(&self, __visit: &mut dyn ::core::ops::FnMut(__rt::Shown<'_>)) {
                for (__event, _) in self.deferred.iter() { __visit(#shown); }
            }
        }
    });
    let mut attributes = cx.chart.header.attributes.iter();
    let is_copy =
        attributes.any(|it| derives::filter(&it.meta, false, &mut |name| name == "Copy").is_some());
    let machine = cx
        .types
        .machine
        .implement(quote!(__rt::trace::Observable for));
    quote! {
        #[doc(hidden)]
        #machine {
            fn __observed(&self) -> &dyn __rt::trace::Observed { &self.core }
            fn __observed_mut(&mut self) -> &mut dyn __rt::trace::Observed { &mut self.core }
        }
        #[allow(unreachable_code, unused_variables)]
        #implement {
            fn chart(&self) -> &'static __rt::trace::Chart { &__CHART }
            #[inline] fn tag(&self) -> __rt::trace::Tag { self.tag.0 }
            fn tag_mut(&mut self) -> &mut __rt::trace::Tag { &mut self.tag.0 }
            fn is_finished(&self) -> bool { self.top.leaves.is_halted() }
            fn is_copy(&self) -> bool { #is_copy }
            fn layers(&self) -> __rt::trace::Layers { __rt::trace::layers(self.top.leaves, #covered) }
            fn describe(&self, __index: usize, __state: &mut __rt::trace::ActiveState) -> __Option<()> {
                #read
                #clocks
                match __state.state.number { #(#states => { #records })* _ => {} }
                __Some(())
            }
            fn waiting_at(&self, __index: usize, __state: usize) -> __Option<__rt::trace::Location> {
                #read
                match __state { #(#waits)* _ => __None }
            }
            #deferred
        }
    }
}

/// Gives `__state` its time by the clocks that all states share.
fn clocks(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    let slots = layout
        .clocks
        .iter()
        .flat_map(|clocks| &clocks.slots)
        .map(|&slot| number(slot));
    let of_layer = hooks::clocks::of_layer(cx);
    let of_root = layout
        .core
        .iter()
        .filter(|field| matches!(field, CoreField::Clock(_)));
    quote! {
        let __slots: &[u16] = &[#(#slots),*];
        #(__layer.#of_layer.0.describe(__state, &__CHART, __slots);)*
        #(if __state.state.number == 0 { __core.#of_root.0.describe(__state, &__CHART, __slots); })*
    }
}

/// Gives `__state` what its record holds. Its own clocks are the better ones, since saves keep them.
fn record(cx: &Context, state: StateId) -> TokenStream {
    let fields = cx.plan.layout.records.fields(state);
    let bind = access::bind_own(cx, state, fields.iter().copied(), FIND);
    let own = fields.iter().map(|&field| {
        let local = local(state, field);
        match field {
            RecordField::Frames => quote!(__state.frames = *#local;),
            RecordField::Elapsed => quote!(__state.elapsed = __Some(#local.get());),
            RecordField::Inner => quote!(__state.__set_inner(__rt::Probe(#local).__inner());),
            RecordField::Data => {
                let names = cx.chart.states[state]
                    .data
                    .iter()
                    .map(|datum| &datum.field.name);
                let texts = names.clone().map(|name| name.unraw().to_string());
                quote!(#(__state.__add_datum(#texts, __rt::Probe(&#local.#names).__debug());)*)
            }
            _ => TokenStream::new(),
        }
    });
    let timers = cx
        .chart
        .rules_of(state)
        .filter_map(|(rule, _)| timer(cx, rule));
    quote!(#bind #(#own)* #(#timers)*)
}

fn timer(cx: &Context, id: RuleId) -> Option<TokenStream> {
    let rule = &cx.chart.rules[id];
    let clock = local(rule.state, RecordField::clock(rule.time()?.in_frames));
    let field = RecordField::Timer(id);
    let timer = match cx.plan.layout.records.has(rule.state, field) {
        true => local(rule.state, field).into_token_stream(),
        false => quote!(&__rt::After::Waiting),
    };
    let (amount, _) = clocks::amount(cx, id);
    Some(match rule.trigger {
        Trigger::After(_) => {
            quote!(__state.__add_after(&__CHART.rules[#id], #timer, #amount, *#clock);)
        }

        _ => quote!(__state.__add_every(&__CHART.rules[#id], #timer);),
    })
}
