//! What only an async machine may have, what it may not, and the proof that an `async` block is
//! never restarted.

use proc_macro2::Span;
use syn::spanned::Spanned;

use crate::Options;
use crate::errors::Errors;

use crate::machine::chart::{Alternative, Body, Chart, Intrinsic, Rule, StateId, Target, Trigger};

pub(super) fn refusals_of_async_machines(chart: &Chart, options: &Options, errors: &mut Errors) {
    let header = &chart.header;
    let Some(asyncness) = header.asyncness else {
        return;
    };
    if !options.r#async {
        let message = "an `async machine` needs the feature `async` of statechart-runtime, which \
                       `tokio` and `embassy` include; turn one on";
        errors.at(asyncness, message);
    }
    if let Some(span) = header.carry_time {
        let message = "an async machine wakes when its timers are due, so it has no time to carry; remove this";
        errors.at(span, message);
    }
    if let Some(path) = &header.implements {
        let message = "an async machine implements no trait, since a trait's methods do not wait; remove this";
        errors.at(path.span(), message);
    }
}

pub(super) fn waiting_in_a_plain_machine(chart: &Chart, errors: &mut Errors) {
    for rule in chart
        .rules
        .iter()
        .filter(|_| chart.header.asyncness.is_none())
    {
        let what = match rule.trigger {
            Trigger::Await { .. } => "an `await` rule",
            Trigger::Async => "an `async` block",
            _ => continue,
        };
        let message = format!("only an async machine can have {what}; write `async machine`");
        errors.at(rule.keyword.span(), message);
    }
}

/// It could be a condition for waiting, as in `select!`, or a test of the result.
pub(super) fn guarded_awaits(chart: &Chart, errors: &mut Errors) {
    for rule in &chart.rules {
        if let (Trigger::Await { .. }, Some(guard)) = (&rule.trigger, &rule.guard) {
            let message = "an `await` rule takes no guard; to test the result, use `if` and `goto!` \
                           in a plain block, and to wait only at times, give the rule a state of its own";
            errors.over(&guard.written, message);
        }
    }
}

/// While an `async` block waits it has the context and the data, so anything else that runs drops
/// it. That must be something that leaves its state.
pub(super) fn restartable_blocks(chart: &Chart, errors: &mut Errors) {
    let is_block = |rule: &&Rule| matches!(rule.trigger, Trigger::Async);
    for block in chart.rules.iter().filter(is_block) {
        let name = &chart.states[block.state].name;
        if !chart.is_leaf(block.state) {
            let message = format!(
                "`{name}` has states inside, which would interrupt an `async` block; move it into one of them, or {KEEP_IN_DATA}"
            );
            errors.at(block.keyword.span(), message);
            continue;
        }
        let interruptions = interruptions(chart, block.state);
        for (span, cause, remedy) in &interruptions {
            let message =
                format!("{cause}, and so would restart the `async` block of `{name}`; {remedy}");
            errors.at(*span, message);
        }
        if !interruptions.is_empty() {
            let message = format!(
                "this is the `async` block, which only leaving its state may interrupt; otherwise {KEEP_IN_DATA}"
            );
            errors.at(block.keyword.span(), message);
        }
    }
}

const KEEP_IN_DATA: &str = "keep the job in the state's data, as in `let job: Pin<Box<dyn Future<Output = ()>>> = \
                            Box::pin(work());` with `await job => Next;`";

const MOVE_AWAY: &str = "move it to the states that need it";

/// All that could run while `leaf` stays active, each with its cause and its remedy.
fn interruptions(chart: &Chart, leaf: StateId) -> Vec<(Span, &'static str, &'static str)> {
    let mut found = Vec::new();
    let mut earlier = Vec::new();
    for id in chart.ancestry(leaf) {
        let state = &chart.states[id];
        if id != leaf && chart.is_parallel(id) {
            let cause = "the other regions of this `parallel` run beside the block";
            found.push((state.name.span(), cause, "move the block's state out of it"));
        }
        if let Some(inner) = &state.inner {
            let cause = "an inner machine runs while its state stays active";
            found.push((inner.keyword.span(), cause, "give it a state of its own"));
        }
        for (_, rule) in chart.rules_of(id) {
            let is_hidden = rule.expiry.is_none() && is_hidden(rule, &earlier);
            let interruption = interruption(chart, rule).filter(|_| !is_hidden);
            found.extend(interruption.map(|(cause, remedy)| (rule.keyword.span(), cause, remedy)));
            earlier.push(rule);
        }
    }
    found
}

/// Whether the `earlier` rules without a guard take every event that `rule` matches.
fn is_hidden(rule: &Rule, earlier: &[&Rule]) -> bool {
    let patterns = || {
        earlier
            .iter()
            .filter(|it| it.guard.is_none())
            .filter_map(|it| it.pattern())
    };
    let is_taken = |own: &Alternative| {
        let fills_path = |other: &Alternative| other.fills_path && other.path == own.path;
        patterns().any(|it| it.covers(own) || it.alternatives.iter().any(fills_path))
    };
    rule.pattern()
        .is_some_and(|pattern| pattern.alternatives.iter().all(is_taken))
}

fn interruption(chart: &Chart, rule: &Rule) -> Option<(&'static str, &'static str)> {
    let remedy = match &rule.trigger {
        // These rules are tried only after something else has run.
        Trigger::Always | Trigger::Done | Trigger::OnError(_) | Trigger::Async => return None,
        Trigger::OnChanged | Trigger::OnLoad => return None,
        Trigger::On(pattern) if pattern.tokens.is_none() => return None,
        Trigger::Execute | Trigger::When | Trigger::Run => {
            return Some(("this runs on every update", MOVE_AWAY));
        }
        Trigger::After(time) | Trigger::Every(time) if time.in_frames => {
            return Some(("a count of frames needs updates", "write a duration"));
        }
        Trigger::On(_) if rule.expiry.is_some() => {
            return Some((
                "`defer .. for` offers its event on every update",
                "remove the `for`",
            ));
        }
        Trigger::On(_) => {
            "leave the state with an unguarded `=>`, or `defer` the event in the block's state"
        }
        Trigger::After(_) | Trigger::Every(_) | Trigger::Await { .. } => {
            "leave the state with an unguarded `=>`, or move the rule to the states that need it"
        }
    };
    let cause = match &rule.body {
        _ if rule.guard.is_some() => "this rule's guard may refuse",
        Body::Defer => return None,
        Body::Block(_) => "this rule's plain block may stay in the state",
        // Without regions, every other target exits the active leaf.
        Body::Arrow { edge, .. } => match &chart.edges[*edge].target {
            Target::Push(_) | Target::Pop => "the stack may refuse this rule, or keep the state",
            target
                if target
                    .destination()
                    .is_some_and(|to| to.values().any(|value| value.can_fail)) =>
            {
                "a `?` in this rule's arguments may stop its transition"
            }
            _ => return None,
        },
    };
    Some((cause, remedy))
}

pub(super) fn elapsed_in_blocks(chart: &Chart, errors: &mut Errors) {
    for rule in chart
        .rules
        .iter()
        .filter(|rule| matches!(rule.trigger, Trigger::Async))
    {
        if rule
            .awaited()
            .is_some_and(|block| block.uses(Intrinsic::Elapsed))
        {
            let message = "`elapsed!()` would stand still in an `async` block; read your executor's clock in it, or use \
                           `elapsed!()` in the `done` rule";
            errors.at(rule.keyword.span(), message);
        }
    }
}
