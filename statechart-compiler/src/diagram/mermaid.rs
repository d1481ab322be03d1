//! A picture as a Mermaid state diagram.

use std::collections::BTreeMap;

use super::picture::{Edge, Node, NodeId, NodeKind, Picture, ROOT};
use super::style::{INK, node_paint};
use super::text::Text;

/// Mermaid 11 can crash on an edge that ends at a block nested this deep.
const RISKY_DEPTH: usize = 4;

pub(super) fn render(picture: &Picture) -> String {
    let has_dividers = has_room_for_dividers(picture);
    let mut lines = vec!["stateDiagram-v2".to_owned()];
    let root = &picture.nodes[ROOT];
    if !root.notes.is_empty() {
        lines.push(format!("  state \"{}\" as root", caption(root)));
    }
    declare_children(picture, ROOT, "  ", has_dividers, &mut lines);
    connect(picture, &mut lines);
    paint(picture, &mut lines);
    lines.join("\n") + "\n"
}

/// The `--` between regions wraps each in one more block.
fn has_room_for_dividers(picture: &Picture) -> bool {
    let depth = |block: NodeId| -> usize {
        let blocks = picture.lineage(block).filter(|&node| node != ROOT);
        blocks
            .map(|node| 1 + usize::from(picture.is_region(node)))
            .sum()
    };
    let ends = picture.edges.iter().flat_map(|edge| [edge.from, edge.to]);
    ends.filter(|&end| !picture.nodes[end].children.is_empty())
        .all(|block| depth(block) < RISKY_DEPTH)
}

fn declare_children(
    picture: &Picture,
    parent: NodeId,
    indent: &str,
    has_dividers: bool,
    lines: &mut Vec<String>,
) {
    // Mermaid takes a node's shape from its first mention, and its parent from its last.
    let children = &picture.nodes[parent].children;
    for fork in children
        .iter()
        .map(|&child| &picture.nodes[child])
        .filter(|child| child.kind == NodeKind::Fork)
    {
        lines.push(format!("{indent}state {} <<fork>>", fork.id));
    }
    for edge in &picture.edges {
        let from = &picture.nodes[edge.from];
        if from.kind == NodeKind::Initial && from.parent == Some(parent) {
            lines.push(format!("{indent}[*] --> {}", picture.nodes[edge.to].id));
        }
    }
    let mut follows_region = false;
    for &child in children {
        let node = &picture.nodes[child];
        let id = &node.id;
        if has_dividers && picture.is_region(child) && std::mem::replace(&mut follows_region, true)
        {
            lines.push(format!("{indent}--"));
        }
        let declaration = format!("{indent}state \"{}\" as {id}", caption(node));
        match node.kind {
            NodeKind::Initial | NodeKind::Fork => {}
            NodeKind::Final => lines.extend([declaration, format!("{indent}{id} --> [*]")]),
            _ if node.children.is_empty() => lines.push(declaration),
            _ => {
                lines.push(declaration + " {");
                declare_children(picture, child, &format!("{indent}  "), has_dividers, lines);
                lines.push(format!("{indent}}}"));
            }
        }
    }
}

fn connect(picture: &Picture, lines: &mut Vec<String>) {
    // Mermaid draws only one loop on a state, so the loops share it.
    let mut loops: BTreeMap<NodeId, usize> = BTreeMap::new();
    for edge in &picture.edges {
        let (from, to) = (&picture.nodes[edge.from], &picture.nodes[edge.to]);
        if from.kind == NodeKind::Initial {
            continue;
        }
        let arrow = format!("  {} --> {}", from.id, to.id);
        let Some(label) = label(edge) else {
            lines.push(arrow);
            continue;
        };
        if edge.from == edge.to {
            let line = *loops.entry(edge.from).or_insert(lines.len());
            if let Some(line) = lines.get_mut(line) {
                line.push_str(&format!("<br>{label}"));
                continue;
            }
        }
        lines.push(format!("{arrow} : {label}"));
    }
}

fn paint(picture: &Picture, lines: &mut Vec<String>) {
    let mut classes: BTreeMap<&str, (NodeKind, &str, Vec<&str>)> = BTreeMap::new();
    for (index, node) in picture.nodes.iter().enumerate() {
        let (class, stroke) = match node.kind {
            NodeKind::State if picture.is_region(index) => ("region", ",stroke-dasharray:4 3"),
            NodeKind::Final => ("final", ",stroke-width:3px"),
            NodeKind::History { .. } => ("history", ""),
            NodeKind::AnyState => ("any", ",stroke-dasharray:4 3"),
            NodeKind::Back => ("back", ""),
            NodeKind::Pop => ("pop", ""),
            _ => continue,
        };
        let (.., members) = classes
            .entry(class)
            .or_insert((node.kind, stroke, Vec::new()));
        members.push(&node.id);
    }
    for (class, (kind, stroke, members)) in classes {
        let paint = node_paint(kind);
        lines.push(format!(
            "  classDef {class} color:{INK},fill:{},stroke:{}{stroke}",
            paint.fill, paint.stroke
        ));
        lines.push(format!("  class {} {class}", members.join(",")));
    }
}

fn caption(node: &Node) -> String {
    let caption = statechart_mermaid::label(node.texts().iter().flat_map(Text::wrapped));
    // On the title's line, since Mermaid 11 lets regions cover a second one.
    let mark = if node.kind == NodeKind::Parallel {
        "«parallel» "
    } else {
        ""
    };
    format!("{mark}{caption}")
}

fn label(edge: &Edge) -> Option<String> {
    let lines = edge.text.as_ref()?.wrapped().into_iter();
    Some(statechart_mermaid::label(
        lines.chain(edge.kind.verb().map(String::from)),
    ))
}
