//! The state-by-event table of a machine without regions.

use std::collections::HashMap;

use super::{Move, Router};
use crate::machine::chart::{Body, Chart, EdgeId, RuleId, StateId};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cell {
    Empty,
    /// A rule with no guard and no blocks: only the next leaf.
    Jump(StateId),
    /// An index into [`Cells::handlers`].
    Call(usize),
}

/// A function that tries rules in order. Cells that would have the same code share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Handler {
    /// Each with the rule whose test must pass first, unless it is sure to.
    pub tries: Vec<(Option<RuleId>, Reaction)>,
    /// The handler with the ancestors' rules.
    pub then: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reaction {
    Move(Move),
    Block {
        rule: RuleId,
        gotos: Vec<(EdgeId, Move)>,
    },
    Defer,
}

pub(crate) struct Cells {
    /// A row for each state but the root.
    pub rows: Vec<Vec<Cell>>,
    pub handlers: Vec<Handler>,
}

/// The rules of `state` for a column, up to the first that is sure to fire, each with whether it
/// needs its test.
pub(super) fn own_tries(
    chart: &Chart,
    state: StateId,
    column: Option<usize>,
) -> Vec<(RuleId, bool)> {
    let mut tries = Vec::new();
    for (id, rule) in chart.rules_of(state) {
        let Some(pattern) = rule.pattern().filter(|pattern| pattern.may_match(column)) else {
            continue;
        };
        let is_tested = rule.guard.is_some() || !pattern.must_match(column);
        tries.push((id, is_tested));
        if !is_tested {
            break;
        }
    }
    tries
}

/// The same for a leaf and all its ancestors.
fn all_tries(chart: &Chart, leaf: StateId, column: Option<usize>) -> Vec<(RuleId, bool)> {
    let mut tries = Vec::new();
    for state in chart.ancestry(leaf) {
        tries.extend(own_tries(chart, state, column));
        if matches!(tries.last(), Some((_, false))) {
            break;
        }
    }
    tries
}

/// How many rules the leaves try for all events together, counted as far as it matters.
pub(super) fn count_tries(chart: &Chart, columns: &[Option<usize>]) -> usize {
    let mut count = 0;
    for leaf in chart.leaves() {
        count += columns
            .iter()
            .map(|&column| all_tries(chart, leaf, column).len())
            .sum::<usize>();
        if count > super::FUSED_RULES {
            break;
        }
    }
    count
}

impl Cells {
    pub fn new(router: Router) -> Self {
        let mut builder = Builder {
            router,
            handlers: Vec::new(),
            known: HashMap::new(),
            shared: HashMap::new(),
        };
        let rows = (router.chart.state_ids())
            .map(|state| {
                router
                    .plan
                    .columns
                    .iter()
                    .map(|&column| builder.cell(state, column))
                    .collect()
            })
            .collect();
        let mut cells = Self {
            rows,
            handlers: builder.handlers,
        };
        if cells.is_dense_with_calls(router.chart) {
            cells.fill_with_idle_calls();
        }
        cells
    }

    /// Whether inherited rules have made most cells calls. Asking if a cell is empty is then one more
    /// branch to mispredict, and costs more than the calls that it saves.
    fn is_dense_with_calls(&self, chart: &Chart) -> bool {
        let cells = || chart.leaves().flat_map(|leaf| &self.rows[leaf - 1]);
        let calls = cells().filter(|cell| matches!(cell, Cell::Call(_))).count();
        chart.state_ids().any(|state| !chart.is_leaf(state))
            && 2 * calls > cells().count()
            && !cells().any(|cell| matches!(cell, Cell::Jump(_)))
    }

    fn fill_with_idle_calls(&mut self) {
        for cell in self
            .rows
            .iter_mut()
            .flatten()
            .filter(|cell| **cell == Cell::Empty)
        {
            *cell = Cell::Call(self.handlers.len());
        }
        self.handlers.push(Handler {
            tries: Vec::new(),
            then: None,
        });
    }
}

struct Builder<'a> {
    router: Router<'a>,
    handlers: Vec<Handler>,
    known: HashMap<Handler, usize>,
    /// The handler that serves every leaf below a state.
    shared: HashMap<(StateId, Option<usize>), Option<usize>>,
}

impl Builder<'_> {
    fn cell(&mut self, leaf: StateId, column: Option<usize>) -> Cell {
        let Router { chart, plan } = self.router;
        if !chart.is_leaf(leaf) || chart.is_end(leaf) {
            return Cell::Empty;
        }
        if !plan.is_fused && plan.states[leaf].has_exit {
            return self.shared(leaf, column).map_or(Cell::Empty, Cell::Call);
        }
        let tries = all_tries(chart, leaf, column);
        if let [(rule, false)] = tries[..]
            && let Reaction::Move(only) = self.router.reaction(rule, Some(leaf))
            && let Some(next) = only.as_jump()
        {
            return Cell::Jump(next);
        }
        let handler = if plan.is_fused {
            self.handler(&tries, Some(leaf), None)
        } else {
            self.shared(leaf, column)
        };
        handler.map_or(Cell::Empty, Cell::Call)
    }

    fn shared(&mut self, state: StateId, column: Option<usize>) -> Option<usize> {
        if let Some(&handler) = self.shared.get(&(state, column)) {
            return handler;
        }
        let tries = own_tries(self.router.chart, state, column);
        let parent = self
            .router
            .chart
            .ancestry(state)
            .nth(1)
            .filter(|_| !matches!(tries.last(), Some((_, false))));
        let then = parent.and_then(|parent| self.shared(parent, column));
        let handler = self.handler(&tries, None, then);
        self.shared.insert((state, column), handler);
        handler
    }

    fn handler(
        &mut self,
        tries: &[(RuleId, bool)],
        leaf: Option<StateId>,
        then: Option<usize>,
    ) -> Option<usize> {
        if tries.is_empty() {
            return then;
        }
        let planned = |&(rule, is_tested): &(RuleId, bool)| {
            (is_tested.then_some(rule), self.router.reaction(rule, leaf))
        };
        let handler = Handler {
            tries: tries.iter().map(planned).collect(),
            then,
        };
        Some(*self.known.entry(handler).or_insert_with_key(|handler| {
            self.handlers.push(handler.clone());
            self.handlers.len() - 1
        }))
    }
}

impl Router<'_> {
    /// What a rule does when it fires.
    pub fn reaction(self, rule: RuleId, leaf: Option<StateId>) -> Reaction {
        match &self.chart.rules[rule].body {
            Body::Arrow { edge, .. } => Reaction::Move(self.route(*edge, leaf)),
            Body::Block(block) => Reaction::Block {
                rule,
                gotos: block
                    .gotos
                    .iter()
                    .map(|&edge| (edge, self.route(edge, leaf)))
                    .collect(),
            },
            Body::Defer => Reaction::Defer,
        }
    }
}
