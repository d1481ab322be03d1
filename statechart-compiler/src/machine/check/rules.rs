//! Rules that could never fire, or never stop.

use crate::errors::Errors;
use crate::machine::analysis::shadowing;
use crate::machine::chart::{
    Amount, Body, Chart, Intrinsic, ROOT, Recall, Rule, RuleId, StateId, StateKind, Target, Trigger,
};
use crate::sorted::SortedMap;

/// As [`shadowing`], for an `on_error`. Only its own state's rules can hide one, since an error is
/// offered first to the state whose code failed.
fn error_shadowing<'a>(
    rule: &Rule,
    earlier: impl Iterator<Item = &'a Rule> + Clone,
) -> Option<&'a Rule> {
    let covering = |alternative| {
        let mut unguarded = earlier.clone().filter(|earlier| earlier.guard.is_none());
        unguarded.find(|earlier| {
            earlier
                .error_pattern()
                .is_some_and(|it| it.covers(alternative))
        })
    };
    let covered: Option<Vec<_>> = rule
        .error_pattern()?
        .alternatives
        .iter()
        .map(covering)
        .collect();
    covered?.pop()
}

pub(super) fn shadowed_rules(chart: &Chart, errors: &mut Errors) {
    // A rule that is still being typed may yet get a guard.
    let is_whole = |rule: &&Rule| match rule.body {
        Body::Arrow { edge, .. } => !matches!(chart.edges[edge].target, Target::Broken),
        _ => true,
    };
    for state in &chart.states {
        for (index, &id) in state.rules.iter().enumerate() {
            let rule = &chart.rules[id];
            let earlier = state.rules[..index]
                .iter()
                .map(|&earlier| &chart.rules[earlier])
                .filter(is_whole);
            let first = shadowing(rule, earlier.clone()).or_else(|| error_shadowing(rule, earlier));
            if let Some(first) = first.filter(|_| is_whole(&rule)) {
                let message = "this rule can never fire, because an earlier one without a guard goes first; \
                               remove it, or give the earlier one a guard";
                errors.at(rule.keyword.span(), message);
                errors.at(
                    first.keyword.span(),
                    "this is the earlier rule without a guard",
                );
            }
        }
    }
}

pub(super) fn always_without_target(chart: &Chart, errors: &mut Errors) {
    for rule in &chart.rules {
        if matches!(
            (&rule.trigger, &rule.body),
            (Trigger::Always, Body::Block(_))
        ) {
            let message = "`always` with a plain block would fire for ever; give it `=> Target`, or use `when`";
            errors.at(rule.keyword.span(), message);
        }
    }
}

/// The `always` rule that is sure to fire in `leaf`, and the leaf that it is sure to lead to.
fn forced_step(chart: &Chart, leaf: StateId) -> Option<(RuleId, StateId)> {
    if chart.is_top_level_final(leaf) {
        return None;
    }
    for state in chart.ancestry(leaf) {
        let Some((id, rule)) = chart
            .rules_of(state)
            .find(|(_, rule)| matches!(rule.trigger, Trigger::Always))
        else {
            continue;
        };
        let (None, &Body::Arrow { edge, .. }) = (&rule.guard, &rule.body) else {
            return None;
        };
        // In another region than this leaf's, the target may or may not be active.
        let may_be_active = |&target: &StateId| {
            let common = chart
                .ancestry(leaf)
                .find(|&common| chart.contains(common, target));
            common.is_some_and(|common| common == target || chart.is_parallel(common))
        };
        if chart
            .holds_while(id)
            .is_some_and(|targets| targets.iter().all(may_be_active))
        {
            continue;
        }
        let (_, entries) = chart
            .domain_and_entries(edge)
            .filter(|_| !matches!(chart.edges[edge].target, Target::Push(_)))?;
        let is_certain =
            chart.entered(&entries, Recall::Nothing) == chart.entered(&entries, Recall::Anything);
        return chart
            .first_leaf(&entries)
            .filter(|_| is_certain)
            .map(|next| (id, next));
    }
    None
}

pub(super) fn always_cycles(chart: &Chart, errors: &mut Errors) {
    if !chart
        .rules
        .iter()
        .any(|rule| matches!(rule.trigger, Trigger::Always) && rule.guard.is_none())
    {
        return;
    }
    let mut steps: SortedMap<_, _> = chart
        .leaves()
        .filter_map(|leaf| Some((leaf, forced_step(chart, leaf)?)))
        .collect();
    while let Some(&start) = steps.keys().next() {
        let mut path = Vec::new();
        let mut leaf = start;
        while let Some((rule, next)) = steps.remove(&leaf) {
            path.push((leaf, rule));
            leaf = next;
        }
        let Some(first) = path.iter().position(|&(visited, _)| visited == leaf) else {
            continue;
        };
        let cycle = path[first..].iter().map(|&(leaf, _)| leaf).chain([leaf]);
        let names: Vec<_> = cycle
            .map(|leaf| chart.states[leaf].name.to_string())
            .collect();
        let message = format!(
            "these `always` rules never come to rest: {}; give one a guard, or make it a `when`",
            names.join(" => ")
        );
        errors.at(chart.rules[path[first].1].keyword.span(), message);
    }
}

pub(super) fn done_that_cannot_come(chart: &Chart, errors: &mut Errors) {
    for rule in chart.rules.iter().filter(|rule| {
        matches!(rule.trigger, Trigger::Done) && !chart.is_top_level_final(rule.state)
    }) {
        let has_run = chart
            .rules_of(rule.state)
            .any(|(_, rule)| matches!(rule.trigger, Trigger::Run | Trigger::Async));
        let has_final = chart.descendants(rule.state).any(|state| {
            let can_end = chart.run_of(state).is_some() || chart.states[state].inner.is_some();
            chart.states[state].kind == StateKind::Final
                || can_end && chart.is_awaited_region(state)
        });
        let may_be_lost = ["final", "run", "async", "machine"]
            .iter()
            .any(|word| chart.skipped.contains(*word));
        if has_run || chart.states[rule.state].inner.is_some() || may_be_lost {
            continue;
        }
        if rule.state == ROOT {
            let message = "the root is done only when its `run` ends, since a top-level `final` finishes the machine; \
                           add a `run`, or use the root's `exit`";
            errors.at(rule.keyword.span(), message);
        } else if !has_final {
            let name = &chart.states[rule.state].name;
            errors.at(
                rule.keyword.span(),
                format!("`{name}` is never done; give it a `run`, an inner machine or a `final` state inside"),
            );
        }
    }
}

pub(super) fn duration_without_dt(chart: &Chart, errors: &mut Errors) {
    let Some(remedy) = chart.remedy_for_missing_dt(", or count in `frames`") else {
        return;
    };
    let message = format!("a duration needs to know the time; {remedy}");
    for rule in &chart.rules {
        if rule.time().is_some_and(|time| !time.in_frames) {
            errors.over(&rule.trigger_tokens, &message);
        }
        match rule
            .expiry
            .as_ref()
            .filter(|limit| !limit.in_frames)
            .map(|limit| &limit.amount)
        {
            Some(Amount::Duration(duration)) => errors.at(duration.span, &message),
            Some(Amount::Computed(amount)) => errors.at(amount.span, &message),
            _ => {}
        }
    }
}

pub(super) fn zero_period(chart: &Chart, errors: &mut Errors) {
    for rule in &chart.rules {
        if matches!(&rule.trigger, Trigger::Every(time) if time.constant() == Some(0)) {
            errors.over(
                &rule.trigger_tokens,
                "a period cannot be zero; for every update, use `execute` or `when`",
            );
        }
    }
}

pub(super) fn deferred_borrow(chart: &Chart, errors: &mut Errors) {
    for rule in chart
        .rules
        .iter()
        .filter(|rule| matches!(rule.body, Body::Defer))
    {
        if chart.header.has_borrowed_events() {
            errors.at(
                rule.keyword.span(),
                "borrowed events cannot be deferred; let the events own their payloads",
            );
        }
    }
}

pub(super) fn raise_in_read_only_condition(chart: &Chart, errors: &mut Errors) {
    let rules = chart
        .rules
        .enumerate()
        .filter(|&(id, _)| chart.has_read_only_condition(id));
    for guard in rules
        .filter_map(|(_, rule)| rule.guard.as_ref())
        .filter(|guard| guard.uses(Intrinsic::Raise))
    {
        let message = "the answer of this condition may be thrown away, so it cannot `raise!`; do that in the rule's block";
        errors.over(&guard.written, message);
    }
}
