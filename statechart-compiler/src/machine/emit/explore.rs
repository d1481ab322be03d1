//! What the feature `explore` adds: a visit of the machine's clocks, and what its code does with time.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::machine::chart::{Code, Intrinsic, Node, ROOT, StateId, Trigger};
use crate::machine::derives;
use crate::machine::emit::base::names::local;
use crate::machine::emit::base::{Context, around, only_if};
use crate::machine::emit::dispatch::time::with_run;
use crate::machine::emit::storage::access::{self, Access};
use crate::machine::emit::storage::clocks;
use crate::machine::plan::{CoreField, LayerField, Memo, RecordField};

const FIND: Access = Access::Find { mutable: true };

/// The field of the runtime's `Facts`.
pub fn time_use(cx: &Context) -> TokenStream {
    let (chart, header) = (cx.chart, &cx.chart.header);
    let clock = header.clock_parameter().map(|parameter| &parameter.name);
    let is_just = |code: &Code, name: Option<&Ident>| {
        syn::parse2::<Ident>(code.written.clone()).is_ok_and(|it| Some(&it) == name)
    };
    let mut passed_on = Vec::new();
    let inner = Vec::from_iter(chart.inner_machines().map(|(_, inner)| {
        let update = inner.update.as_ref().map_or(&[][..], |it| &it.arguments);
        let [clocks, dts] =
            [(&inner.context[..], clock), (update, header.dt())].map(|(codes, name)| {
                let indexes =
                    Vec::from_iter((0..codes.len()).filter(|&index| is_just(&codes[index], name)));
                passed_on.extend(
                    indexes
                        .iter()
                        .map(|&index| std::ptr::from_ref(&codes[index])),
                );
                indexes
            });
        let ty = &inner.ty;
        let facts = quote_spanned!(around(ty.span())=> __rt::facts::<#ty>());
        quote!(.with_inner(#facts, &[#(#clocks),*], &[#(#dts),*]))
    }));
    let reads = |name: Option<&Ident>| {
        let mut codes = chart
            .codes()
            .filter(|&code| !passed_on.contains(&std::ptr::from_ref(code)));
        name.is_some_and(|name| codes.any(|code| code.mentions(name)))
    };
    let uses = |intrinsic| chart.codes().any(|code| code.uses(intrinsic));
    let mut times = chart
        .rules
        .iter()
        .filter_map(|rule| rule.time().or(rule.expiry.as_ref()));
    let polls = |trigger: &Trigger| matches!(trigger, Trigger::Execute | Trigger::When);
    let obstacles = [
        (reads(header.dt()), "reads `dt`"),
        (uses(Intrinsic::Elapsed), "reads `elapsed!()`"),
        (
            uses(Intrinsic::Frame) || times.any(|time| time.in_frames),
            "counts frames",
        ),
        (
            chart.rules.iter().any(|rule| polls(&rule.trigger)),
            "polls, with `when` or `execute`",
        ),
    ];
    let obstacle = obstacles
        .into_iter()
        .find_map(|(is_there, text)| is_there.then_some(text));
    let needs_updates = obstacle.is_some()
        || chart
            .rules
            .iter()
            .any(|rule| rule.is_updated() || rule.expiry.is_some());
    let obstacle = obstacle.map_or(quote!(__None), |text| quote!(__Some(#text)));
    let index = header
        .context
        .iter()
        .position(|it| Some(&it.name) == clock)
        .unwrap_or(0);
    let (has_clock, reads_clock) = (clock.is_some(), reads(clock));
    quote! {
        time_use: __rt::explore::TimeUse {
            needs_updates: #needs_updates, has_clock: #has_clock, clock: #index, reads_clock: #reads_clock, obstacle: #obstacle,
        } #(#inner)*,
    }
}

/// Methods of the runtime's `Sealed`. Only a machine that can be compared can be searched, so no other has a visit.
pub fn methods(cx: &Context) -> TokenStream {
    let (header, layout) = (&cx.chart.header, &cx.plan.layout);
    let reading = only_if(layout.core.contains(&CoreField::Reading), || {
        quote! {
            #[inline] fn __copy_reading(&mut self, __from: &Self) {
                if !self.core.top.leaves.is_unstarted() { self.core.reading.0.0 = __from.core.reading.0.0; }
            }
        }
    });
    let is_derived = |meta| derives::filter(meta, false, &mut |name| name == "PartialEq").is_some();
    if header.is_async() || !header.attributes.iter().any(|it| is_derived(&it.meta)) {
        return reading;
    }
    let states = layout.records.of.keys();
    let records = states.clone().map(|&state| record(cx, state));
    let covered = layout.layers.map_or(quote!(::core::iter::empty()), |_| {
        quote!(__core.covered.0.iter_mut())
    });
    let memos = forget_memos(cx);
    let histories = forget_histories(cx);
    let deferred = only_if(layout.has_expiry, || {
        let floor = access::floor(cx);
        quote!(__core.deferred.visit(#floor, __chart, __is_held, __visit);)
    });
    quote! {
        #reading
        #[inline] #[allow(unreachable_code, clippy::match_single_binding, clippy::redundant_closure_call)]
        fn __visit(&mut self, __is_held: bool, __visit: __rt::explore::Visitor<'_>) {
            let __core = &mut self.core;
            let __chart = __rt::trace::Observed::chart(__core);
            if !__core.top.leaves.is_running() { return __visit(__rt::explore::Part::State(__chart, __core.top.leaves.leaf(0), true)); }
            for (__layer, __is_top) in __rt::explore::layers(#covered, &mut __core.top) {
                let (__leaves, __is_still) = (__layer.leaves, __is_held || !__is_top);
                let mut __state = |__state: usize| -> __Option<()> {
                    __visit(__rt::explore::Part::State(__chart, __state, __is_still));
                    match __state { #(#states => { #records })* _ => {} }
                    __Some(())
                };
                __leaves.innermost_first(0, |__number| { __state(__number); });
                if __is_top { __state(0); }
                #memos
            }
            #histories #deferred
        }
    }
}

/// An inner machine comes last, since its states follow.
fn record(cx: &Context, state: StateId) -> TokenStream {
    let records = &cx.plan.layout.records;
    let is_clock = |field: &RecordField| {
        use RecordField::{Amount, Elapsed, Frames, Timer};
        matches!(field, Frames | Elapsed | Timer(_) | Amount(_))
    };
    let bind = access::bind_own(
        cx,
        state,
        records.fields(state).iter().copied().filter(is_clock),
        FIND,
    );
    let timers = |in_frames: bool| {
        let rules = cx.chart.rules_of(state);
        rules.filter(move |(_, rule)| rule.time().is_some_and(|time| time.in_frames == in_frames))
    };
    let counts = [
        (false, quote!(Elapsed), Intrinsic::Elapsed),
        (true, quote!(Frames), Intrinsic::Frame),
    ];
    let counts = counts.map(|(in_frames, part, intrinsic)| {
        let afters = timers(in_frames)
            .filter(|(_, rule)| matches!(rule.trigger, Trigger::After(_)))
            .map(|(id, _)| {
                let (amount, _) = clocks::amount(cx, id);
                let timer = local(state, RecordField::Timer(id));
                match records.has(state, RecordField::Timer(id)) {
                    true => quote!((*#timer, #amount)),
                    false => quote!((__rt::After::Waiting, #amount)),
                }
            });
        let now = local(state, RecordField::clock(in_frames));
        only_if(records.has(state, RecordField::clock(in_frames)), || {
            let is_read = cx
                .chart
                .codes()
                .any(|code| code.state == state && code.uses(intrinsic));
            quote!(__visit(__rt::explore::Part::#part(#now, &[#(#afters),*], #is_read));)
        })
    });
    let periods = timers(false)
        .filter(|(_, rule)| matches!(rule.trigger, Trigger::Every(_)))
        .map(|(id, _)| {
            let timer = local(state, RecordField::Timer(id));
            quote!(if !#timer.is_due { __visit(__rt::explore::Part::Left(&mut #timer.count, 0)); })
        });
    let run = cx.chart.run_of(state).zip(cx.runs.get(&state));
    let run = run.map(|(rule, run)| with_run(cx, state, rule, FIND, &run.visit));
    let inner = cx.chart.states[state].inner.as_ref().and_then(|inner| {
        let visit = |it| quote_spanned!(around(inner.ty.span())=> __rt::Sealed::__visit(#it.as_mut()?, __is_still, __visit););
        access::with_inner(cx, state, FIND, visit)
    });
    quote!({ #bind #(#counts)* #(#periods)* } #run #inner)
}

/// Empties what `__layer` remembers and will overwrite before it is read.
fn forget_memos(cx: &Context) -> TokenStream {
    let previous = cx.plan.layout.layer.iter().filter_map(|field| match field {
        LayerField::Memo(state, Memo::Previous) => {
            Some(quote!(if !__leaves.is_active(#state) { __layer.#field = __rt::Memory::EMPTY; }))
        }
        _ => None,
    });
    let backs = &cx.plan.procedures.backs;
    let each = backs.iter().map(|(&state, (outer, _))| {
        let (field, is_led_to) = (
            LayerField::Memo(state, Memo::Back),
            outer.iter().any(|&it| it != state),
        );
        quote!((#is_led_to || __leaves.is_active(#state), &[#(#outer),*], &mut __layer.#field))
    });
    let backs = only_if(
        !backs.is_empty(),
        || quote!(__rt::explore::forget_backs([#(#each),*]);),
    );
    quote!(#(#previous)* #backs)
}

/// Empties each history whose parent is active, unless something can lead to it before the parent is exited.
fn forget_histories(cx: &Context) -> TokenStream {
    let chart = cx.chart;
    let each = chart.histories.enumerate().filter_map(|(id, history)| {
        let parent = history.parent;
        let inside = chart.edges.iter().filter(|edge| chart.contains(parent, edge.source));
        let mut ways = (inside.filter_map(|edge| edge.target.destination()))
            .chain(chart.states.iter().filter_map(|state| state.initial.as_ref()))
            .chain(chart.histories.iter().filter_map(|other| other.default.as_ref()));
        let is_read = ways.any(|way| way.nodes.contains(&Node::History(id)));
        let field = CoreField::History(id).into_token_stream();
        (!is_read && parent != ROOT && cx.plan.layout.layers.is_none())
            .then(|| quote!(if __core.top.leaves.is_active(#parent) { __core.#field = __rt::Memory::EMPTY; }))
    });
    each.collect()
}
