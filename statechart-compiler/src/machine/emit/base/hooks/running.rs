//! Marks which of the user's code is running, so that a panic, an error or a fault can name it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::machine::chart::{ROOT, RuleId};
use crate::machine::emit::base::{Context, only_if};
use crate::machine::plan::Function;

/// The arguments of the runtime's `Tag::block`. Its kind is in the words of docs/trace-format.md.
pub struct Block(TokenStream);

impl Block {
    pub fn of_state(state: impl ToTokens, kind: &str) -> Self {
        Self(quote!(#state, __None, #kind))
    }

    pub fn of_rule(cx: &Context, rule: RuleId, kind: &str) -> Self {
        let state = cx.chart.rules[rule].state;
        Self(quote!(#state, __Some(#rule), #kind))
    }

    fn of_function(cx: &Context, function: Function) -> Option<Self> {
        use Function as F;
        Some(match function {
            F::Block(kind, state) => Self::of_state(state, &format!("{kind:?}").to_lowercase()),
            F::Build(state) => Self::of_state(state, "let"),
            F::InitialArguments(state) => Self::of_state(state, "initial"),
            F::HistoryArguments(id) => Self::of_state(cx.chart.histories[id].parent, "initial"),
            F::OnTransition => Self::of_state(ROOT, "on_transition"),
            F::OnFault => Self::of_state(ROOT, "on_fault"),
            F::StartInner(state)
            | F::UpdateInner(state)
            | F::OfferInner(state)
            | F::CoverInner(state)
            | F::StopInner(state) => Self::of_state(state, "machine"),
            F::Test(rule) => Self::of_rule(cx, rule, "guard"),
            F::Amount(rule) => Self::of_rule(cx, rule, "time"),
            F::Body(rule) | F::Attempt(rule) | F::CancelRun(rule) => {
                Self::of_rule(cx, rule, "body")
            }
            F::Act(edge) => Self::of_rule(cx, cx.chart.edges[edge].rule, "body"),
            _ => return None,
        })
    }

    /// A statement that marks the rest of its block, in which nothing may be awaited.
    pub fn begin(self, cx: &Context, tag: TokenStream) -> TokenStream {
        let Self(block) = self;
        only_if(
            cx.plan.listeners.trace,
            || quote!(let __running = __rt::trace::Running::begin(#tag.block(#block));),
        )
    }

    /// Marks `code`, which ends its block.
    pub fn around(self, cx: &Context, awaits: bool, code: TokenStream) -> TokenStream {
        match awaits && cx.plan.listeners.trace {
            true => self.polling(quote!(async { #code })),
            false => TokenStream::from_iter([self.begin(cx, quote!(__core.tag.0)), code]),
        }
    }

    /// Awaits `future`. The `let` ends its borrows.
    fn polling(self, future: TokenStream) -> TokenStream {
        let Self(block) = self;
        quote!(::core::convert::identity({
            let __output = __rt::trace::Running::polling(__core.tag.0.block(#block), ::core::pin::pin!(#future)).await;
            __output
        }))
    }
}

/// The `call` of a function, awaited if it is async.
pub fn call(cx: &Context, function: Function, call: TokenStream, awaits: bool) -> TokenStream {
    match Block::of_function(cx, function).filter(|_| cx.plan.listeners.trace) {
        Some(block) if awaits => block.polling(call),
        Some(Block(block)) => {
            quote!(__rt::trace::Running::begin(__core.tag.0.block(#block)).end(#call))
        }
        None if awaits => quote!(#call.await),
        None => call,
    }
}
