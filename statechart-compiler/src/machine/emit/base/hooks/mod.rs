//! The calls that report a step to `trace`, `log` or `defmt`. Each prints nothing where nothing listens.

pub mod clocks;
pub mod events;
pub mod running;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{Context, only_if};
use crate::machine::chart::{Body, Rule, RuleId, StateId, Trigger};
use crate::machine::plan::{Plan, Step};

/// The type of the field that ties a machine to its instance, and what it starts as.
pub fn tag_field(cx: &Context) -> (TokenStream, TokenStream) {
    unseen(cx, quote!(Tag))
}

fn unseen(cx: &Context, ty: TokenStream) -> (TokenStream, TokenStream) {
    let runtime = cx.runtime;
    let ty = quote!(#runtime::__private::trace::#ty);
    (
        quote!(#runtime::__private::Unseen<#ty>),
        quote!(#runtime::__private::Unseen(<#ty>::NEW)),
    )
}

/// A statement that calls a method of the runtime's `Tag`.
fn tell(cx: &Context, call: TokenStream) -> TokenStream {
    only_if(cx.plan.listeners.trace, || quote!(__core.tag.0.#call;))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    Update,
    /// An outer machine gives this one a `__piece` of its update.
    Piece,
    Other,
}

/// Statements that begin a traced call, which lasts to the end of their block. `outer` gives the
/// runtime's `Outer`, in a method that an outer machine calls.
pub fn begin_call(cx: &Context, call: Call, outer: Option<TokenStream>) -> TokenStream {
    let is_update = match call {
        Call::Piece => quote!(__piece.is_frame),
        _ => (call == Call::Update).into_token_stream(),
    };
    let is_async = cx.chart.header.is_async();
    let outer = outer.unwrap_or(quote!(__rt::trace::Outer::NONE));
    only_if(cx.plan.listeners.trace, || {
        quote! {
            let __traced = __rt::trace::Call::begin(__core, #is_update, #is_async, #outer);
            let __core = &mut *__traced.machine;
        }
    })
}

/// Before an update that is a part of a `send`.
pub fn count_update(cx: &Context) -> TokenStream {
    tell(cx, quote!(count_update()))
}

/// Ends a traced call before its block does.
pub fn end_call(cx: &Context) -> TokenStream {
    only_if(
        cx.plan.listeners.trace,
        || quote!(::core::mem::drop(__traced);),
    )
}

/// The statements of a method that run the machine. Where there is an untraced plan, they are
/// printed for both.
pub fn either_copy(cx: &Context, body: impl Fn(&Context) -> TokenStream) -> TokenStream {
    let traced = body(cx);
    let Some(untraced) = cx.untraced.as_deref().map(body) else {
        return traced;
    };
    let is_logged = only_if(cx.plan.listeners.log, || quote!(|| __rt::is_logged()));
    quote! {
        if __rt::trace::is_listening() #is_logged { return __rt::trace::out_of_line(move || { #traced }); }
        #untraced
    }
}

pub fn step(cx: &Context, step: Step) -> TokenStream {
    let statements = match step {
        Step::Fire(rule) => tell(cx, quote!(fire(#rule))),
        Step::Exit(state) => tell(cx, quote!(exit(#state))),
        Step::Enter(state) => tell(cx, quote!(enter(#state))),
        Step::Take(edge) => {
            let take = tell(cx, quote!(take(#edge)));
            let source = cx.chart.edges[edge].source;
            let message = quote!(__log_transition(#edge, __core.top.leaves.leaf_below(#source)););
            let message = only_if(cx.plan.listeners.want_messages(), || message);
            quote!(#take #message)
        }
    };
    only_if(!statements.is_empty(), || quote!({ #statements }))
}

/// Around the `call` of a rule's plain block. An `execute` or a `run` is no rule that fires, and a
/// `=>` rule fires with its transition.
pub fn fire_block(cx: &Context, rule: RuleId, call: TokenStream) -> TokenStream {
    let Rule { trigger, body, .. } = &cx.chart.rules[rule];
    let is_rule =
        matches!(body, Body::Block(_)) && !matches!(trigger, Trigger::Execute | Trigger::Run);
    if is_rule && cx.plan.listeners.trace {
        quote!({ __core.tag.0.fire(#rule); #call })
    } else {
        call
    }
}

/// When a `defer` is selected. It has fired only if no other region handles the event.
pub fn select_defer(cx: &Context, rule: RuleId) -> TokenStream {
    tell(cx, quote!(select_defer(#rule)))
}

/// An expression with the value of `answer`, which is that of the rule's guard.
pub fn guard(cx: &Context, rule: RuleId, answer: TokenStream) -> TokenStream {
    if !cx.plan.listeners.trace {
        return answer;
    }
    let is_polled = matches!(
        cx.chart.rules[rule].trigger,
        Trigger::When | Trigger::After(_) | Trigger::Every(_) | Trigger::Always
    );
    quote!(__rt::trace::guard(#answer, &__core.tag.0, #rule, #is_polled))
}

/// When a guard has failed, before its answer.
pub fn guard_failed(cx: &Context) -> TokenStream {
    tell(cx, quote!(guard_failed()))
}

pub fn hold(cx: &Context, rule: RuleId) -> TokenStream {
    tell(cx, quote!(hold(#rule)))
}

/// After each update of a `run`.
pub fn run(cx: &Context, rule: RuleId) -> TokenStream {
    only_if(
        cx.plan.listeners.trace,
        || quote!(__rt::trace::run(&*__core, #rule);),
    )
}

pub fn push(cx: &Context) -> TokenStream {
    tell(cx, quote!(push()))
}

pub fn pop(cx: &Context) -> TokenStream {
    tell(cx, quote!(pop()))
}

/// When all covered layers are dropped.
pub fn clear(cx: &Context) -> TokenStream {
    tell(cx, quote!(clear()))
}

/// An expression with the value of `result`, which code of `state` gives.
pub fn result(cx: &Context, state: StateId, result: TokenStream) -> TokenStream {
    let report = error(cx, state, quote!(__error));
    if report.is_empty() {
        result
    } else {
        quote!(#result.inspect_err(|__error| { #report }))
    }
}

/// What a hidden method passes to [`begin_call`].
pub fn origin(cx: &Context) -> Option<TokenStream> {
    cx.plan.listeners.trace.then(|| quote!(__origin))
}

/// What `state` tells its inner machine about the caller.
pub fn origin_of(cx: &Context, state: StateId) -> TokenStream {
    if cx.plan.listeners.trace {
        quote!(__core.tag.0.outer(#state))
    } else {
        quote!(())
    }
}

/// Reports that `__event` is past its limit.
pub fn expired(cx: &Context) -> TokenStream {
    let shown = events::shown(cx, quote!(&__event));
    tell(cx, quote!(expired(#shown)))
}

/// `error` gives a reference to an error of the code of `state`.
fn error(cx: &Context, state: StateId, error: TokenStream) -> TokenStream {
    let name = type_name(&cx.chart.header.error);
    tell(
        cx,
        quote!(error(#state, __rt::Shown { debug: __rt::Probe(#error).__debug(), name: #name })),
    )
}

/// Reports `__fault`.
pub fn fault(plan: &Plan, state: impl ToTokens) -> TokenStream {
    only_if(
        plan.listeners.trace,
        || quote!(__core.tag.0.fault(#state, __fault);),
    )
}

/// What stands for a value of this type that has no `Debug`.
fn type_name(ty: impl ToTokens) -> String {
    let text = ty.into_token_stream().to_string();
    let tight = ["::", "<", ">"].iter();
    tight
        .fold(text, |text, mark| text.replace(&format!(" {mark}"), mark))
        .replace(":: ", "::")
        .replace("< ", "<")
}
