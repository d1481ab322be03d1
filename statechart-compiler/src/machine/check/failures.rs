//! Failures after which another rule would go ahead as if nothing had happened.

use std::mem::discriminant;

use crate::errors::Errors;
use crate::machine::chart::{Chart, Rule, RuleId, StateId, Trigger};

pub(super) fn uncaught_failures(chart: &Chart, errors: &mut Errors) {
    if chart.header.error.is_none() || chart.skipped.contains("on_error") {
        return;
    }
    let catches = |state: StateId| {
        chart
            .rules_of(state)
            .any(|(_, rule)| rule.error_pattern().is_some())
    };
    for (id, state) in chart
        .states
        .enumerate()
        .filter(|&(id, _)| !chart.ancestry(id).any(catches))
    {
        let failing = chart
            .rules_of(id)
            .filter(|(_, rule)| rule.guard.as_ref().is_some_and(|guard| guard.can_fail));
        for (_, rule) in failing.filter(|&(rule, _)| is_followed(chart, rule)) {
            let keyword = &rule.keyword;
            let message = format!(
                "if this condition fails, the next `{keyword}` rule is tried as if it were false; add an `on_error` rule \
                 to this state or one around it, such as `on_error _ => Failed;`"
            );
            errors.at(keyword.span(), message);
        }
        let always = chart
            .rules_of(id)
            .find(|(_, rule)| matches!(rule.trigger, Trigger::Always) && rule.guard.is_none());
        if let (Some(enter), Some(_)) =
            (state.enter.as_ref().filter(|enter| enter.can_fail), always)
        {
            let message = "if this block fails, the state's `always` goes on as if it had succeeded; add an `on_error` rule \
                           to this state or one around it, such as `on_error _ => Failed;`";
            errors.at(enter.keyword, message);
        }
    }
}

/// Whether another rule of its kind can be tried next.
fn is_followed(chart: &Chart, id: RuleId) -> bool {
    let rule = &chart.rules[id];
    let later_states: Vec<_> = match rule.trigger {
        Trigger::When | Trigger::After(_) => chart.descendants(rule.state).collect(),
        Trigger::Always => chart.ancestry(rule.state).skip(1).collect(),
        Trigger::Done => Vec::new(),
        _ => return false,
    };
    // The `after`s that count in one unit are tried in the order of their amounts.
    let is_later = |other_id: RuleId, other: &Rule| match (rule.time(), other.time()) {
        (Some(own), Some(its)) if own.in_frames == its.in_frames => {
            match (own.constant(), its.constant()) {
                (Some(own), Some(its)) => (own, id) < (its, other_id),
                _ => other_id != id,
            }
        }
        _ => other_id > id,
    };
    let own = chart
        .rules_of(rule.state)
        .filter(|&(other_id, other)| is_later(other_id, other));
    let mut later = own.chain(
        later_states
            .into_iter()
            .flat_map(|state| chart.rules_of(state)),
    );
    later.any(|(_, other)| discriminant(&other.trigger) == discriminant(&rule.trigger))
}
