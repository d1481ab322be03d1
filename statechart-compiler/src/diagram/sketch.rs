//! Outline to picture. States and histories keep their numbers as nodes.

use std::collections::{HashMap, HashSet};

use super::outline::{Edge, Move, Outline, Rule, StateKind};
use super::picture::{EdgeKind, NodeId, NodeKind, Picture, ROOT};
use super::text::{Origin, Text};

/// More would make a state taller than the rest of its picture.
const MAX_STEPS: usize = 12;

struct Sketch<'a> {
    outline: &'a Outline,
    picture: Picture,
    /// Marks that edges share, by their kind and the node at the edges' other end.
    shared: HashMap<(NodeKind, NodeId), NodeId>,
}

pub(super) fn sketch(outline: &Outline) -> Picture {
    let root = &outline.states[ROOT];
    let picture = Picture::new(Text::labelled(root.label.as_deref(), &root.name));
    let mut sketch = Sketch {
        outline,
        picture,
        shared: HashMap::new(),
    };
    sketch.add_nodes();
    sketch.add_default_entries();
    let mut edges_of = vec![Vec::new(); outline.rules.len()];
    for (id, edge) in outline.edges.iter().enumerate() {
        edges_of[edge.rule].push(id);
    }
    let mut rules: Vec<usize> = (0..outline.rules.len()).collect();
    rules.sort_by_key(|&rule| outline.rules[rule].state);
    for rule in rules {
        sketch.add_rule(rule, &edges_of[rule]);
    }
    sketch.picture
}

impl Sketch<'_> {
    fn add_nodes(&mut self) {
        let paths = self.outline.states.iter().map(|state| &state.name);
        let scopes: HashSet<&str> = paths
            .filter_map(|path| Some(path.rsplit_once("::")?.0))
            .collect();
        for state in &self.outline.states[1..] {
            let kind = match state.kind {
                StateKind::State => NodeKind::State,
                StateKind::Parallel => NodeKind::Parallel,
                StateKind::Final => NodeKind::Final,
            };
            let parent = state.parent.unwrap_or(ROOT);
            let node = self.add_named(parent, kind, &state.name, state.label.as_deref());
            let notes = &mut self.picture.nodes[node].notes;
            notes.extend(state.overlay.then(|| Text::new("«overlay»")));
            notes.extend(scopes.contains(&*state.name).then(|| Text::new("«scope»")));
            if let Some(inner) = &state.inner {
                let note = Text::new(&format!("machine {inner}"));
                notes.push(note.boxed().linked(state.inner_link.as_deref()));
            }
        }
        for history in &self.outline.histories {
            let kind = NodeKind::History { deep: history.deep };
            let label = history.label.as_deref();
            self.add_named(history.parent, kind, &history.name, label);
        }
    }

    /// The box of a scope is around the node, so its title is only the end of its path.
    fn add_named(
        &mut self,
        parent: NodeId,
        kind: NodeKind,
        path: &str,
        label: Option<&str>,
    ) -> NodeId {
        let local = path.rsplit_once("::").map(|(_, name)| name);
        let title = Text::labelled(label.or(local), path);
        let node = self.picture.add_named(parent, kind, path, title);
        self.picture.nodes[node].path = local.filter(|_| label.is_none()).map(|_| path.to_owned());
        node
    }

    fn add_default_entries(&mut self) {
        let outline = self.outline;
        for (id, state) in outline.states.iter().enumerate() {
            if !state.initial.is_empty() {
                let mark = self.picture.add_mark(id, NodeKind::Initial);
                self.lead(mark, &state.initial, EdgeKind::Plain, None);
            }
        }
        for (id, history) in outline.histories.iter().enumerate() {
            if !history.default.is_empty() {
                let from = outline.states.len() + id;
                self.lead(from, &history.default, EdgeKind::Plain, None);
            }
        }
    }

    fn add_rule(&mut self, id: usize, edges: &[usize]) {
        let rule = &self.outline.rules[id];
        let label = rule.label.as_deref();
        let notes = &mut self.picture.nodes[rule.state].notes;
        if label.is_none() && !rule.steps.is_empty() {
            notes.extend(steps(rule));
        } else if edges.is_empty() && (!rule.is_plain_block() || label.is_some()) {
            notes.push(Text::labelled(label, &rule.text).of(Origin::Rule(id)));
        }
        for &id in edges {
            let edge = &self.outline.edges[id];
            let text = Text::labelled(label, &edge.text).of(Origin::Edge(id));
            self.add_edge(rule, edge, text);
        }
    }

    fn add_edge(&mut self, rule: &Rule, edge: &Edge, text: Text) {
        let source = rule.state;
        let kind = match edge.kind {
            Some(Move::To) if rule.keyword == "on_error" => EdgeKind::Error,
            Some(Move::To) => EdgeKind::Plain,
            Some(Move::Reenter) => EdgeKind::Reenter,
            Some(Move::Push) => EdgeKind::Push,
            Some(Move::ClearTo) => EdgeKind::ClearTo,
            Some(Move::Pop) => EdgeKind::Pop,
            Some(Move::Back) => EdgeKind::Back,
            None => return,
        };
        // A rule of the root starts right beside its target, not at every state.
        let from = match (source, &edge.targets[..]) {
            (ROOT, &[target, ..]) => self.share(NodeKind::AnyState, target, ROOT),
            (ROOT, []) => self.share(NodeKind::AnyState, ROOT, ROOT),
            _ => source,
        };
        if !edge.targets.is_empty() {
            return self.lead(from, &edge.targets, kind, Some(text));
        }
        let mark = if kind == EdgeKind::Pop {
            NodeKind::Pop
        } else {
            NodeKind::Back
        };
        let to = self.share(mark, from, self.room_around(&[from]));
        self.picture.connect(from, to, kind, Some(text));
    }

    fn lead(&mut self, from: NodeId, targets: &[NodeId], kind: EdgeKind, text: Option<Text>) {
        if let [target] = *targets {
            return self.picture.connect(from, target, kind, text);
        }
        let fork = self
            .picture
            .add_mark(self.room_around(targets), NodeKind::Fork);
        self.picture.connect(from, fork, kind, text);
        for &target in targets {
            self.picture.connect(fork, target, EdgeKind::Plain, None);
        }
    }

    fn share(&mut self, kind: NodeKind, other_end: NodeId, parent: NodeId) -> NodeId {
        *self
            .shared
            .entry((kind, other_end))
            .or_insert_with(|| self.picture.add_mark(parent, kind))
    }

    /// The innermost state around `nodes` in which a mark would not look like a region.
    fn room_around(&self, nodes: &[NodeId]) -> NodeId {
        let picture = &self.picture;
        let is_room = |&outer: &NodeId| {
            picture.nodes[outer].kind != NodeKind::Parallel
                && nodes
                    .iter()
                    .all(|&node| picture.child_toward(outer, node).is_some())
        };
        nodes
            .first()
            .and_then(|&node| picture.lineage(node).find(is_room))
            .unwrap_or(ROOT)
    }
}

/// The notes for a block that waits: its keyword, and then what it waits for.
fn steps(rule: &Rule) -> Vec<Text> {
    let mut notes = vec![Text::new(&format!("«{}»", rule.text))];
    let shown = if rule.steps.len() > MAX_STEPS {
        MAX_STEPS - 1
    } else {
        MAX_STEPS
    };
    for step in rule.steps.iter().take(shown) {
        notes.push(Text::new(&step.text).linked(step.link.as_deref()));
    }
    if rule.steps.len() > shown {
        notes.push(Text::new(&format!("and {} more", rule.steps.len() - shown)));
    }
    notes
}
