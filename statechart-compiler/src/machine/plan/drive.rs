//! What an async machine waits for between its turns.
//!
//! A **source** is an `await` rule or an `async` block. The sources of the active states wait
//! together, as futures that are nested like the states.

use proc_macro2::Ident;

use super::select::{Gate, Occasion, gates};
use super::{Op, RecordField, Router, Try};
use crate::machine::analysis::{can_both_be_active, data_in_scope, inner_in_scope};
use crate::machine::chart::{Body, Chart, Intrinsic, ROOT, RuleId, StateId, Trigger};
use crate::machine::ids::IdVec;
use crate::sorted::{SortedMap, SortedSet};

const FEW_SOURCES: usize = 8;

pub(crate) struct Drive {
    /// The sources in the order of polling, which is that of the states.
    pub sources: Vec<Source>,
    /// The root's, if there is any source.
    pub level: Option<Level>,
    /// For each leaf, whether it or an ancestor has an `await` rule.
    pub is_awaiting: IdVec<StateId, bool>,
    /// Whether that holds for every leaf.
    pub is_always_awaiting: bool,
    /// Whether any code but that of the sources may await, and so a transition be dropped half-way.
    pub awaits_in_steps: bool,
    /// The states with an `async` block.
    pub blocks: Vec<StateId>,
    /// For each state that can be active while a source waits, what an event is matched against meanwhile.
    pub sortings: SortedMap<StateId, Vec<Sorting>>,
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
    /// What waits below the state: one for each region, or one for all its children.
    pub below: Vec<Waiting>,
    /// How many sources it and its descendants have.
    weight: usize,
}

/// The children of one state that have sources. rustc takes long over a future with many `.await`s, and cannot lay out
/// futures that nest deeply. So the heaviest child waits in its parent's future, and the others apart from it. Where
/// there are few sources all do, which takes less code.
pub(crate) struct Waiting {
    pub in_line: Vec<Level>,
    pub others: Vec<Level>,
}

/// What becomes of an event that matches while a source waits.
pub(crate) enum Sorting {
    /// The user's code has to run.
    Wake(RuleId),
    Defer(RuleId),
    /// The inner machine has to be asked, if it is offered the event.
    Inner,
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
        let mut is_awaiting = chart.states.map(|state, _| {
            chart
                .rules_of(state)
                .any(|(_, rule)| rule.future().is_some())
        });
        for state in chart.state_ids() {
            is_awaiting[state] |= is_awaiting[chart.states[state].parent];
        }
        let is_beside_source = |&state: &StateId| {
            is_awaiting[state]
                || sources
                    .iter()
                    .any(|source| can_both_be_active(chart, state, chart.rules[source.rule].state))
        };
        let sortings = chart
            .states
            .ids()
            .filter(is_beside_source)
            .map(|state| (state, sorting(chart, state)));
        let source_codes = sources
            .iter()
            .filter_map(|source| chart.rules[source.rule].awaited());
        let awaiting_sources = source_codes.filter(|code| code.may_await()).count();
        Self {
            level: Needs::new(router, &sources).level(chart, ROOT, &sources),
            sortings: sortings.filter(|(_, tried)| !tried.is_empty()).collect(),
            blocks: with_blocks.collect(),
            is_always_awaiting: chart
                .state_ids()
                .all(|state| is_awaiting[state] || !chart.is_leaf(state)),
            awaits_in_steps: chart.codes().filter(|code| code.may_await()).count()
                > awaiting_sources,
            is_awaiting,
            sources,
        }
    }
}

impl Source {
    fn new(router: Router, rule: RuleId) -> Self {
        let state = router.chart.rules[rule].state;
        let mut attempt = router.attempt(super::Subject::Rule(rule), Gate::default(), None);
        if is_block(router.chart, rule) {
            attempt.if_open.push(Op::MarkEnded(state));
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

fn sorting(chart: &Chart, state: StateId) -> Vec<Sorting> {
    let sorted = |(subject, _): (super::Subject, Gate)| {
        let Some(id) = subject.rule() else {
            return Sorting::Inner;
        };
        let rule = &chart.rules[id];
        let has_code = rule.guard.is_some()
            || rule
                .expiry
                .as_ref()
                .is_some_and(|time| time.computed().is_some());
        if matches!(rule.body, Body::Defer) && !has_code {
            Sorting::Defer(id)
        } else {
            Sorting::Wake(id)
        }
    };
    gates(chart, state, Occasion::Event(None))
        .into_iter()
        .map(sorted)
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
        let blocks = sources.iter().filter(|source| is_block(chart, source.rule));
        needs
            .fields
            .extend(blocks.map(|source| (chart.rules[source.rule].state, RecordField::HasStarted)));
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
        let children = Vec::from_iter(children);
        let weight = sources.len() + children.iter().map(|child| child.weight).sum::<usize>();
        let lists = match chart.is_parallel(state) {
            true => children.into_iter().map(|region| vec![region]).collect(),
            false => vec![children],
        };
        let below = lists.into_iter().filter_map(|mut others: Vec<Level>| {
            let heaviest = (0..others.len()).max_by_key(|&index| others[index].weight)?;
            let in_line = if weight <= FEW_SOURCES {
                0..others.len()
            } else {
                heaviest..heaviest + 1
            };
            Some(Waiting {
                in_line: others.drain(in_line).collect(),
                others,
            })
        });
        let below = below.collect();
        (weight > 0).then(|| Level {
            weight,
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
