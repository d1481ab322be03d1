//! `update`, and the visit of each state.
//!
//! A state's function first calls its nearest ancestor's, so the table needs one entry per leaf.
//! Each says whether the visit has ended.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{awaiting, time};
use crate::machine::chart::{RuleId, StateId, Trigger};
use crate::machine::emit::base::{Context, Extra, hooks, only_if};
use crate::machine::emit::step::selection::Endings;
use crate::machine::emit::step::{expiry, ops, selection};
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::clocks;
use crate::machine::plan::{Function, Op, Visit, VisitStep};

pub fn functions(cx: &Context) -> TokenStream {
    let visits = cx
        .plan
        .visits
        .0
        .iter()
        .map(|(&state, steps)| visit(cx, state, steps));
    visits.chain([update(cx), cut(cx)]).collect()
}

/// The function of the innermost state from `from` outward that is visited with the leaf of `state`.
fn nearest(cx: &Context, from: StateId, state: StateId) -> Option<Function> {
    let layout = &cx.plan.layout;
    cx.plan
        .visits
        .nearest(cx.chart, layout, from, layout.slots[state].start)
        .map(Function::Visit)
}

/// The function `update`, which says whether a visit has ended in a transition.
fn update(cx: &Context) -> TokenStream {
    let extra = Extra::giving(quote!(bool));
    let layout = &cx.plan.layout;
    let visit = |slot: Option<usize>| {
        let is_in_slot = |leaf| slot.is_none_or(|slot| layout.slots[leaf].start == slot);
        match cx.plan.awaits_in_steps() {
            true => awaiting::visit_path(cx),
            false => cx.call_leaf(
                |leaf| nearest(cx, leaf, leaf).filter(|_| is_in_slot(leaf)),
                &extra,
            ),
        }
    };
    let settle = ops::run_to_completion(cx);
    let visit_row = |slot| {
        let visit = visit(slot);
        quote!(if #visit { __has_moved = true; #settle })
    };
    let visits = match &layout.visited_slots[..] {
        [] => quote!(let __has_moved = false;),
        [_] if layout.regions == 1 => {
            let visit = visit(None);
            quote!(let __row = __core.top.leaves.row(); let __has_moved = #visit;)
        }
        slots => {
            let visits = if cx.plan.names_each_region(slots.len()) {
                let rows = Vec::from_iter(slots.iter().map(|slot| format_ident!("__row_{slot}")));
                let visits = slots.iter().map(|&slot| visit_row(Some(slot)));
                quote!(#(let #rows = __core.top.leaves.leaf(#slots).wrapping_sub(1);)* #(let __row = #rows; #visits)*)
            } else {
                let visit = visit_row(None);
                quote!(for __leaf in __core.top.leaves.each() { let __row = __leaf.wrapping_sub(1); #visit })
            };
            quote!(let mut __has_moved = false; if __core.top.leaves.is_running() { #visits })
        }
    };
    let tick = hooks::clocks::tick(cx);
    let age = expiry::age(cx, quote!(__lap));
    let pass = time::pass_to(cx, &cx.plan.timing.passed_first, age);
    let pass = only_if(
        !pass.is_empty(),
        || quote!(if __core.top.leaves.is_running() { let __lap = __piece.lap(); #pass }),
    );
    let repay = only_if(!cx.plan.layout.owing.is_empty(), || {
        let repay = cx.run(Function::Repay);
        quote!(if __has_moved && __piece.lap().is_uncut && __core.top.leaves.is_running() { #repay })
    });
    let offer = expiry::offer_again(cx);
    cx.define(
        Function::Update,
        &extra,
        quote!(#tick #pass #visits #repay #settle #offer __has_moved),
    )
}

fn cut(cx: &Context) -> TokenStream {
    let Some(dt) = cx.chart.header.dt().filter(|_| cx.plan.layout.carries_time) else {
        return TokenStream::new();
    };
    let deadline = time::next_deadline(cx, true);
    let update = cx.call(Function::Update, quote!());
    let renew = ops::renew_call(cx);
    let pass = cx.call(Function::PassTime, quote!(__lap));
    let body = quote! {
        let __cuts = __rt::Cuts::new(__piece, &mut __core.owed.0);
        let mut __guard = __rt::OnDrop((__core, __cuts), |(__core, __cuts)| {
            if let __Some(__lap) = __cuts.rest() { if __core.top.leaves.is_running() { #pass; } }
        });
        let (__core, __cuts) = &mut __guard.0;
        let (__core, mut __has_moved) = (&mut **__core, false);
        while let __Some((__piece, #dt)) = __cuts.next(|| #deadline) { #renew __has_moved |= #update; }
        __has_moved
    };
    cx.define(Function::Cut, &Extra::giving(quote!(bool)), body)
}

/// An expression that runs one whole update, and says whether a visit has ended in a transition.
pub fn call(cx: &Context) -> TokenStream {
    cx.call(
        if cx.plan.layout.carries_time {
            Function::Cut
        } else {
            Function::Update
        },
        quote!(),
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
        .filter(|_| !cx.plan.awaits_in_steps())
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
    let [time, frames] = [&visit.time_ticks, &visit.frame_ticks]
        .map(|ticks| clocks::tick(cx, state, ticks, &quote!(__piece.unspent())));
    let order = |list: usize| format_ident!("__order_{list}");
    let orders = visit
        .sorted_timers
        .iter()
        .enumerate()
        .map(|(list, timers)| {
            let order = order(list);
            let deadlines = timers
                .iter()
                .map(|&(rule, _)| clocks::ask_after(cx, rule, quote!(due), Access::Write));
            quote!(let mut #order = __rt::DueOrder([#(#deadlines),*]);)
        });
    let holding = selection::holding_flag(visit.steps.iter().filter_map(|step| match step {
        VisitStep::Try(attempt) => Some(attempt),
        _ => None,
    }));
    let steps = visit.steps.iter().map(|step| match step {
        VisitStep::Try(attempt) => selection::one(cx, attempt, &endings),
        VisitStep::Op(op) => ops::print(cx, [op]),
        VisitStep::Timer(rule, attempt) => timer(cx, *rule, selection::one(cx, attempt, &endings)),
        VisitStep::SortedTimer { list, position } => {
            let order = order(*list);
            let timers = visit.sorted_timers[*list].iter();
            let rows = Vec::from_iter(timers.map(|&(rule, _)| Some(Function::Timer(rule))));
            let call = cx.call_row(&rows, quote!(__index), &extra);
            let next = quote!(#order.next_at(#position));
            quote!(while let __Some(__index) = #next { if #call { return true; } })
        }
    });
    let body = quote!(#time #above #leave #frames #(#orders)* #holding #(#steps)* false);
    let timers = visit.sorted_timers.iter().flatten().map(|(rule, attempt)| {
        let attempt = selection::one(cx, attempt, &endings);
        let catch = ops::print(cx, &visit.after_sorted_timer);
        cx.define(
            Function::Timer(*rule),
            &extra,
            quote!(#attempt #catch false),
        )
    });
    timers
        .chain([cx.define(Function::Visit(state), &extra, body)])
        .collect()
}

/// Runs `attempt` if the timer is due.
fn timer(cx: &Context, id: RuleId, attempt: TokenStream) -> TokenStream {
    let rule = &cx.chart.rules[id];
    if matches!(rule.trigger, Trigger::After(_)) {
        let is_due = clocks::ask_after(cx, id, quote!(is_due), Access::Write);
        return quote!(if #is_due { #attempt });
    }
    let due = clocks::take_due(cx, id);
    let renew = ops::print(cx, &rule.computed_period().map(|_| Op::RenewPeriod(id)));
    quote!(#[allow(unused_mut)] let mut __due = #due; if __due.is_some() { #attempt #renew })
}
