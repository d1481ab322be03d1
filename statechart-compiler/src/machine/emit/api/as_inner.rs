//! The hidden methods through which an outer machine calls this one.
//!
//! They take the context and their arguments as tuples, so that a wrong count is reported without their names.

use proc_macro2::TokenStream;
use quote::quote;

use super::{can_send, traits};
use crate::machine::chart::Parameter;
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, hooks};
use crate::machine::emit::dispatch::calls;
use crate::machine::emit::step::ops;
use crate::machine::plan::Function;

pub fn inside(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let unpack = |tuple: TokenStream, list: &[Parameter]| {
        let names = list.iter().map(|parameter| &parameter.name);
        quote!(let (#(#names,)*) = #tuple;)
    };
    let error = if header.error.is_some() {
        quote!(__call.error.take())
    } else {
        quote!(__rt::NoError)
    };
    let settle = ops::run_to_completion(cx);
    let begin = |machine, kind| calls::begin_call(cx, machine, kind, hooks::origin(cx));
    let end = hooks::end_call(cx);
    // `run` leaves its result in `__value`.
    let watched = |kind, run: TokenStream| {
        let begin = begin(quote!(__watch.inner), kind);
        quote! {
            let __watch = __rt::PanicWatch { inner: self, outer: __outer };
            #begin
            let __was_running = __core.top.leaves.is_running();
            #run
            let __called = __rt::Called { value: __value, error: #error, has_ended: __was_running && __core.top.leaves.is_halted() };
            #end
            ::core::mem::forget(__watch);
            __called
        }
    };
    let start = {
        let arguments = unpack(
            quote!(__arguments),
            header.new.as_deref().unwrap_or_default(),
        );
        let start = calls::start(cx, quote!(0), hooks::origin(cx));
        quote!(#arguments #start #end __rt::Called { has_ended: __machine.core.top.leaves.is_halted(), error: #error, value: __machine })
    };
    let update = {
        let arguments = unpack(quote!(__arguments), &header.update);
        let update = cx.call(Function::Update, quote!());
        watched(Call::Update, quote!(#arguments let __value = #update;))
    };
    let send = cx
        .types
        .event
        .as_ref()
        .map_or(quote!(match __event {}), |_| {
            let offer = calls::offer(cx, quote!(__event));
            watched(Call::Other, quote!(let __value = #offer; #settle))
        });
    let stop = {
        let begin = begin(quote!(self), Call::Other);
        let stop = cx.run(Function::Stop);
        quote!(#begin #stop #settle __rt::Called { value: (), error: #error, has_ended: false })
    };
    let visibility = &header.visibility;
    let context = unpack(quote!(__context), &header.context);
    let heads = traits::hidden_methods(header, cx.runtime)
        .into_iter()
        .map(|method| method.head());
    let methods = heads.zip([
        start,
        update,
        send,
        stop,
        can_send::verdict(cx, quote!(__event)),
    ]);
    let methods = methods
        .map(|(head, body)| quote!(#[doc(hidden)] #[inline] #visibility #head { #context #body }));
    let inherent = cx.types.machine.implement(quote!());
    let marker = cx.types.machine.implement(quote!(__rt::CanBeInner for));
    quote!(#[doc(hidden)] #marker {} #[allow(dead_code, unused_variables, clippy::let_unit_value, clippy::type_complexity)] #inherent { #(#methods)* })
}
