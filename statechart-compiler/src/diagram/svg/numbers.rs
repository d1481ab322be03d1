//! The attributes by which a tool finds the chart's states, rules and edges in an SVG.

use crate::diagram::picture::{Edge, EdgeKind, NodeId, NodeKind, Picture};
use crate::diagram::text::{Origin, Text};

/// Users' files are without them, so that a new rule does not change every line after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::diagram) enum Numbers {
    With,
    Without,
}

impl Numbers {
    /// A state's node has the state's own number.
    pub(super) fn of_node(self, picture: &Picture, node: NodeId) -> String {
        if self == Self::Without || !picture.nodes[node].kind.is_state() {
            return String::new();
        }
        format!(r#" data-state="{node}""#)
    }

    pub(super) fn of_text(self, text: &Text) -> String {
        match text.origin.filter(|_| self == Self::With) {
            Some(Origin::Rule(rule)) => format!(r#" data-rule="{rule}""#),
            Some(Origin::Edge(edge)) => format!(r#" data-edge="{edge}""#),
            None => String::new(),
        }
    }

    /// The arrows out of a fork have the number of the one into it.
    pub(super) fn of_arrow(self, picture: &Picture, edge: &Edge) -> String {
        if self == Self::Without {
            return String::new();
        }
        let labelled = match picture.nodes[edge.from].kind {
            NodeKind::Fork => picture.edges.iter().find(|stem| stem.to == edge.from),
            _ => Some(edge),
        };
        let text = labelled.and_then(|edge| edge.text.as_ref());
        let number = text.map(|text| self.of_text(text)).unwrap_or_default();
        let kind = match edge.kind {
            EdgeKind::Plain | EdgeKind::Reenter | EdgeKind::Error => "plain",
            EdgeKind::Back => "back",
            EdgeKind::Push | EdgeKind::Pop => "stack",
            EdgeKind::ClearTo => "clear",
        };
        format!(r#"{number} data-kind="{kind}""#)
    }
}
