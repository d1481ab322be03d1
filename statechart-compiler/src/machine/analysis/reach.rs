//! Which states and rules a machine can come to.

use crate::machine::chart::{
    Chart, Entry, Intrinsic, Node, ROOT, Recall, Rule, StateId, Target, Trigger,
};
use crate::machine::ids::IdVec;

/// Whether `rule` is never reached behind the unguarded ones among `earlier`; if so, one of those.
pub(crate) fn shadowing<'a>(
    rule: &Rule,
    earlier: impl Iterator<Item = &'a Rule> + Clone,
) -> Option<&'a Rule> {
    let mut unguarded = earlier.filter(|earlier| earlier.guard.is_none());
    match &rule.trigger {
        Trigger::On(pattern) if pattern.tokens.is_some() => {
            let covering = |alternative| {
                unguarded.clone().find(|earlier| {
                    earlier
                        .pattern()
                        .is_some_and(|p| p.tokens.is_some() && p.covers(alternative))
                })
            };
            pattern
                .alternatives
                .iter()
                .map(covering)
                .collect::<Option<Vec<_>>>()?
                .pop()
        }
        Trigger::Always => unguarded.find(|earlier| matches!(earlier.trigger, Trigger::Always)),
        Trigger::Done => unguarded.find(|earlier| matches!(earlier.trigger, Trigger::Done)),
        _ => None,
    }
}

/// Whether each state can be entered, by a machine that starts by default or in one of `starts`.
pub(crate) fn reachable(
    chart: &Chart,
    starts: impl Iterator<Item = StateId>,
) -> IdVec<StateId, bool> {
    let mut first = chart.initial_states();
    for state in starts {
        first.extend(chart.entered(&start_entries(chart, state), Recall::Nothing));
    }
    follow(chart, first, |_| true)
}

/// Whether each state can be active when a machine that starts by default has come to rest.
pub(crate) fn reachable_at_start(chart: &Chart) -> IdVec<StateId, bool> {
    let raises = chart.codes().any(|code| code.uses(Intrinsic::Raise));
    follow(chart, chart.initial_states(), |rule| {
        !rule.is_updated()
            && !matches!(rule.trigger, Trigger::OnChanged)
            && (raises || !matches!(rule.trigger, Trigger::On(_)))
    })
}

fn follow(
    chart: &Chart,
    mut pending: Vec<StateId>,
    can_fire: impl Fn(&Rule) -> bool,
) -> IdVec<StateId, bool> {
    let mut is_reached = chart.states.map(|_, _| false);
    pending.push(ROOT);
    while let Some(state) = pending.pop() {
        if !std::mem::replace(&mut is_reached[state], true) {
            // `back` and a history that holds something lead only to where the machine has been.
            let onward = chart.edges_of(state).filter(|&edge| {
                let edge = &chart.edges[edge];
                !matches!(edge.target, Target::Back) && can_fire(&chart.rules[edge.rule])
            });
            pending.extend(onward.flat_map(|edge| chart.entered_by(edge, Recall::Nothing)));
        }
    }
    is_reached
}

fn start_entries(chart: &Chart, state: StateId) -> Vec<Entry> {
    chart.entries(ROOT, &[Node::State(state)])
}

/// Whether a `back` of `state` that remembers nothing has the arguments for the initial state.
pub(crate) fn can_go_back_to_initial(chart: &Chart, state: StateId) -> bool {
    let (_, entries) = chart.back_to_initial(state);
    chart.missing_arguments(&entries, None).is_none()
}

/// Whether `start_in` can enter `state`, and every `back` then has somewhere to go.
pub(crate) fn can_start_in(chart: &Chart, state: StateId) -> bool {
    let entries = start_entries(chart, state);
    let mut entered = chart.entered(&entries, Recall::Nothing).into_iter();
    chart.missing_arguments(&entries, None).is_none()
        && entered
            .all(|it| !chart.back_targets.contains_key(&it) || can_go_back_to_initial(chart, it))
}
