//! The colours and strokes that the formats share.

use super::picture::{EdgeKind, NodeKind};

pub(super) const PAPER: &str = "#ffffff";
pub(super) const INK: &str = "#1f2933";
pub(super) const LINE: &str = "#52606d";
const STACK: &str = "#1d5fc2";
const BACK: &str = "#8a3fb8";

pub(super) struct Paint {
    pub fill: &'static str,
    pub stroke: &'static str,
}

pub(super) fn node_paint(kind: NodeKind) -> Paint {
    let (fill, stroke) = match kind {
        NodeKind::State => ("#e8eff7", LINE),
        NodeKind::Parallel => ("#dcf2e6", "#2b7a55"),
        NodeKind::Final => ("#e4e7eb", INK),
        NodeKind::History { .. } => ("#fff3cf", "#946c00"),
        NodeKind::Initial | NodeKind::Fork => (INK, INK),
        NodeKind::AnyState => (PAPER, LINE),
        NodeKind::Back => ("#f5eafb", BACK),
        NodeKind::Pop => ("#e1edff", STACK),
    };
    Paint { fill, stroke }
}

pub(super) struct Stroke {
    pub colour: &'static str,
    pub width: f64,
    pub dashed: bool,
}

pub(super) fn edge_stroke(kind: EdgeKind) -> Stroke {
    let (colour, width, dashed) = match kind {
        EdgeKind::Plain | EdgeKind::Reenter => (LINE, 1.2, false),
        EdgeKind::Error => ("#c22a3a", 1.2, false),
        EdgeKind::Back => (BACK, 1.2, true),
        EdgeKind::Push => (STACK, 2.4, false),
        EdgeKind::Pop => (STACK, 2.4, true),
        EdgeKind::ClearTo => ("#b8480f", 2.4, false),
    };
    Stroke {
        colour,
        width,
        dashed,
    }
}
