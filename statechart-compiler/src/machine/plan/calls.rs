//! Which functions of an async machine can come to an `.await` or to a reading of the clock. Only those give a
//! future, or take the clock.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{
    BlockKind, Dispatch, Function, Gate, Move, OnFailure, Op, Plan, Reach, Reaction, RowWork, Try,
    VisitStep,
};
use crate::machine::chart::{Body, Chart, Code, ROOT, RuleId, StateId, Trigger};

/// What has been found so far.
pub(super) type Reaches = RefCell<HashMap<Function, Reach>>;

impl Plan {
    pub fn awaits_in_steps(&self) -> bool {
        self.drive
            .as_ref()
            .is_some_and(|drive| drive.awaits_in_steps)
    }

    pub fn reach(&self, chart: &Chart, function: Function) -> Reach {
        if !chart.header.is_async() {
            return Reach::default();
        }
        if let Some(&known) = self.reaches.borrow().get(&function) {
            return known;
        }
        let mut body = Search {
            chart,
            plan: self,
            found: Reach::default(),
        };
        body.function(function);
        self.reaches.borrow_mut().insert(function, body.found);
        body.found
    }
}

/// Goes through one function. To name more than it calls only makes a future of it, and to name less fails to build.
struct Search<'a> {
    chart: &'a Chart,
    plan: &'a Plan,
    found: Reach,
}

impl<'a> Search<'a> {
    fn function(&mut self, function: Function) {
        use Function::*;
        let Self { chart, plan, .. } = *self;
        let Plan {
            layout,
            lifecycle,
            procedures,
            ..
        } = plan;
        let lap = layout.laps.then_some(Lap);
        let settle = layout.settles().then_some(Settle);
        match (function, &plan.dispatch) {
            (Block(kind, state), _) => self.codes(kind.of(&chart.states[state])),
            (Build(state), _) => {
                self.codes(chart.states[state].data.iter().flat_map(|it| &it.value))
            }
            (InitialArguments(state), _) => self.codes(
                chart.states[state]
                    .initial
                    .iter()
                    .flat_map(|it| it.values()),
            ),
            (HistoryArguments(id), _) => self.codes(
                chart.histories[id]
                    .default
                    .iter()
                    .flat_map(|it| it.values()),
            ),
            (OnTransition, _) => self.codes(chart.on_transition.iter().map(|hook| &hook.body)),
            (OnFault, _) => self.codes(chart.on_fault.iter().map(|hook| &hook.body)),
            (Test(rule), _) => self.codes(&chart.rules[rule].guard),
            (Body(rule), _) => self.body(rule),
            (Act(edge), _) => self.action(chart.edges[edge].rule),
            (Attempt(rule), _) => self.calls([Test(rule), Body(rule)]),
            (Start, _) => {
                self.calls([Build(ROOT), InitialArguments(ROOT), Descend]);
                self.ops(
                    lifecycle
                        .entries
                        .get(&ROOT)
                        .into_iter()
                        .flatten()
                        .chain(&procedures.start),
                );
            }
            (OfferInner(_) | UpdateInner(_), _) => self.calls(lap),
            (Enter(_) | Exit(_) | Default(_) | Restore(_), _) => {
                self.ops(
                    procedures
                        .listed
                        .iter()
                        .filter(|(it, _)| *it == function)
                        .flat_map(|(_, ops)| ops),
                );
            }
            (ExitBelow | ExitCovered, _) => self.calls(
                chart
                    .state_ids()
                    .filter_map(|it| lifecycle.exit_function(it)),
            ),
            (Descend, _) => self.entries_below(ROOT),
            (Recall(history), _) => self.entries_below(chart.histories[history].parent),
            (Wake, _) => self.calls([Start, Loaded, Changed].into_iter().chain(settle)),
            (Loaded, _) => self.tries(plan.loads.values().flatten()),
            (Changed, _) => self.tries(plan.changes.values().flatten()),
            (Finish, _) => {
                self.calls(layout.layers.map(|_| ExitCovered));
                self.ops(lifecycle.exits.get(&ROOT).into_iter().flatten());
            }
            (Stop, _) => self.calls([ExitBelow, Finish]),
            (Pause, _) => self.calls(
                chart
                    .state_ids()
                    .map(|state| Block(BlockKind::Pause, state)),
            ),
            (Resume, _) => self.calls(
                chart
                    .state_ids()
                    .map(|state| Block(BlockKind::Resume, state)),
            ),
            (React, Dispatch::Cells(cells)) => self.calls((0..cells.handlers.len()).map(Handler)),
            (Handler(index), Dispatch::Cells(cells)) => {
                self.tries(&cells.handlers[index].tries);
                self.calls(cells.handlers[index].then.map(Handler));
            }
            (Always, Dispatch::Cells(cells)) => {
                self.calls(cells.always.keys().copied().map(AlwaysOf))
            }
            (AlwaysOf(state), Dispatch::Cells(cells)) => self.tries(&cells.always[&state]),
            (React | Always | StepRegions, Dispatch::Rows(rows)) => {
                self.calls((1..=rows.rows.len()).map(Row))
            }
            (Row(number), Dispatch::Rows(rows)) => self.row(&rows.rows[number - 1]),
            (Done(state), _) => self.tries(&plan.dones[&state]),
            (Settle, _) => {
                self.calls(
                    [OfferError, Changed, Always, OnFault]
                        .into_iter()
                        .chain(lap)
                        .chain(plan.dones.keys().copied().map(Done)),
                );
                self.calls((layout.raised + layout.deferred > 0).then_some(React));
            }
            (Update, _) => self.calls(plan.visits.0.keys().copied().map(Visit).chain(settle)),
            (Visit(state), _) => self.visit(state),
            (Timer(rule), _) => self.sorted_timers(chart.rules[rule].state),
            (Fire(rule), _) => {
                let sources = plan.drive.iter().flat_map(|drive| &drive.sources);
                self.tries(
                    sources
                        .filter(|source| source.rule == rule)
                        .map(|source| &source.attempt),
                );
            }
            (Catch, _) => self.calls([OfferError, Settle]),
            (OfferError, _) => self.tries(plan.catches.values().flatten()),
            (Ask(state), _) => self.calls(chart.states[state].rules.iter().copied().map(Test)),
            (Lap | LapBeforeCover, _) => self.found.laps = true,
            _ => {}
        }
    }

    fn calls(&mut self, functions: impl IntoIterator<Item = Function>) {
        for Reach { awaits, laps } in functions
            .into_iter()
            .map(|it| self.plan.reach(self.chart, it))
        {
            self.found.awaits |= awaits;
            self.found.laps |= laps;
        }
    }

    fn codes(&mut self, codes: impl IntoIterator<Item = &'a Code>) {
        self.found.awaits |= codes.into_iter().any(Code::may_await);
    }

    fn body(&mut self, rule: RuleId) {
        if !matches!(
            self.chart.rules[rule].trigger,
            Trigger::Run | Trigger::Async
        ) {
            self.codes(self.chart.body_codes(rule));
        }
    }

    /// What a `goto!` has left to do after the exits only moves data.
    fn action(&mut self, rule: RuleId) {
        if matches!(self.chart.rules[rule].body, Body::Arrow { .. }) {
            self.body(rule);
        }
    }

    fn entries_below(&mut self, top: StateId) {
        for state in self.chart.descendants(top) {
            self.calls(self.plan.lifecycle.entry_function(state));
            self.calls((!self.chart.is_leaf(state)).then_some(Function::Default(state)));
        }
    }

    fn ops<'o>(&mut self, ops: impl IntoIterator<Item = &'o Op>) {
        for op in ops {
            let (function, more): (_, &[Op]) = match op {
                Op::Call(function) | Op::CallWith(function, _) | Op::Evaluate(function, _) => {
                    (*function, &[])
                }
                Op::Announce { .. } => (Function::OnTransition, &[]),
                Op::ExitBelow(_) => (Function::ExitBelow, &[]),
                Op::IfActive(_, function) => (*function, &[]),
                Op::Act(edge) => (Function::Act(*edge), &[]),
                Op::EnterRemembered { .. } => (Function::Descend, &[]),
                Op::Recall(history, more) => (Function::Recall(*history), more),
                Op::UpdateInner(state, more) => (Function::UpdateInner(*state), more),
                Op::RecallOneOf(_, ways) => {
                    ways.iter().for_each(|(_, ops)| self.ops(ops));
                    continue;
                }
                _ => continue,
            };
            self.calls([function]);
            self.ops(more);
        }
    }

    fn gate(&mut self, gate: &Gate) {
        let offer =
            (gate.on_failure == Some(OnFailure::OfferError)).then_some(Function::OfferError);
        self.calls(
            [gate.test.map(Function::Test), gate.acts, offer]
                .into_iter()
                .flatten(),
        );
    }

    fn movement(&mut self, movement: &Move) {
        self.calls(movement.limit.map(|_| Function::OnFault));
        self.ops(movement.chains.iter().flat_map(|chain| chain.ops()));
    }

    fn tries(&mut self, tries: impl IntoIterator<Item = &'a Try>) {
        for attempt in tries {
            self.gate(&attempt.gate);
            self.ops(&attempt.if_stayed);
            match &attempt.reaction {
                Reaction::Move(movement) => self.movement(movement),
                Reaction::Block { rule, gotos } => {
                    self.body(*rule);
                    gotos
                        .iter()
                        .for_each(|(_, movement)| self.movement(movement));
                }
                Reaction::Defer(_) | Reaction::Handled => {}
            }
        }
    }

    fn row(&mut self, row: &super::Row) {
        self.gate(&row.gate);
        match (&row.work, row.subject.rule()) {
            (RowWork::Transition { limit, chain, .. }, _) => {
                self.calls(limit.map(|_| Function::OnFault));
                self.ops(chain.ops());
            }
            (RowWork::Block(_), Some(rule)) => self.body(rule),
            _ => {}
        }
    }

    fn visit(&mut self, state: StateId) {
        let visited = |above: &StateId| self.plan.visits.0.contains_key(above);
        let above = self.chart.ancestry(state).skip(1).find(visited);
        self.calls(
            above
                .filter(|_| !self.plan.awaits_in_steps())
                .map(Function::Visit),
        );
        self.sorted_timers(state);
        for step in &self.plan.visits.0[&state].steps {
            match step {
                VisitStep::Try(attempt) | VisitStep::Timer(_, attempt) => self.tries([attempt]),
                VisitStep::Op(op) => self.ops([op]),
                VisitStep::SortedTimer { .. } => {}
            }
        }
    }

    fn sorted_timers(&mut self, state: StateId) {
        let visit = &self.plan.visits.0[&state];
        self.tries(
            visit
                .sorted_timers
                .iter()
                .flatten()
                .map(|(_, attempt)| attempt),
        );
        self.ops(
            visit
                .after_sorted_timer
                .iter()
                .filter(|_| !visit.sorted_timers.is_empty()),
        );
    }
}
