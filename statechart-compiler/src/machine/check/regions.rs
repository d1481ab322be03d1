//! A rule whose transition always loses to another region's.

use super::unused::allows_unused;
use crate::errors::Errors;
use crate::machine::chart::{Alternative, Body, Chart, Rule, StateId, Target};

pub(super) fn rules_that_always_lose(chart: &Chart, errors: &mut Errors) {
    if !chart.skipped.is_empty() || !chart.states.ids().any(|state| chart.is_forked(state)) {
        return;
    }
    for rule in &chart.rules {
        let lints = chart
            .ancestry(rule.state)
            .flat_map(|state| &chart.states[state].attributes.lints);
        let Some(pattern) = rule
            .pattern()
            .filter(|_| !allows_unused(lints.chain(&rule.attributes.lints)))
        else {
            continue;
        };
        let winners: Option<Vec<_>> = pattern
            .alternatives
            .iter()
            .map(|event| Contest { chart, event }.winner_over(rule))
            .collect();
        if let Some(winner) = winners.and_then(|mut winners| winners.pop()) {
            let message = "this rule can never fire, because a region always has a transition for the event that wins; \
                           make that rule a plain block or move its work to an `exit`, or put `#[allow(unused)]` here";
            errors.at(rule.keyword.span(), message);
            errors.at(winner.keyword.span(), "this is the region's rule that wins");
        }
    }
}

/// The transitions that one event can cause.
#[derive(Clone, Copy)]
struct Contest<'a> {
    chart: &'a Chart,
    event: &'a Alternative,
}

impl<'a> Contest<'a> {
    /// A rule that beats `rule`: one further in, or one in an earlier region of a `parallel` that `rule` exits.
    fn winner_over(self, rule: &Rule) -> Option<&'a Rule> {
        let Self { chart, .. } = self;
        let Body::Arrow { edge, .. } = rule.body else {
            return None;
        };
        if matches!(chart.edges[edge].target, Target::Broken | Target::Back) {
            return None;
        }
        let own = rule.state;
        let mut leaves = chart.descendants(own).filter(|&state| chart.is_leaf(state));
        // Where every leaf has a rule of its own, that is plain overriding.
        let inner = self
            .sure_winner(own, own)
            .filter(|_| leaves.any(|leaf| self.sure_winner(leaf, own).is_none()));
        let domain = chart.domain_and_entries(edge).map(|(domain, _)| domain);
        let exited = chart
            .ancestry(own)
            .take_while(|&state| Some(state) != domain);
        let mut earlier_regions = exited.flat_map(|state| {
            let parent = chart.states[state].parent;
            let regions = chart.states[parent].children.iter();
            regions
                .filter(move |&&region| chart.is_parallel(parent) && region < state)
                .map(move |&region| (region, parent))
        });
        inner.or_else(|| {
            earlier_regions.find_map(|(region, parallel)| self.sure_winner(region, parallel))
        })
    }

    /// One of the rules below `top` that between them take a transition wherever the machine is within `state`.
    fn sure_winner(self, state: StateId, top: StateId) -> Option<&'a Rule> {
        let Self { chart, event } = self;
        let mut below = chart.states[state]
            .children
            .iter()
            .map(|&child| self.sure_winner(child, top));
        if chart.is_parallel(state) && !chart.is_leaf(state) {
            return below.find_map(|winner| winner);
        } else if !chart.is_leaf(state) {
            return below.collect::<Option<Vec<_>>>()?.pop();
        } else if chart.states[state]
            .inner
            .as_ref()
            .is_some_and(|inner| inner.takes_events())
        {
            return None;
        }
        let rules = chart
            .ancestry(state)
            .take_while(|&it| it != top)
            .flat_map(|it| chart.rules_of(it));
        for (rule, pattern) in rules.filter_map(|(_, rule)| Some((rule, rule.pattern()?))) {
            match rule.body {
                Body::Arrow { .. } if rule.guard.is_none() && pattern.covers(event) => {
                    return Some(rule);
                }
                Body::Block(_) | Body::Defer if pattern.may_match(event.event) => return None,
                _ => {}
            }
        }
        None
    }
}
