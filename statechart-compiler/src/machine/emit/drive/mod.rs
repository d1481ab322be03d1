//! `drive` and `step`, and the turns that both are made of.

mod firing;

mod sorting;
mod sources;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::machine::chart::Parameter;
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, Signature, hooks, only_if, signature};
use crate::machine::emit::dispatch::{calls, time};
use crate::machine::emit::step::{ops, selection};
use crate::machine::generics;
use crate::machine::plan::{Drive, Function};

pub fn items(cx: &Context, drive: &Drive) -> TokenStream {
    let machine = cx.types.machine.implement(quote!());
    let core = cx.types.core.implement(quote!());
    let methods = methods(cx);
    let turns = turns(cx, drive);
    let plumbing = [firing::functions(cx, drive), sorting::functions(cx, drive)];
    quote! {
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

/// What an event of the type `E<'a, T>` would imply as a parameter, and does not as a stream's item.
fn event_bounds(cx: &Context) -> TokenStream {
    let generics = &cx.chart.header.generics;
    let event = &cx.types.event;
    let lifetimes = generics::free_lifetimes(generics, event.iter());
    let named = generics::used_by(generics, event);
    let bounds = named
        .type_params()
        .flat_map(|ty| lifetimes.iter().map(|lifetime| (&ty.ident, lifetime)))
        .map(|(ty, lifetime)| quote!(#ty: #lifetime,));
    quote!(where #(#bounds)*)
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
    let output = calls::output(&cx.chart.header, quote!(#runtime::Status));
    let bounds = event_bounds(cx);
    let [drive, step] = [false, true].map(|is_one_turn| quote! {
        #lifetimes(&mut self, #public #parameters) -> impl ::core::future::Future<Output = #output> #bounds {
            <#core>::turns(&mut self.core, #arguments #passed #is_one_turn)
        }
    });
    quote! {
        /// Runs the machine until it finishes, nothing can wake it, or an error comes that no `on_error` takes. It can be called again.
        #[inline]
        #visibility fn drive #drive
        /// Runs one turn of `drive`: it waits, handles at most one thing, and updates.
        #[inline]
        #visibility fn step #step
    }
}

/// The function that takes one turn or all of them.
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
    let runtime = cx.runtime;
    let output = calls::output(&cx.chart.header, quote!(#runtime::Status));
    let open_events = only_if(
        cx.types.event.is_some(),
        || quote!(let mut events = __Some(events);),
    );
    let no_clock = only_if(
        header.dt().is_none(),
        || quote!(let clock = &mut __rt::drive::StillClock;),
    );
    let call = calls::declare_call(cx);
    let turn = turn(cx, drive, &renamed);
    let bounds = event_bounds(cx);
    let body = quote! {
        #open_events
        let mut __sleep = __rt::drive::pin!(__None);
        let mut __is_first = true;
        #call
        '__turns: loop { #turn }
    };
    let body = calls::guarded(cx, quote!(__rt::drive::Stopwatch::new(clock)), body);
    quote! {
        #[allow(unreachable_code, clippy::too_many_lines)]
        fn turns<#(#lifetimes),*>(__core: &mut #core, #user_parameters #parameters __is_one_turn: bool) -> impl ::core::future::Future<Output = #output> #bounds {
            async move { #no_clock #body }
        }
    }
}

fn turn(cx: &Context, drive: &Drive, renamed: &[Parameter]) -> TokenStream {
    let header = &cx.chart.header;
    let begin = hooks::begin_call(cx, Call::Update, None);
    let prepare = [calls::report_interruption(cx), calls::wake(cx)];
    let lap = only_if(cx.plan.layout.laps, || cx.run(Function::Lap));
    let lap_after_blocks = only_if(drive.awaits_in_steps, || lap.clone());
    let wait = wait(cx, drive);
    let handle = firing::handle(cx, drive);
    let settle = ops::run_to_completion(cx);
    let renew = ops::renew_call(cx);
    let names = given(cx).map(|parameter| &parameter.name);
    let values = renamed.iter().map(signature::lent);
    let types = renamed
        .iter()
        .map(|parameter| generics::infer_impl_traits(&parameter.ty));
    let dt = header
        .dt()
        .map(|dt| quote!(let #dt = ::core::time::Duration::ZERO;));
    let update = cx.call(Function::Update, quote!());
    let has_failed = only_if(header.error.is_some(), || quote!(|| __call.error.is_some()));
    let result = calls::result(cx, quote!(__core.top.leaves.status()));
    let go = &cx.types.go;
    let core = &cx.types.core;
    let report = selection::report_fault(cx, quote!(__core.top.leaves.leaf(0)));
    quote! {
        if __core.turns.0.is_to_yield() { __rt::drive::yield_now().await; }
        #begin #renew
        if ::core::mem::take(&mut __is_first) { #lap #(#prepare)* }
        if __core.turns.0.is_to_poll() && __core.top.leaves.is_running() {
            #[allow(unused_mut)] let mut __chosen: __Option<#go> = __None;
            let __woke = { #wait };
            #lap
            // After the alarm, what an `async` block has raised waits for the timer to leave its state.
            '__handling: {
                match __woke {
                    #handle
                    __rt::drive::Woke::Never => {
                        __core.turns.0.give_up_wait();
                        let __Some(__limit) = <#core>::held(__core, true) else { break '__turns #result };
                        let __fault = __rt::queue_full(__limit);
                        #report;
                    }
                    _ => break '__handling,
                }
                #settle #renew #lap_after_blocks
            }
        }
        __core.turns.0.begin_update();
        {
            #(let #names: #types = #values;)* #dt
            let __piece = __rt::Piece::of_turn(__clock.resolution());
            #update;
        }
        __core.turns.0.end_update();
        if __is_one_turn || __core.top.leaves.is_halted() #has_failed { break #result; }
    }
}

/// Statements that end in what has woken the machine. All that waited is dropped with them.
fn wait(cx: &Context, drive: &Drive) -> TokenStream {
    let core = &cx.types.core;
    let block = sorting::find_waiting_block(cx, drive);
    let is_awaiting = drive.is_awaiting.iter();
    let slots = 0..cx.plan.layout.regions;
    let has_rules = match drive.is_awaiting.contains(&true) {
        _ if drive.is_always_awaiting => quote!(|| true),
        true => {
            quote!(|| { let __table = const { &[#(#is_awaiting),*] }; #(__table[__leaves.leaf(#slots)])||* })
        }
        false => quote!(),
    };
    // To wake for an expiry would drop the futures, which only making room is worth, and a block is never.
    let deadline = time::next_deadline(cx, quote!(!__has_sources || __is_held && __block == 0));
    let sources = sources::future(cx, drive);
    let events = sorting::poll_event(cx, drive);
    let has_expiry = cx.plan.layout.has_expiry;
    quote! {
        #block
        let __leaves = __core.top.leaves;
        let __has_sources = __block != 0 #has_rules;
        let __is_held = <#core>::held(__core, false).is_some();
        // Where an `async` block waits, an update has nothing to do before a deadline.
        let __deadline = if __block == 0 && __core.turns.0.is_restless() { __rt::Nanos::ZERO } else { #deadline };
        let __awaited = __rt::drive::Awaited { deadline: __deadline, has_sources: __has_sources, is_patient: __is_one_turn && !__is_held };
        let __order = &<__rt::drive::Order as ::core::default::Default>::default();
        __rt::drive::wait::<#has_expiry, _, _, _>(&mut __core.turns.0, __order, __awaited, __rt::drive::pin!(#sources), #events, __clock, __sleep.as_mut()).await
    }
}
