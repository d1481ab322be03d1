//! What to generate, as plain data: storage, the chains of each transition, and table rows.

mod cells;
mod route;
mod rows;
mod storage;

use super::chart::{Body, Chart, Intrinsic, ROOT, StateId, StateKind, Target, Trigger};
pub(crate) use cells::{Cell, Cells, Handler, Reaction};
pub(crate) use route::{Announced, Chain, Move, Op, Router, StackLimit, argument_list};
pub(crate) use rows::{Choice, Row, RowWork, Rows};
pub(crate) use storage::{CellId, LAYER_CELL, ROOT_CELL, Storage};

/// Up to this many, each rule that a leaf tries for an event gets code of its own, with its whole
/// chain in line. Past it, rules share code, so that the build stays quick.
const FUSED_RULES: usize = 1024;

/// Past this many cells, a table has one column, and a state's rules are tried in turn.
const TABLE_CELLS: usize = 60_000;

const DEFAULT_QUEUE: usize = 8;

pub(crate) struct Plan {
    pub states: Vec<StatePlan>,
    pub storage: Storage,
    /// How many leaves can be active at once.
    pub regions: usize,
    /// How many layers there can be, if any edge pushes or pops.
    pub layers: Option<usize>,
    /// The capacity for raised events, or 0.
    pub raised: usize,
    /// The capacity for deferred events, or 0.
    pub deferred: usize,
    /// How many states have a `done` rule.
    pub dones: usize,
    pub has_always: bool,
    /// Whether an update can go on after a transition, and so must know where it has ended.
    pub tracks_visit: bool,
    /// The declared event of each column, or one column for all events.
    pub columns: Vec<Option<usize>>,
    pub is_fused: bool,
}

#[derive(Clone, Default)]
pub(crate) struct StatePlan {
    pub slot: usize,
    pub width: usize,
    /// `in_state!` asks for it in the middle of a transition, so it needs a flag of its own.
    pub is_watched: bool,
    pub keeps_previous: bool,
    pub keeps_back: bool,
    pub hears_done: bool,
    /// Whether there is anything to do on entering it.
    pub has_entry: bool,
    pub has_exit: bool,
    /// Whether `update` has anything to do in it.
    pub has_update: bool,
    pub has_exit_below: bool,
    /// Whether it or a descendant keeps where it was entered from.
    pub needs_trail: bool,
}

impl Plan {
    pub fn new(chart: &Chart, layers: usize) -> Self {
        let queue = chart.header.queue.unwrap_or(DEFAULT_QUEUE);
        let capacity = |is_used: bool| if is_used { queue } else { 0 };
        let defers = chart
            .rules
            .iter()
            .any(|rule| matches!(rule.body, Body::Defer));
        let has_stack = chart
            .edges
            .iter()
            .any(|edge| matches!(edge.target, Target::Push(_) | Target::Pop));
        let columns = columns(chart);
        let mut plan = Self {
            states: vec![StatePlan::default(); chart.states.len()],
            storage: Storage::new(chart),
            regions: 1,
            layers: has_stack.then_some(layers),
            raised: capacity(chart.codes().any(|code| code.uses(Intrinsic::Raise))),
            deferred: capacity(
                defers && chart.header.events.is_some() && !chart.header.has_borrowed_events(),
            ),
            dones: 0,
            has_always: chart
                .rules
                .iter()
                .any(|rule| matches!(rule.trigger, Trigger::Always)),
            tracks_visit: false,
            is_fused: chart.edges.len() <= FUSED_RULES
                && cells::count_tries(chart, &columns) <= FUSED_RULES,
            columns,
        };
        plan.assign_slots(chart);
        plan.note_memories(chart);
        plan.note_work(chart);
        plan.tracks_visit = plan.regions > 1 && plan.states.iter().any(|state| state.has_update)
            || (0..chart.rules.len()).any(|rule| plan.settles_after(chart, rule));
        plan
    }

    /// Whether a call can have more to do after a rule has fired.
    pub fn settles(&self) -> bool {
        self.has_always || self.raised + self.deferred + self.dones > 0
    }

    /// Whether an update settles in the middle of a state's visit, after this rule.
    pub fn settles_after(&self, chart: &Chart, rule: usize) -> bool {
        let rule = &chart.rules[rule];
        match (&rule.trigger, &rule.body) {
            (Trigger::Run, _) => self.states[rule.state].hears_done,
            (Trigger::When | Trigger::After(_) | Trigger::Every(_), Body::Block(_)) => {
                self.settles()
            }
            _ => false,
        }
    }

    /// The states that entering the final `state` can make done, innermost first, up to the last
    /// that has a `done` rule.
    pub fn done_chain(&self, chart: &Chart, state: StateId) -> Vec<StateId> {
        if chart.states[state].kind != StateKind::Final || chart.is_end(state) {
            return Vec::new();
        }
        let parallels = chart
            .ancestry(state)
            .skip(2)
            .take_while(|&above| chart.is_parallel(above));
        let mut chain: Vec<_> = [chart.states[state].parent]
            .into_iter()
            .chain(parallels)
            .collect();
        while chain
            .pop_if(|last| !self.states[*last].hears_done)
            .is_some()
        {}
        chain
    }

    fn assign_slots(&mut self, chart: &Chart) {
        let widths = chart.widths();
        self.regions = widths[ROOT];
        for (id, state) in chart.states.iter().enumerate() {
            self.states[id].width = widths[id];
            let mut slot = self.states[id].slot;
            for &child in &state.children {
                self.states[child].slot = slot;
                slot += if chart.is_parallel(id) {
                    widths[child]
                } else {
                    0
                };
            }
        }
    }

    fn note_memories(&mut self, chart: &Chart) {
        for code in chart.codes() {
            self.states[code.state].keeps_previous |= code.uses(Intrinsic::Previous);
            for &tested in code.tested_states.iter().filter(|_| code.is_transitional) {
                self.states[tested].is_watched = true;
            }
        }
        for &state in chart.back_targets.keys() {
            self.states[state].keeps_back = true;
        }
        for rule in chart
            .rules
            .iter()
            .filter(|rule| matches!(rule.trigger, Trigger::Done))
        {
            self.states[rule.state].hears_done = true;
        }
        self.dones = self.states.iter().filter(|state| state.hears_done).count();
    }

    fn note_work(&mut self, chart: &Chart) {
        for (id, state) in chart.states.iter().enumerate() {
            let record = self.storage.records.get(&id);
            let finishes =
                chart.is_end(id) && (self.states[ROOT].has_exit || self.layers.is_some());
            let makes_done = !self.done_chain(chart, id).is_empty();
            let plan = &mut self.states[id];
            plan.needs_trail = plan.keeps_previous || plan.keeps_back;
            plan.has_entry = state.enter.is_some()
                || record.is_some()
                || plan.is_watched
                || plan.needs_trail
                || finishes
                || makes_done;
            plan.has_exit = state.exit.is_some()
                || record.is_some_and(|record| record.run.is_some())
                || !state.histories.is_empty()
                || plan.is_watched
                || plan.hears_done;
            plan.has_update = record
                .is_some_and(|record| record.counts_frames || record.counts_time)
                || chart.rules_of(id).any(|(_, rule)| rule.is_updated());
        }
        for id in chart.state_ids().rev() {
            let StatePlan {
                has_exit,
                has_exit_below,
                needs_trail,
                ..
            } = self.states[id];
            let parent = &mut self.states[chart.states[id].parent];
            parent.has_exit_below |= has_exit || has_exit_below;
            parent.needs_trail |= needs_trail;
        }
    }
}

fn columns(chart: &Chart) -> Vec<Option<usize>> {
    let events = chart.header.event_variants().map_or(0, <[_]>::len);
    let open_rules = chart.rules.iter().filter_map(|rule| rule.pattern());
    let open_rules = open_rules
        .filter(|pattern| pattern.alternatives.iter().any(|a| a.event.is_none()))
        .count();
    if events == 0 || events * chart.states.len().max(2 * open_rules) > TABLE_CELLS {
        return vec![None];
    }
    (0..events).map(Some).collect()
}
