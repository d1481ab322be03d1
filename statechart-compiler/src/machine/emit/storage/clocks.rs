//! Reading and advancing clocks and timers.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::access;
use super::access::Access;
use crate::machine::chart::{Amount, InnerMachine, RuleId, StateId};
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, around, only_if};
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
            Some(Amount::Duration(duration)) => Self::time(cx, duration.nanos),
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
        Self::time(cx, 0)
    }

    fn time(cx: &Context, nanos: u64) -> Self {
        let runtime = cx.runtime;
        Self {
            ty: quote!(#runtime::__private::Nanos),
            constant: quote!(__rt::Nanos(#nanos)),
        }
    }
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

/// Computes a timer's amount as `__amount`, and stores it.
pub fn compute_amount(cx: &Context, rule: RuleId) -> TokenStream {
    let compute = cx.call(Function::Amount(rule), quote!());
    let compute = if in_frames(cx, rule) {
        compute
    } else {
        quote!(__rt::Nanos::new(#compute))
    };
    let state = cx.chart.rules[rule].state;
    let store = access::with_field(
        cx,
        state,
        RecordField::Amount(rule),
        Access::Write,
        |amount| quote!(*#amount = __amount;),
    );
    quote!(let __amount = #compute; #store)
}

/// How late an `every` is, as an `Option`, if it is to be tried now. Asking begins its next period.
pub fn take_due(cx: &Context, rule: RuleId) -> TokenStream {
    let state = cx.chart.rules[rule].state;
    let (period, period_field) = amount(cx, rule);
    let bind = access::bind_own(
        cx,
        state,
        period_field.into_iter().chain([RecordField::Timer(rule)]),
        Access::Write,
    );
    let timer = local(state, RecordField::Timer(rule));
    quote!({ #bind #timer.take_due(#period) })
}

/// Advances some of a state's clocks and timers, by the `Nanos` that `passed` gives or by the frame of `__piece`.
pub fn tick(cx: &Context, state: StateId, ticks: &[Tick], passed: &TokenStream) -> TokenStream {
    let field = |tick: &Tick| match *tick {
        Tick::Frames => RecordField::Frames,
        Tick::Elapsed => RecordField::Elapsed,
        Tick::Every(rule) => RecordField::Timer(rule),
    };
    let frames = quote!(__piece.is_frame as u32);
    let statements = ticks.iter().map(|tick| {
        let counter = local(state, field(tick));
        match tick {
            Tick::Frames => quote!(*#counter = #counter.saturating_add(#frames);),
            Tick::Elapsed => quote!(*#counter = #counter.plus(#passed);),
            Tick::Every(_) if tick.is_in_frames(cx.chart) => quote!(#counter.pass(#frames);),
            Tick::Every(_) => quote!(#counter.pass(#passed);),
        }
    });
    let bind = access::bind_own(cx, state, ticks.iter().map(field), Access::Write);
    only_if(!ticks.is_empty(), || quote!({ #bind #(#statements)* }))
}

/// The `dt` of an update as `Nanos`, or zero without one.
pub fn passed(cx: &Context) -> TokenStream {
    match cx.chart.header.dt() {
        Some(dt) if cx.plan.layout.is_timed => {
            quote_spanned!(around(dt.span())=> __rt::checked_dt(&#dt))
        }
        Some(dt) => quote!({ use __rt::OtherDt as _; __rt::AnyDt(&#dt).__nanos() }),
        None => quote!(__rt::Nanos::ZERO),
    }
}

/// A constant `bool`: whether an inner machine's `dt` is anything but this machine's.
pub fn is_scaled(cx: &Context, inner: &InnerMachine) -> TokenStream {
    let ty = &inner.ty;
    let dt = cx.chart.header.dt();
    let arguments = inner.update.iter().flat_map(|call| &call.arguments);
    let is_dt = arguments.map(|code| {
        dt.is_some_and(|dt| syn::parse2::<Ident>(code.written.clone()).is_ok_and(|it| it == *dt))
    });
    quote_spanned!(around(ty.span())=> __rt::facts::<#ty>().is_scaled(&[#(#is_dt),*]))
}
