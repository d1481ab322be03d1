//! The code whose failure would let another rule go ahead as if nothing had happened.

use std::mem::discriminant;

use crate::machine::chart::{Chart, Rule, RuleId, StateId, Trigger};

pub(crate) fn guard_must_not_fail(chart: &Chart, rule: RuleId) -> bool {
    is_uncaught(chart, chart.rules[rule].state) && is_followed(chart, rule)
}

pub(crate) fn enter_must_not_fail(chart: &Chart, state: StateId) -> bool {
    let goes_on =
        |(_, rule): (_, &Rule)| matches!(rule.trigger, Trigger::Always) && rule.guard.is_none();
    is_uncaught(chart, state) && chart.rules_of(state).any(goes_on)
}

fn is_uncaught(chart: &Chart, state: StateId) -> bool {
    let mut rules = chart.ancestry(state).flat_map(|it| chart.rules_of(it));
    chart.header.error.is_some()
        && !chart.skipped.contains("on_error")
        && !rules.any(|(_, rule)| rule.error_pattern().is_some())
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
