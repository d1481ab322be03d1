//! The names in a machine's saves, and what a save is checked against.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

use super::{Layout, RecordField};
use crate::machine::analysis::{self, StackNeeds};
use crate::machine::chart::{Chart, Code, Datum, RuleId, StateId, Time, Trigger};
use crate::machine::derives;
use crate::machine::ids::IdVec;
use crate::sorted::SortedMap;

/// A data struct with more fields gets serde's derive, which has no limit on them.
const MAX_FIELDS: usize = 32;

pub(crate) struct Save {
    pub states: IdVec<StateId, SavedState>,
    /// `None` where there is no stack, or the machine expects its faults.
    pub stack_needs: Option<IdVec<StateId, StackNeeds>>,
}

pub(crate) struct SavedState {
    /// The state's `after` and `every` rules, in the order written.
    pub timers: Vec<SavedTimer>,
    /// The parts of the state's record. Those of its data come first.
    pub parts: Vec<Part>,
    /// Whether its record can have a key that version 1 of the format lacks.
    pub needs_version_2: bool,
}

/// A value in a record whose type is the state's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// One datum of a struct that needs nothing of serde's derive, which is slow to build.
    Field(usize),
    /// A data struct with the derive.
    Data,
    Run(RuleId),
    Machine,
}

impl Part {
    pub fn field(self) -> RecordField {
        match self {
            Self::Field(_) | Self::Data => RecordField::Data,
            Self::Run(rule) => RecordField::Run(rule),
            Self::Machine => RecordField::Inner,
        }
    }
}

pub(crate) struct SavedTimer {
    pub rule: RuleId,
    pub name: String,
    pub is_periodic: bool,
}

impl Save {
    pub(super) fn new(chart: &Chart, layout: &Layout) -> Self {
        let expects_faults = chart.header.stack.is_some() || chart.on_fault.is_some();

        Self {
            states: chart.states.map(|state, _| SavedState {
                timers: timers(chart, state),
                parts: parts(chart, layout, state),
                needs_version_2: layout
                    .records
                    .fields(state)
                    .iter()
                    .any(|field| matches!(field, RecordField::HasEnded | RecordField::Inner)),
            }),
            stack_needs: layout
                .layers
                .filter(|_| !expects_faults)
                .map(|layers| analysis::stack_needs(chart, layers)),
        }
    }

    pub fn states_with(&self, part: Part) -> impl Iterator<Item = StateId> {
        self.states
            .ids()
            .filter(move |&state| self.states[state].parts.contains(&part))
    }
}

fn parts(chart: &Chart, layout: &Layout, state: StateId) -> Vec<Part> {
    let mut parts = if needs_derive(chart, state) {
        vec![Part::Data]
    } else {
        (0..chart.states[state].data.len())
            .map(Part::Field)
            .collect()
    };
    parts.extend(
        layout
            .records
            .fields(state)
            .iter()
            .filter_map(|&field| match field {
                RecordField::Run(rule) => Some(Part::Run(rule)),
                RecordField::Inner => Some(Part::Machine),
                _ => None,
            }),
    );
    parts
}

/// Only the derive reads serde's attributes, infers bounds and borrows from a save.
fn needs_derive(chart: &Chart, state: StateId) -> bool {
    let generics = &chart.header.generics;
    let types = generics.type_params().map(|it| &it.ident);
    let parameters = Vec::from_iter(types.chain(generics.const_params().map(|it| &it.ident)));
    let data = &chart.states[state].data;
    let mut derived = chart.states[state].attributes.derives.iter();
    data.len() > MAX_FIELDS
        || !data.is_empty()
            && derived.any(|it| derives::filter(&it.meta, false, &mut derives::is_serde).is_some())
        || data.iter().any(|Datum { field, .. }| {
            field.attributes.iter().any(|it| !it.path().is_ident("doc"))
                || is_generic(field.ty.to_token_stream(), &parameters)
        })
}

/// Whether a type names a lifetime, `Self` or one of `parameters`.
fn is_generic(ty: TokenStream, parameters: &[&Ident]) -> bool {
    ty.into_iter().any(|tree| match tree {
        TokenTree::Group(group) => is_generic(group.stream(), parameters),
        TokenTree::Ident(name) => name == "Self" || parameters.contains(&&name),
        TokenTree::Punct(punct) => punct.as_char() == '\'',
        TokenTree::Literal(_) => false,
    })
}

fn timers(chart: &Chart, state: StateId) -> Vec<SavedTimer> {
    let mut counts = SortedMap::new();
    let timers = chart.rules_of(state).filter_map(|(id, rule)| {
        let is_periodic = matches!(rule.trigger, Trigger::Every(_));
        let mut name = timer_name(is_periodic, rule.time()?);
        let count = counts.get_or_insert(name.clone(), || 0);
        *count += 1;
        let count = *count;
        if count > 1 {
            name = format!("{name} #{count}");
        }
        Some(SavedTimer {
            rule: id,
            name,
            is_periodic,
        })
    });
    timers.collect()
}

/// Saves hold these names, so they may never change. One does not depend on how its time is spelt.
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
