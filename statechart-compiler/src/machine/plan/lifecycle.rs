//! The ops of each state's entry and exit, and of the functions that enter or exit many.

use std::iter::successors;

use super::{BlockKind, Function, LAYER_HOLDER, Layout, Memo, Op, RecordField, Router};
use super::{Listeners, Step};
use crate::machine::analysis::can_go_back_to_initial;
use crate::machine::chart::{Chart, Destination, Entry, Node, ROOT, Recall, StateId, StateKind};
use crate::sorted::SortedMap;

/// Where no more states than this have anything to do on exit, asking each is less code than a walk.
const TESTED_EXITS: usize = 3;

/// Where a history can hold no more states than this, the way to each is printed, and nothing walks the tree.
const NAMED_RECALLS: usize = 16;

/// A state with nothing to do is left out.
pub(crate) struct Lifecycle {
    pub entries: SortedMap<StateId, Vec<Op>>,
    pub exits: SortedMap<StateId, Vec<Op>>,
    /// For each state with an inner machine, what follows when that ends.
    pub inner_ends: SortedMap<StateId, Vec<Op>>,
}

impl Lifecycle {
    pub(super) fn new(chart: &Chart, layout: &Layout, listeners: Listeners) -> Self {
        let busy = |ops: &dyn Fn(StateId) -> Vec<Op>| {
            let all = chart.states.ids().map(|state| (state, ops(state)));
            SortedMap::from_iter(all.filter(|(_, ops)| !ops.is_empty()))
        };
        let exits = busy(&|state| exit(chart, layout, listeners, state));
        let has_finish = exits.contains_key(&ROOT) || layout.layers.is_some();
        let ends = chart.inner_machines().map(|(state, _)| {
            (
                state,
                hand_over(chart, layout, state)
                    .into_iter()
                    .chain(become_done(chart, layout, state))
                    .collect(),
            )
        });
        Self {
            inner_ends: ends.collect(),
            entries: busy(&|state| entry(chart, layout, listeners, state, has_finish)),
            exits,
        }
    }

    pub fn entry_function(&self, state: StateId) -> Option<Function> {
        Some(only_block(self.entries.get(&state)?).unwrap_or(Function::Enter(state)))
    }

    pub fn exit_function(&self, state: StateId) -> Option<Function> {
        Some(only_block(self.exits.get(&state)?).unwrap_or(Function::Exit(state)))
    }

    /// The descendants of `state` that have anything to do on exit, in the order written.
    pub fn exits_below(
        &self,
        chart: &Chart,
        state: StateId,
    ) -> impl Iterator<Item = (StateId, Function)> {
        successors(Some(state), |state| self.exits.key_after(state).copied())
            .skip(1)
            .take_while(move |&next| chart.contains(state, next))
            .filter_map(|next| Some((next, self.exit_function(next)?)))
    }
}

/// Where the user's block is all there is to do, its function serves as the state's own.
fn only_block(ops: &[Op]) -> Option<Function> {
    match ops {
        [Op::Call(block @ Function::Block(..))] => Some(*block),
        _ => None,
    }
}

fn block(chart: &Chart, kind: BlockKind, state: StateId) -> Option<Op> {
    kind.of(&chart.states[state])
        .map(|_| Op::Call(Function::Block(kind, state)))
}

fn entry(
    chart: &Chart,
    layout: &Layout,
    listeners: Listeners,
    state: StateId,
    has_finish: bool,
) -> Vec<Op> {
    let mut ops = Vec::from_iter(listeners.report(Step::Enter(state)));
    ops.extend(
        layout
            .keeps(state, Memo::IsActive)
            .then_some(Op::SetActive(state, true)),
    );
    ops.extend(
        layout
            .keeps(state, Memo::Previous)
            .then_some(Op::NotePrevious(state)),
    );
    ops.extend(
        layout
            .keeps(state, Memo::Back)
            .then_some(Op::NoteBack(state)),
    );
    // The root's record is built in `Function::Start`, which has the arguments of `new`.
    if state != ROOT && layout.records.of.contains_key(&state) {
        let parameters = 0..chart.states[state].parameters().count();
        ops.push(Op::CallWith(
            Function::Build(state),
            parameters.map(Some).collect(),
        ));
    }

    let relies = |is_begun| {
        layout
            .offered_entries
            .contains(&state)
            .then_some(Op::RelyOnBlock(is_begun))
    };
    ops.extend(
        [
            relies(true),
            block(chart, BlockKind::Enter, state),
            relies(false),
        ]
        .into_iter()
        .flatten(),
    );
    ops.extend(
        chart.states[state]
            .inner
            .as_ref()
            .map(|_| Op::Call(Function::StartInner(state))),
    );
    for field in layout.records.fields(state) {
        if let RecordField::Amount(rule) = field {
            ops.push(Op::SetTimer(*rule));
        }
    }

    if chart.is_top_level_final(state) {
        ops.extend(has_finish.then_some(Op::Call(Function::Finish)));
    } else if chart.states[state].kind == StateKind::Final {
        ops.extend(become_done(chart, layout, chart.states[state].parent));
    }
    ops
}

fn hand_over(chart: &Chart, layout: &Layout, state: StateId) -> Option<Op> {
    let inner = chart.states[state].inner.as_ref()?;
    (inner.takes_all_events() && layout.deferred > 0).then_some(Op::Call(Function::HandOver(state)))
}

/// Queues the `done` of `state`, and of each `parallel` around it that this makes done.
pub(super) fn become_done(chart: &Chart, layout: &Layout, state: StateId) -> Vec<Op> {
    let mut ops = Vec::from_iter(
        layout
            .hearing_done
            .contains(&state)
            .then_some(Op::QueueDone(state)),
    );
    let parent = chart.states[state].parent;
    if chart.is_parallel(parent) {
        let above = become_done(chart, layout, parent);
        ops.extend((!above.is_empty()).then_some(Op::IfDone(parent, above)));
    }
    ops
}

fn exit(chart: &Chart, layout: &Layout, listeners: Listeners, state: StateId) -> Vec<Op> {
    let mut ops = Vec::new();
    ops.extend(
        chart.states[state]
            .inner
            .as_ref()
            .map(|_| Op::Call(Function::StopInner(state))),
    );
    ops.extend(hand_over(chart, layout, state));
    for field in layout.records.fields(state) {
        if let RecordField::Run(rule) = field {
            ops.push(Op::Call(Function::CancelRun(*rule)));
        }
    }
    ops.extend(listeners.report(Step::Exit(state)));
    ops.extend(block(chart, BlockKind::Exit, state));
    ops.extend(
        chart.states[state]
            .histories
            .iter()
            .copied()
            .map(Op::Record),
    );
    ops.extend(
        layout
            .keeps(state, Memo::IsActive)
            .then_some(Op::SetActive(state, false)),
    );
    ops.extend(
        layout
            .hearing_done
            .contains(&state)
            .then_some(Op::ForgetDone(state)),
    );
    ops.extend(
        (layout.has_on_changed() && chart.has_on_changed(state))
            .then_some(Op::ForgetChanged(state)),
    );
    ops
}

/// How [`Function::ExitBelow`] finds the states to exit.
#[derive(Debug, PartialEq)]
pub(crate) enum ExitWalk {
    /// Asks of each of these, in turn, whether it is active.
    Tests(Vec<(StateId, Function)>),
    /// Goes up from the active leaves, and looks each state up.
    Table,
}

pub(crate) struct Procedures {
    /// The functions that are only a list of ops.
    pub listed: Vec<(Function, Vec<Op>)>,
    pub exit_walk: ExitWalk,
    /// The default entry of the root's descendants, once the arguments of its `initial` are there.
    pub start: Vec<Op>,
    /// What drops the states' data in `stop`.
    pub clear: Option<Op>,
    /// For each state with `back`, the states whose default entry comes to it, and whether it can go to the initial state.
    pub backs: SortedMap<StateId, (Vec<StateId>, bool)>,
}

impl Procedures {
    pub(super) fn new(router: Router) -> Self {
        let Router {
            chart,
            layout,
            lifecycle,
            ..
        } = router;
        let enter = |arguments: Function, entries: &[Entry], destination: Option<&Destination>| {
            let count = chart.argument_list(destination).len();
            let evaluate = (count > 0).then_some(Op::Evaluate(arguments, count));
            Vec::from_iter(
                evaluate
                    .into_iter()
                    .chain(router.entry(entries, destination)),
            )
        };
        let mut listed = Vec::new();
        for state in chart.state_ids() {
            let own = [
                (Function::Enter(state), &lifecycle.entries),
                (Function::Exit(state), &lifecycle.exits),
            ];
            for (function, lists) in own {
                let ops = lists.get(&state).filter(|ops| only_block(ops).is_none());
                listed.extend(ops.map(|ops| (function, ops.clone())));
            }
            if !chart.is_leaf(state) {
                let initial = chart.states[state].initial.as_ref();
                let ops = enter(
                    Function::InitialArguments(state),
                    &chart.default_entries(state),
                    initial,
                );
                listed.push((Function::Default(state), ops));
            }
        }
        for (id, history) in chart.histories.enumerate() {
            let fallback = enter(
                Function::HistoryArguments(id),
                &chart.history_fallback(id),
                history.default.as_ref(),
            );
            let mut held = chart.recallable(id);
            // An old save may remember a leaf that has since gained children.
            let is_of_leaves = history.deep && chart.header.snapshot.is_none();
            held.retain(|&state| !is_of_leaves || chart.is_leaf(state));
            let way_to = |state| chart.entries(history.parent, &[Node::State(state)]);
            let recall = if layout.slots[history.parent].len() == 1 && held.len() <= NAMED_RECALLS {
                let ways = held.iter().map(|&it| (it, router.entry(&way_to(it), None)));
                Op::RecallOneOf(id, ways.chain([(ROOT, fallback)]).collect())
            } else {
                Op::Recall(id, fallback)
            };
            listed.push((Function::Restore(id), vec![recall]));
        }
        listed.extend(
            lifecycle
                .inner_ends
                .iter()
                .map(|(&state, ops)| (Function::EndInner(state), ops.clone())),
        );
        let exiting = chart
            .state_ids()
            .rev()
            .filter_map(|state| Some((state, lifecycle.exit_function(state)?)));
        let exiting = Vec::from_iter(exiting);
        let clear = layout
            .records
            .holder_below
            .get(&ROOT)
            .map(|_| Op::Clear(LAYER_HOLDER));
        Self {
            listed,
            exit_walk: if exiting.len() <= TESTED_EXITS {
                ExitWalk::Tests(exiting)
            } else {
                ExitWalk::Table
            },
            start: router.entry(
                &chart.default_entries(ROOT),
                chart.states[ROOT].initial.as_ref(),
            ),
            clear,
            backs: chart
                .back_targets
                .keys()
                .map(|&state| {
                    let comes_to_it = |&outer: &StateId| {
                        chart
                            .entered(&Entry::by_default(outer), Recall::Nothing)
                            .contains(&state)
                    };
                    let outer = chart
                        .ancestry(state)
                        .filter(|&it| it != ROOT)
                        .filter(comes_to_it);
                    (
                        state,
                        (outer.collect(), can_go_back_to_initial(chart, state)),
                    )
                })
                .collect(),
        }
    }
}
