//! The names in a machine's saves, and what a save is checked against.

use std::collections::BTreeMap;

use super::Layout;
use crate::machine::analysis::{self, StackNeeds};
use crate::machine::chart::{Chart, Code, RuleId, StateId, Time, Trigger};
use crate::machine::ids::IdVec;

pub(crate) struct Save {
    /// The `after` and `every` rules of each state, in the order written.
    pub timers: IdVec<StateId, Vec<SavedTimer>>,
    /// `None` where there is no stack, or the machine expects its faults.
    pub stack_needs: Option<IdVec<StateId, StackNeeds>>,
    /// For each state with `back`, whether that can lead to the initial state.
    pub can_restart: BTreeMap<StateId, bool>,
}

pub(crate) struct SavedTimer {
    pub rule: RuleId,
    pub name: String,
    pub is_periodic: bool,
}

impl Save {
    pub(super) fn new(chart: &Chart, layout: &Layout) -> Self {
        let expects_faults = chart.header.stack.is_some() || chart.on_fault.is_some();
        let with_back = chart.back_targets.keys();
        Self {
            timers: chart.states.map(|state, _| timers(chart, state)),
            stack_needs: layout
                .layers
                .filter(|_| !expects_faults)
                .map(|layers| analysis::stack_needs(chart, layers)),
            can_restart: with_back
                .map(|&state| (state, analysis::can_go_back_to_initial(chart, state)))
                .collect(),
        }
    }
}

fn timers(chart: &Chart, state: StateId) -> Vec<SavedTimer> {
    let mut counts = BTreeMap::new();
    let timers = chart.rules_of(state).filter_map(|(id, rule)| {
        let is_periodic = matches!(rule.trigger, Trigger::Every(_));
        let mut name = timer_name(is_periodic, rule.time()?);
        let count = *counts
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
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
