//! Reading and advancing clocks and timers.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::access;
use super::access::Access;
use crate::machine::chart::{Amount, RuleId, StateId, Trigger};
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, Extra, around, hooks, only_if};
use crate::machine::emit::step::expiry;
use crate::machine::plan::{Function, RecordField, Tick};

fn in_frames(cx: &Context, rule: RuleId) -> bool {
    cx.chart.rules[rule]
        .time()
        .is_some_and(|time| time.in_frames)
}

/// The amount of a timer, as it is stored.
pub struct StoredAmount {
    pub ty: TokenStream,
    /// Zero for one that is computed.
    pub constant: TokenStream,
}

impl StoredAmount {
    pub fn of(cx: &Context, rule: RuleId) -> Self {
        match cx.chart.rules[rule].time().map(|time| &time.amount) {
            Some(Amount::Frames(frames)) => Self::frames(*frames),
            Some(Amount::Duration(duration)) => {
                Self::time(cx, duration.nanos, duration.expression())
            }
            _ if in_frames(cx, rule) => Self::frames(0),
            _ => Self::no_time(cx),
        }
    }

    fn frames(frames: u32) -> Self {
        Self {
            ty: quote!(::core::primitive::u32),
            constant: quote!(#frames),
        }
    }

    pub fn no_time(cx: &Context) -> Self {
        Self::time(cx, 0, quote!(::core::time::Duration::ZERO))
    }

    fn time(cx: &Context, nanos: u128, duration: TokenStream) -> Self {
        let runtime = cx.runtime;
        let nanos = Literal::u128_unsuffixed(nanos);
        match cx.plan.layout.has_short_time {
            true => Self {
                ty: quote!(#runtime::__private::Nanos),
                constant: quote!(__rt::Nanos(#nanos)),
            },
            false => Self {
                ty: quote!(#runtime::__private::StoredTime),
                constant: stored_time(duration),
            },
        }
    }
}

fn stored_time(duration: TokenStream) -> TokenStream {
    quote!(__rt::StoredTime::new(#duration))
}

/// A timer's amount, and the field to bind for it.
pub fn amount(cx: &Context, rule: RuleId) -> (TokenStream, Option<RecordField>) {
    let state = cx.chart.rules[rule].state;
    let field = RecordField::Amount(rule);
    let local = local(state, field);
    match cx.plan.layout.records.has(state, field) {
        true => (quote!(*#local), Some(field)),
        false => (StoredAmount::of(cx, rule).constant, None),
    }
}

/// A block in which `then` has a `&mut` to a rule's `After` or `Every`.
pub fn with_timer(
    cx: &Context,
    rule: RuleId,
    then: impl FnOnce(Ident) -> TokenStream,
) -> TokenStream {
    access::with_field(
        cx,
        cx.chart.rules[rule].state,
        RecordField::Timer(rule),
        Access::Write,
        then,
    )
}

/// Computes and stores the amount of a timer.
pub fn set(cx: &Context, rule: RuleId) -> TokenStream {
    let compute = cx.call(Function::Amount(rule), quote!());
    let compute = if in_frames(cx, rule) {
        compute
    } else {
        stored_time(compute)
    };
    let state = cx.chart.rules[rule].state;
    let store = access::with_field(
        cx,
        state,
        RecordField::Amount(rule),
        Access::Write,
        |amount| quote!(*#amount = __amount;),
    );
    let every = if cx.plan.layout.carries(rule) {
        quote!(CarriedEvery)
    } else {
        quote!(Every)
    };
    let is_periodic = matches!(cx.chart.rules[rule].trigger, Trigger::Every(_));
    let restart = only_if(is_periodic, || {
        with_timer(
            cx,
            rule,
            |timer| quote!(*#timer = __rt::#every::new(__amount);),
        )
    });
    quote!({ let __amount = #compute; #store #restart })
}

/// Calls `method` of a rule's `After` with its deadline and its state's clock.
pub fn ask_after(cx: &Context, rule: RuleId, method: TokenStream, access: Access) -> TokenStream {
    let state = cx.chart.rules[rule].state;
    let clock = RecordField::clock(in_frames(cx, rule));
    let (amount, amount_field) = amount(cx, rule);
    let timer_field =
        Some(RecordField::Timer(rule)).filter(|&field| cx.plan.layout.records.has(state, field));
    let timer = timer_field.map_or(quote!(__rt::After::Waiting), |field| {
        local(state, field).into_token_stream()
    });
    let bind = access::bind_own(
        cx,
        state,
        [Some(clock), amount_field, timer_field]
            .into_iter()
            .flatten(),
        access,
    );
    let now = local(state, clock);
    quote!({ #bind #timer.#method(#amount, *#now) })
}

/// The deadline of an `after`, if it is to be tried now.
pub fn due_deadline(cx: &Context, rule: RuleId) -> TokenStream {
    ask_after(cx, rule, quote!(due), Access::Write)
}

/// Whether an `after` or an `every` is to be tried now. Asking uses up the period of an `every`.
pub fn take_due(cx: &Context, rule: RuleId) -> TokenStream {
    let due = match cx.chart.rules[rule].trigger {
        Trigger::After(_) => due_deadline(cx, rule),
        _ => return with_timer(cx, rule, |timer| quote!(#timer.take_due())),
    };
    quote!((#due).is_some())
}

/// What a timer in time, or a `run`, has left, as an `Option<Duration>`.
pub fn time_left(cx: &Context, rule: RuleId) -> TokenStream {
    let state = cx.chart.rules[rule].state;
    match cx.chart.rules[rule].trigger {
        Trigger::After(_) => ask_after(cx, rule, quote!(left), Access::Read),
        Trigger::Every(_) => access::with_field(
            cx,
            state,
            RecordField::Timer(rule),
            Access::Read,
            |timer| quote!(#timer.time_left()),
        ),
        _ => cx.runs.get(&state).map_or(quote!(__None), |run| {
            let deadline = &run.deadline;
            access::with_field(
                cx,
                state,
                RecordField::Run(rule),
                Access::Read,
                |run| quote!(let __run = #run; #deadline),
            )
        }),
    }
}

/// Advances a state's clocks and timers by one update.
pub fn tick(cx: &Context, state: StateId, ticks: &[Tick]) -> TokenStream {
    let dt = stored_dt(cx);
    let mut fields = Vec::new();
    let mut bound = |field| {
        fields.push(field);
        local(state, field)
    };
    let statements = ticks.iter().map(|tick| match *tick {
        Tick::Frames => {
            let frames = bound(RecordField::Frames);
            quote!(*#frames = #frames.saturating_add(1);)
        }
        Tick::Elapsed => {
            let elapsed = bound(RecordField::Elapsed);
            quote!(#elapsed.advance(&#dt);)
        }
        Tick::Every(rule) => {
            let (period, period_field) = amount(cx, rule);
            period_field.map(&mut bound);
            let timer = bound(RecordField::Timer(rule));
            let dt = (!in_frames(cx, rule)).then_some(&dt);
            quote!(#timer.tick(#period, #dt);)
        }
    });
    let statements = TokenStream::from_iter(statements);
    let bind = access::bind_own(cx, state, fields, Access::Write);
    only_if(!ticks.is_empty(), || quote!({ #bind #statements }))
}

/// Lets `dt` pass for a state's clock, timers and timed waits, and counts no frame.
pub fn pass_time(cx: &Context, state: StateId, visit: &crate::machine::plan::Visit) -> TokenStream {
    TokenStream::from_iter([pass_clocks(cx, state, visit), pass_waits(cx, state)])
}

/// The part of [`pass_time`] for the state's clock and timers.
pub fn pass_clocks(
    cx: &Context,
    state: StateId,
    visit: &crate::machine::plan::Visit,
) -> TokenStream {
    let is_timed = |tick: &Tick| match *tick {
        Tick::Frames => false,
        Tick::Elapsed => true,
        Tick::Every(rule) => !in_frames(cx, rule),
    };
    tick(
        cx,
        state,
        &Vec::from_iter(visit.ticks.iter().copied().filter(is_timed)),
    )
}

/// The part of [`pass_time`] for the state's `run` and inner machine.
pub fn pass_waits(cx: &Context, state: StateId) -> TokenStream {
    let dt = cx.chart.header.dt();
    let runs = cx
        .chart
        .rules_of(state)
        .filter(|(_, rule)| matches!(rule.trigger, Trigger::Run));
    let runs = runs.filter_map(|(rule, _)| {
        let pass = &cx.runs.get(&state)?.pass_time;
        Some(access::with_field(
            cx,
            state,
            RecordField::Run(rule),
            Access::Write,
            |run| quote!(let __run = #run; let __passed = #dt; #pass),
        ))
    });
    let runtime = cx.runtime;
    let inner = access::with_inner(
        cx,
        state,
        Access::Write,
        |inner| quote!(#runtime::traits::Machine::advance(__rt::started_mut(#inner), #dt);),
    );
    let inner = inner.filter(|_| dt.is_some());
    quote!(#(#runs)* #inner)
}

/// The `dt` of an update as it is stored, or zero without one.
pub fn stored_dt(cx: &Context) -> TokenStream {
    cx.chart.header.dt().map_or(
        quote!(__rt::StoredTime::ZERO),
        |dt| quote_spanned!(around(dt.span())=> __rt::StoredTime::new(__rt::core_duration(#dt))),
    )
}

/// A timer's amount, as it is stored.
pub fn read_amount(cx: &Context, rule: RuleId) -> TokenStream {
    let (amount, field) = amount(cx, rule);
    let bind = access::bind_own(cx, cx.chart.rules[rule].state, field, Access::Write);
    quote!({ #bind #amount })
}

/// What `advance` does in a state, with the time in `__passed`. Empty where it does nothing.
fn advance_state(cx: &Context, state: StateId) -> TokenStream {
    let runtime = cx.runtime;
    let Some(dt) = cx.chart.header.dt() else {
        let advance = |inner| quote!(#runtime::traits::Machine::advance(__rt::started_mut(#inner), __passed););
        return access::with_inner(cx, state, Access::Write, advance).unwrap_or_default();
    };
    let pass = cx
        .plan
        .visits
        .0
        .get(&state)
        .map(|visit| pass_time(cx, state, visit));
    pass.filter(|pass| !pass.is_empty())
        .map(|pass| quote!(let #dt = __passed; #pass))
        .unwrap_or_default()
}

pub fn pass_time_functions(cx: &Context) -> TokenStream {
    let bodies = cx
        .plan
        .visits
        .0
        .keys()
        .map(|&state| (state, advance_state(cx, state)));
    bodies
        .filter(|(_, body)| !body.is_empty())
        .map(|(state, body)| cx.procedure(Function::PassTime(state), body))
        .collect()
}

/// The body of `Machine::advance`.
pub fn advance(cx: &Context) -> TokenStream {
    let function =
        |state| (!advance_state(cx, state).is_empty()).then_some(Function::PassTime(state));
    let timed = Vec::from_iter(
        cx.plan
            .visits
            .0
            .keys()
            .filter_map(|&state| Some((state, function(state)?))),
    );
    let states = if cx.plan.asks_each_timed_state(timed.len()) {
        let tests = timed.iter().map(|&(state, function)| {
            let pass = cx.run(function);
            quote!(if __core.top.leaves.is_active(#state) { #pass })
        });
        tests.collect()
    } else {
        let pass = cx.call_state(function, &Extra::default());
        quote! {
            let __leaves = __core.top.leaves;
            for __state in ::core::iter::Iterator::chain(::core::iter::once(0), __leaves.outermost_first()) { #pass }
        }
    };
    let age = expiry::age(cx, 0, quote!(__rt::StoredTime::new(__passed)));
    let clocks = hooks::clocks::advance(cx, quote!(__passed));
    // An event that expires is the only step that time alone can cause.
    let traced = only_if(!age.is_empty(), || {
        hooks::begin_call(cx, hooks::Call::Other, None)
    });
    quote!(let __core = &mut self.core; #traced if __core.top.leaves.is_running() { #age #states #clocks })
}
