//! `drive` and `step`, and the turns that both are made of.

mod firing;
mod laps;
mod sorting;
mod sources;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::machine::chart::Parameter;
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, Signature, only_if, signature};
use crate::machine::emit::dispatch::calls;
use crate::machine::emit::step::ops;
use crate::machine::generics;
use crate::machine::plan::{CallField, Drive, Function};

pub fn items(cx: &Context, drive: &Drive) -> TokenStream {
    let machine = cx.types.machine.implement(quote!());
    let core = cx.types.core.implement(quote!());
    let source_type = sources::result_type(drive);
    let methods = methods(cx);
    let turns = turns(cx, drive);
    let plumbing = [laps::functions(cx, drive), sorting::functions(cx, drive)];
    quote! {
        #source_type
        #[allow(dead_code)]
        #machine { #methods }
        #[allow(dead_code)]
        #core { #turns }
        #[allow(dead_code, unreachable_code, unreachable_patterns, unused_variables)]
        #core { #(#plumbing)* }
    }
}

/// The arguments of `update` that the caller gives.
fn given<'a>(cx: &Context<'a>) -> impl Iterator<Item = &'a Parameter> {
    let header = &cx.chart.header;
    header
        .update
        .iter()
        .filter(|parameter| Some(&parameter.name) != header.dt())
}

/// The parameters for the clock and the events, where the machine has use for them.
fn sources_of_turns(cx: &Context) -> (TokenStream, TokenStream) {
    let runtime = cx.runtime;
    let clock = cx
        .chart
        .header
        .dt()
        .map(|_| quote!(&mut impl #runtime::clock::Clock));
    let events = cx.types.event.as_ref().map(|event| {
        quote!(&mut (impl __rt::drive::Stream<Item = #event> + ::core::marker::Unpin + ?::core::marker::Sized))
    });
    let both = [(quote!(clock), clock), (quote!(events), events)].into_iter();
    both.filter_map(|(name, ty)| ty.map(|ty| (quote!(#name: #ty,), quote!(#name,))))
        .unzip()
}

fn signature(cx: &Context, given: &[Parameter]) -> Signature {
    let header = &cx.chart.header;
    Signature::new(
        &header.generics,
        &[],
        &[&header.context, given],
        cx.types.event.as_ref(),
    )
}

fn methods(cx: &Context) -> TokenStream {
    let visibility = &cx.chart.header.visibility;
    let runtime = cx.runtime;
    let core = &cx.types.core;
    let Signature {
        lifetimes,
        public,
        arguments,
        ..
    } = signature(cx, &Vec::from_iter(given(cx).cloned()));
    let (parameters, passed) = sources_of_turns(cx);
    let [drive, step] = [quote!(()), quote!(#runtime::Status)].map(|ending| {
        let output = calls::output(&cx.chart.header, ending.clone());
        quote! {
            #lifetimes(&mut self, #public #parameters) -> impl ::core::future::Future<Output = #output> {
                <#core>::turns::<#ending>(&mut self.core, #arguments #passed)
            }
        }
    });
    quote! {
        /// Runs the machine until it finishes, or until an error that no `on_error` takes. It can be called again.
        #[inline]
        #visibility fn drive #drive
        /// Runs one turn of `drive`: it waits, handles at most one thing, and updates.
        #[inline]
        #visibility fn step #step
    }
}

/// The function that takes one turn or all of them, as its output type says.
fn turns(cx: &Context, drive: &Drive) -> TokenStream {
    let core = &cx.types.core;
    // The code of `await` rules and `async` blocks is in this function, and must not see these names.
    let renamed = given(cx).enumerate().map(|(index, parameter)| Parameter {
        name: format_ident!("__given_{index}"),
        ..parameter.clone()
    });
    let renamed = Vec::from_iter(renamed);
    let header = &cx.chart.header;
    let user_parameters = signature(cx, &renamed).user_parameters;
    let types = header
        .context
        .iter()
        .chain(&renamed)
        .map(|parameter| &parameter.ty);
    let lifetimes = generics::free_lifetimes(&header.generics, types.chain(&cx.types.event));
    let (parameters, _) = sources_of_turns(cx);
    let output = calls::output(&cx.chart.header, quote!(__Ending));
    let open_events = only_if(
        cx.types.event.is_some(),
        || quote!(let mut events = __Some(events);),
    );
    let turn = turn(cx, drive, &renamed);
    quote! {
        #[allow(unreachable_code, clippy::too_many_lines)]
        fn turns<#(#lifetimes,)* __Ending: __rt::drive::Ending>(
            __core: &mut #core, #user_parameters #parameters
        ) -> impl ::core::future::Future<Output = #output> {
            #open_events
            async move { loop { #turn } }
        }
    }
}

fn turn(cx: &Context, drive: &Drive, renamed: &[Parameter]) -> TokenStream {
    let header = &cx.chart.header;
    let begin = calls::prepare_step(cx, Call::Update);
    let lap = laps::take(cx);
    let wait = wait(cx, drive);
    let chosen = firing::declare_chosen(cx, drive);
    let handle = firing::handle(cx, drive);
    let settle = ops::run_to_completion(cx);
    let call = &cx.types.call;
    let renewed = [CallField::Agenda, CallField::Visit]
        .into_iter()
        .filter(|field| cx.plan.layout.call.contains(field));
    let renew = renewed.map(|field| quote!(__call.#field = <#call>::EMPTY.#field;));
    let names = given(cx).map(|parameter| &parameter.name);
    let values = renamed.iter().map(signature::lent);
    let types = renamed
        .iter()
        .map(|parameter| generics::infer_impl_traits(&parameter.ty));
    let dt = header
        .dt()
        .map(|dt| quote!(let #dt = ::core::time::Duration::ZERO;));
    let update = cx.path(Function::Update);
    let arguments = &cx.with_update.arguments;
    let update = quote!({ #(let #names: #types = #values;)* #dt #update(#arguments) });
    let update = laps::await_update(cx, drive, update);
    let has_failed = only_if(header.error.is_some(), || quote!(|| __call.error.is_some()));
    let result = calls::result(
        cx,
        quote!(<__Ending as __rt::drive::Ending>::new(
            __core.top.leaves.status()
        )),
    );
    quote! {
        __rt::drive::yield_now().await;
        #begin
        #lap
        if __core.turns.is_at_rest() && __core.top.leaves.is_running() {
            #chosen
            let __woke = { #wait };
            #lap
            '__handling: {
                #handle
                if __core.turns.take_transition() { #lap }
                #settle
            }
            #(#renew)*
        }
        if __core.turns.take_transition() { #lap }
        #update
        __core.turns.end_update();
        #lap
        if <__Ending as __rt::drive::Ending>::IS_ONE_TURN || __core.top.leaves.is_halted() #has_failed {
            break #result;
        }
    }
}

/// Statements that end in what has woken the machine. All that waited is dropped with them.
fn wait(cx: &Context, drive: &Drive) -> TokenStream {
    let alarm = laps::alarm(cx, drive);
    let block = sorting::find_waiting_block(cx, drive);
    let sources = sources::future(cx, drive);
    let events = sorting::poll_event(cx, drive);
    quote! {
        #block
        let __order = __core.turns.begin_wait();
        let (__sleep, __is_due) = #alarm;
        let __sleep = __rt::drive::pin!(__sleep);
        let __woke = __rt::drive::wait(&__order, __rt::drive::pin!(#sources), #events, __sleep, __is_due).await;
        __core.turns.end_wait(&__order);
        __woke
    }
}
