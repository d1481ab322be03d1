//! The hidden methods through which an outer machine calls this one.
//!
//! They take the context and their arguments as tuples, so that a wrong count is reported without their names.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{can_send, traits};
use crate::machine::chart::{Body, Header, InnerMachine, Parameter};
use crate::machine::emit::base::hooks::Call;
use crate::machine::emit::base::{Context, around, hooks, only_if, types};
use crate::machine::emit::dispatch::{calls, time, update};
use crate::machine::emit::step::{loading, ops};
use crate::machine::emit::storage::{access, clocks};
use crate::machine::plan::{CallField, CoreField, Function};

/// Start, update, send, cover, stop, hand over, and the question of `can_send`.
pub fn hidden_methods(header: &Header, runtime: &TokenStream) -> Vec<traits::Method> {
    let private = quote!(#runtime::__private);
    let event_type = types::event_type(header);
    let event = event_type
        .as_ref()
        .map_or(quote!(#private::NoEvents), |ty| quote!(#ty));
    let error = header.error.as_ref().map_or(
        quote!(#private::NoError),
        |ty| quote!(::core::option::Option<#ty>),
    );
    let tuple = |name: TokenStream, list: &[Parameter]| {
        let types = list.iter().map(|parameter| &parameter.ty);
        (name, quote!((#(#types,)*)))
    };
    let context = tuple(quote!(__context), &header.context);
    let origin = (quote!(__origin), quote!(#private::Origin));
    let leaves = (quote!(__outer), quote!(&mut dyn #private::Halt));
    let method = |name: &str, more: &[Parameter], own: Vec<_>, value| traits::Method {
        attributes: quote!(#[doc(hidden)]),
        name: format_ident!("__{name}_inside"),
        lifetimes: traits::lifetimes(
            header,
            more,
            event_type
                .as_ref()
                .filter(|_| matches!(name, "send" | "can_send" | "hand_over")),
        ),
        receiver: only_if(name != "start", || quote!(&mut self,)),
        parameters: [vec![context.clone()], own, vec![origin.clone()]].concat(),
        output: quote!(#private::Called<#value, #error>),
    };
    let new = header.new.as_deref().unwrap_or_default();
    let (name, arguments) = tuple(quote!(__arguments), &header.update);
    let mark = header
        .clock
        .as_ref()
        .map_or(quote!(()), |_| quote!(#private::Clock));
    let own = vec![
        (
            name,
            quote!((#arguments, ::core::marker::PhantomData<#mark>)),
        ),
        (quote!(__piece), quote!(#private::Piece)),
        leaves.clone(),
    ];
    let update = method("update", &header.update, own, quote!(()));
    let sent = vec![
        (quote!(__event), event.clone()),
        (quote!(__room), quote!(#private::Room)),
        leaves.clone(),
    ];
    let without_context = |name, parameters, output| traits::Method {
        parameters,
        output,
        ..method(name, &[], Vec::new(), quote!())
    };
    let asked = vec![context.clone(), (quote!(__event), quote!(&#event))];
    let answer = header
        .can_send
        .map_or(quote!(NotAsked), |_| quote!(Verdict));
    vec![
        method(
            "start",
            new,
            vec![tuple(quote!(__arguments), new)],
            quote!(Self),
        ),
        update,
        method("send", &[], sent, quote!(#private::Reply<#event>)),
        method(
            "cover",
            &[],
            vec![(quote!(__notice), quote!(#private::Notice)), leaves],
            quote!(()),
        ),
        method("stop", &[], Vec::new(), quote!(())),
        without_context(
            "hand_over",
            vec![(
                quote!(__to),
                quote!(&mut dyn ::core::ops::FnMut(#event, #private::Expiry, #private::Room)),
            )],
            quote!(()),
        ),
        without_context("can_send", asked, quote!(#private::#answer)),
    ]
}

pub fn inside(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let layout = &cx.plan.layout;
    let unpack = |tuple: TokenStream, list: &[Parameter]| {
        let names = list.iter().map(|parameter| &parameter.name);
        quote!(let (#(#names,)*) = #tuple;)
    };
    let context = unpack(quote!(__context), &header.context);
    let error = if header.error.is_some() {
        quote!(__call.error.take())
    } else {
        quote!(__rt::NoError)
    };
    let with_agenda = |tokens: TokenStream| only_if(layout.settles(), || tokens);
    let settle = ops::run_to_completion(cx);
    let end = hooks::end_call(cx);
    // `run` leaves its result in `__value`, and may note a transition in `__has_moved`.
    let step = |machine: TokenStream, kind, run: TokenStream| {
        let repay = only_if(
            layout.carries_time && kind != Call::Piece,
            || quote!(__rt::Sealed::__pass_time(&mut *#machine, __rt::Lap::exact(__rt::Nanos::ZERO));),
        );
        let begin = calls::begin_call(cx, machine, kind, hooks::origin(cx));
        let mark = with_agenda(quote!(__call.agenda.is_inner = true;));
        let noted = with_agenda(quote!(|| __call.agenda.has_moved));
        quote! {
            #repay #begin #mark
            let (__was_running, __has_moved) = (__core.top.leaves.is_running(), false);
            #run
            let __has_ended = __was_running && __core.top.leaves.is_halted();
            let __called = __rt::Called { value: __value, error: #error, has_ended: __has_ended, has_moved: __has_moved #noted };
            #end
        }
    };
    let wake = access::has_any_leftovers(cx).map(|_| calls::wake(cx));
    let watched = |kind, run: TokenStream| {
        let step = step(quote!(__watch.inner), kind, run);
        quote!(#context let __watch = __rt::PanicWatch { inner: self, outer: __outer }; #step ::core::mem::forget(__watch); __called)
    };
    let start = {
        let arguments = unpack(
            quote!(__arguments),
            header.new.as_deref().unwrap_or_default(),
        );
        let start = calls::start(cx, quote!(0), hooks::origin(cx));
        quote! {
            #context #arguments #start #end
            __rt::Called { has_ended: __machine.core.top.leaves.is_halted(), has_moved: false, error: #error, value: __machine }
        }
    };
    let update = {
        let arguments = unpack(quote!(__arguments.0), &header.update);
        let passed = clocks::passed(cx);
        let update = update::call(cx);
        watched(
            Call::Piece,
            quote!(#wake #arguments let __piece = __piece.inside(#passed); let (__value, __has_moved) = ((), #update);),
        )
    };
    let send = cx
        .types
        .event
        .as_ref()
        .map_or(quote!(match __event {}), |_| {
            let offer = calls::offer(cx, quote!(__event));

            let room = with_agenda(quote!(__call.agenda.room = __room;));
            // The outer machine may yet withdraw an event that was kept, so no `always` rule is to offer it meanwhile.
            let after = with_agenda(quote! {
                __call.agenda.room = __rt::Room::Queue;
                if let __rt::Reply::Kept = __value { __call.agenda.rest_always(); }
            });
            watched(
                Call::Other,
                quote! {
                    #wake #room
                    let __value = #offer;
                    let __has_moved = ::core::matches!(__value, __rt::Reply::Handled(true));
                    #after #settle
                },
            )
        });
    let [pause, resume] = [Function::Pause, Function::Resume].map(|function| cx.run(function));
    // A covered state is offered no error, and its `always` rules wait.
    let rest = with_agenda(quote!(__call.agenda.rest_always();));
    let pass_on = only_if(
        layout.catches_errors(),
        || quote!(let __untaken = __call.failure.begin_offer().map(|it| it.0); __call.failure.end_offer(__untaken, &mut __call.error);),
    );
    let hold = only_if(
        layout.call.contains(&CallField::HoldsChanges),
        || quote!(__call.holds_changes = true;),
    );
    let changes = loading::run_changes(cx);
    let of_load = access::is_loading(cx).map_or(quote!(_ => { #rest }), |is_loading| {
        let (loads, inner) = (loading::run_loads(cx), loading::run_inner_changes(cx));
        quote! {
            __rt::Notice::Loaded => { #hold #loads #rest }
            __rt::Notice::Changed => { if #is_loading { #changes } else { #rest } #inner }
        }
    });
    let cover = watched(
        Call::Other,
        quote!(let __value = match __notice {
        _ if !__was_running => {}
        __rt::Notice::Woken => { #wake #rest }
        __rt::Notice::Covered => { #hold #pause #pass_on #rest }
        __rt::Notice::Uncovered => { #resume #changes }
        #of_load
    }; #settle),
    );
    let (load, stop) = (loading::before_stop(cx), cx.call(Function::Stop, true));
    let stop = step(
        quote!(self),
        Call::Other,
        quote!(#load let __value = #stop; #settle),
    );
    let stop = quote!(#context #stop __called);
    let hand_over = only_if(
        layout.deferred > 0,
        || quote!(self.core.deferred.drain(__to);),
    );
    let ask = can_send::verdict(cx, quote!(__event));
    let heads = hidden_methods(header, cx.runtime)
        .into_iter()
        .map(|method| method.head());
    let visibility = &header.visibility;
    let bodies = [start, update, send, cover, stop, hand_over].into_iter();
    let methods = heads.zip(bodies.chain(header.can_send.map(|_| quote!(#context #ask))));
    let methods =
        methods.map(|(head, body)| quote!(#[doc(hidden)] #[inline] #visibility #head { #body }));
    let inherent = cx.types.machine.implement(quote!());
    quote!(#[allow(dead_code, unused_variables, clippy::let_unit_value, clippy::type_complexity, clippy::unused_unit)] #inherent { #(#methods)* })
}

/// What an outer machine reaches without the context: the runtime's `Sealed` and `HasFacts`.
pub fn sealed(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    let deadline = time::next_deadline(cx, quote!(__has_expiry));
    let [hold_back, less_owed] = [
        quote!(let __Some(__lap) = __lap.for_carrier(&mut __core.owed.0) else { return };),
        quote!(.less(__core.owed.0)),
    ]
    .map(|tokens| only_if(layout.carries_time, || tokens));
    // An event that expires is the only step that time alone can cause.
    let traced = only_if(layout.has_expiry, || {
        hooks::begin_call(cx, Call::Other, None)
    });
    let pass = cx.call(Function::PassTime, quote!(__lap));
    let of_inner = only_if(layout.core.contains(&CoreField::Keepers), || {
        let withdraw = cx.call(Function::Withdraw, quote!());
        quote!(if let __Some(__expiry) = #withdraw { return __expiry; })
    });
    let deferred = match layout.deferred {
        0 => quote!(__rt::Expiry::None),
        _ => quote!(__core.deferred.drop_last()),
    };
    let held = access::held(cx);
    let is_loaded = access::is_loading(cx).map(|is_loading| quote!(#[inline] fn __is_loading(&self) -> bool { let __core = &self.core; #is_loading }));
    let has_leftovers = access::has_any_leftovers(cx).map(|has_any| quote!(#[inline] fn __has_leftovers(&self) -> bool { let __core = &self.core; __core.top.leaves.is_running() && (#has_any) }));
    let sealed = cx.types.machine.implement(quote!(__rt::Sealed for));
    let has_facts = cx.types.machine.implement(quote!(__rt::HasFacts for));
    let facts = facts(cx);
    #[cfg(feature = "explore")]
    let explored = only_if(cx.plan.listeners.trace, || {
        crate::machine::emit::explore::methods(cx)
    });
    #[cfg(not(feature = "explore"))]
    let explored = TokenStream::new();
    quote! {
        #[doc(hidden)] #[allow(unused_variables, clippy::let_unit_value)]
        #sealed {
            type Facts = Self;
            #is_loaded
            #has_leftovers
            #explored
            #[inline] fn __deadline(&self, __has_expiry: bool) -> __rt::Nanos { let __core = &self.core; #deadline #less_owed }
            #[inline] fn __pass_time(&mut self, __lap: __rt::Lap) { let __core = &mut self.core; #hold_back if __core.top.leaves.is_running() { #traced #pass; } }
            #[inline] fn __withdraw(&mut self) -> __rt::Expiry { let __core = &mut self.core; #of_inner #deferred }
            #[inline] fn __held(&mut self, __is_to_drop: bool) -> __Option<usize> { let __core = &mut self.core; #held }
        }
        #[doc(hidden)] #has_facts { const FACTS: __rt::Facts = #facts; }
    }
}

fn facts(cx: &Context) -> TokenStream {
    let Context { chart, .. } = cx;
    let header = &chart.header;
    let dt = header
        .update
        .iter()
        .position(|it| Some(&it.name) == header.dt())
        .map_or(quote!(__None), |index| quote!(__Some(#index)));
    let of_inner = |inner: &InnerMachine| {
        let ty = &inner.ty;
        quote_spanned!(around(ty.span())=> __rt::facts::<#ty>())
    };
    let scaling = chart
        .inner_machines()
        .map(|(_, inner)| [clocks::is_scaled(cx, inner), of_inner(inner)])
        .map(|[is_scaled, facts]| quote!(#is_scaled | #facts.scales_time));
    let keeping = Vec::from_iter(
        chart
            .inner_machines()
            .filter(|(_, inner)| inner.takes_all_events())
            .map(|(_, inner)| of_inner(inner)),
    );
    let mut expiries = chart.rules.iter().flat_map(|rule| &rule.expiry);
    let defers_for_time = expiries.any(|time| !time.in_frames);
    let defers = chart
        .rules
        .iter()
        .any(|rule| matches!(rule.body, Body::Defer));
    let has_events = header.events.is_some();
    let views = header
        .views
        .iter()
        .map(|view| view.name.unraw().to_string());
    #[cfg(feature = "explore")]
    let time_use = only_if(cx.plan.listeners.trace, || {
        crate::machine::emit::explore::time_use(cx)
    });
    #[cfg(not(feature = "explore"))]
    let time_use = TokenStream::new();
    quote!(__rt::Facts {
        #time_use
        dt: #dt, scales_time: false #(| #scaling)*, has_events: #has_events, keeps_events: #defers #(| #keeping.keeps_events)*, views: &[#(#views),*],
        keeps_for_time: #defers_for_time #(| #keeping.keeps_for_time)*,
    })
}
