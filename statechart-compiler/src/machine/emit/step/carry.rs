//! `#[carry_time]`: firing the timers that are due after an update's visit, earliest first.

use proc_macro2::TokenStream;
use quote::quote;

use super::selection::Endings;
use super::{ops, selection};
use crate::machine::chart::{ROOT, RuleId, StateId, Trigger};
use crate::machine::emit::base::{Context, Extra, only_if};
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::{access, clocks};
use crate::machine::plan::{Function, RecordField};

fn index(cx: &Context, rule: RuleId) -> usize {
    cx.plan
        .layout
        .carried
        .partition_point(|&earlier| earlier < rule)
}

fn is_periodic(cx: &Context, rule: RuleId) -> bool {
    matches!(cx.chart.rules[rule].trigger, Trigger::Every(_))
}

/// A timer of no length waits for the next update, since it could otherwise fire without end.
fn spend_if_zero(cx: &Context, rule: RuleId) -> TokenStream {
    let index = index(cx, rule);
    let amount = clocks::read_amount(cx, rule);
    quote!(let __amount = #amount; __call.carry.is_spent[#index] = __amount == __rt::StoredTime::ZERO;)
}

/// In the entry of a timer's state.
pub fn start(cx: &Context, rule: RuleId) -> TokenStream {
    let spend = spend_if_zero(cx, rule);
    let tick = only_if(is_periodic(cx, rule), || {
        clocks::with_timer(
            cx,
            rule,
            |timer| quote!(#timer.tick(__amount, __call.carry.overshoot);),
        )
    });
    quote!({ #spend #tick })
}

/// Before a layer is covered. Its clocks have had the whole update, but stopped at the timer's deadline.
pub fn take_back_overshoot(cx: &Context) -> TokenStream {
    shift_layer(cx, quote!(rewind), quote!(rewind))
}

/// After a layer is uncovered, which has then run since the timer's deadline.
pub fn give_overshoot(cx: &Context) -> TokenStream {
    shift_layer(cx, quote!(advance), quote!(tick))
}

/// Calls these methods, with the overshoot, on each clock and each `every` of the top layer.
fn shift_layer(cx: &Context, of_clock: TokenStream, of_every: TokenStream) -> TokenStream {
    let layout = &cx.plan.layout;
    only_if(!layout.carried.is_empty(), || {
        let timed = cx.chart.state_ids().filter(|&state| state != ROOT);
        let shifts = timed.filter_map(|state| {
            let clock = only_if(layout.records.has(state, RecordField::Elapsed), || {
                let shift = |clock| quote!(#clock.#of_clock(&__call.carry.overshoot););
                access::with_field(cx, state, RecordField::Elapsed, Access::Write, shift)
            });
            let rules = cx.chart.states[state].rules.iter().copied();
            let everys = rules
                .filter(|&rule| layout.carries(rule) && is_periodic(cx, rule))
                .map(|rule| {
                    let amount = clocks::read_amount(cx, rule);
                    let shift = |timer| quote!(#timer.#of_every(__amount, __call.carry.overshoot););
                    let shift = clocks::with_timer(cx, rule, shift);
                    quote!(let __amount = #amount; #shift)
                });
            let shifts = quote!(#clock #(#everys)*);
            (!shifts.is_empty()).then(|| quote!(if __core.top.leaves.is_active(#state) { #shifts }))
        });
        shifts.collect()
    })
}

/// Statements that end an update's visit.
pub fn fire_due(cx: &Context) -> TokenStream {
    let carried = &cx.plan.layout.carried;
    only_if(!carried.is_empty(), || {
        let has_timers = |state: StateId| {
            cx.chart.states[state]
                .rules
                .iter()
                .any(|rule| carried.binary_search(rule).is_ok())
        };
        let consider = cx.call_state(
            |state| has_timers(state).then_some(Function::Overdue(state)),
            &Extra::default(),
        );
        let timers = Vec::from_iter(carried.iter().map(|&rule| Some(Function::Timer(rule))));
        let fire = cx.call_row(&timers, quote!(__index), &Extra::giving(quote!(bool)));
        let settle = ops::run_to_completion(cx);
        let renew = only_if(
            cx.plan.layout.settles(),
            || quote!(__call.agenda.renew_budget();),
        );
        quote! {
            while __core.top.leaves.is_running() {
                let __leaves = __core.top.leaves;
                for __state in ::core::iter::Iterator::chain(::core::iter::once(0), __leaves.outermost_first()) { #consider }
                let __Some(__index) = __call.carry.take_earliest() else { break };
                #renew
                #fire;
                #settle
            }
            __call.carry.overshoot = __rt::StoredTime::ZERO;
        }
    })
}

pub fn functions(cx: &Context) -> TokenStream {
    let endings = Endings {
        moved: quote!(return true;),
        ..Endings::default()
    };
    let mut functions = TokenStream::new();
    for (&state, visit) in cx
        .plan
        .visits
        .0
        .iter()
        .filter(|(_, visit)| !visit.carried.is_empty())
    {
        let mut considered = TokenStream::new();
        for &(rule, ref attempt) in &visit.carried {
            let index = index(cx, rule);
            let (overdue, use_up) = if is_periodic(cx, rule) {
                let spend = spend_if_zero(cx, rule);
                let restart =
                    clocks::with_timer(cx, rule, |timer| quote!(#timer.restart(__amount);));
                (
                    clocks::with_timer(cx, rule, |timer| quote!(#timer.overdue())),
                    quote!(#spend #restart),
                )
            } else {
                (
                    clocks::ask_after(cx, rule, quote!(overdue), Access::Write),
                    quote!(__call.carry.is_spent[#index] = true;),
                )
            };
            considered.extend(
                quote!(let __overdue = #overdue; __call.carry.consider(#index, __overdue);),
            );
            let attempt = selection::one(cx, attempt, &endings);
            functions.extend(cx.define(
                Function::Timer(rule),
                &Extra::giving(quote!(bool)),
                quote!(#use_up #attempt false),
            ));
        }
        functions.extend(cx.procedure(Function::Overdue(state), considered));
    }
    functions
}
