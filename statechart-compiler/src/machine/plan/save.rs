//! The names in a machine's saves, and what a save is checked against.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::records::always_leaves;
use super::saved_data::{self, SavedDatum};
use super::{Layout, RecordField};
use crate::machine::analysis::{self, StackNeeds};
use crate::machine::chart::{
    Body, Chart, Code, Entry, Node, ROOT, Recall, Rule, RuleId, StateId, Target, Time, Trigger,
};
use crate::machine::ids::IdVec;
use crate::saving::{bare_text, hash};
use crate::sorted::SortedMap;

pub(crate) struct Save {
    pub states: IdVec<StateId, SavedState>,
    /// `None` where there is no stack, or the machine expects its faults.
    pub stack_needs: Option<IdVec<StateId, StackNeeds>>,
    /// The states whose first `done` rule has no guard and exits them.
    pub left_when_done: Vec<StateId>,
}

pub(crate) struct SavedState {
    /// The state's `after` and `every` rules, in the order written.
    pub timers: Vec<SavedTimer>,
    pub data: Vec<SavedDatum>,
    /// The parts of the state's record. Its data come first.
    pub parts: Vec<Part>,
    /// Whether it has a `run` that can end only by making it done.
    pub run_completes: bool,
    /// The leaves that its default entry comes to.
    pub default_leaves: Vec<StateId>,
}

/// A value in a record whose type is the state's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Datum(usize),
    /// A data struct with serde's derive, which is how formats 1 and 2 hold it.
    OldData,
    Run(RuleId),
    Machine,
}

impl Part {
    pub fn field(self) -> RecordField {
        match self {
            Self::Datum(_) | Self::OldData => RecordField::Data,
            Self::Run(rule) => RecordField::Run(rule),
            Self::Machine => RecordField::Inner,
        }
    }
}

pub(crate) struct SavedTimer {
    pub rule: RuleId,
    pub id: u64,
    pub key: String,
    /// Its key in formats 1 and 2.
    pub old_key: String,
    pub is_periodic: bool,
    pub always_leaves: bool,
}

impl Save {
    pub(super) fn new(chart: &Chart, layout: &Layout) -> Self {
        let expects_faults = chart.header.stack.is_some() || chart.on_fault.is_some();
        let state = |state, _: &_| {
            let run = chart.run_of(state).map(|rule| &chart.rules[rule].body);
            let mut default_leaves = chart.entered(&[Entry::Default(state)], Recall::Nothing);
            default_leaves.retain(|&it| state != ROOT && chart.is_leaf(it));
            SavedState {
                timers: timers(chart, state),
                data: saved_data::of(chart, state),
                parts: parts(chart, layout, state),
                run_completes: matches!(run, Some(Body::Block(block)) if block.gotos.is_empty() && !block.can_fail),
                default_leaves,
            }
        };
        Self {
            states: chart.states.map(state),
            stack_needs: layout
                .layers
                .filter(|_| !expects_faults)
                .map(|layers| analysis::stack_needs(chart, layers)),
            left_when_done: chart
                .state_ids()
                .filter(|&state| is_left_when_done(chart, state))
                .collect(),
        }
    }

    pub fn states_with(&self, part: Part) -> impl Iterator<Item = StateId> {
        self.states
            .ids()
            .filter(move |&state| self.states[state].parts.contains(&part))
    }
}

fn is_left_when_done(chart: &Chart, state: StateId) -> bool {
    let first = chart
        .rules_of(state)
        .find(|(_, rule)| matches!(rule.trigger, Trigger::Done));
    first.is_some_and(|(id, rule)| {
        let drops_layer = matches!(rule.body, Body::Arrow { edge, .. } if matches!(chart.edges[edge].target, Target::Pop | Target::ClearTo(_)));
        always_leaves(chart, id) || rule.guard.is_none() && drops_layer
    })
}

fn parts(chart: &Chart, layout: &Layout, state: StateId) -> Vec<Part> {
    let data = (0..chart.states[state].data.len()).map(Part::Datum);
    let others = layout
        .records
        .fields(state)
        .iter()
        .filter_map(|&field| match field {
            RecordField::Run(rule) => Some(Part::Run(rule)),
            RecordField::Inner => Some(Part::Machine),
            _ => None,
        });
    data.chain(saved_data::needs_derive(chart, state).then_some(Part::OldData))
        .chain(others)
        .collect()
}

/// Saves hold these ids and keys, so they may never change.
fn timers(chart: &Chart, state: StateId) -> Vec<SavedTimer> {
    let mut counts = SortedMap::new();
    let mut repeat = |key: &str| {
        let count = counts.get_or_insert(key.to_owned(), || 0);
        *count += 1;
        (*count > 1).then_some(*count)
    };
    let timers = chart.rules_of(state).filter_map(|(id, rule)| {
        let time = rule.time()?;
        let is_periodic = matches!(rule.trigger, Trigger::Every(_));
        let name = timer_name(is_periodic, time);
        let amount = time
            .computed()
            .map_or(name.clone(), |code| bare_text(&code.written));
        let [amount, body] =
            [amount, bare_text(&body(chart, rule))].map(|text| u64::from(hash(&text, 20)));
        let number =
            u64::from(time.in_frames) | u64::from(is_periodic) << 1 | amount << 2 | body << 22;
        let key = format!("{name} #{number:x}");
        Some(SavedTimer {
            rule: id,
            id: number,
            key: repeat(&key).map_or(key.clone(), |count| format!("{key} ({count})")),
            old_key: repeat(&name).map_or(name.clone(), |count| format!("{name} #{count}")),
            is_periodic,
            always_leaves: always_leaves(chart, id),
        })
    });
    timers.collect()
}

/// A rule's guard, target and block.
fn body(chart: &Chart, rule: &Rule) -> TokenStream {
    let guard = rule.guard.iter().map(|guard| &guard.written);
    let (target, block) = match &rule.body {
        Body::Arrow { edge, action } => (Some(&chart.edges[*edge].target), action.as_ref()),
        Body::Block(block) => (None, Some(block)),
        Body::Defer => (None, None),
    };
    let word = target.map(|target| match target {
        Target::Push(_) => quote!(=> push),
        Target::ClearTo(_) => quote!(=> clear_to),
        Target::Pop => quote!(=> pop),
        Target::Back => quote!(=> back),
        Target::To { .. } | Target::Broken => quote!(=>),
    });
    let destination = target.and_then(Target::destination);
    let nodes = destination
        .iter()
        .flat_map(|it| &it.nodes)
        .map(|&node: &Node| chart.node_name(node));
    let codes = destination
        .iter()
        .flat_map(|it| it.values())
        .chain(block)
        .map(|code| code.written.to_token_stream());
    quote!(#(if #guard)* #word #(#nodes)* #((#codes))*)
}

/// It does not depend on how the time is spelt.
fn timer_name(is_periodic: bool, time: &Time<Code>) -> String {
    const SECOND: u128 = 1_000_000_000;
    let keyword = if is_periodic { "every" } else { "after" };
    match (time.constant(), time.in_frames) {
        (None, true) => format!("{keyword} (..) frames"),
        (None, false) => format!("{keyword} (..)"),
        (Some(frames), true) => format!("{keyword} {frames} frames"),
        (Some(nanos), false) => {
            let seconds = format!("{}.{:09}", nanos / SECOND, nanos % SECOND);
            format!(
                "{keyword} {}s",
                seconds.trim_end_matches('0').trim_end_matches('.')
            )
        }
    }
}
