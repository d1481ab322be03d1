//! Prints ops as statements.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::machine::chart::{HistoryId, StateId};
use crate::machine::emit::base::{Context, hooks, names, only_if};
use crate::machine::emit::storage;
use crate::machine::emit::storage::access::Access;
use crate::machine::emit::storage::{access, clocks};
use crate::machine::emit::user_code::{inner, rules};
use crate::machine::plan::{Announced, CoreField, Function, Memo, Op, RecordField};

pub fn print<'a>(cx: &Context, ops: impl IntoIterator<Item = &'a Op>) -> TokenStream {
    with_event(cx, ops, &quote!(__event))
}

/// `event` is the expression that gives an action its event.
pub fn with_event<'a>(
    cx: &Context,
    ops: impl IntoIterator<Item = &'a Op>,
    event: &TokenStream,
) -> TokenStream {
    let expressions = ops.into_iter().map(|op| one(cx, op, event));
    quote!(#(#expressions;)*)
}

fn one(cx: &Context, op: &Op, event: &TokenStream) -> TokenStream {
    match *op {
        Op::Call(function) => cx.call(function, quote!()),
        Op::CallWith(function, ref indexes) => {
            let value = |index: &Option<usize>| {
                index.map_or(quote!(__rt::missing(),), |index| names::arguments([index]))
            };
            cx.call(function, TokenStream::from_iter(indexes.iter().map(value)))
        }
        Op::Evaluate(function, count) => {
            let locals = names::arguments(0..count);
            let call = cx.call(function, quote!());
            quote!(let (#locals) = #call)
        }
        Op::Report(step) => hooks::step(cx, step),
        Op::RestartClocks(domain) => hooks::clocks::restart_below(cx, domain),
        Op::NoteTransition | Op::NoteMove => inner::note_transition(cx, op),
        Op::EndOffers => quote!(__core.deferred.end_offers()),
        Op::EndVisitAt(state) => quote!(__call.visit.end_at::<__State>(#state)),
        Op::EndVisitBelow(state) => quote!(__call.visit.end_below::<__State>(#state)),
        Op::BeginTrail => quote!(__call.trail.begin(&__core.top.leaves)),
        Op::AimTrail(domain) => quote!(__call.trail.aim(#domain)),
        Op::Announce { domain, ref to } => announce(cx, domain, to),
        Op::ExitBelow(state) => cx.call(Function::ExitBelow, state),
        Op::IfActive(state, function) => {
            let call = cx.run(function);
            quote!(if __core.top.leaves.is_active(#state) { #call })
        }
        Op::Act(edge) => {
            let locals = names::arguments(cx.plan.edges[edge].late.iter().copied());
            let event = only_if(rules::act_takes_payload(cx, edge), || event.clone());
            let call = cx.call(Function::Act(edge), event);
            quote!(let (#locals) = #call)
        }
        Op::Clear(holder) => {
            let (field, place) = access::holder_place(cx, holder);
            let bind = access::bind(cx, field, Access::Write);
            let vacant = storage::vacant(cx, holder);
            quote!({ #bind #place = #vacant; })
        }
        Op::Vacate(domain) => quote!(__core.top.leaves.vacate(#domain)),
        Op::Place(leaf) => quote!(__core.top.leaves.place(#leaf)),
        Op::EnterRemembered { state, domain } => {
            let back = names::memo(state, Memo::Back);
            let descend = cx.call(Function::Descend, quote!(#domain, &__targets));
            quote!({ let __targets = #back.states(); #descend; })
        }
        Op::Recall(history, ref if_empty) => {
            let field = CoreField::History(history);
            let parent = cx.chart.histories[history].parent;
            let if_empty = print(cx, if_empty);
            let descend = if cx.chart.header.is_async() {
                Function::Recall(history)
            } else {
                Function::Descend
            };
            let descend = cx.call(descend, quote!(#parent, &__memory.states()));
            quote!(let __memory = __core.#field; if __memory.is_empty() { #if_empty } else { #descend; })
        }
        Op::RecallOneOf(history, ref ways) => {
            let field = CoreField::History(history);
            let states = ways.iter().map(|(state, _)| state);
            let ways = ways.iter().map(|(_, ops)| print(cx, ops));
            quote!(match __core.#field.first() { #(#states => { #ways })* _ => {} })
        }
        Op::SetActive(state, is_active) => {
            let flag = names::memo(state, Memo::IsActive);
            quote!(#flag = #is_active)
        }
        Op::RelyOnBlock(is_begun) => quote!(__call.failure.is_relied_on = #is_begun),
        Op::NotePrevious(state) => {
            let previous = names::memo(state, Memo::Previous);
            quote!(#previous = __call.trail.previous())
        }
        Op::NoteBack(state) => {
            let back = names::memo(state, Memo::Back);
            let way = cx.call(Function::WayBack, state);
            // An empty memory leads to the initial state, which may need arguments.
            let must_lead_somewhere = !cx.plan.procedures.backs[&state].1;
            let fill = only_if(
                must_lead_somewhere,
                || quote!(else if #back.is_empty() { #back = __call.trail.left(); }),
            );
            quote!(if let __Some(__memory) = #way { #back = __memory; } #fill)
        }
        Op::NoteExits(domain) => quote!(__call.failure.note_exits::<__State>(#domain)),
        Op::UpdateInner(state, ref ops) => {
            let update = cx.call(Function::UpdateInner(state), quote!());
            let ops = print(cx, ops);
            quote!(if #update { #ops })
        }
        Op::SetTimer(rule) => {
            let compute = clocks::compute_amount(cx, rule);
            let start = cx.chart.rules[rule].computed_period().map(|_| {
                clocks::with_timer(
                    cx,
                    rule,
                    |timer| quote!(*#timer = __rt::Every::new(__amount);),
                )
            });
            quote!({ #compute #start })
        }
        Op::RenewPeriod(rule) => {
            let compute = clocks::compute_amount(cx, rule);
            let restart =
                clocks::with_timer(cx, rule, |timer| quote!(#timer.restart(__amount, __late);));
            quote!(if let __Some(__late) = __due.take() { #compute #restart })
        }
        Op::QueueDone(state) => quote!(__call.agenda.queue_done(#state, &mut __core.dones)),
        Op::ForgetDone(state) => quote!(__call.agenda.forget_done(#state, &mut __core.dones)),
        Op::ForgetChanged(state) => quote!(__core.top.changes.set(#state, false)),
        Op::IfDone(state, ref ops) => {
            let ops = print(cx, ops);
            let ended = ended_regions(cx, state);
            quote!(if __core.top.leaves.is_done(#state, &|__region| false #(|| #ended)*) { #ops })
        }
        Op::Record(history) => {
            let field = CoreField::History(history);
            let recorded = recorded(cx, history);
            quote!(__core.#field = #recorded)
        }
        Op::MarkFired(rule) => {
            clocks::with_timer(cx, rule, |timer| quote!(*#timer = __rt::After::Fired))
        }
        Op::MarkRefused(rule) => {
            clocks::with_timer(cx, rule, |timer| quote!(*#timer = __rt::After::Refused))
        }
        Op::MarkEnded(state) => access::with_field(
            cx,
            state,
            RecordField::HasEnded,
            Access::Write,
            |flag| quote!(*#flag = true),
        ),
        Op::LeaveIfEnded(state) => {
            quote!(if __call.visit.has_ended::<__State>(#state) { return true; })
        }
    }
}

/// For each region below `state` with a `run` or an inner machine, whether it is `__region` and that has ended.
fn ended_regions(cx: &Context, state: StateId) -> Vec<TokenStream> {
    let chart = cx.chart;
    let runtime = cx.runtime;
    let is_finished = quote!(#runtime::traits::Machine::is_finished);
    let has_ended = |region| {
        let ask = |inner| quote!(#inner.as_ref().is_some_and(#is_finished));
        let inner = access::with_inner(cx, region, Access::Read, ask);
        let run = cx
            .plan
            .layout
            .records
            .has(region, RecordField::HasEnded)
            .then(|| {
                access::with_field(
                    cx,
                    region,
                    RecordField::HasEnded,
                    Access::Read,
                    |flag| quote!(*#flag),
                )
            });
        let ask = inner
            .into_iter()
            .chain(run)
            .reduce(|inner, run| quote!((#inner) || #run))?;
        Some(quote!(__region == #region && { let __layer = &__core.top; #ask }))
    };
    let regions = chart
        .descendants(state)
        .filter(|&it| chart.is_parallel(chart.states[it].parent));
    regions.filter_map(has_ended).collect()
}

fn announce(cx: &Context, domain: StateId, to: &Announced) -> TokenStream {
    let to = announced(cx, to);
    let call = cx.call(Function::OnTransition, quote!(__from, __to));
    quote!({
        let __from = <__State as __rt::Shape>::or_initial(__core.top.leaves.leaf_below(#domain));
        let __to = <__State as __rt::Shape>::or_initial(#to);
        #call;
    })
}

/// The number of the state that a transition goes to.
fn announced(cx: &Context, to: &Announced) -> TokenStream {
    match to {
        Announced::State(state) => state.to_token_stream(),
        Announced::Remembered(state) => {
            let back = names::memo(*state, Memo::Back);
            quote!(#back.first())
        }
        Announced::Beneath => quote!(
            __core
                .covered
                .beneath()
                .map_or(0, |__layer| __layer.leaves.leaf(0))
        ),
        Announced::History {
            history,
            may_record,
            if_empty,
        } => {
            let field = CoreField::History(*history);
            let parent = cx.chart.histories[*history].parent;
            let recorded = recorded(cx, *history);
            let memory = match may_record {
                true => {
                    quote!(if __core.top.leaves.is_active(#parent) { #recorded } else { __core.#field })
                }
                false => quote!(__core.#field),
            };
            let if_empty = announced(cx, if_empty);
            quote!({ let __memory = #memory; if __memory.is_empty() { #if_empty } else { __memory.first() } })
        }
    }
}

/// What a history holds once its parent has been exited.
fn recorded(cx: &Context, history: HistoryId) -> TokenStream {
    let history = &cx.chart.histories[history];
    let parent = history.parent;
    let record = if history.deep {
        quote!(leaves_below)
    } else {
        quote!(child_of)
    };
    quote!(__rt::Memory::#record(#parent, &__core.top.leaves))
}

/// A statement that runs to completion, where the machine has anything to complete.
pub fn run_to_completion(cx: &Context) -> TokenStream {
    let settle = only_if(cx.plan.layout.settles(), || cx.run(Function::Settle));
    if !cx.plan.layout.settles_only_queues() {
        return settle;
    }
    let (deferred, pending) = (access::deferred(cx), access::pending_dones(cx));
    quote!(if __call.agenda.has_work(#deferred, #pending) { #settle })
}

/// Statements that give another update of the same call a fresh start.
pub fn renew_call(cx: &Context) -> TokenStream {
    let agenda = only_if(cx.plan.layout.settles(), || quote!(__call.agenda.renew();));
    let visit = only_if(
        cx.plan.layout.tracks_visit(),
        || quote!(__call.visit = __rt::Visit::EMPTY;),
    );
    quote!(#agenda #visit)
}
