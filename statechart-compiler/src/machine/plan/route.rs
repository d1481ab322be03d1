//! The order of a transition. It is decided here alone, for flat, nested and parallel machines:
//! a transition is a [`Chain`] of ops in four phases, which is printed either in one piece or
//! phase by phase, for the runtime to interleave with those of other regions.

use super::Listeners;
use super::{Announced, EdgePlan, Function, Layout, Lifecycle, Op};
use crate::machine::chart::{
    Chart, Destination, EdgeId, Entry, Node, ROOT, RuleId, StateId, StateKind, Target,
};
use crate::machine::ids::IdVec;
use crate::sorted::SortedSet;

/// Where no more states below a rule's have anything to do on exit, its transition asks each in line.
const NAMED_EXITS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Chain {
    /// The innermost state that the transition stays inside.
    pub domain: StateId,
    pub announce: Vec<Op>,
    pub exit: Vec<Op>,
    pub act: Vec<Op>,
    pub enter: Vec<Op>,
    /// A leaf to place after `enter`, which is all that many a transition does.
    pub lands: Option<StateId>,
}

/// What can refuse a `push` or a `pop`, with the state that the fault names and, for a trace, the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StackLimit {
    Full(StateId, Option<RuleId>),
    Empty(StateId, Option<RuleId>),
}

/// All that taking an edge involves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub limit: Option<StackLimit>,
    /// For `back`, the state that remembers. Its chains are one per domain, then the initial state's.
    pub back: Option<StateId>,
    /// At least one chain.
    pub chains: Vec<Chain>,
}

impl Chain {
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        [&self.announce, &self.exit, &self.act, &self.enter]
            .into_iter()
            .flatten()
    }

    /// This transition together with that of a `later` region.
    pub(super) fn join(&self, later: &Self) -> Self {
        let place = Vec::from_iter(self.lands.map(Op::Place));
        Self {
            announce: [&self.announce[..], &later.announce].concat(),
            exit: [&later.exit[..], &self.exit].concat(),
            act: [&self.act[..], &later.act].concat(),
            enter: [&self.enter[..], &place, &later.enter].concat(),
            ..*later
        }
    }
}

impl Move {
    /// The domain and the next leaf, if that is all there is to it.
    pub fn as_jump(&self) -> Option<(StateId, StateId)> {
        let is_done_by_jump = |op: &Op| matches!(op, Op::RestartClocks(_) | Op::NoteMove);
        match &self.chains[..] {
            [chain] if self.limit.is_none() && chain.ops().all(is_done_by_jump) => {
                Some((chain.domain, chain.lands?))
            }
            _ => None,
        }
    }
}

/// The parts of the plan that the order of a transition depends on.
#[derive(Clone, Copy)]
pub(super) struct Router<'a> {
    pub chart: &'a Chart,
    pub layout: &'a Layout,
    pub lifecycle: &'a Lifecycle,
    pub edges: &'a IdVec<EdgeId, EdgePlan>,
    pub listeners: Listeners,
    /// The leaves to which deferred events need not be offered.
    pub deferring_all: &'a SortedSet<StateId>,
    pub inlines_transitions: bool,
}

impl Router<'_> {
    /// `leaf` is the active leaf, where it is known and the machine has no regions.
    pub fn route(self, id: EdgeId, leaf: Option<StateId>) -> Move {
        let chart = self.chart;
        let edge = &chart.edges[id];
        let state = edge.source;
        let toward = |(domain, entries): (StateId, Vec<Entry>), node, destination| {
            self.chain(
                id,
                leaf,
                domain,
                Some(node),
                self.entry(&entries, destination),
            )
        };
        let chains = match (chart.domain_and_entries(id), edge.target.destination()) {
            (Some(way), Some(destination)) => {
                vec![toward(way, destination.nodes[0], Some(destination))]
            }
            _ if matches!(edge.target, Target::Back) => {
                let remembered = |domain| {
                    self.chain(
                        id,
                        leaf,
                        domain,
                        None,
                        vec![Op::EnterRemembered { state, domain }],
                    )
                };
                let initial = toward(
                    chart.back_to_initial(state),
                    chart.initial_nodes(ROOT)[0],
                    None,
                );
                chart
                    .back_domains(state)
                    .into_iter()
                    .map(remembered)
                    .chain([initial])
                    .collect()
            }
            _ => vec![self.chain(id, leaf, ROOT, None, vec![Op::Call(Function::Resume)])],
        };
        let rule = self.listeners.trace.then_some(edge.rule);
        Move {
            limit: match edge.target {
                Target::Push(_) => Some(StackLimit::Full(state, rule)),
                Target::Pop => Some(StackLimit::Empty(state, rule)),
                _ => None,
            },
            back: matches!(edge.target, Target::Back).then_some(state),
            chains,
        }
    }

    /// `to` is the first target, unless only the running machine knows it.
    fn chain(
        self,
        id: EdgeId,
        leaf: Option<StateId>,
        domain: StateId,
        to: Option<Node>,
        enter: Vec<Op>,
    ) -> Chain {
        let Self { chart, layout, .. } = self;
        let edge = &chart.edges[id];
        let mut chain = Chain {
            domain,
            announce: self.listeners.begin_transition(chart, id),
            exit: Vec::new(),
            act: Vec::from_iter(self.edges[id].has_act.then_some(Op::Act(id))),
            enter,
            lands: None,
        };
        if matches!(edge.target, Target::Broken) {
            chain.enter.clear();
            return chain;
        }
        let anchor = to
            .map(|node| chart.anchor(node))
            .filter(|&anchor| anchor != domain);
        let outermost_entered = anchor.map(|anchor| chart.child_toward(domain, anchor));
        let finishes = outermost_entered.is_some_and(|state| chart.is_top_level_final(state));
        let changes_layers = matches!(
            edge.target,
            Target::Push(_) | Target::Pop | Target::ClearTo(_)
        );
        let has_trail = !matches!(edge.target, Target::Pop)
            && layout.needs_trail(chart, outermost_entered.unwrap_or(domain));

        chain.announce.extend(layout.transition_notes());
        chain
            .announce
            .extend(layout.tracks_visit().then_some(match edge.source {
                _ if changes_layers || finishes => Op::EndVisitAt(ROOT),
                source if source == domain => Op::EndVisitAt(source),
                _ => Op::EndVisitBelow(domain),
            }));
        chain.announce.extend(has_trail.then_some(Op::BeginTrail));
        if chart.on_transition.is_some() {
            let to = match (to, &edge.target) {
                (Some(node), _) => self.announced(node, domain),
                (None, Target::Back) => Announced::Remembered(edge.source),
                (None, _) => Announced::Beneath,
            };
            chain.announce.push(Op::Announce { domain, to });
        }

        let clears_stack = matches!(edge.target, Target::ClearTo(_)) && layout.layers.is_some();
        chain.exit = match edge.target {
            Target::Push(_) if layout.owing.is_empty() => vec![Op::Call(Function::Pause)],
            Target::Push(_) => vec![Op::Call(Function::Repay), Op::Call(Function::Pause)],
            _ => self.exit(leaf.unwrap_or(edge.source), domain),
        };
        chain
            .exit
            .extend(clears_stack.then_some(Op::Call(Function::ExitCovered)));

        let is_push = matches!(edge.target, Target::Push(_));
        let keeps_source = is_push || domain == edge.source && !finishes;
        chain.act.extend(
            chart.rules[edge.rule]
                .computed_period()
                .filter(|_| keeps_source)
                .map(|_| Op::RenewPeriod(edge.rule)),
        );
        chain
            .act
            .extend((is_push && layout.laps).then_some(Op::Call(Function::LapBeforeCover)));
        chain
            .act
            .extend(layout.notes_exits.then_some(Op::NoteExits(domain)));
        let aim = has_trail.then_some(Op::AimTrail(domain));
        let clear = layout
            .records
            .holder_below
            .get(&domain)
            .copied()
            .map(Op::Clear);
        let clear = clear
            .into_iter()
            .chain((layout.slots[domain].len() > 1).then_some(Op::Vacate(domain)));
        match edge.target {
            Target::Push(_) => chain
                .act
                .extend(aim.into_iter().chain([Op::Call(Function::Cover)])),
            Target::Pop => chain.act.push(Op::Call(Function::Uncover)),
            // The leaf left is the top layer's, but the layer that is replaced is the lowest.
            _ if clears_stack => {
                chain
                    .act
                    .extend(aim.into_iter().chain([Op::Call(Function::UncoverAll)]));
                chain
                    .act
                    .extend(has_trail.then_some(Op::BeginTrail).into_iter().chain(clear));
            }
            _ => {
                chain.act.extend(clear);
                chain.enter.splice(..0, aim);
            }
        }
        if layout.clocks.is_some() && !matches!(edge.target, Target::Pop) {
            chain.enter.insert(0, Op::RestartClocks(domain));
        }
        if let Some(Op::Place(leaf)) = chain
            .enter
            .pop_if(|last| matches!(last, Op::Place(_)) && !finishes)
        {
            chain.lands = Some(leaf);
            let mut notes = chain.announce.iter_mut();
            if self.deferring_all.contains(&leaf)
                && let Some(note) = notes.find(|op| **op == Op::NoteTransition)
            {
                *note = Op::EndOffers;
            }
        }
        chain
    }

    fn announced(self, node: Node, domain: StateId) -> Announced {
        let parent = self.chart.anchor(node);
        let Node::History(history) = node else {
            return Announced::State(parent);
        };
        let default = self.chart.history_nodes(history).first().copied();
        Announced::History {
            history,
            may_record: domain < parent,
            if_empty: Box::new(self.announced(default.unwrap_or(Node::State(parent)), domain)),
        }
    }

    /// Exits the active states below `domain`. Those from `innermost` up are known, and are named.
    fn exit(self, innermost: StateId, domain: StateId) -> Vec<Op> {
        let Self {
            chart, lifecycle, ..
        } = self;
        let below_domain = |from| {
            chart
                .ancestry(from)
                .take_while(move |&state| state != domain)
        };
        let known = below_domain(innermost)
            .filter(|&state| chart.is_forked(state))
            .last()
            .unwrap_or(innermost);
        let below = lifecycle.exits_below(chart, known).take(NAMED_EXITS + 1);
        let mut unknown = Vec::from_iter(below.map(|(state, exit)| Op::IfActive(state, exit)));
        unknown.reverse();
        if unknown.len() > NAMED_EXITS {
            unknown = vec![Op::ExitBelow(known)];
        }
        let named = below_domain(known).filter_map(|state| lifecycle.exit_function(state));
        let ops = Vec::from_iter(unknown.into_iter().chain(named.map(Op::Call)));
        // Without the names, all rules with the same target are the same code.
        if self.inlines_transitions || ops.is_empty() {
            ops
        } else {
            vec![Op::ExitBelow(domain)]
        }
    }

    /// Enters `entries`, with the arguments of `destination`.
    pub fn entry(self, entries: &[Entry], destination: Option<&Destination>) -> Vec<Op> {
        let chart = self.chart;
        let arguments = chart.argument_list(destination);
        let mut ops = Vec::new();
        for &entry in entries {
            match entry {
                Entry::State(state) => {
                    let first = arguments
                        .iter()
                        .position(|argument| argument.state == state);
                    let parameters = 0..chart.states[state].parameters().count();
                    let own = parameters.map(|index| Some(first? + index)).collect();
                    let enter = self
                        .lifecycle
                        .entry_function(state)
                        .map(|function| Op::CallWith(function, own));
                    let place = chart.is_leaf(state).then_some(Op::Place(state));
                    // The entry of a nested final, or of an inner machine, looks at the leaves to see what is done.
                    let is_placed_first = !chart.is_top_level_final(state)
                        && chart.states[state].inner.is_some()
                        || chart.states[state].kind == StateKind::Final
                            && !chart.is_top_level_final(state);
                    ops.extend(
                        if is_placed_first {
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
                Entry::Default(state) => ops.push(Op::Call(Function::Default(state))),
                Entry::History(history) => ops.push(Op::Call(Function::Restore(history))),
            }
        }
        ops
    }

    /// Whether the default entry of `state` is short and needs no arguments, so is worth inlining.
    fn is_plain_path(self, state: StateId) -> bool {
        let initial = self.chart.states[state].initial.as_ref();
        self.layout.slots[state].len() == 1 && self.chart.argument_list(initial).is_empty()
    }
}
