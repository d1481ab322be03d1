//! `update`, and the visit of each state.
//!
//! A state's function first calls its nearest ancestor's, so the table needs one entry per leaf.
//! Each says whether the visit has ended.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::awaiting;
use crate::machine::chart::StateId;
use crate::machine::emit::base::{Context, Extra, hooks, only_if};
use crate::machine::emit::step::selection::Endings;
use crate::machine::emit::step::{carry, expiry, ops, selection};
use crate::machine::emit::storage::clocks;
use crate::machine::plan::{Function, Op, Visit, VisitStep};

pub fn functions(cx: &Context) -> TokenStream {
    let visits = cx
        .plan
        .visits
        .0
        .iter()
        .map(|(&state, steps)| visit(cx, state, steps));
    visits.chain([update(cx)]).collect()
}

/// The function of the innermost state from `from` outward that is visited with the leaf of `state`.
fn nearest(cx: &Context, from: StateId, state: StateId) -> Option<Function> {
    let layout = &cx.plan.layout;
    cx.plan
        .visits
        .nearest(cx.chart, layout, from, layout.slots[state].start)
        .map(Function::Visit)
}

fn update(cx: &Context) -> TokenStream {
    let visit = match cx.chart.header.is_async() {
        true => awaiting::visit_path(cx),
        false => cx.call_leaf(|leaf| nearest(cx, leaf, leaf), &Extra::giving(quote!(bool))),
    };
    let settle = ops::run_to_completion(cx);
    let visits = only_if(!cx.plan.visits.0.is_empty(), || {
        match cx.plan.layout.regions {
            1 => quote!(let __row = __core.top.leaves.row(); #visit;),
            _ => quote! {
                if __core.top.leaves.is_running() {
                    for __row in __rt::Visit::rows(&__core.top.leaves) { if #visit { #settle } }
                }
            },
        }
    });
    let tick = hooks::clocks::tick(cx);
    let layout = &cx.plan.layout;
    let has_timed_limits = cx
        .chart
        .rules
        .iter()
        .any(|rule| rule.expiry.as_ref().is_some_and(|time| !time.in_frames));
    let age = expiry::age(
        cx,
        1,
        if has_timed_limits {
            clocks::stored_dt(cx)
        } else {
            quote!(__rt::StoredTime::ZERO)
        },
    );
    // Starting the machine in this call has marked its timers of no length as spent.
    let reset = only_if(
        !layout.carried.is_empty(),
        || quote!(__call.carry = __rt::Carry::EMPTY;),
    );
    let timers = carry::fire_due(cx);
    let offer = expiry::offer_again(cx);
    cx.procedure(
        Function::Update,
        quote!(#tick #age #reset #visits #settle #timers #offer),
    )
}

fn visit(cx: &Context, state: StateId, visit: &Visit) -> TokenStream {
    let extra = Extra::giving(quote!(bool));
    let endings = Endings {
        moved: quote!(return true;),
        ..Endings::default()
    };
    let above = cx
        .chart
        .ancestry(state)
        .nth(1)
        .filter(|_| !cx.chart.header.is_async())
        .and_then(|parent| nearest(cx, parent, state));
    let above = above
        .map(|above| cx.call(above, quote!()))
        .map(|call| quote!(if #call { return true; }));
    let leave = ops::print(
        cx,
        &cx.plan
            .layout
            .tracks_visit()
            .then_some(Op::LeaveIfEnded(state)),
    );
    let tick = clocks::tick(cx, state, &visit.ticks);
    let order = |list: usize| format_ident!("__order_{list}");
    let orders = visit
        .sorted_timers
        .iter()
        .enumerate()
        .map(|(list, timers)| {
            let order = order(list);
            let deadlines = timers
                .iter()
                .map(|&(rule, _)| clocks::due_deadline(cx, rule));
            quote!(let mut #order = __rt::DueOrder([#(#deadlines),*]);)
        });
    let holding = selection::holding_flag(visit.steps.iter().filter_map(|step| match step {
        VisitStep::Try(attempt) => Some(attempt),
        _ => None,
    }));
    let steps = visit.steps.iter().map(|step| match step {
        VisitStep::Try(attempt) => selection::one(cx, attempt, &endings),
        VisitStep::Op(op) => ops::print(cx, [op]),
        VisitStep::Timer(rule, attempt) => {
            let is_due = clocks::take_due(cx, *rule);
            let attempt = selection::one(cx, attempt, &endings);
            quote!(if #is_due { #attempt })
        }
        VisitStep::SortedTimer { list, position } => {
            let order = order(*list);
            let timers = visit.sorted_timers[*list].iter();
            let rows = Vec::from_iter(timers.map(|&(rule, _)| Some(Function::Timer(rule))));
            let call = cx.call_row(&rows, quote!(__index), &extra);
            let next = quote!(#order.next_at(#position));
            quote!(while let __Some(__index) = #next { if #call { return true; } })
        }
    });
    let body = quote!(#above #leave #tick #(#orders)* #holding #(#steps)* false);
    let timers = visit.sorted_timers.iter().flatten().map(|(rule, attempt)| {
        let attempt = selection::one(cx, attempt, &endings);
        cx.define(Function::Timer(*rule), &extra, quote!(#attempt false))
    });
    timers
        .chain([cx.define(Function::Visit(state), &extra, body)])
        .collect()
}
