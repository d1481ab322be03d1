//! The functions through which a state calls its inner machine.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{blocks, conditions, intrinsics, rules};
use crate::machine::analysis::data_in_scope;
use crate::machine::chart::{Code, InnerCall, InnerEvents, InnerMachine, StateId};
use crate::machine::emit::base::{Context, Extra, around, hooks, names, only_if};
use crate::machine::emit::step::ops;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::plan::{Function, RecordField};

pub fn functions(cx: &Context) -> TokenStream {
    let calls = cx.chart.states.enumerate().filter_map(|(state, it)| {
        Some(InnerCalls {
            cx,
            state,
            inner: it.inner.as_ref()?,
        })
    });
    calls
        .flat_map(|calls| {
            [
                calls.start(),
                calls.update(),
                calls.stop(),
                calls.offer(),
                calls.ask(),
            ]
        })
        .collect()
}

/// Runs the view of a state's inner machine, if the state passes that view on.
pub fn view(cx: &Context, state: StateId, view: usize) -> Option<TokenStream> {
    let inner = cx.chart.states[state].inner.as_ref()?;
    let InnerCall { name, arguments } = inner.views.get(&view)?;
    let scope = InnerCalls { cx, state, inner }.scope(&Vec::from_iter(arguments), Access::Read);
    let arguments = arguments
        .iter()
        .map(|code| intrinsics::in_layer(cx.chart, cx.plan, code, quote!(__layer)));
    let ty = &inner.ty;
    Some(
        quote_spanned!(around(name.span())=> { #scope <#ty>::#name(__rt::started(__inner), #(#arguments),*); }),
    )
}

struct InnerCalls<'a> {
    cx: &'a Context<'a>,
    state: StateId,
    inner: &'a InnerMachine,
}

impl InnerCalls<'_> {
    /// Binds what `codes` name, and the inner machine's `Option` as `__inner`.
    fn scope(&self, codes: &[&Code], access: Access) -> TokenStream {
        let records =
            access::bind_records(self.cx, self.state, codes, Some(RecordField::Inner), access);
        let names = access::bind_names(data_in_scope(self.cx.chart, self.state, codes), access);
        let local = names::local(self.state, RecordField::Inner);
        quote!(#records #names let __inner = #local;)
    }

    fn function<'c>(
        &'c self,
        function: Function,
        extra: &Extra,
        more: impl Iterator<Item = &'c Code>,
        body: TokenStream,
    ) -> TokenStream {
        let scope = self.scope(
            &Vec::from_iter(self.inner.context.iter().chain(more)),
            Access::Write,
        );
        let body = quote!(use __rt::NotInner as _; #scope #body);
        blocks::user_function(
            self.cx,
            function,
            self.state,
            &self.inner.attributes.lints,
            extra,
            body,
        )
    }

    fn list(&self, codes: &[Code]) -> TokenStream {
        let values = codes
            .iter()
            .map(|code| intrinsics::plain_rust(self.cx.chart, self.cx.plan, code));
        quote!(#(#values,)*)
    }

    /// The arguments of `new` or `update` as a tuple, which stands at that word.
    fn arguments(&self, call: Option<&InnerCall>) -> TokenStream {
        let values = call.map(|call| self.list(&call.arguments));
        quote_spanned!(around(call.map_or(&self.inner.name, |call| &call.name).span())=> (#values))
    }

    /// Statements that call a hidden method, and deal with its error. They leave `__called`.
    fn call(&self, method: &str, receiver: TokenStream, more: TokenStream) -> TokenStream {
        let ty = &self.inner.ty;
        let span = around(ty.span());
        let method = syn::Ident::new(&format!("__{method}_inside"), span);
        let context = self.list(&self.inner.context);
        let origin = hooks::origin_of(self.cx, self.state);
        let error = match &self.cx.chart.header.error {
            Some(error) => blocks::note_error(
                self.cx,
                self.state,
                quote_spanned!(span=> __rt::InnerError::<#error>::into_result(__called.error)),
            ),
            None => quote_spanned!(span=> __rt::without_error(__called.error)),
        };
        quote_spanned!(span=> let __called = <#ty>::#method(#receiver (#context), #more #origin); #error;)
    }

    fn call_started(&self, method: &str, more: TokenStream) -> TokenStream {
        self.call(method, quote!(__rt::started_mut(__inner),), more)
    }

    fn if_ended(&self) -> TokenStream {
        let done = ops::print(self.cx, &self.cx.plan.lifecycle.inner_ends[&self.state]);
        only_if(!done.is_empty(), || quote!(if __called.has_ended { #done }))
    }

    fn start(&self) -> TokenStream {
        let new = self.inner.new.as_ref();
        let arguments = self.arguments(new);
        let call = self.call("start", quote!(), quote!(#arguments,));
        let if_ended = self.if_ended();
        let body = quote!(#call *__inner = __Some(__called.value); #if_ended);
        self.function(
            Function::StartInner(self.state),
            &Extra::default(),
            new.into_iter().flat_map(|it| &it.arguments),
            body,
        )
    }

    /// Its function says whether the inner machine has just ended.
    fn update(&self) -> TokenStream {
        let update = self.inner.update.as_ref();
        let arguments = self.arguments(update);
        let call = self.call_started("update", quote!(#arguments, &mut __core.top.leaves,));
        let if_ended = self.if_ended();
        let codes = update.into_iter().flat_map(|it| &it.arguments);
        self.function(
            Function::UpdateInner(self.state),
            &Extra::giving(quote!(bool)),
            codes,
            quote!(#call #if_ended __called.has_ended),
        )
    }

    fn stop(&self) -> TokenStream {
        self.function(
            Function::StopInner(self.state),
            &Extra::default(),
            std::iter::empty(),
            self.call_started("stop", quote!()),
        )
    }

    fn arm_codes(&self) -> impl Iterator<Item = &Code> {
        self.inner
            .arms()
            .iter()
            .flat_map(|arm| arm.guard.iter().chain([&arm.event]))
    }

    /// Statements that leave the inner machine's event in `__mapped`, or run `otherwise`.
    fn mapping(&self, event: TokenStream, otherwise: TokenStream) -> TokenStream {
        let arms = self.inner.arms().iter().filter_map(|arm| {
            let pattern = rules::pattern_tokens(self.cx, &arm.pattern)?;
            let value = intrinsics::plain_rust(self.cx.chart, self.cx.plan, &arm.event);
            let found = conditions::nest(self.cx, arm.guard.as_ref(), &arm.chain, quote!(break '__mapping #value;));
            Some(quote!(#[allow(irrefutable_let_patterns, unused_parens)] if let #pattern = #event { #found }))
        });
        quote!(let __mapped = '__mapping: { #(#arms)* #otherwise };)
    }

    fn events_span(&self) -> Span {
        around(match self.inner.events {
            Some(InnerEvents::All(span)) => span,
            _ => self
                .inner
                .arms()
                .first()
                .map_or(self.inner.name.span(), |arm| arm.event.span),
        })
    }

    /// Its function gives the answer, and the event if that is still there.
    fn offer(&self) -> TokenStream {
        let (Some(events), Some(event)) = (&self.inner.events, &self.cx.types.event) else {
            return TokenStream::new();
        };
        let runtime = self.cx.runtime;
        let span = self.events_span();
        let (mapping, ignored, left) = match events {
            InnerEvents::All(_) => (
                quote!(let __mapped = __event;),
                quote!(__event),
                quote!(__None),
            ),
            InnerEvents::Arms(_) => {
                let mapping = self.mapping(
                    quote!(&__event),
                    quote!(return (__rt::Answer::No, __Some(__event))),
                );
                (mapping, quote!(_), quote!(__Some(__event)))
            }
        };
        let call = self.call_started(
            "send",
            quote_spanned!(span=> __mapped, &mut __core.top.leaves,),
        );
        let if_ended = self.if_ended();
        let answer = quote_spanned! {span=>
            match __called.value {
                #runtime::Outcome::Handled => (__rt::Answer::Yes, #left),
                #runtime::Outcome::Deferred => (__rt::Answer::Kept, #left),
                #runtime::Outcome::Ignored(#ignored) => {
                    // A mismatch is reported here, where no hidden name is shown.
                    let __same: #event = __event;
                    (__rt::Answer::No, __Some(__same))
                }
            }
        };
        let extra =
            Extra::giving(quote!((__rt::Answer, __Option<#event>))).with(quote!(__event), event);
        self.function(
            Function::OfferInner(self.state),
            &extra,
            self.arm_codes(),
            quote!(#mapping #call #if_ended #answer),
        )
    }

    /// For `can_send`.
    fn ask(&self) -> TokenStream {
        let (Some(events), Some(event), Some(_)) = (
            &self.inner.events,
            &self.cx.types.event,
            self.cx.chart.header.can_send,
        ) else {
            return TokenStream::new();
        };
        let (mapping, asked) = match events {
            InnerEvents::All(_) => (quote!(), quote!(__event)),
            InnerEvents::Arms(_) => (
                self.mapping(quote!(__event), quote!(return __rt::Verdict::NoRule)),
                quote!(&__mapped),
            ),
        };
        let ty = &self.inner.ty;
        let context = self.list(&self.inner.context);
        let ask = quote_spanned!(self.events_span()=> <#ty>::__can_send_inside(__rt::started_mut(__inner), (#context), #asked));
        let extra = Extra::giving(quote!(__rt::Verdict)).with(quote!(__event), quote!(&#event));
        self.function(
            Function::AskInner(self.state),
            &extra,
            self.arm_codes(),
            quote!(#mapping #ask),
        )
    }
}
