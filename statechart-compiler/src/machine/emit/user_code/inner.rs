//! The functions through which a state calls its inner machine.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{blocks, conditions, inner_checks, intrinsics, rules};
use crate::machine::analysis::data_in_scope;
use crate::machine::chart::{Code, InnerCall, InnerEvents, InnerMachine, StateId};
use crate::machine::emit::base::{Context, Extra, around, hooks, names, only_if};
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::{access, clocks};
use crate::machine::plan::{CoreField, Function, Op, RecordField};

pub fn functions(cx: &Context) -> TokenStream {
    let all = cx
        .chart
        .inner_machines()
        .map(|(state, inner)| InnerCalls { cx, state, inner });
    all.flat_map(|it| {
        [
            it.start(),
            it.update(),
            it.cover(),
            it.stop(),
            it.hand_over(),
            it.offer(),
            it.ask(),
        ]
    })
    .chain([withdraw(cx)])
    .collect()
}

/// Its function gives the event's expiry, if any inner machine had kept it.
fn withdraw(cx: &Context) -> TokenStream {
    let offered = cx
        .chart
        .inner_machines()
        .filter(|(_, inner)| inner.takes_events());
    let each = offered.map(|(state, _)| {
        let withdraw = access::with_inner(cx, state, Access::Write, |it| quote!(__rt::Sealed::__withdraw(__rt::started_mut(#it))));
        quote!(if __keepers.contains(#state) && __core.top.leaves.is_active(#state) { __expiry = __Some(#withdraw); })
    });
    let body = quote! {
        let (__keepers, mut __expiry) = (::core::mem::replace(&mut __core.keepers.0, __rt::StateSet::EMPTY), __None);
        #(#each)*
        __expiry
    };
    only_if(cx.plan.layout.core.contains(&CoreField::Keepers), || {
        cx.define(
            Function::Withdraw,
            &Extra::giving(quote!(__Option<__rt::Expiry>)),
            body,
        )
    })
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

    /// The arguments of `new` or `update` as a tuple, which stands at that word, unless there are none.
    fn arguments(&self, call: Option<&InnerCall>) -> Option<TokenStream> {
        let call = call.filter(|call| !call.arguments.is_empty())?;
        let values = self.list(&call.arguments);
        Some(quote_spanned!(around(call.name.span())=> (#values)))
    }

    fn context(&self) -> TokenStream {
        let (span, values) = (around(self.inner.ty.span()), self.list(&self.inner.context));
        match values.is_empty() {
            true => quote_spanned!(span=> <_ as __rt::NoContext>::arguments()),
            false => quote_spanned!(span=> (#values)),
        }
    }

    /// Statements that call a hidden method, and deal with its error. They leave `__called`.
    fn call(&self, method: &str, receiver: TokenStream, more: TokenStream) -> TokenStream {
        let ty = &self.inner.ty;
        let span = around(ty.span());
        let method = syn::Ident::new(&format!("__{method}_inside"), span);
        let context = self.context();
        let origin = hooks::origin_of(self.cx, self.state);
        let error = match &self.cx.chart.header.error {
            Some(error) => blocks::note_error(
                self.cx,
                self.state,
                quote_spanned!(span=> __rt::InnerError::<#error>::into_result(__called.error)),
            ),
            None => quote_spanned!(span=> __rt::without_error(__called.error)),
        };
        quote_spanned!(span=> let __called = __rt::called::<#ty, _>(<#ty>::#method(#receiver #context, #more #origin)); #error;)
    }

    fn call_started(&self, method: &str, more: TokenStream) -> TokenStream {
        self.call(method, quote!(__rt::started_mut(__inner),), more)
    }

    fn if_moved(&self) -> TokenStream {
        let notes = self.cx.plan.layout.transition_notes();
        let notes = notes.map(|op| note_transition(self.cx, &op));
        quote!(if __called.has_moved { #(#notes;)* })
    }

    fn if_ended(&self) -> TokenStream {
        let end = self.cx.run(Function::EndInner(self.state));
        quote!(if __called.has_ended { #end })
    }

    /// What follows an update or an event, as it would those of the state's children.
    fn after_step(&self) -> TokenStream {
        let cx = self.cx;
        let if_moved = self.if_moved();
        let if_ended = self.if_ended();
        let lap = only_if(cx.plan.layout.laps, || cx.run(Function::Lap));
        quote!(#if_moved #if_ended #lap)
    }

    fn start(&self) -> TokenStream {
        let new = self.inner.new.as_ref();
        let omitted =
            quote_spanned!(around(self.inner.name.span())=> <_ as __rt::NoNew>::arguments());
        let arguments = self.arguments(new).unwrap_or(omitted);
        let call = self.call("start", quote!(), quote!(#arguments,));
        let if_ended = self.if_ended();
        let checks = inner_checks::in_function(self.cx, self.inner);
        let body = quote!(#checks #call *__inner = __Some(__called.value); #if_ended);
        self.function(
            Function::StartInner(self.state),
            &Extra::default(),
            new.into_iter().flat_map(|it| &it.arguments),
            body,
        )
    }

    /// Its function says whether the inner machine has taken a transition or ended.
    fn update(&self) -> TokenStream {
        let update = self.inner.update.as_ref();
        let dt = self
            .cx
            .chart
            .header
            .dt()
            .map_or(quote!(()), ToTokens::to_token_stream);
        let arguments = match self.arguments(update) {
            Some(given) => quote!((#given, ::core::marker::PhantomData)),
            None => {
                quote_spanned!(around(self.inner.name.span())=> <_ as __rt::NoUpdate<_, _>>::arguments(&#dt))
            }
        };
        let piece = rules::piece_in(self.cx, self.state);
        let is_scaled = clocks::is_scaled(self.cx, self.inner);
        let piece = quote!(#piece let __piece = if const { #is_scaled } { __piece.scaled() } else { __piece };);
        let call = self.call_started(
            "update",
            quote!(#arguments, __piece, &mut __core.top.leaves,),
        );
        let after = self.after_step();
        let codes = update.into_iter().flat_map(|it| &it.arguments);
        self.function(
            Function::UpdateInner(self.state),
            &Extra::giving(quote!(bool)),
            codes,
            quote!(#piece #call #after __called.has_moved || __called.has_ended),
        )
    }

    fn cover(&self) -> TokenStream {
        let body = [
            self.call_started("cover", quote!(__notice, &mut __core.top.leaves,)),
            self.if_moved(),
            self.if_ended(),
        ];
        let extra = Extra::default().with(quote!(__notice), quote!(__rt::Notice));
        self.function(
            Function::CoverInner(self.state),
            &extra,
            std::iter::empty(),
            quote!(#(#body)*),
        )
    }

    fn hand_over(&self) -> TokenStream {
        only_if(
            self.inner.takes_all_events() && self.cx.plan.layout.deferred > 0,
            || {
                let ty = &self.inner.ty;
                let room = if self.cx.chart.header.is_async() {
                    quote!(__rt::Room::Spare)
                } else {
                    quote!(__room)
                };
                let body = quote_spanned! {self.events_span()=>
                    <#ty>::__hand_over_inside(__rt::started_mut(__inner), &mut |__event, __expiry, __room| {
                        __core.deferred.adopt(__event, __expiry, #room);
                    });
                };
                self.function(
                    Function::HandOver(self.state),
                    &Extra::default(),
                    std::iter::empty(),
                    body,
                )
            },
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
    fn mapping(
        &self,
        event: TokenStream,
        otherwise: TokenStream,
        is_read_only: bool,
    ) -> TokenStream {
        let arms = self.inner.arms().iter().filter_map(|arm| {
            let pattern = rules::pattern_tokens(self.cx, &arm.pattern)?;
            let value = intrinsics::plain_rust(self.cx.chart, self.cx.plan, &arm.event);
            let leave = quote!(break '__mapping #value;);
            let found = conditions::nest(self.cx, &quote!(), arm.guard.as_ref(), &arm.chain, leave);
            let codes = arm
                .guard
                .iter()
                .chain([&arm.event])
                .filter(|_| is_read_only);
            let read_only = codes.map(|code| access::make_read_only(self.cx, code, &[]));
            Some(quote! {
                #[allow(irrefutable_let_patterns, unused_parens)]
                { #(#read_only)* if let #pattern = #event { #found } }
            })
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

    /// The function that offers an event. It gives the answer, and the event if that is still there.
    fn offer(&self) -> TokenStream {
        let Some(event) = self
            .cx
            .types
            .event
            .as_ref()
            .filter(|_| self.inner.takes_events())
        else {
            return TokenStream::new();
        };
        let span = self.events_span();
        let (mapping, left) = match self.inner.takes_all_events() {
            true => (
                quote!(let __mapped = __event;),
                quote_spanned!(span=> __left),
            ),
            false => (
                self.mapping(
                    quote!(&__event),
                    quote!(return (__rt::Answer::No, __Some(__event))),
                    false,
                ),
                quote!(__Some(__event)),
            ),
        };
        let call = self.call_started(
            "send",
            quote_spanned!(span=> __mapped, __call.agenda.room_inside(), &mut __core.top.leaves,),
        );
        let state = self.state;
        // A mismatch of the two event types is reported at the last `let`, where no hidden name is shown.
        let answer = quote_spanned! {span=>
            let (__answer, __left) = __called.value.answer();
            __core.keepers.0.set(#state, __answer == __rt::Answer::Kept);
            let __left: __Option<#event> = #left;
        };
        let after = self.after_step();
        let extra =
            Extra::giving(quote!((__rt::Answer, __Option<#event>))).with(quote!(__event), event);
        self.function(
            Function::OfferInner(state),
            &extra,
            self.arm_codes(),
            quote!(#mapping #call #answer #after (__answer, __left)),
        )
    }

    /// The function through which `can_send` asks the inner machine.
    fn ask(&self) -> TokenStream {
        let (Some(events), Some(event), Some(_)) = (
            self.inner
                .events
                .as_ref()
                .filter(|_| self.inner.takes_events()),
            &self.cx.types.event,
            self.cx.chart.header.can_send,
        ) else {
            return TokenStream::new();
        };
        let (mapping, asked) = match events {
            InnerEvents::All(_) => (quote!(), quote!(__event)),
            InnerEvents::Arms(_) => (
                self.mapping(quote!(__event), quote!(return __rt::Verdict::NoRule), true),
                quote!(&__mapped),
            ),
        };
        let ty = &self.inner.ty;
        let context = self.context();
        let ask = quote_spanned!(self.events_span()=> __rt::asked::<#ty>(<#ty>::__can_send_inside(__rt::started_mut(__inner), #context, #asked)));
        let extra = Extra::giving(quote!(__rt::Verdict)).with(quote!(__event), quote!(&#event));
        self.function(
            Function::AskInner(self.state),
            &extra,
            self.arm_codes(),
            quote!(#mapping #ask),
        )
    }
}

/// Prints one of the layout's `transition_notes`.
pub fn note_transition(cx: &Context, op: &Op) -> TokenStream {
    if *op == Op::NoteMove {
        return quote!(__call.agenda.has_moved = true);
    }
    let offers = only_if(
        cx.plan.layout.deferred > 0,
        || quote!(__core.deferred.note_transition();),
    );
    let turns = only_if(
        cx.chart.header.is_async(),
        || quote!(__core.turns.0.note_transition();),
    );
    quote!({ #offers #turns })
}
