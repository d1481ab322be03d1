//! Questions about a chart's tree, rules and code.

use proc_macro2::Ident;

use super::{
    Argument, Body, Chart, Code, Destination, EdgeId, InnerMachine, Node, ROOT, Rule, RuleId,
    StateId, StateKind, Target, Time, Trigger,
};
use crate::machine::conditional::Part;
use crate::machine::ids::{self, Id, IdVec};

impl Chart {
    /// All states but the root.
    pub fn state_ids(&self) -> impl DoubleEndedIterator<Item = StateId> + Clone + use<> {
        self.descendants(ROOT)
    }

    pub fn leaves(&self) -> impl Iterator<Item = StateId> {
        self.state_ids().filter(|&state| self.is_leaf(state))
    }

    pub fn is_leaf(&self, state: StateId) -> bool {
        self.states[state].children.is_empty()
    }

    pub fn is_parallel(&self, state: StateId) -> bool {
        self.states[state].kind == StateKind::Parallel
    }

    pub fn is_top_level_final(&self, state: StateId) -> bool {
        self.states[state].kind == StateKind::Final && self.states[state].parent == ROOT
    }

    /// Whether `inner` is `outer` or below it.
    pub fn contains(&self, outer: StateId, inner: StateId) -> bool {
        outer <= inner && inner <= self.states[outer].last
    }

    pub fn descendants(
        &self,
        state: StateId,
    ) -> impl DoubleEndedIterator<Item = StateId> + Clone + use<> {
        ids::range(state.index() + 1..self.states[state].last.index() + 1)
    }

    /// `state` and its ancestors, innermost first, the root last.
    pub fn ancestry(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&s| (s != ROOT).then(|| self.states[s].parent))
    }

    /// The state that a node is, or for a history the one that it is in.
    pub fn anchor(&self, node: Node) -> StateId {
        match node {
            Node::State(state) => state,
            Node::History(history) => self.histories[history].parent,
        }
    }

    /// Whether `node` is below `state`. A history counts as a child of its parent.
    pub fn is_below(&self, node: Node, state: StateId) -> bool {
        node != Node::State(state) && self.contains(state, self.anchor(node))
    }

    /// For each state, how many leaves below it can be active at once.
    pub fn widths(&self) -> IdVec<StateId, usize> {
        let mut widths = self.states.map(|_, _| 1);
        for (id, state) in self.states.enumerate().rev() {
            let children = state.children.iter().map(|&child| widths[child]);
            widths[id] = if self.is_parallel(id) {
                children.sum()
            } else {
                children.max().unwrap_or(0)
            }
            .max(1);
        }
        widths
    }

    /// Whether `state` is a `parallel` with several regions.
    pub fn is_forked(&self, state: StateId) -> bool {
        self.is_parallel(state) && self.states[state].children.len() > 1
    }

    pub fn node_name(&self, node: Node) -> &Ident {
        match node {
            Node::State(state) => &self.states[state].name,
            Node::History(history) => &self.histories[history].name,
        }
    }

    pub fn rules_of(&self, state: StateId) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.states[state]
            .rules
            .iter()
            .map(|&rule| (rule, &self.rules[rule]))
    }

    pub fn edges_of(&self, state: StateId) -> impl Iterator<Item = EdgeId> {
        self.rules_of(state)
            .flat_map(|(_, rule)| rule.edges().iter().copied())
    }

    /// The states that must all be active for the rule to hold, if it is one that can.
    pub fn holds_while(&self, rule: RuleId) -> Option<Vec<StateId>> {
        let Rule {
            state,
            trigger: Trigger::When | Trigger::Always,
            body: Body::Arrow { edge, .. },
            ..
        } = self.rules[rule]
        else {
            return None;
        };
        let Target::To {
            destination,
            reenter: false,
        } = &self.edges[edge].target
        else {
            return None;
        };
        let descendant = |&node: &Node| match node {
            Node::State(target) if self.is_below(node, state) => Some(target),
            _ => None,
        };
        destination.nodes.iter().map(descendant).collect()
    }

    /// Whether the answer of the rule's condition may be thrown away, so that it must change nothing.
    pub fn has_read_only_condition(&self, id: RuleId) -> bool {
        let rule = &self.rules[id];
        self.header.can_send.is_some() && rule.pattern().is_some()
            || rule.binds() && self.holds_while(id).is_some()
    }

    pub fn hears_done(&self, state: StateId) -> bool {
        self.rules_of(state)
            .any(|(_, rule)| matches!(rule.trigger, Trigger::Done))
    }

    /// Whether `state` is a region without children, whose end a `parallel` with a `done` rule waits for.
    pub fn is_awaited_region(&self, state: StateId) -> bool {
        let mut parallels = self
            .ancestry(state)
            .skip(1)
            .take_while(|&it| self.is_parallel(it));
        self.is_leaf(state) && parallels.any(|parallel| self.hears_done(parallel))
    }

    pub fn run_of(&self, state: StateId) -> Option<RuleId> {
        self.rules_of(state)
            .find(|(_, rule)| matches!(rule.trigger, Trigger::Run))
            .map(|(id, _)| id)
    }

    pub fn has_on_changed(&self, state: StateId) -> bool {
        self.rules_of(state)
            .any(|(_, rule)| matches!(rule.trigger, Trigger::OnChanged))
    }

    pub fn inner_machines(&self) -> impl Iterator<Item = (StateId, &InnerMachine)> {
        self.states
            .enumerate()
            .filter_map(|(id, state)| Some((id, state.inner.as_ref()?)))
    }

    pub fn catches_errors(&self) -> bool {
        self.header.error.is_some() && self.rules.iter().any(|rule| rule.error_pattern().is_some())
    }

    /// What runs when a rule fires: its block, or its action and its target's arguments.
    pub fn body_codes(&self, rule: RuleId) -> Vec<&Code> {
        match &self.rules[rule].body {
            Body::Arrow { edge, action } => {
                let destination = self.edges[*edge].target.destination();
                action
                    .iter()
                    .chain(destination.into_iter().flat_map(Destination::values))
                    .collect()
            }
            Body::Block(block) => vec![block],
            Body::Defer => Vec::new(),
        }
    }

    /// Each parameter of each state that `destination` gives arguments to.
    pub fn argument_list<'a>(&'a self, destination: Option<&'a Destination>) -> Vec<Argument<'a>> {
        let mut list = Vec::new();
        for given in destination.into_iter().flat_map(|it| &it.arguments) {
            let parameters = self.states[given.state].parameters().enumerate();
            list.extend(parameters.map(|(index, parameter)| Argument {
                state: given.state,
                ty: &parameter.ty,
                value: given.values.get(index),
            }));
        }
        list
    }

    pub fn edge_arguments(&self, edge: EdgeId) -> Vec<Argument<'_>> {
        self.argument_list(self.edges[edge].target.destination())
    }

    /// The end of a message about a missing declaration, if a `cfg` has left it out.
    pub fn why_undeclared(&self, keyword: &str) -> Option<String> {
        self.configuration.why_removed(Part::Declaration, keyword)
    }

    /// The end of a message about the lack of `dt`, or `None` if there is one or may have been.
    pub fn remedy_for_missing_dt(&self, otherwise: &str) -> Option<String> {
        if self.header.dt().is_some() || self.skipped.contains("dt") {
            return None;
        }
        let removed = self.configuration.why_removed(Part::Datum, "dt");
        let clock = if self.header.is_async() {
            ""
        } else {
            " or `clock now;`"
        };
        Some(
            removed.unwrap_or_else(|| format!("declare `update(dt: Duration);`{clock}{otherwise}")),
        )
    }

    /// Every piece of the user's Rust. A guard is there whole, and not as its clauses.
    pub fn codes(&self) -> impl Iterator<Item = &Code> {
        let of_states = self.states.iter().flat_map(|state| {
            let blocks = [&state.enter, &state.exit, &state.pause, &state.resume];
            let values = state.data.iter().map(|datum| &datum.value);
            let initial = state.initial.iter().flat_map(Destination::values);
            blocks
                .into_iter()
                .chain(values)
                .flatten()
                .chain(state.views.values())
                .chain(initial)
                .chain(state.inner.iter().flat_map(InnerMachine::codes))
        });
        let of_rules = self.rules.iter().flat_map(|rule| {
            let body = match &rule.body {
                Body::Arrow { action, .. } => action.as_ref(),
                Body::Block(block) => Some(block),
                Body::Defer => None,
            };
            rule.guard
                .iter()
                .chain(body)
                .chain(rule.time().and_then(Time::computed))
                .chain(rule.expiry.as_ref().and_then(Time::computed))
                .chain(rule.future())
        });
        let destinations = self
            .edges
            .iter()
            .filter_map(|edge| edge.target.destination());
        let defaults = self
            .histories
            .iter()
            .filter_map(|history| history.default.as_ref());
        let hooks = [&self.on_transition, &self.on_fault].into_iter().flatten();
        of_states
            .chain(of_rules)
            .chain(destinations.chain(defaults).flat_map(Destination::values))
            .chain(hooks.map(|hook| &hook.body))
    }
}
