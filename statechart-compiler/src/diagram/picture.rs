//! What a diagram shows, in no particular format.

use std::iter::successors;

use super::text::Text;

/// An index into [`Picture::nodes`].
pub(super) type NodeId = usize;

/// The machine itself, which holds every other node.
pub(super) const ROOT: NodeId = 0;

#[derive(Clone)]
pub(super) struct Picture {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub kind: NodeKind,
    /// Unique, in ASCII, and a keyword in no format.
    pub id: String,
    pub title: Text,
    /// What other nodes call it, if that is not its title.
    pub path: Option<String>,
    /// The lines under the title, such as rules that take no transition.
    pub notes: Vec<Text>,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum NodeKind {
    State,
    Parallel,
    Final,
    History {
        deep: bool,
    },
    Initial,
    /// Where an edge with several targets splits.
    Fork,
    /// The source of a rule of the root.
    AnyState,
    /// The target of `back`, which only the running machine knows.
    Back,
    /// The target of `pop`, likewise.
    Pop,
}

#[derive(Clone)]
pub(super) struct Edge {
    pub kind: EdgeKind,
    pub from: NodeId,
    pub to: NodeId,
    pub text: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EdgeKind {
    Plain,
    /// A plain transition of an `on_error` rule.
    Error,
    Reenter,
    Back,
    Push,
    Pop,
    ClearTo,
}

impl Node {
    fn new(kind: NodeKind, id: String, title: Text, parent: Option<NodeId>) -> Self {
        Self {
            kind,
            id,
            title,
            path: None,
            notes: Vec::new(),
            parent,
            children: Vec::new(),
        }
    }

    /// All that is written in it, from the top.
    pub fn texts(&self) -> Vec<Text> {
        let symbol = self.kind.symbol().map(Text::new);
        symbol
            .iter()
            .chain([&self.title])
            .chain(&self.notes)
            .cloned()
            .collect()
    }
}

impl NodeKind {
    pub fn is_state(self) -> bool {
        matches!(self, Self::State | Self::Parallel | Self::Final)
    }

    /// What marks a history.
    pub fn symbol(self) -> Option<&'static str> {
        match self {
            Self::History { deep: false } => Some("H"),
            Self::History { deep: true } => Some("H*"),
            _ => None,
        }
    }
}

impl EdgeKind {
    /// The word under the edge's text. `back` and `pop` have theirs in the node they lead to.
    pub fn verb(self) -> Option<&'static str> {
        match self {
            Self::Reenter => Some("«reenter»"),
            Self::Push => Some("«push»"),
            Self::ClearTo => Some("«clear_to»"),
            Self::Plain | Self::Error | Self::Back | Self::Pop => None,
        }
    }
}

impl Picture {
    pub fn new(title: Text) -> Self {
        Self {
            nodes: vec![Node::new(NodeKind::State, "root".to_owned(), title, None)],
            edges: Vec::new(),
        }
    }

    /// Adds a node that the user named.
    pub fn add_named(&mut self, parent: NodeId, kind: NodeKind, name: &str, title: Text) -> NodeId {
        let id = if name.is_ascii() && !name.contains(':') {
            format!("s_{name}")
        } else {
            format!("s{}", self.nodes.len())
        };
        self.add(parent, kind, id, title)
    }

    /// Adds a node that stands for a notion of the language.
    pub fn add_mark(&mut self, parent: NodeId, kind: NodeKind) -> NodeId {
        let title = match kind {
            NodeKind::AnyState => "any state",
            NodeKind::Back => "back",
            NodeKind::Pop => "pop",
            _ => "",
        };
        let id = format!("m{}", self.nodes.len());
        self.add(parent, kind, id, Text::new(title))
    }

    fn add(&mut self, parent: NodeId, kind: NodeKind, id: String, title: Text) -> NodeId {
        let node = self.nodes.len();
        self.nodes[parent].children.push(node);
        self.nodes.push(Node::new(kind, id, title, Some(parent)));
        node
    }

    pub fn connect(&mut self, from: NodeId, to: NodeId, kind: EdgeKind, text: Option<Text>) {
        self.edges.push(Edge {
            kind,
            from,
            to,
            text,
        });
    }

    /// `node`, its parent, and so on up to the root.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The child of `outer` that is or holds `node`.
    pub fn child_toward(&self, outer: NodeId, node: NodeId) -> Option<NodeId> {
        self.lineage(node)
            .find(|&node| self.nodes[node].parent == Some(outer))
    }

    /// The innermost node that has room for all of `edge`.
    pub fn home(&self, edge: &Edge) -> NodeId {
        self.lineage(edge.from)
            .skip(usize::from(edge.from == edge.to))
            .find(|&outer| self.lineage(edge.to).any(|node| node == outer))
            .unwrap_or(ROOT)
    }

    pub fn is_dashed(&self, node: NodeId) -> bool {
        self.is_region(node) || self.nodes[node].kind == NodeKind::AnyState
    }

    pub fn is_region(&self, node: NodeId) -> bool {
        let node = &self.nodes[node];
        node.kind.is_state()
            && node
                .parent
                .is_some_and(|parent| self.nodes[parent].kind == NodeKind::Parallel)
    }
}
