//! Entering and exiting states, and the walks over many that are only known at run time.

use proc_macro2::TokenStream;
use quote::quote;

use super::{loading, ops};
use crate::machine::chart::{ROOT, StateId};
use crate::machine::emit::base::hooks::running::Block;
use crate::machine::emit::base::{Context, Extra, hooks, names, only_if};
use crate::machine::emit::storage::access;
use crate::machine::emit::user_code::blocks;
use crate::machine::plan::{BlockKind, CoreField, ExitWalk, Function, LayerField, Memo};

pub fn functions(cx: &Context) -> TokenStream {
    let listed = cx.plan.procedures.listed.iter().map(|(function, ops)| {
        let mut extra = Extra::default();
        if let Function::Enter(state) = *function {
            for (index, parameter) in cx.chart.states[state].parameters().enumerate() {
                extra = extra.with(names::argument(index), &parameter.ty);
            }
        }
        cx.define(*function, &extra, ops::print(cx, ops))
    });
    let wake = TokenStream::from_iter([
        wake(cx),
        way_back(cx),
        pause_and_resume(cx),
        loading::functions(cx),
    ]);
    let stack = only_if(cx.plan.layout.layers.is_some(), || stack(cx));
    let histories = cx
        .chart
        .histories
        .enumerate()
        .filter(|_| cx.chart.header.is_async());
    let recalls = histories.map(|(id, history)| descend(cx, Function::Recall(id), history.parent));
    listed
        .chain(recalls)
        .chain([
            exit_below(cx),
            descend(cx, Function::Descend, ROOT),
            wake,
            stop(cx),
            stack,
        ])
        .collect()
}

fn exit_below(cx: &Context) -> TokenStream {
    let exits = match &cx.plan.procedures.exit_walk {
        ExitWalk::Tests(exits) => {
            let states = exits.iter().map(|(state, _)| state);
            let calls = exits.iter().map(|&(_, function)| cx.run(function));
            quote!(#(if __leaves.is_active_below(__top, #states) { #calls })*)
        }
        ExitWalk::Table => {
            let exit = cx.call_state(
                |state| {
                    cx.plan
                        .lifecycle
                        .exit_function(state)
                        .filter(|_| state != ROOT)
                },
                &Extra::default(),
            );
            match cx.chart.header.is_async() {
                true => quote!(for __state in __rt::Ascent::new(__leaves, __top) { #exit }),
                false => quote!(__leaves.innermost_first(__top, |__state| { #exit });),
            }
        }
    };
    let extra = Extra::default().with(quote!(__top), quote!(usize));
    cx.define(
        Function::ExitBelow,
        &extra,
        quote!(let __leaves = __core.top.leaves; #exits),
    )
}

/// Enters the states from below `__top` down to `__targets`, which are below `outer`. None of them has
/// parameters.
fn descend(cx: &Context, function: Function, outer: StateId) -> TokenStream {
    let chart = cx.chart;
    let is_below = |state| state != outer && chart.contains(outer, state);
    let can_enter = |state| is_below(state) && !chart.states[state].has_parameters();
    let enter = cx.call_state(
        |state| {
            cx.plan
                .lifecycle
                .entry_function(state)
                .filter(|_| can_enter(state))
        },
        &Extra::default(),
    );
    let default = cx.call_state(
        |state| (is_below(state) && !chart.is_leaf(state)).then_some(Function::Default(state)),
        &Extra::default(),
    );
    let body = quote! {
        for __step in __rt::Descents::<__State>::new(__top, __targets) { match __step {
            __rt::Descent::Enter(__state) => {
                if <__State as __rt::Shape>::is_leaf(__state) { __core.top.leaves.place(__state); }
                #enter
            }
            __rt::Descent::Default(__state) => { #default }
        } }
    };
    let extra = Extra::default()
        .with(quote!(__top), quote!(usize))
        .with(quote!(__targets), quote!(&[usize]));
    cx.define(function, &extra, body)
}

fn wake(cx: &Context) -> TokenStream {
    let start = only_if(cx.chart.header.new.is_none(), || {
        let start = cx.call(Function::Start, quote!(0));
        quote!(if __core.top.leaves.is_unstarted() { #start; } else)
    });
    let take_up = only_if(
        cx.plan.layout.core.contains(&CoreField::Dones),
        || quote!(__call.agenda.take_up(&__core.dones);),
    );
    let take_up = loading::take_up(cx, &take_up);
    let inner = cx.chart.inner_machines().map(|(state, _)| {
        let has_leftovers = access::has_inner_leftovers(cx, state);
        let wake = cx.call(Function::CoverInner(state), quote!(__rt::Notice::Woken));
        quote!(if #has_leftovers { #wake; })
    });
    let settle = ops::run_to_completion(cx);
    let renew = ops::renew_call(cx);
    cx.procedure(Function::Wake, quote!(#start if __core.top.leaves.is_halted() { return; } else { #take_up #(#inner)* } #settle #renew))
}

fn way_back(cx: &Context) -> TokenStream {
    let backs = cx.plan.procedures.backs.iter().map(|(&state, (outer, _))| {
        let memory = names::memo(state, Memo::Back);
        quote!((#state, &[#(#outer),*], #memory))
    });
    let extra = Extra::giving(quote!(__Option<__rt::Memory<__State, 1>>))
        .with(quote!(__state), quote!(usize));
    only_if(!cx.plan.procedures.backs.is_empty(), || {
        cx.define(
            Function::WayBack,
            &extra,
            quote!(__call.trail.back(__state, [#(#backs),*])),
        )
    })
}

fn stop(cx: &Context) -> TokenStream {
    let covered = only_if(cx.plan.layout.layers.is_some(), || {
        let exit = cx.run(Function::ExitCovered);
        let clear = hooks::clear(cx);
        quote!(#exit #clear __core.covered.0.clear();)
    });
    let root = ops::print(cx, cx.plan.lifecycle.exits.get(&ROOT).into_iter().flatten());
    let finish = cx.procedure(Function::Finish, quote!(#covered #root));
    let exit = cx.call(Function::ExitBelow, ROOT);
    let clear = ops::print(cx, &cx.plan.procedures.clear);
    let call_finish = cx.run(Function::Finish);
    let stop = quote! {
        let __was_running = __core.top.leaves.is_running();
        __core.top.leaves.halt();
        if __was_running {
            #exit;
            if !__is_inner { #clear }
            #call_finish
            if __is_inner { __core.top.leaves.keep_data(); }
        }
    };
    let extra = Extra::default().with(quote!(__is_inner), quote!(bool));
    TokenStream::from_iter([finish, cx.define(Function::Stop, &extra, stop)])
}

/// Any machine may be covered, with the state that holds it.
fn pause_and_resume(cx: &Context) -> TokenStream {
    let tell = |state: StateId, kind: BlockKind, notice: TokenStream| {
        let own = kind.of(&cx.chart.states[state]);
        let inner = cx.chart.states[state].inner.as_ref();
        let mut calls = [
            inner.map(|_| cx.call(Function::CoverInner(state), quote!(__rt::Notice::#notice))),
            own.map(|_| cx.call(Function::Block(kind, state), quote!())),
        ];
        if kind == BlockKind::Resume {
            calls.reverse();
        }
        let calls = Vec::from_iter(calls.into_iter().flatten());
        only_if(
            !calls.is_empty(),
            || quote!(if __core.top.leaves.is_active(#state) { #(#calls;)* }),
        )
    };
    let inward = || cx.chart.state_ids();
    let pause = (inward().rev()).map(|state| tell(state, BlockKind::Pause, quote!(Covered)));
    let resume = inward().map(|state| tell(state, BlockKind::Resume, quote!(Uncovered)));
    TokenStream::from_iter([
        cx.procedure(Function::Pause, pause.collect()),
        cx.procedure(Function::Resume, resume.collect()),
    ])
}

fn stack(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    let layer = &cx.types.layer;

    let exit = cx.call(Function::ExitBelow, ROOT);
    let with_dones =
        |tokens: TokenStream| only_if(layout.layer.contains(&LayerField::PendingDones), || tokens);
    let set_aside =
        with_dones(quote!(__call.agenda.cover(&mut __core.top.pending_dones, &mut __core.dones);));
    let take_up = with_dones(
        quote!(__call.agenda.uncover(&mut __core.top.pending_dones, &mut __core.dones);),
    );
    let discard = with_dones(quote!(__core.top.pending_dones.clear();));
    let forget = only_if(
        layout.has_on_changed(),
        || quote!(__core.top.changes = __rt::StateSet::EMPTY;),
    );
    let floor = only_if(
        layout.layer.contains(&LayerField::Floor),
        || quote!(__core.top.floor = __core.deferred.count() as u16;),
    );
    let [push, pop, clear] = [hooks::push, hooks::pop, hooks::clear].map(|hook| hook(cx));
    let onset = only_if(
        layout.layer.contains(&LayerField::Onset),
        || quote!(__core.top.onset = __rt::Onset::NEW;),
    );
    let uncovering = |uncover: TokenStream| {
        if !(layout.laps && layout.has_expiry && layout.layer.contains(&LayerField::Floor)) {
            return uncover;
        }
        quote!(let __end = __core.top.floor; #uncover __core.deferred.resume_ageing(__core.top.floor..__end);)
    };
    // Until the new layer has a leaf, it shows the old one as the last.
    let cover = quote! {
        #push
        #set_aside
        let mut __fresh = <#layer>::empty();
        __fresh.leaves.place_first(__core.top.leaves.leaf(0));
        __core.covered.cover(&mut __core.top, __fresh);
        #floor
    };
    let exit_covered = quote! {
        for __index in ::core::iter::Iterator::rev(0..__core.covered.0.len()) {
            __core.covered.swap(__index, &mut __core.top);
            #exit;
            __core.covered.swap(__index, &mut __core.top);
        }
    };
    TokenStream::from_iter([
        cx.procedure(Function::ExitCovered, exit_covered),
        cx.procedure(Function::Cover, cover),
        cx.procedure(
            Function::Uncover,
            uncovering(quote!(#pop __core.covered.uncover(&mut __core.top); #take_up #onset)),
        ),
        cx.procedure(
            Function::UncoverAll,
            uncovering(
                quote!(#clear __core.covered.uncover_all(&mut __core.top); #discard #forget),
            ),
        ),
    ])
}

/// Enters the root, and then the state `__at`, or with 0 the initial one.
pub fn start_function(cx: &Context) -> TokenStream {
    let initial = cx.chart.states[ROOT].initial.as_ref();
    let awaits = cx.reach(Function::Start).awaits;
    let marked = |kind, code| Block::of_state(ROOT, kind).around(cx, awaits, code);
    let build = blocks::build(cx, ROOT).map(|build| marked("let", build));
    let enter = ops::print(
        cx,
        cx.plan.lifecycle.entries.get(&ROOT).into_iter().flatten(),
    );
    let locals = names::arguments(0..cx.chart.argument_list(initial).len());
    let arguments = blocks::default_arguments(cx, ROOT, initial)
        .map(|(_, values)| marked("initial", values))
        .map(|values| quote!(let (#locals) = { #values };));
    let by_default = ops::print(cx, &cx.plan.procedures.start);
    let descend = cx.call(Function::Descend, quote!(0, &[__at]));
    let body = quote! {
        __core.top.leaves.halt();
        { #build }
        #enter
        if __at == 0 { #arguments #by_default } else { #descend; }
        __core.top.leaves.commit();
    };
    let extra = Extra::default().with(quote!(__at), quote!(usize));
    blocks::user_function(cx, Function::Start, ROOT, &[], &extra, body)
}
