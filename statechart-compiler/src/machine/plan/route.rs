//! The order of a transition. It is decided here alone, for flat, nested and parallel machines:
//! a transition is a [`Chain`] of steps in four phases, which is printed either in one piece or
//! phase by phase, for the runtime to interleave with those of other regions.

use syn::Type;

use super::{CellId, Plan};
use crate::machine::chart::{
    Body, Chart, Code, Destination, EdgeId, Entry, HistoryId, Node, ROOT, RuleId, StateId,
    StateKind, Target,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Tells the call that deferred events are to be offered again.
    NoteTransition,
    EndVisitAt(StateId),
    EndVisitBelow(StateId),
    BeginTrail,
    AimTrail(StateId),
    /// Runs `on_transition`.
    Announce {
        domain: StateId,
        to: Announced,
    },

    Exit(StateId),
    /// Exits whatever is active below the state.
    ExitBelow(StateId),
    ExitCovered,
    Pause,

    /// Runs the action, and evaluates the target's arguments.
    Act(RuleId),
    /// Drops the data of the states that were exited.
    Clear(CellId),
    Vacate(StateId),
    Cover,
    Uncover,
    UncoverAll,

    /// `arguments` is where the state's own begin in the [`argument_list`].
    Enter {
        state: StateId,
        arguments: Option<usize>,
    },
    Place(StateId),
    Default(StateId),
    Restore(HistoryId),
    /// Enters the child of `domain` that `state` remembers for `back`.
    Remembered {
        state: StateId,
        domain: StateId,
    },
    Resume,
}

/// The `to` of `on_transition`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Announced {
    Node(Node),
    Remembered(StateId),
    Beneath,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Chain {
    pub domain: StateId,
    pub announce: Vec<Op>,
    pub exit: Vec<Op>,
    pub act: Vec<Op>,
    pub enter: Vec<Op>,
    /// A leaf to place after `enter`, which is all that many a transition does.
    pub lands: Option<StateId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum StackLimit {
    Full(StateId),
    Empty(StateId),
}

/// All that taking an edge involves.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    /// What refuses it, and the state to name then.
    pub limit: Option<StackLimit>,
    /// For `back`, the state that remembers. Its chains are one per domain, then the initial state's.
    pub back: Option<StateId>,
    /// Not empty.
    pub chains: Vec<Chain>,
}

impl Chain {
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        [&self.announce, &self.exit, &self.act, &self.enter]
            .into_iter()
            .flatten()
            .copied()
    }
}

impl Move {
    /// The next leaf, if that is all there is to it.
    pub fn as_jump(&self) -> Option<StateId> {
        match &self.chains[..] {
            [chain] if self.limit.is_none() && chain.ops().next().is_none() => chain.lands,
            _ => None,
        }
    }
}

/// Each parameter of each state that a destination gives arguments to, with its value. That is
/// missing only after an error.
pub(crate) fn argument_list<'a>(
    chart: &'a Chart,
    destination: Option<&'a Destination>,
) -> Vec<(StateId, &'a Type, Option<&'a Code>)> {
    let given = destination
        .into_iter()
        .flat_map(|destination| &destination.arguments);
    given
        .flat_map(|given| {
            let parameters = chart.states[given.state].parameters().enumerate();
            parameters
                .map(|(index, parameter)| (given.state, &parameter.ty, given.values.get(index)))
        })
        .collect()
}

#[derive(Clone, Copy)]
pub(crate) struct Router<'a> {
    pub chart: &'a Chart,
    pub plan: &'a Plan,
}

impl Router<'_> {
    /// `leaf` is the active leaf, where it is known and the machine has no regions.
    pub fn route(self, id: EdgeId, leaf: Option<StateId>) -> Move {
        let Self { chart, .. } = self;
        let edge = &chart.edges[id];
        let (limit, back) = match edge.target {
            Target::Push(_) => (Some(StackLimit::Full(edge.source)), None),
            Target::Pop => (Some(StackLimit::Empty(edge.source)), None),
            Target::Back => (None, Some(edge.source)),
            _ => (None, None),
        };
        let chain = |domain, to, enter| self.chain(id, leaf, domain, to, enter);
        let chains = match (chart.course(id), edge.target.destination()) {
            (Some((domain, entries)), Some(destination)) => {
                vec![chain(
                    domain,
                    Announced::Node(destination.nodes[0]),
                    self.entry(&entries, Some(destination)),
                )]
            }
            _ if back.is_some() => {
                let state = edge.source;
                let remembered = |domain| {
                    chain(
                        domain,
                        Announced::Remembered(state),
                        vec![Op::Remembered { state, domain }],
                    )
                };
                let (domain, entries) = chart.back_to_initial(state);
                let initial = chain(
                    domain,
                    Announced::Node(chart.initial_nodes(ROOT)[0]),
                    self.entry(&entries, None),
                );
                chart
                    .back_domains(state)
                    .into_iter()
                    .map(remembered)
                    .chain([initial])
                    .collect()
            }
            _ => vec![chain(ROOT, Announced::Beneath, vec![Op::Resume])],
        };
        Move {
            limit,
            back,
            chains,
        }
    }

    fn chain(
        self,
        id: EdgeId,
        leaf: Option<StateId>,
        domain: StateId,
        to: Announced,
        enter: Vec<Op>,
    ) -> Chain {
        let Self { chart, plan } = self;
        let edge = &chart.edges[id];
        let mut chain = Chain {
            domain,
            enter,
            ..Chain::default()
        };
        let action = match &chart.rules[edge.rule].body {
            Body::Arrow { action, .. }
                if action.is_some()
                    || !argument_list(chart, edge.target.destination()).is_empty() =>
            {
                Some(Op::Act(edge.rule))
            }
            _ => None,
        };
        if matches!(edge.target, Target::Broken) {
            return Chain {
                act: Vec::from_iter(action),
                ..Chain::default()
            };
        }
        let target = match to {
            Announced::Node(node) => Some(chart.child_toward(domain, chart.anchor(node)))
                .filter(|_| chart.anchor(node) != domain),
            Announced::Remembered(_) | Announced::Beneath => None,
        };
        let finishes = target.is_some_and(|state| chart.is_end(state));
        let changes_layers = matches!(
            edge.target,
            Target::Push(_) | Target::Pop | Target::ClearTo(_)
        );
        let has_trail =
            to != Announced::Beneath && plan.states[target.unwrap_or(domain)].needs_trail;

        chain
            .announce
            .extend((plan.deferred > 0).then_some(Op::NoteTransition));
        chain
            .announce
            .extend(plan.tracks_visit.then_some(match edge.source {
                _ if changes_layers || finishes => Op::EndVisitAt(ROOT),
                source if source == domain => Op::EndVisitAt(source),
                _ => Op::EndVisitBelow(domain),
            }));
        chain.announce.extend(has_trail.then_some(Op::BeginTrail));
        chain.announce.extend(
            chart
                .on_transition
                .as_ref()
                .map(|_| Op::Announce { domain, to }),
        );

        let clears_stack = matches!(edge.target, Target::ClearTo(_)) && plan.layers.is_some();
        chain.exit = match edge.target {
            Target::Push(_) => vec![Op::Pause],
            _ => self.exit(edge.source, leaf, domain),
        };
        chain.exit.extend(clears_stack.then_some(Op::ExitCovered));

        chain.act.extend(action);
        let aim = has_trail.then_some(Op::AimTrail(domain));
        let clear = plan
            .storage
            .cell_below
            .get(&domain)
            .map(|&cell| Op::Clear(cell));
        let clear = clear
            .into_iter()
            .chain((plan.states[domain].width > 1).then_some(Op::Vacate(domain)));
        match edge.target {
            Target::Push(_) => chain.act.extend(aim.into_iter().chain([Op::Cover])),
            Target::Pop => chain.act.push(Op::Uncover),
            // The leaf left is the top layer's, but the layer that is replaced is the lowest.
            _ if clears_stack => {
                chain.act.extend(
                    aim.into_iter()
                        .chain([Op::UncoverAll])
                        .chain(aim.map(|_| Op::BeginTrail))
                        .chain(clear),
                );
            }
            _ => {
                chain.act.extend(clear);
                chain.enter.splice(..0, aim);
            }
        }
        if let Some(Op::Place(leaf)) = chain
            .enter
            .pop_if(|last| matches!(last, Op::Place(_)) && !finishes)
        {
            chain.lands = Some(leaf);
        }
        chain
    }

    /// Exits the active states below `domain`, naming each that is known to be active.
    fn exit(self, source: StateId, leaf: Option<StateId>, domain: StateId) -> Vec<Op> {
        let Self { chart, plan } = self;
        let below_domain = |from| {
            chart
                .ancestry(from)
                .take_while(move |&state| state != domain)
        };
        let innermost = leaf.unwrap_or(source);
        let known = below_domain(innermost)
            .filter(|&state| chart.is_forked(state))
            .last()
            .unwrap_or(innermost);
        let unknown = plan.states[known]
            .has_exit_below
            .then_some(Op::ExitBelow(known));
        let named = below_domain(known)
            .filter(|&state| plan.states[state].has_exit)
            .map(Op::Exit);
        let ops: Vec<_> = unknown.into_iter().chain(named).collect();
        // Without the names, all rules with the same target are the same code.
        if plan.is_fused || ops.is_empty() {
            ops
        } else {
            vec![Op::ExitBelow(domain)]
        }
    }

    pub fn entry(self, entries: &[Entry], destination: Option<&Destination>) -> Vec<Op> {
        let Self { chart, plan } = self;
        let arguments = argument_list(chart, destination);
        let mut ops = Vec::new();
        for &entry in entries {
            match entry {
                Entry::State(state) => {
                    let first = arguments.iter().position(|&(owner, ..)| owner == state);
                    let enter = plan.states[state].has_entry.then_some(Op::Enter {
                        state,
                        arguments: first,
                    });
                    let place = chart.is_leaf(state).then_some(Op::Place(state));
                    // A nested final's entry looks at the leaves, to see what is done.
                    let is_final =
                        chart.states[state].kind == StateKind::Final && !chart.is_end(state);
                    ops.extend(
                        if is_final {
                            [place, enter]
                        } else {
                            [enter, place]
                        }
                        .into_iter()
                        .flatten(),
                    );
                }
                Entry::Default(state) if self.is_plain_path(state) => {
                    ops.extend(self.entry(&chart.default_entries(state), None))
                }
                Entry::Default(state) => ops.push(Op::Default(state)),
                Entry::History(history) => ops.push(Op::Restore(history)),
            }
        }
        ops
    }

    /// Whether the default entry of `state` is short and needs no arguments, so is worth inlining.
    fn is_plain_path(self, state: StateId) -> bool {
        self.plan.states[state].width == 1
            && argument_list(self.chart, self.chart.states[state].initial.as_ref()).is_empty()
    }
}
