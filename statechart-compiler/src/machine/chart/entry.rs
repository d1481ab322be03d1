//! What a transition exits and enters, as SCXML has it.

use super::{Chart, Destination, EdgeId, HistoryId, Node, ROOT, StateId, Target};
use crate::sorted::{SortedMap, SortedSet};

/// One step of an entry, in the order of entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    State(StateId),
    /// The descendants of this state, by default.
    Default(StateId),
    /// The descendants of the history's parent, as they were.
    History(HistoryId),
}

/// What to assume that a history holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recall {
    Nothing,
    Anything,
}

impl Chart {
    /// The innermost state that a transition stays inside: everything active below it is exited.
    pub fn domain(&self, source: StateId, nodes: &[Node], reenter: bool) -> StateId {
        let encloses = |&state: &StateId| {
            !self.is_parallel(state) && nodes.iter().all(|&node| self.is_below(node, state))
        };
        self.ancestry(source)
            .skip(usize::from(reenter))
            .find(encloses)
            .unwrap_or(ROOT)
    }

    /// For an edge with a destination: its domain and what it enters.
    pub fn domain_and_entries(&self, edge: EdgeId) -> Option<(StateId, Vec<Entry>)> {
        let edge = &self.edges[edge];
        let nodes = &edge.target.destination()?.nodes;
        let domain = match edge.target {
            Target::To { reenter, .. } => self.domain(edge.source, nodes, reenter),
            _ => ROOT,
        };
        Some((domain, self.entries(domain, nodes)))
    }

    /// The way from below `top` down to `nodes`.
    pub fn entries(&self, top: StateId, nodes: &[Node]) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.add_entries(top, nodes, &mut entries);
        entries
    }

    fn add_entries(&self, top: StateId, nodes: &[Node], entries: &mut Vec<Entry>) {
        let Some(&node) = nodes.iter().find(|&&node| self.is_below(node, top)) else {
            return entries.extend((!self.is_leaf(top)).then_some(Entry::Default(top)));
        };
        let toward = match node {
            Node::History(history) if self.anchor(node) == top => {
                return entries.push(Entry::History(history));
            }
            _ => self.child_toward(top, self.anchor(node)),
        };
        let regions = if self.is_parallel(top) {
            &self.states[top].children[..]
        } else {
            &[toward]
        };
        for &child in regions {
            entries.push(Entry::State(child));
            self.add_entries(child, nodes, entries);
        }
    }

    /// The child of `outer` that its descendant `inner` is in.
    pub fn child_toward(&self, outer: StateId, inner: StateId) -> StateId {
        self.ancestry(inner)
            .find(|&state| self.states[state].parent == outer)
            .unwrap_or(inner)
    }

    /// Where the default entry of `state` goes.
    pub fn initial_nodes(&self, state: StateId) -> Vec<Node> {
        self.written_or_first(state, self.states[state].initial.as_ref())
    }

    fn written_or_first(&self, state: StateId, written: Option<&Destination>) -> Vec<Node> {
        match written {
            Some(destination) => destination.nodes.clone(),
            None => self.states[state]
                .children
                .iter()
                .take(1)
                .copied()
                .map(Node::State)
                .collect(),
        }
    }

    pub fn default_entries(&self, state: StateId) -> Vec<Entry> {
        if self.is_leaf(state) {
            Vec::new()
        } else {
            self.entries(state, &self.initial_nodes(state))
        }
    }

    /// What a history enters while it holds nothing: its default, or else its parent's, unless that
    /// is a history of the same parent.
    pub fn history_fallback(&self, history: HistoryId) -> Vec<Entry> {
        let parent = self.histories[history].parent;
        let written = self.histories[history].default.as_ref();
        if written.is_none() && !matches!(self.default_entries(parent)[..], [Entry::History(_)]) {
            return vec![Entry::Default(parent)];
        }
        self.entries(parent, &self.written_or_first(parent, written))
    }

    /// The targets that [`Self::history_fallback`] goes to.
    pub fn history_nodes(&self, history: HistoryId) -> Vec<Node> {
        let parent = self.histories[history].parent;
        match self.history_fallback(history)[..] {
            [Entry::Default(state)] if state == parent => self.initial_nodes(parent),
            _ => self.written_or_first(parent, self.histories[history].default.as_ref()),
        }
    }

    /// The states that a history can hold, each to be entered by default.
    pub fn recallable(&self, history: HistoryId) -> Vec<StateId> {
        let parent = self.histories[history].parent;
        if self.histories[history].deep {
            self.descendants(parent).collect()
        } else {
            self.states[parent].children.clone()
        }
    }

    /// Every state that `entries` come to. With [`Recall::Nothing`], in the order of entry.
    pub fn entered(&self, entries: &[Entry], recall: Recall) -> Vec<StateId> {
        let mut states = Vec::new();
        let mut pending: Vec<Entry> = entries.iter().rev().copied().collect();
        let mut defaulted = SortedSet::new();
        while let Some(entry) = pending.pop() {
            let next = match entry {
                Entry::State(state) => {
                    states.push(state);
                    continue;
                }
                Entry::Default(state) if defaulted.insert(state) => self.default_entries(state),
                Entry::Default(_) => continue,
                Entry::History(history) => {
                    let mut next = self.history_fallback(history);
                    if recall == Recall::Anything {
                        next.extend(
                            self.recallable(history)
                                .into_iter()
                                .flat_map(Entry::by_default),
                        );
                    }
                    next
                }
            };
            pending.extend(next.into_iter().rev());
        }
        states
    }

    /// The states that a new machine enters.
    pub fn initial_states(&self) -> Vec<StateId> {
        self.entered(&[Entry::Default(ROOT)], Recall::Nothing)
    }

    /// The first leaf that `entries` come to while no history holds anything.
    pub fn first_leaf(&self, entries: &[Entry]) -> Option<StateId> {
        self.entered(entries, Recall::Nothing)
            .into_iter()
            .find(|&state| self.is_leaf(state))
    }

    /// A state with parameters that `entries` enter without `given` or an `initial` supplying them.
    pub fn missing_arguments(
        &self,
        entries: &[Entry],
        given: Option<&Destination>,
    ) -> Option<StateId> {
        let is_given =
            |state| given.is_some_and(|to| to.arguments.iter().any(|a| a.state == state));
        entries.iter().find_map(|&entry| match entry {
            Entry::State(state) => {
                (self.states[state].has_parameters() && !is_given(state)).then_some(state)
            }
            // A written `initial` and a history are checked where they stand.
            Entry::Default(state) if self.states[state].initial.is_none() => {
                self.missing_arguments(&self.default_entries(state), None)
            }
            Entry::Default(_) | Entry::History(_) => None,
        })
    }

    /// What `back` enters when the rule's state was entered from nowhere: its domain and entries.
    pub fn back_to_initial(&self, source: StateId) -> (StateId, Vec<Entry>) {
        let nodes = self.initial_nodes(ROOT);
        let domain = self.domain(source, &nodes, true);
        (domain, self.entries(domain, &nodes))
    }

    /// The domains of the remembered states that `back` can lead to from `source`.
    pub fn back_domains(&self, source: StateId) -> SortedSet<StateId> {
        self.back_targets[&source]
            .iter()
            .map(|&target| self.states[target].parent)
            .collect()
    }

    /// Every state that an edge may enter.
    pub fn entered_by(&self, edge: EdgeId, recall: Recall) -> Vec<StateId> {
        let source = self.edges[edge].source;
        let entries = match self.edges[edge].target {
            Target::Back => {
                let remembered = self.back_targets.get(&source).into_iter().flatten();
                let mut entries: Vec<Entry> =
                    remembered.copied().flat_map(Entry::by_default).collect();
                entries.extend(self.back_to_initial(source).1);
                entries
            }
            _ => self
                .domain_and_entries(edge)
                .map(|(_, entries)| entries)
                .unwrap_or_default(),
        };
        self.entered(&entries, recall)
    }

    /// Works out [`Chart::back_targets`]. A `back` is itself a way into states, so each target that
    /// is found is followed in turn.
    pub(super) fn find_back_targets(&self) -> SortedMap<StateId, SortedSet<StateId>> {
        let backs = self
            .edges
            .iter()
            .filter(|edge| matches!(edge.target, Target::Back));
        let mut targets: SortedMap<_, _> =
            backs.map(|edge| (edge.source, SortedSet::new())).collect();
        if targets.is_empty() {
            return targets;
        }
        let mut ways = Vec::new();
        for (id, edge) in self.edges.enumerate() {
            match (&edge.target, self.domain_and_entries(id)) {
                // The lowest layer is the one that is replaced, and it could be in any state.
                (Target::ClearTo(_), Some(course)) => ways.push((ROOT, course)),
                (Target::To { .. }, Some(course)) => ways.push((edge.source, course)),
                _ => {}
            }
        }
        // `start_in` can enter any state from nowhere.
        ways.extend(
            targets
                .keys()
                .map(|&source| (source, self.back_to_initial(source))),
        );
        while let Some((source, (domain, entries))) = ways.pop() {
            let left = if source == domain {
                self.states[domain].children.clone()
            } else {
                vec![self.child_toward(domain, source)]
            };
            for state in self.entered(&entries, Recall::Anything) {
                let Some(known) = targets.get_mut(&state) else {
                    continue;
                };
                // A state that is exited and entered again keeps what it had.
                let keeps = |left| {
                    left == state || self.contains(state, source) || self.is_top_level_final(left)
                };
                for &left in left.iter().filter(|&&left| !keeps(left)) {
                    if known.insert(left) {
                        ways.push((
                            state,
                            (self.states[left].parent, Entry::by_default(left).to_vec()),
                        ));
                    }
                }
            }
        }
        targets
    }
}

impl Entry {
    /// Entering `state` and its descendants by default.
    pub fn by_default(state: StateId) -> [Self; 2] {
        [Self::State(state), Self::Default(state)]
    }
}
