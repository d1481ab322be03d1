//! Prints the selection of a rule, and its firing.

use proc_macro2::TokenStream;
use quote::quote;

use super::{expiry, ops};
use crate::machine::chart::{EdgeId, ROOT, RuleId, Trigger};
use crate::machine::emit::base::hooks::running::Block;
use crate::machine::emit::base::{Context, hooks, names, only_if, types};
use crate::machine::emit::storage::access;
use crate::machine::emit::user_code::conditions;
use crate::machine::plan::{
    Chain, Function, Gate, Memo, Move, OnFailure, Op, Reaction, StackLimit, Try,
};

/// The statements with which a list of tries goes on after a rule. Where one is empty, the next
/// rule is tried.
#[derive(Default)]
pub struct Endings {
    pub moved: TokenStream,
    /// After a block that took no transition.
    pub stayed: TokenStream,
    /// After a `=>` rule that the stack has refused.
    pub refused: TokenStream,
    pub deferred: TokenStream,
    /// After an inner machine has deferred the event.
    pub kept: TokenStream,
    /// After one has had no room to.
    pub no_room: TokenStream,
    /// After a guard whose failure ends the choice.
    pub failed: TokenStream,
    /// After a rule that the call had no steps left for.
    pub stopped: TokenStream,
}

/// Tries each in turn. `__event` is in scope for those that have a pattern.
pub fn list(cx: &Context, tries: &[Try], endings: &Endings) -> TokenStream {
    let flag = holding_flag(tries);
    let tries = tries.iter().map(|attempt| one(cx, attempt, endings));
    quote!(#flag #(#tries)*)
}

/// Declares the flag that one of `tries` sets when it holds.
pub fn holding_flag<'a>(tries: impl IntoIterator<Item = &'a Try>) -> TokenStream {
    let can_hold = tries
        .into_iter()
        .any(|attempt| !attempt.gate.holds_while.is_empty());
    only_if(
        can_hold,
        || quote!(#[allow(unused_assignments)] let mut __is_holding = false;),
    )
}

pub fn one(cx: &Context, attempt: &Try, endings: &Endings) -> TokenStream {
    let gate = &attempt.gate;
    let if_open = ops::print(cx, &attempt.if_open);
    let if_shut = ops::print(cx, &attempt.if_shut);
    let fire = fire(cx, attempt, endings);
    let event = quote!(&__event);
    let has_event = gate.acts.is_some_and(|function| takes_event(cx, function));
    let tried = if gate.acts.is_some()
        || !gate.holds_while.is_empty()
        || gate.cost.is_some()
        || gate.on_failure.is_some()
    {
        let (act, answer) = match gate.acts {
            Some(function) => {
                let declare = only_if(
                    chooses_edge(cx, function),
                    || quote!(let mut __go = __None;),
                );
                let call = call_acting(cx, function, quote!(__event), quote!(&mut __go));
                (
                    quote!(#declare let (__answer, __left) = #call;),
                    quote!(__answer),
                )
            }
            None => (quote!(), answer(cx, gate, &event)),
        };
        let kept = &endings.kept;
        let restore = only_if(has_event, restore_event);
        let hold = only_if(
            !gate.holds_while.is_empty(),
            || quote!(__rt::Answer::Holds => { __is_holding = true; }),
        );
        let Endings {
            stopped,
            no_room,
            failed,
            moved,
            ..
        } = endings;
        let answer = after_failure(cx, gate, answer);
        let is_inner = matches!(gate.acts, Some(Function::OfferInner(_)));
        let of_inner = only_if(
            is_inner,
            || quote!(__rt::Answer::Kept => { #kept } __rt::Answer::NoRoom => { #restore #no_room }),
        );
        let of_failure = match gate.on_failure {
            Some(OnFailure::OfferError) => quote!(__rt::Answer::Moved => { #moved }),
            ends => only_if(
                ends.is_some() || is_inner,
                || quote!(__rt::Answer::Failed => { #restore #failed }),
            ),
        };
        quote! {
            #act
            match #answer {
                __rt::Answer::Yes => { #if_open #fire }
                #hold
                __rt::Answer::Stop => { #stopped }
                #of_inner
                #of_failure
                _ => { #if_shut }
            }
            #restore
        }
    } else if let Some(test) = gate.test.map(|rule| test(cx, rule, &event)) {
        let otherwise = only_if(!if_shut.is_empty(), || quote!(else { #if_shut }));
        quote!(if #test { #if_open #fire } #otherwise)
    } else {
        quote!({ #if_open #fire })
    };
    if gate.follows_holding {
        quote!(if !__is_holding { #tried })
    } else {
        tried
    }
}

pub fn test(cx: &Context, rule: RuleId, event: &TokenStream) -> TokenStream {
    match cx.chart.rules[rule].any_pattern() {
        // The function reports its guard itself, once the pattern has matched.
        Some(_) => cx.call(Function::Test(rule), event),
        None => hooks::guard(cx, rule, cx.call(Function::Test(rule), quote!())),
    }
}

/// The runtime's `Answer` of a gate. `event` gives a reference to the event.
pub fn answer(cx: &Context, gate: &Gate, event: &TokenStream) -> TokenStream {
    let shut = gate
        .test
        .map(|rule| test(cx, rule, event))
        .map(|test| quote!(if !#test { __rt::Answer::No } else));
    let admission = conditions::admission(cx, gate);
    quote!(#shut #admission)
}

/// Whether a function of [`Gate::acts`] takes the event or the error, and hands back what is left.
pub fn takes_event(cx: &Context, function: Function) -> bool {
    !matches!(function, Function::Attempt(rule) if cx.chart.rules[rule].any_pattern().is_none())
}

fn chooses_edge(cx: &Context, function: Function) -> bool {
    matches!(function, Function::Attempt(rule) if !cx.chart.rules[rule].edges().is_empty())
}

/// Calls a function of [`Gate::acts`], with `event` and `go` if it has use for them.
pub fn call_acting(
    cx: &Context,
    function: Function,
    event: TokenStream,
    go: TokenStream,
) -> TokenStream {
    let event = only_if(takes_event(cx, function), || quote!(#event,));
    let go = only_if(chooses_edge(cx, function), || go);
    cx.call(function, quote!(#event #go))
}

fn restore_event() -> TokenStream {
    quote!(let __event = __rt::returned_event(__left);)
}

/// Takes the transition of a `=>` rule whose condition has bound its arguments.
fn take_chosen(cx: &Context, rule: RuleId, movement: &Move, endings: &Endings) -> TokenStream {
    let chosen = types::chosen(cx.plan, cx.chart.rules[rule].edges()[0]);
    let restore = only_if(cx.chart.rules[rule].any_pattern().is_some(), restore_event);
    let for_action = only_if(cx.plan.rules[rule].takes_payload, restore_event);
    let fetch = quote!(let __Some(#chosen) = __go else { __rt::vacant() }; #for_action);
    take(
        cx,
        movement,
        fetch,
        &endings.moved,
        &TokenStream::from_iter([restore, endings.refused.clone()]),
    )
}

fn fire(cx: &Context, attempt: &Try, endings: &Endings) -> TokenStream {
    let (rule, gotos) = match (&attempt.reaction, attempt.gate.acts) {
        (Reaction::Move(movement), Some(Function::Attempt(rule))) => {
            return take_chosen(cx, rule, movement, endings);
        }
        (Reaction::Move(movement), _) => {
            return take(cx, movement, quote!(), &endings.moved, &endings.refused);
        }
        (Reaction::Handled, _) => return endings.stayed.clone(),
        (Reaction::Defer(rule), acts) => {
            let restore = only_if(acts.is_some(), restore_event);
            return TokenStream::from_iter([
                restore,
                select_defer(cx, *rule),
                endings.deferred.clone(),
            ]);
        }
        (Reaction::Block { rule, gotos }, _) => (*rule, gotos),
    };
    // The block of a condition that binds has run in the gate.
    let is_to_run = attempt.gate.acts.is_none();
    let call = only_if(is_to_run, || {
        call_body(cx, rule, &quote!(__event), quote!(&mut __go))
    });
    let declare = only_if(
        is_to_run && !gotos.is_empty(),
        || quote!(let mut __go = __None;),
    );
    let follow = follow(cx, gotos, endings);
    let if_stayed = ops::print(cx, &attempt.if_stayed);
    let stayed = &endings.stayed;
    match cx.chart.rules[rule].trigger {
        Trigger::Run => {
            let report = hooks::run(cx, rule);
            quote!(#declare let __has_ended = #call; #report #follow if __has_ended { #if_stayed })
        }
        _ if !is_to_run => quote!(#follow #if_stayed #stayed),
        _ => quote!(#declare #call; #follow #if_stayed #stayed),
    }
}

/// Takes the edge in `__go`, if a block has chosen one.
pub fn follow(cx: &Context, gotos: &[(EdgeId, Move)], endings: &Endings) -> TokenStream {
    let arms = gotos.iter().map(|(edge, movement)| {
        let chosen = types::chosen(cx.plan, *edge);
        let take = take(cx, movement, quote!(), &endings.moved, &quote!());
        quote!(__Some(#chosen) => { #take })
    });
    only_if(
        !gotos.is_empty(),
        || quote!(match __go { #(#arms)* _ => {} }),
    )
}

/// Calls a rule's block, with `event` and `go` if it has use for them.
pub fn call_body(cx: &Context, rule: RuleId, event: &TokenStream, go: TokenStream) -> TokenStream {
    let event = only_if(cx.plan.rules[rule].takes_payload, || quote!(#event,));
    let go = only_if(!cx.chart.rules[rule].edges().is_empty(), || go);
    hooks::fire_block(cx, rule, cx.call(Function::Body(rule), quote!(#event #go)))
}

/// Takes a transition in one piece, after `first`, unless the stack refuses it.
fn take(
    cx: &Context,
    movement: &Move,
    first: TokenStream,
    moved: &TokenStream,
    refused: &TokenStream,
) -> TokenStream {
    let chains = choose_chain(movement, |_, chain| {
        let ops = ops::print(cx, chain.ops());
        let halt = only_if(
            !ops.is_empty() || chain.lands.is_none(),
            || quote!(__core.top.leaves.halt();),
        );
        match chain.lands {
            Some(leaf) if cx.plan.layout.regions == 1 => {
                quote!(#halt #ops __core.top.leaves.land(#leaf);)
            }
            lands => {
                let place = ops::print(cx, &lands.map(Op::Place));
                quote!(#halt #ops #place __core.top.leaves.commit();)
            }
        }
    });
    match movement.limit.map(|limit| refusal(cx, limit, refused)) {
        Some(refusal) => quote!(#refusal else { #first #chains #moved }),
        None => quote!(#first #chains #moved),
    }
}

/// What `each` makes of the one chain, or for `back` of the one that fits what is remembered.
pub fn choose_chain(movement: &Move, each: impl Fn(usize, &Chain) -> TokenStream) -> TokenStream {
    let Some(back) = movement.back.map(|state| names::memo(state, Memo::Back)) else {
        return each(0, &movement.chains[0]);
    };
    let arms = movement.chains.iter().enumerate().map(|(index, chain)| {
        let domain = chain.domain;
        let pattern = if index + 1 == movement.chains.len() {
            quote!(_)
        } else {
            quote!(__Some(#domain))
        };
        let body = each(index, chain);
        quote!(#pattern => { #body })
    });
    quote!(match #back.domain() { #(#arms)* })
}

/// An `if` that reports the fault and does `refused` if the stack does not allow the transition.
pub fn refusal(cx: &Context, limit: StackLimit, refused: &TokenStream) -> TokenStream {
    let (StackLimit::Full(state, rule) | StackLimit::Empty(state, rule)) = limit;
    let fault = access::stack_fault(limit);
    let report = report_fault_in(
        cx,
        rule,
        if state == ROOT {
            quote!(__core.top.leaves.leaf(0))
        } else {
            quote!(#state)
        },
    );
    quote!(if let __Some(__fault) = #fault { #report; #refused })
}

/// Hands `__fault` to the hook, or panics.
pub fn report_fault(cx: &Context, state: TokenStream) -> TokenStream {
    report_fault_in(cx, None, state)
}

fn report_fault_in(cx: &Context, rule: Option<RuleId>, state: TokenStream) -> TokenStream {
    let block = rule.map_or(Block::of_state(ROOT, ""), |rule| {
        Block::of_rule(cx, rule, "target")
    });
    let report = TokenStream::from_iter([
        block.begin(cx, quote!(__core.tag.0)),
        hooks::fault(cx.plan, &state),
    ]);
    if cx.chart.on_fault.is_none() {
        return quote!(#report __rt::panic_on::<__State>(__fault, #state));
    }
    let report = only_if(!report.is_empty(), || quote!({ #report }));
    let call = cx.call(Function::OnFault, quote!(__fault));
    quote!(#report #call)
}

/// What goes with the selection of a `defer`.
pub fn select_defer(cx: &Context, rule: RuleId) -> TokenStream {
    let limit = only_if(cx.plan.layout.has_expiry, || expiry::decide(cx, rule));
    TokenStream::from_iter([hooks::select_defer(cx, rule), limit])
}

/// `answer`, or what the gate makes of it if it comes from a guard that has failed.
pub fn after_failure(cx: &Context, gate: &Gate, answer: TokenStream) -> TokenStream {
    let instead = match gate.on_failure {
        None => return answer,
        Some(OnFailure::EndChoice) => quote!(__rt::Answer::Failed),
        Some(OnFailure::OfferError) => {
            let offer = cx.call(Function::OfferError, quote!());
            quote!(match #offer { __rt::Answer::Moved => __rt::Answer::Moved, _ => __rt::Answer::No })
        }
    };
    quote!(match #answer { _ if ::core::mem::take(&mut __call.guard_failed) => #instead, __answer => __answer })
}
