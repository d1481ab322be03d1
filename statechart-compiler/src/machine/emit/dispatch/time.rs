//! Letting time pass with no code run, and how long the active states may be left alone.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::machine::analysis::data_in_scope;
use crate::machine::chart::{ROOT, RuleId, StateId, Trigger};
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, Extra, around, hooks, only_if};
use crate::machine::emit::step::expiry;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::{access, clocks};
use crate::machine::plan::{Function, LayerField, Plan, RecordField, TimedState};

pub fn functions(cx: &Context) -> TokenStream {
    let timed = cx.plan.timing.states.iter();
    let of_states = timed.flat_map(|(&state, timed)| {
        [
            pass_time_in(cx, state, timed),
            deadline_in(cx, state, timed),
        ]
    });
    of_states
        .chain([pass_time(cx), repay(cx), deadline(cx), laps(cx)])
        .collect()
}

fn taking_lap() -> Extra {
    Extra::default().with(quote!(__lap), quote!(__rt::Lap))
}

/// A state's function lowers `__deadline` to its own and its ancestors'.
fn lowering_deadline() -> Extra {
    Extra::default()
        .with(quote!(__has_expiry), quote!(bool))
        .with(quote!(__deadline), quote!(&mut __rt::Nanos))
}

/// Lets `__lap` pass for the root if it is among `states`, then runs `between`, and lets it pass for the others that
/// are active.
pub fn pass_to(cx: &Context, states: &[StateId], between: TokenStream) -> TokenStream {
    let call = |state| cx.call(Function::PassTimeIn(state), quote!(__lap));
    let root = states.contains(&ROOT).then(|| call(ROOT)).into_iter();
    let states = states.strip_prefix(&[ROOT]).unwrap_or(states);
    if cx.plan.asks_each_timed_state(states.len()) {
        let calls = states.iter().map(|&state| call(state));
        return quote!(#(#root;)* #between #(if __core.top.leaves.is_active(#states) { #calls; })*);
    }
    let is_among = |state: &StateId| states.binary_search(state).is_ok();
    let call = cx.call_state(
        |state| Some(state).filter(is_among).map(Function::PassTimeIn),
        &taking_lap(),
    );
    quote!(#(#root;)* #between __core.top.leaves.innermost_first(0, |__state| { #call });)
}

fn pass_time(cx: &Context) -> TokenStream {
    let [of_root, of_layer] = [true, false].map(|is_of_root| hooks::clocks::pass(cx, is_of_root));
    let onset = only_if(
        cx.plan.layout.layer.contains(&LayerField::Onset),
        || quote!(let __lap = __core.top.onset.discount(__lap);),
    );
    // An event has an onset of its own, since it may have come down from a layer that was not covered.
    let age = expiry::age(cx, quote!(__whole));
    let states = Vec::from_iter(cx.plan.timing.states.keys().copied());
    cx.define(
        Function::PassTime,
        &taking_lap(),
        pass_to(
            cx,
            &states,
            quote!(#of_root let __whole = __lap; #onset #of_layer #age),
        ),
    )
}

fn repay(cx: &Context) -> TokenStream {
    only_if(!cx.plan.layout.owing.is_empty(), || {
        let pass = pass_to(cx, &cx.plan.layout.owing, quote!());
        cx.procedure(
            Function::Repay,
            quote!(let __lap = __rt::Lap::exact(__rt::Nanos::ZERO); #pass),
        )
    })
}

/// A block in which the `run` of `state` has its struct as `__run`, and the data that it may `run!`.
pub fn with_run(
    cx: &Context,
    state: StateId,
    rule: RuleId,
    access: Access,
    code: &TokenStream,
) -> TokenStream {
    let data = data_in_scope(cx.chart, state, &cx.chart.body_codes(rule));
    let fields = data.iter().map(|&(owner, _)| (owner, RecordField::Data));
    let records = access::bind(cx, fields.chain([(state, RecordField::Run(rule))]), access);
    let names = access::bind_names(data, access);
    let run = local(state, RecordField::Run(rule));
    quote!({ #records #names let __run = #run; #code })
}

fn pass_time_in(cx: &Context, state: StateId, timed: &TimedState) -> TokenStream {
    let passed = match cx.plan.layout.records.has(state, RecordField::Onset) {
        true => access::with_field(
            cx,
            state,
            RecordField::Onset,
            Access::Write,
            |onset| quote!(#onset.discount(__lap).passed),
        ),
        false => quote!(__lap.passed),
    };
    let ticks = clocks::tick(cx, state, &timed.ticks, &quote!(__passed));
    let run = timed
        .run
        .zip(cx.runs.get(&state))
        .map(|(rule, run)| with_run(cx, state, rule, Access::Write, &run.pass_time));
    let inner = cx.chart.states[state].inner.as_ref().map(|inner| {
        let is_scaled = clocks::is_scaled(cx, inner);
        let pass = |it| quote_spanned!(around(inner.ty.span())=> __rt::Sealed::__pass_time(__rt::started_mut(#it), __lap));
        let pass = access::with_inner(cx, state, Access::Write, pass);
        quote!(if const { !#is_scaled } #pass)
    });
    cx.define(
        Function::PassTimeIn(state),
        &taking_lap(),
        quote!(let __passed = #passed; #ticks #run #inner),
    )
}

fn deadline_in(cx: &Context, state: StateId, timed: &TimedState) -> TokenStream {
    let timers = timed
        .timers
        .iter()
        .map(|&rule| match cx.chart.rules[rule].trigger {
            Trigger::After(_) => clocks::ask_after(cx, rule, quote!(deadline), Access::Read),
            _ => access::with_field(
                cx,
                state,
                RecordField::Timer(rule),
                Access::Read,
                |timer| quote!(#timer.deadline()),
            ),
        });
    let mut own = quote!(__rt::Nanos::NEVER #(.earlier(#timers))*);
    if cx.plan.layout.records.has(state, RecordField::Onset) {
        let onset = access::with_field(
            cx,
            state,
            RecordField::Onset,
            Access::Read,
            |onset| quote!(*#onset),
        );
        own = quote!(__rt::Onset::delay(#onset, #own));
    }
    let run = timed
        .run
        .zip(cx.runs.get(&state))
        .map(|(rule, run)| with_run(cx, state, rule, Access::Read, &run.deadline));
    let inner = cx.chart.states[state].inner.as_ref().map(|inner| {
        let is_scaled = clocks::is_scaled(cx, inner);
        let ask = |it| quote_spanned!(around(inner.ty.span())=> __rt::Sealed::__deadline(__rt::started(#it), __has_expiry));
        let ask = access::with_inner(cx, state, Access::Read, ask);
        quote!(if const { !#is_scaled } #ask else { __rt::Nanos::NEVER })
    });
    let others = run.into_iter().chain(inner);
    let above = cx.chart.ancestry(state).nth(1);
    let above = above.and_then(|parent| cx.plan.timing.nearest_deadline(cx.chart, parent));
    let above = above.map(|above| cx.call(above, quote!(__has_expiry, __deadline)));
    let body = quote!(*__deadline = __deadline.earlier(#own) #(.earlier(#others))*; #above);
    only_if(timed.has_deadline(), || {
        cx.define(Function::DeadlineIn(state), &lowering_deadline(), body)
    })
}

fn deadline(cx: &Context) -> TokenStream {
    let Plan { layout, timing, .. } = cx.plan;
    let at_start = only_if(timing.is_timed_at_start, || {
        quote!(if __layer.leaves.is_unstarted() {
            return __rt::Nanos::ZERO;
        })
    });
    let leftovers =
        access::has_leftovers(cx).map(|has_any| quote!(if #has_any { return __rt::Nanos::ZERO; }));
    let expiry = only_if(layout.has_expiry, || {
        let floor = access::floor(cx);
        quote!(if __has_expiry { *__deadline = __deadline.earlier(__core.deferred.deadline(#floor)); })
    });
    let of_leaf = cx.call_leaf(
        |leaf| timing.nearest_deadline(cx.chart, leaf),
        &lowering_deadline(),
    );
    let of_states = only_if(!of_leaf.is_empty(), || match layout.regions {
        1 => quote!(let __row = __core.top.leaves.row(); #of_leaf;),
        _ => {
            quote!(for __leaf in __core.top.leaves.each() { let __row = __leaf.wrapping_sub(1); #of_leaf; })
        }
    });
    let deadline = match layout.layer.contains(&LayerField::Onset) {
        true => quote!(__layer.onset.delay(*__deadline)),
        false => quote!(*__deadline),
    };
    let body = quote! {
        #at_start
        if !__layer.leaves.is_running() { return __rt::Nanos::NEVER; }
        #leftovers
        let __deadline = &mut { __rt::Nanos::NEVER };
        #expiry
        #of_states
        #deadline
    };
    cx.define(
        Function::Deadline,
        &Extra::giving(quote!(__rt::Nanos)).with(quote!(__has_expiry), quote!(bool)),
        body,
    )
}

/// The `Nanos` until the next deadline of `__core`. `has_expiry` gives whether that of a deferred event counts.
pub fn next_deadline(cx: &Context, has_expiry: impl ToTokens) -> TokenStream {
    let call = cx.call(Function::Deadline, has_expiry);
    quote!(({ let __layer = &__core.top; #call }))
}

fn laps(cx: &Context) -> TokenStream {
    only_if(cx.plan.layout.laps, || {
        let pass = cx.call(Function::PassTime, quote!(__lap));
        let lap = cx.run(Function::LapBeforeCover);
        TokenStream::from_iter([
            cx.procedure(
                Function::LapBeforeCover,
                quote!(if let __Some(__lap) = __core.turns.0.take_lap(__clock) { #pass }),
            ),
            cx.procedure(
                Function::Lap,
                quote!(if __core.top.leaves.is_running() { __core.turns.0.has_begun = false; #lap }),
            ),
        ])
    })
}
