//! `react` and `always` for a machine with regions: rows and links for the runtime's `Regions`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{awaiting, cells, transitions};
use crate::machine::chart::{EdgeId, StateId};
use crate::machine::emit::base::{Context, Extra, around, names, number, only_if, types};
use crate::machine::emit::step::{ops, selection};

use crate::machine::emit::user_code::rules;
use crate::machine::ids::IdVec;
use crate::machine::plan::{
    Chain, Choice, CoreField, Function, Op, Phase, Row, RowWork, Rows, Search, StackLimit, Start,
};
use crate::sorted::{SortedMap, SortedSet};

impl ToTokens for Phase {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = format_ident!("{}", format!("{self:?}").to_uppercase());
        tokens.extend(quote!(__rt::Phases::#name));
    }
}

impl ToTokens for Search {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = format_ident!("{}", format!("{self:?}").to_uppercase());
        tokens.extend(quote!(__rt::Search::#name));
    }
}

pub fn functions(cx: &Context, rows: &Rows) -> TokenStream {
    let react = only_if(cx.types.event.is_some(), || {
        let columns = rows.on_event.iter().map(starts);
        let step = cx.call(
            Function::StepRegions,
            quote!(__Some(__event), &__table[__column]),
        );
        // A panic drops the event in hand, so no inner machine is to keep it.
        let step = match cx.plan.layout.core.contains(&CoreField::Keepers) {
            true => {
                let withdraw = cx.call(Function::Withdraw, quote!());
                quote!({
                    let mut __guard = __rt::OnDrop(__core, |__core| if __core.top.leaves.is_running() { #withdraw; });
                    let __reply = { let __core = &mut *__guard.0; #step };
                    ::core::mem::forget(__guard);
                    __reply
                })
            }
            false => step,
        };
        cells::react(
            cx,
            quote!(let __table = const { &[#(#columns),*] }; let __reply = #step; __reply.with(|__event| __event)),
        )
    });
    let always = only_if(cx.plan.layout.has_always, || {
        let starts = starts(&rows.always);
        let step = cx.call(Function::StepRegions, quote!(__None, &#starts));
        // As for a machine without regions, a rule that was refused is not tried again at once.
        cx.procedure(
            Function::Always,
            quote!(match #step { __rt::Reply::Handled(__has_moved) => __call.agenda.has_moved |= __has_moved, _ => __call.agenda.rest_always() }),
        )
    });
    let step = step(cx, rows);
    quote!(#step #react #always)
}

fn starts(starts: &IdVec<StateId, Start>) -> TokenStream {
    let links = starts.iter().map(|start| number(start.link));
    let rows = starts.iter().map(|start| number(start.row));
    let searches = starts.iter().map(|start| start.search);
    quote!([#(__rt::Start { link: #links, row: #rows, search: #searches }),*])
}

/// The function of each row, and the one that runs them.
fn step(cx: &Context, rows: &Rows) -> TokenStream {
    let go = &cx.types.go;
    let event = cx
        .types
        .event
        .as_ref()
        .map_or(quote!(()), ToTokens::to_token_stream);
    let extra = Extra::giving(quote!(__rt::Answer))
        .with(quote!(__phases), quote!(__rt::Phases))
        .with(quote!(__event), quote!(&mut __Option<#event>))
        .with(quote!(__go), quote!(&mut __Option<#go>));
    let mut functions = TokenStream::new();
    let mut used = SortedSet::new();
    let mut entries = Vec::new();
    let mut by_row = vec![None];
    let mut moves = Vec::new();
    let is_async = cx.chart.header.is_async();
    for (index, row) in rows.rows.iter().enumerate() {
        let mut busy = SortedMap::from_iter(
            row.phases
                .iter()
                .map(|&phase| (phase, phase_code(cx, row, rows, phase))),
        );
        if !is_async && matches!(row.work, RowWork::Transition { .. }) {
            moves.push(transitions::Transition {
                row: index + 1,
                slot: cx.plan.layout.slots[row.subject.state(cx.chart)].start,
                exit: busy.remove(&Phase::Exit).unwrap_or_default(),
                acts: busy.contains_key(&Phase::Act),
                enter: busy.remove(&Phase::Enter).unwrap_or_default(),
            });
        }
        let (phases, codes): (Vec<_>, Vec<_>) = busy.into_iter().unzip();
        let function = (!phases.is_empty()).then_some(Function::Row(index + 1));
        let body = quote!(#(if __phases.has(#phases) { #codes })* __rt::Answer::Yes);
        functions.extend(function.map(|function| cx.define(function, &extra, body)));
        let source = row.subject.state(cx.chart);
        let reaction = reaction(&row.work, index + 1);
        by_row.push(function);
        let function = awaiting::entry(cx, function, index + 1);
        entries.push(quote!(__rt::Row {
            source: #source, reaction: __rt::Reaction::#reaction, phases: __rt::Phases(0 #(| #phases.0)*), function: #function,
        }));
        used.extend(phases);
    }
    let links = rows.links.iter().map(|link| {
        let [row, next] = [link.row, link.next].map(number);
        let tested = link.is_gated;
        quote!(__rt::Link { row: #row, tested: #tested, next: #next })
    });
    let search = rows.search();
    let tables = |entry: TokenStream, rows: TokenStream| {
        quote!(__rt::Regions::<#entry> {
            links: const { &[#(#links),*] },
            rows: #rows,
            starts: __starts,
            phases: __rt::Phases(0 #(| #used.0)*),
            search: #search,
        })
    };
    let entries = quote!(const { &[__rt::Row::NONE, #(#entries),*] });
    let body = if is_async {
        awaiting::step_regions(cx, tables(quote!(::core::primitive::u16), entries), &by_row)
    } else {
        let pointer = extra.pointer(&cx.with_event);
        let step = transitions::Step::new(cx, rows, &event, &used);
        functions.extend(step.functions(cx, &moves, &pointer, &entries));
        step.body(cx, tables(pointer, entries))
    };
    let extra = Extra::giving(quote!(__rt::Reply<__Option<#event>>))
        .with(quote!(__event), quote!(__Option<#event>))
        .with(quote!(__starts), quote!(&[__rt::Start]));
    functions.extend(cx.define(Function::StepRegions, &extra, body));
    functions
}

fn reaction(work: &RowWork, row: usize) -> TokenStream {
    match work {
        RowWork::Transition { chain, .. } => {
            let domain = chain.domain;
            let row = number(row);
            quote!(Transition { domain: #domain, row: #row })
        }
        RowWork::Block(_) => quote!(Block),
        RowWork::Back(_) => quote!(Choice),
        RowWork::Defer => quote!(Defer),
    }
}

fn phase_code(cx: &Context, row: &Row, rows: &Rows, phase: Phase) -> TokenStream {
    let rule = row.subject.rule();
    if !rule.map_or(cx.types.event.is_some(), |rule| {
        rules::is_printable(cx, rule)
    }) {
        return TokenStream::new();
    }
    let state = row.subject.state(cx.chart);
    let is_cloned = rows.cloning.contains(&row.subject);
    let event = if is_cloned {
        let inner = cx.chart.states[state].inner.as_ref();
        let span = rule.map_or(inner.map(|inner| &inner.name).span(), |rule| {
            cx.chart.rules[rule].trigger_tokens.span()
        });
        quote_spanned!(around(span)=> __rt::clone_event(__event))
    } else {
        quote!(__rt::take_event(__event))
    };
    match (&row.work, phase) {
        (_, Phase::Test) => test(cx, row, event, is_cloned),
        (_, Phase::Withdraw) => {
            let withdraw = cx.call(Function::Withdraw, quote!());
            quote!(__call.agenda.expiry = __call.agenda.expiry.or(#withdraw);)
        }
        (RowWork::Transition { edge, limit, chain }, _) => {
            transition_phase(cx, *edge, *limit, chain, &event, phase)
        }
        (RowWork::Back(choice), _) => chosen_row(choice),
        (RowWork::Block(choices), _) => {
            let to_run = rule.filter(|_| row.gate.acts.is_none());
            let call = to_run
                .map(|rule| selection::call_body(cx, rule, &event, quote!(__go)))
                .into_iter();
            let variants = choices
                .iter()
                .map(|choice| names::chosen_variant(choice.edge));
            let rows = choices.iter().map(chosen_row);
            quote!(#(#call;)* match __go { #(__Some(__Go::#variants(..)) => { #rows })* _ => return __rt::Answer::No })
        }
        (RowWork::Defer, _) => TokenStream::new(),
    }
}

/// `event` gives the event by value, and is a clone if `is_cloned`.
fn test(cx: &Context, row: &Row, event: TokenStream, is_cloned: bool) -> TokenStream {
    let answer = match row.gate.acts {
        Some(function) => {
            let call = selection::call_acting(cx, function, event, quote!(__go));
            let hand_back = only_if(
                !is_cloned && selection::takes_event(cx, function),
                || quote!(*__event = __left;),
            );
            let of_copy = only_if(
                is_cloned,
                || quote!(if __answer == __rt::Answer::Kept { __rt::Answer::KeptCopy } else),
            );
            quote!({ let (__answer, __left) = #call; #hand_back #of_copy { __answer } })
        }
        None => selection::answer(cx, &row.gate, &quote!(__rt::peek_event(__event))),
    };
    let answer = selection::after_failure(cx, &row.gate, answer);
    match row
        .subject
        .rule()
        .filter(|_| matches!(row.work, RowWork::Defer))
    {
        Some(rule) => {
            let select = selection::select_defer(cx, rule);
            quote!(let __answer = #answer; if let __rt::Answer::Yes = __answer { #select } return __answer;)
        }
        None => quote!(return #answer;),
    }
}

fn chosen_row(choice: &Choice) -> TokenStream {
    selection::choose_chain(&choice.movement, |index, _| {
        let row = number(choice.first_row + index);
        quote!(return __rt::Answer::Row(#row);)
    })
}

/// The target's arguments wait in `__go` for the last phase.
fn transition_phase(
    cx: &Context,
    edge: EdgeId,
    limit: Option<StackLimit>,
    chain: &Chain,
    event: &TokenStream,
    phase: Phase,
) -> TokenStream {
    let plan = &cx.plan.edges[edge];
    let fetch = |go: &TokenStream| quote!(let __Some(#go) = __go.take() else { __rt::vacant() };);
    let fetch_early = only_if(!plan.early.is_empty(), || {
        fetch(&types::chosen(cx.plan, edge))
    });
    let ready = (!plan.late.is_empty()).then(|| {
        let variant = names::ready_variant(edge);
        let locals = names::arguments(plan.arguments());
        quote!(__Go::#variant(#locals))
    });
    match phase {
        Phase::Announce => ops::print(cx, &chain.announce),
        Phase::Exit => ops::print(cx, &chain.exit),
        Phase::Act => {
            let act = ops::with_event(cx, &chain.act, event);
            ready.map_or(
                act.clone(),
                |ready| quote!(#fetch_early #act *__go = __Some(#ready);),
            )
        }
        Phase::Enter => {
            let fetch = ready.as_ref().map_or(fetch_early, fetch);
            let enter = ops::print(cx, chain.enter.iter().chain(&chain.lands.map(Op::Place)));
            quote!(#fetch #enter)
        }
        _ => limit
            .map(|limit| selection::refusal(cx, limit, &quote!(return __rt::Answer::No;)))
            .unwrap_or_default(),
    }
}
