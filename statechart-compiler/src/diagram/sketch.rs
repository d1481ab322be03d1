//! Chart to picture.

use std::collections::HashMap;

use proc_macro2::Ident;
use syn::ext::IdentExt;

use super::picture::{EdgeKind, NodeId, NodeKind, Picture, ROOT};
use super::text::Text;
use super::wording;
use crate::machine::chart::{self, Attributes, Chart, StateKind, Target, Trigger};

struct Sketch<'a> {
    chart: &'a Chart,
    picture: Picture,
    /// Marks that edges share, by their kind and the node at the edges' other end.
    shared: HashMap<(NodeKind, NodeId), NodeId>,
}

pub(super) fn sketch(chart: &Chart) -> Picture {
    let root = &chart.states[chart::ROOT];
    let picture = Picture::new(title(&root.name, &root.attributes));
    let mut sketch = Sketch {
        chart,
        picture,
        shared: HashMap::new(),
    };
    sketch.add_nodes();
    sketch.add_default_entries();
    for state in 0..chart.states.len() {
        for (_, rule) in chart.rules_of(state) {
            sketch.add_rule(rule);
        }
    }
    sketch.picture
}

fn title(name: &Ident, attributes: &Attributes) -> Text {
    labelled(attributes, &name.unraw().to_string())
}

fn labelled(attributes: &Attributes, code: &str) -> Text {
    Text::labelled(
        attributes.label.as_ref().map(syn::LitStr::value).as_deref(),
        code,
    )
}

impl Sketch<'_> {
    /// States keep their numbers, and histories follow them.
    fn node(&self, node: chart::Node) -> NodeId {
        match node {
            chart::Node::State(state) => state,
            chart::Node::History(history) => self.chart.states.len() + history,
        }
    }

    fn add_nodes(&mut self) {
        let mut add = |parent, kind, name: &Ident, attributes: &Attributes| {
            let node = self.picture.add_named(
                parent,
                kind,
                &name.unraw().to_string(),
                title(name, attributes),
            );
            self.picture.nodes[node]
                .notes
                .extend(attributes.overlay.map(|_| Text::new("«overlay»")));
        };
        for state in &self.chart.states[1..] {
            let kind = match state.kind {
                StateKind::State => NodeKind::State,
                StateKind::Parallel => NodeKind::Parallel,
                StateKind::Final => NodeKind::Final,
            };
            add(state.parent, kind, &state.name, &state.attributes);
        }
        for history in &self.chart.histories {
            add(
                history.parent,
                NodeKind::History { deep: history.deep },
                &history.name,
                &history.attributes,
            );
        }
    }

    fn add_default_entries(&mut self) {
        let chart = self.chart;
        for (id, state) in chart.states.iter().enumerate() {
            if state.initial.is_some() || !chart.is_leaf(id) && !chart.is_parallel(id) {
                let mark = self.picture.add_mark(id, NodeKind::Initial);
                self.lead(mark, &chart.initial_nodes(id), EdgeKind::Plain, None);
            }
        }
        for (id, history) in chart.histories.iter().enumerate() {
            if let Some(default) = &history.default {
                let from = self.node(chart::Node::History(id));
                self.lead(from, &default.nodes, EdgeKind::Plain, None);
            }
        }
    }

    fn add_rule(&mut self, rule: &chart::Rule) {
        let is_plain_block = matches!(rule.trigger, Trigger::Execute | Trigger::Run);
        if rule.edges().is_empty() && (!is_plain_block || rule.attributes.label.is_some()) {
            let note = labelled(&rule.attributes, &wording::rule(rule));
            self.picture.nodes[rule.state].notes.push(note);
        }
        for &edge in rule.edges() {
            let edge = &self.chart.edges[edge];
            self.add_edge(edge, labelled(&rule.attributes, &wording::edge(rule, edge)));
        }
    }

    fn add_edge(&mut self, edge: &chart::Edge, text: Text) {
        let kind = match edge.target {
            Target::To { reenter: false, .. } => EdgeKind::Plain,
            Target::To { reenter: true, .. } => EdgeKind::Reenter,
            Target::Push(_) => EdgeKind::Push,
            Target::ClearTo(_) => EdgeKind::ClearTo,
            Target::Pop => EdgeKind::Pop,
            Target::Back => EdgeKind::Back,
            Target::Broken => return,
        };
        let nodes = edge
            .target
            .destination()
            .map(|destination| &destination.nodes[..]);
        // A rule of the root starts right beside its target, not at every state.
        let from = match (edge.source, nodes) {
            (chart::ROOT, Some(&[target, ..])) => {
                self.share(NodeKind::AnyState, self.node(target), ROOT)
            }
            (chart::ROOT, _) => self.share(NodeKind::AnyState, ROOT, ROOT),
            (source, _) => source,
        };
        if let Some(nodes) = nodes {
            return self.lead(from, nodes, kind, Some(text));
        }
        let mark = if kind == EdgeKind::Pop {
            NodeKind::Pop
        } else {
            NodeKind::Back
        };
        let to = self.share(mark, from, self.room_around(&[from]));
        self.picture.connect(from, to, kind, Some(text));
    }

    fn lead(&mut self, from: NodeId, targets: &[chart::Node], kind: EdgeKind, text: Option<Text>) {
        let targets: Vec<NodeId> = targets.iter().map(|&target| self.node(target)).collect();
        if let [target] = targets[..] {
            return self.picture.connect(from, target, kind, text);
        }
        let fork = self
            .picture
            .add_mark(self.room_around(&targets), NodeKind::Fork);
        self.picture.connect(from, fork, kind, text);
        for target in targets {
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
