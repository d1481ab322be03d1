//! The dispatch of a machine without regions: a table with a cell for each leaf and event.

use std::collections::HashMap;

use super::select::{Gate, Occasion, Subject, ends_selection, gates, inherited_gates};
use super::{Column, Reaction, Router, Try};
use crate::machine::chart::{Chart, StateId};
use crate::machine::ids::IdVec;
use crate::sorted::SortedMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Empty,
    /// A rule with no guard and no blocks: only the next leaf.
    Jump {
        domain: StateId,
        next: StateId,
    },
    /// An index into [`Cells::handlers`].
    Call(usize),
}

/// A function that tries rules in order. Cells that would have the same code share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Handler {
    pub tries: Vec<Try>,
    /// The handler with the ancestors' rules.
    pub then: Option<usize>,
}

pub(crate) struct Cells {
    /// The root's row, like that of any state with children, is empty.
    pub rows: IdVec<StateId, Vec<Cell>>,
    pub handlers: Vec<Handler>,
    /// The `always` rules of each state that has any.
    pub always: SortedMap<StateId, Vec<Try>>,
    /// The last column, if it is for events that two paths match. It has a table of its own, which the
    /// optimiser leaves out of the program where it sees that there are none.
    pub overlap_column: Option<usize>,
}

impl Cells {
    pub(super) fn new(router: Router, columns: &[Column]) -> Self {
        let chart = router.chart;
        let overlap_column = columns
            .iter()
            .position(Option::is_none)
            .filter(|&index| index > 0);
        let mut builder = Builder {
            router,
            has_overlap_column: overlap_column.is_some(),
            handlers: Vec::new(),
            known: HashMap::new(),
            shared: HashMap::new(),
        };
        let rows = chart.states.map(|state, _| {
            columns
                .iter()
                .map(|&column| builder.cell(state, column))
                .collect()
        });
        let always = chart
            .states
            .ids()
            .map(|state| (state, router.tries(state, Occasion::Always)));

        Self {
            rows,
            handlers: builder.handlers,
            overlap_column,
            always: always.filter(|(_, tries)| !tries.is_empty()).collect(),
        }
    }

    /// The innermost state from `state` outward that has `always` rules.
    pub fn nearest_always(&self, chart: &Chart, state: StateId) -> Option<StateId> {
        chart
            .ancestry(state)
            .find(|state| self.always.contains_key(state))
    }

    pub fn has_jumps(&self) -> bool {
        self.rows
            .iter()
            .flatten()
            .any(|cell| matches!(cell, Cell::Jump { .. }))
    }
}

struct Builder<'a> {
    router: Router<'a>,
    has_overlap_column: bool,
    handlers: Vec<Handler>,
    known: HashMap<Handler, usize>,
    /// The handler that serves every leaf below a state.
    shared: HashMap<(StateId, Column), Option<usize>>,
}

impl Builder<'_> {
    fn cell(&mut self, leaf: StateId, column: Column) -> Cell {
        let Router {
            chart,
            lifecycle,
            inlines_transitions,
            ..
        } = self.router;
        if !chart.is_leaf(leaf) || chart.is_top_level_final(leaf) {
            return Cell::Empty;
        }

        let is_seldom_used = column.is_none() && self.has_overlap_column;
        if is_seldom_used || !inlines_transitions && lifecycle.exits.contains_key(&leaf) {
            return self.shared(leaf, column).map_or(Cell::Empty, Cell::Call);
        }
        let gates = inherited_gates(chart, leaf, column);
        if let [(subject, gate)] = &gates[..]
            && gate.is_sure()
            && let Reaction::Move(only) = self
                .router
                .attempt(*subject, gate.clone(), Some(leaf))
                .reaction
            && let Some((domain, next)) = only.as_jump()
        {
            return Cell::Jump { domain, next };
        }
        let handler = if inlines_transitions {
            self.handler(gates, Some(leaf), None)
        } else {
            self.shared(leaf, column)
        };
        handler.map_or(Cell::Empty, Cell::Call)
    }

    fn shared(&mut self, state: StateId, column: Column) -> Option<usize> {
        if let Some(&handler) = self.shared.get(&(state, column)) {
            return handler;
        }
        let chart = self.router.chart;
        let gates = gates(chart, state, Occasion::Event(column));
        let parent = chart
            .ancestry(state)
            .nth(1)
            .filter(|_| !ends_selection(&gates));
        let then = parent.and_then(|parent| self.shared(parent, column));
        let handler = self.handler(gates, None, then);
        self.shared.insert((state, column), handler);
        handler
    }

    fn handler(
        &mut self,
        gates: Vec<(Subject, Gate)>,
        leaf: Option<StateId>,
        then: Option<usize>,
    ) -> Option<usize> {
        if gates.is_empty() {
            return then;
        }
        let tries = gates
            .into_iter()
            .map(|(subject, gate)| self.router.attempt(subject, gate, leaf));
        let handler = Handler {
            tries: tries.collect(),
            then,
        };
        Some(*self.known.entry(handler).or_insert_with_key(|handler| {
            self.handlers.push(handler.clone());
            self.handlers.len() - 1
        }))
    }
}
