//! A picture as Graphviz source.

use super::flow::{Course, Flow};
use super::picture::{Edge, Node, NodeId, NodeKind, Picture, ROOT};
use super::style::{INK, PAPER, edge_stroke, node_paint};
use super::text::Text;

pub(super) fn render(picture: &Picture) -> String {
    let root = &picture.nodes[ROOT];
    let font = format!("fontname=\"monospace\", fontcolor=\"{INK}\"");
    let mut lines = vec![
        format!("digraph {} {{", quoted(root.title.whole())),
        format!(
            "  graph [compound=true, nodesep=0.4, ranksep=0.3, labelloc=t, labeljust=l, {font}, fontsize=12];"
        ),
        format!("  graph [{}];", caption(root)),
        format!("  node [{font}, fontsize=12];"),
        format!("  edge [{font}, fontsize=10, arrowsize=0.8];"),
    ];
    for &child in &root.children {
        declare(picture, child, "  ", &mut lines);
    }
    for (index, course) in Flow::new(picture).courses.iter().enumerate() {
        connect(picture, index, course, &mut lines);
    }
    lines.push("}\n".to_owned());
    lines.join("\n")
}

fn declare(picture: &Picture, index: NodeId, indent: &str, lines: &mut Vec<String>) {
    let node = &picture.nodes[index];
    let id = &node.id;
    let paint = node_paint(node.kind);
    let dashes = if picture.is_dashed(index) {
        ",dashed"
    } else {
        ""
    };
    let rounded = format!("style=\"rounded,filled{dashes}\"");
    let colours = |fill| format!("color=\"{}\", fillcolor=\"{fill}\"", paint.stroke);
    let caption = caption(node);
    if node.children.is_empty() {
        let shape = match node.kind {
            NodeKind::State | NodeKind::Parallel => format!("shape=box, {rounded}"),
            NodeKind::Final => format!("shape=box, peripheries=2, {rounded}"),
            NodeKind::Initial => "shape=point, width=0.14".to_owned(),
            NodeKind::Fork => "shape=box, style=filled, width=0.6, height=0.06".to_owned(),
            NodeKind::History { .. } => "shape=circle, style=filled, margin=0".to_owned(),
            NodeKind::AnyState | NodeKind::Back | NodeKind::Pop => {
                format!("shape=ellipse, style=\"filled{dashes}\", height=0.3, margin=0.02")
            }
        };
        let colours = colours(paint.fill);
        lines.push(format!("{indent}{id} [{caption}, {shape}, {colours}];"));
        return;
    }
    let is_parallel = node.kind == NodeKind::Parallel;
    let colours = colours(if is_parallel { paint.fill } else { PAPER });
    lines.push(format!("{indent}subgraph cluster_{id} {{"));
    lines.push(format!(
        "{indent}  graph [{caption}, {rounded}, {colours}];"
    ));
    // Graphviz has no edge between a cluster and its inside, so a node stands in for the state.
    let stays_inside =
        |edge: &Edge| [edge.from, edge.to].contains(&index) && picture.home(edge) == index;
    if picture.edges.iter().any(stays_inside) {
        let label = label([&node.title], None);
        lines.push(format!(
            "{indent}  {id} [{label}, shape=plaintext, height=0.3];"
        ));
    }
    for &child in &node.children {
        declare(picture, child, &format!("{indent}  "), lines);
    }
    lines.push(format!("{indent}}}"));
}

fn connect(picture: &Picture, index: usize, course: &Course, lines: &mut Vec<String>) {
    let edge = &picture.edges[index];
    let stroke = edge_stroke(edge.kind);
    let dashes = if stroke.dashed { ", style=dashed" } else { "" };
    let line = format!(
        "color=\"{}\", penwidth={}{dashes}",
        stroke.colour, stroke.width
    );
    let home = course.home;
    // Written from the top down, so that Graphviz puts the initial state first.
    let (whole, first_half, second_half) = if course.upper == edge.from {
        ("", ", dir=none", "")
    } else {
        (", dir=back", ", dir=back", ", dir=none")
    };
    // An edge cannot end at a cluster, only at a node in it, and be cut off at the border.
    let end = |end: NodeId, attribute: &str, inner: fn(&Picture, NodeId) -> NodeId| {
        let node = &picture.nodes[end];
        if node.children.is_empty() || end == home {
            return (&node.id, String::new());
        }
        (
            &picture.nodes[inner(picture, end)].id,
            format!(", {attribute}=cluster_{}", node.id),
        )
    };
    let (from, tail) = end(course.upper, "ltail", last_inside);
    let (to, head) = end(course.lower, "lhead", first_inside);
    let Some(text) = &edge.text else {
        let length = if head.is_empty() { "" } else { ", minlen=2" };
        lines.push(format!(
            "  {from} -> {to} [{line}{tail}{head}{whole}{length}];"
        ));
        return;
    };
    let (label, tooltip) = (label([text], edge.kind.verb()), tooltip([text]));
    if tail.is_empty() && head.is_empty() && edge.from != edge.to {
        lines.push(format!(
            "  {from} -> {to} [{label}, labeltooltip={tooltip}, {line}{whole}];"
        ));
        return;
    }
    // Graphviz lets the label of a loop or a cut-off edge overlap things, but not a node.
    let node = format!("e{index} [{label}, tooltip={tooltip}, shape=plain, fontsize=10];");
    let scopes = picture.lineage(home).filter(|&outer| outer != ROOT);
    let node = scopes.fold(node, |inner, outer| {
        format!("subgraph cluster_{} {{ {inner} }}", picture.nodes[outer].id)
    });
    lines.extend([
        format!("  {node}"),
        format!("  {from} -> e{index} [{line}{tail}{first_half}];"),
        format!("  e{index} -> {to} [{line}{head}{second_half}];"),
    ]);
}

/// The leaf that is likely to be drawn at the top of `node`.
fn first_inside(picture: &Picture, node: NodeId) -> NodeId {
    let children = &picture.nodes[node].children;
    let initial = children
        .iter()
        .find(|&&child| picture.nodes[child].kind == NodeKind::Initial);
    initial
        .or(children.first())
        .map_or(node, |&child| first_inside(picture, child))
}

/// The leaf that is likely to be drawn at the bottom of `node`.
fn last_inside(picture: &Picture, node: NodeId) -> NodeId {
    let mut children = picture.nodes[node].children.iter();
    let last = children.rfind(|&&child| picture.nodes[child].kind.is_state());
    last.map_or(node, |&child| last_inside(picture, child))
}

fn caption(node: &Node) -> String {
    let texts = node.texts();
    format!("{}, tooltip={}", label(&texts, None), tooltip(&texts))
}

fn label<'a>(texts: impl IntoIterator<Item = &'a Text>, verb: Option<&str>) -> String {
    let lines = texts.into_iter().flat_map(Text::shortened);
    let lines: Vec<String> = lines.chain(verb.map(String::from)).collect();
    format!("label={}", quoted(&lines.join("\n")))
}

fn tooltip<'a>(texts: impl IntoIterator<Item = &'a Text>) -> String {
    let lines: Vec<String> = texts.into_iter().map(Text::tooltip).collect();
    // Graphviz unescapes a tooltip twice.
    quoted(&lines.join("\n").replace('\\', "\\\\"))
}

/// Graphviz reads both backslash escapes and HTML entities in a quoted string. It refuses one of more
/// than 16,384 bytes, but joins several with `+`.
fn quoted(text: &str) -> String {
    const CHARACTERS_IN_A_STRING: usize = 3000;
    let escape = |characters: &[char]| {
        String::from_iter(characters)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace('\n', "\\n")
    };
    let characters = Vec::from_iter(text.chars());
    let strings = Vec::from_iter(characters.chunks(CHARACTERS_IN_A_STRING).map(escape));
    format!("\"{}\"", strings.join("\" + \""))
}
