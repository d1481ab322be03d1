//! What an async machine waits for between its turns.
//!
//! A **source** is an `await` rule or an `async` block. The sources of the active states wait
//! together, as futures that are nested like the states.

use proc_macro2::Ident;

use super::select::{Gate, inherited_gates};
use super::{Op, RecordField, Router, Try};
use crate::machine::analysis::{data_in_scope, inner_in_scope};
use crate::machine::chart::{Body, Chart, Intrinsic, ROOT, RuleId, StateId, Trigger};
use crate::sorted::{SortedMap, SortedSet};

pub(crate) struct Drive {
    /// In the order of polling, which is that of the states.
    pub sources: Vec<Source>,
    /// The root's, if there is any source.
    pub level: Option<Level>,
    /// The states with a `run` or an inner machine, whose waits begin without a transition.
    pub with_own_waits: Vec<StateId>,
    /// For each state with an `async` block, the rules that an event is matched against while that waits.
    pub sortings: SortedMap<StateId, Vec<(RuleId, Sorted)>>,
}

pub(crate) struct Source {
    pub rule: RuleId,
    /// Made once the future has ended.
    pub attempt: Try,
}

/// A state that has a source, or a descendant that has one.
pub(crate) struct Level {
    pub state: StateId,
    /// What those sources need of the state's record and of its data. It is borrowed here, once, so
    /// that they can share it or use different parts of it.
    pub fields: Vec<RecordField>,
    pub data: Vec<Ident>,
    /// Indexes into [`Drive::sources`].
    pub sources: Vec<usize>,
    /// The lists wait together. In each, at most one state is active.
    pub below: Vec<Vec<Level>>,
}

/// What becomes of an event that matches a rule while an `async` block waits.
#[derive(Clone, Copy)]
pub(crate) enum Sorted {
    /// The checks have proved that the rule leaves the block's state.
    Wake,
    Defer,
}

impl Drive {
    pub(super) fn new(router: Router) -> Self {
        let chart = router.chart;
        let mut rules = Vec::from_iter(
            chart
                .rules
                .ids()
                .filter(|&rule| chart.rules[rule].awaited().is_some()),
        );
        // The runtime counts on an `async` block being the last source that is active.
        rules.sort_by_key(|&rule| (chart.rules[rule].state, is_block(chart, rule)));
        let sources = Vec::from_iter(rules.iter().map(|&rule| Source::new(router, rule)));
        let blocks = rules.into_iter().filter(|&rule| is_block(chart, rule));
        let with_blocks = blocks.map(|block| chart.rules[block].state);
        let has_run = |state| {
            chart
                .rules_of(state)
                .any(|(_, rule)| matches!(rule.trigger, Trigger::Run))
        };
        let with_own_waits = chart
            .states
            .ids()
            .filter(|&state| has_run(state) || chart.states[state].inner.is_some());
        Self {
            with_own_waits: with_own_waits.collect(),
            level: Needs::new(router, &sources).level(chart, ROOT, &sources),
            sortings: with_blocks
                .map(|state| (state, sorting(chart, state)))
                .collect(),
            sources,
        }
    }
}

impl Source {
    fn new(router: Router, rule: RuleId) -> Self {
        let state = router.chart.rules[rule].state;
        let mut attempt = router.attempt(super::Subject::Rule(rule), Gate::default(), None);
        if is_block(router.chart, rule) {
            attempt.if_open.push(Op::MarkAsyncEnded(state));
            attempt.if_stayed.extend(
                router
                    .layout
                    .hearing_done
                    .contains(&state)
                    .then_some(Op::QueueDone(state)),
            );
        }
        Self { rule, attempt }
    }
}

fn is_block(chart: &Chart, rule: RuleId) -> bool {
    matches!(chart.rules[rule].trigger, Trigger::Async)
}

fn sorting(chart: &Chart, leaf: StateId) -> Vec<(RuleId, Sorted)> {
    let sorted = |rule: RuleId| match chart.rules[rule].body {
        Body::Defer => Sorted::Defer,
        _ => Sorted::Wake,
    };
    let tried = inherited_gates(chart, leaf, None).into_iter();
    tried
        .filter_map(|(subject, _)| subject.rule())
        .map(|rule| (rule, sorted(rule)))
        .collect()
}

/// What all sources together need of the records.
#[derive(Default)]
struct Needs {
    fields: SortedSet<(StateId, RecordField)>,
    data: SortedSet<(StateId, Ident)>,
}

impl Needs {
    fn new(Router { chart, layout, .. }: Router, sources: &[Source]) -> Self {
        let mut needs = Self::default();
        for code in sources
            .iter()
            .filter_map(|source| chart.rules[source.rule].awaited())
        {
            needs.fields.extend(
                inner_in_scope(chart, code.state, &[code])
                    .map(|_| (code.state, RecordField::Inner)),
            );
            for (owner, name) in data_in_scope(chart, code.state, &[code]) {
                needs.fields.insert((owner, RecordField::Data));
                needs.data.insert((owner, name.clone()));
            }
            needs.fields.extend(
                code.uses(Intrinsic::Frame)
                    .then_some((code.state, RecordField::Frames)),
            );
            needs.fields.extend(
                code.uses(Intrinsic::Elapsed)
                    .then_some((code.state, RecordField::Elapsed)),
            );
        }
        let records = &layout.records;
        for (&state, record) in records.of.iter().rev() {
            let owner = records.holders[record.home]
                .owner
                .filter(|_| of_state(&needs.fields, state).next().is_some());
            needs
                .fields
                .extend(owner.map(|owner| (owner, RecordField::Holder(record.home))));
        }
        needs
    }

    fn level(&self, chart: &Chart, state: StateId, all: &[Source]) -> Option<Level> {
        let sources = Vec::from_iter(
            (0..all.len()).filter(|&index| chart.rules[all[index].rule].state == state),
        );
        let children = chart.states[state]
            .children
            .iter()
            .filter_map(|&child| self.level(chart, child, all));
        let mut below = match chart.is_parallel(state) {
            true => children.map(|region| vec![region]).collect(),
            false => vec![Vec::from_iter(children)],
        };
        below.retain(|levels| !levels.is_empty());
        (!sources.is_empty() || !below.is_empty()).then(|| Level {
            state,
            fields: of_state(&self.fields, state).collect(),
            data: of_state(&self.data, state).collect(),
            sources,
            below,
        })
    }
}

fn of_state<T: Clone>(all: &SortedSet<(StateId, T)>, state: StateId) -> impl Iterator<Item = T> {
    all.iter()
        .filter(move |(owner, _)| *owner == state)
        .map(|(_, item)| item.clone())
}
