//! How much room text and nodes take. No font is at hand, so all text is monospaced.

use graphlay::Size;
use unicode_width::UnicodeWidthStr;

use crate::diagram::picture::{Edge, Node, NodeKind};
use crate::diagram::text::Text;

/// The space to the left and right of a node's text.
pub(super) const INSET: f64 = 12.0;
/// The space above and below it.
pub(super) const LEAD: f64 = 7.0;
/// The space above each note, which tells it from a wrapped line.
pub(super) const NOTE_GAP: f64 = 4.0;
/// The diameter of the circle around a history's symbol.
pub(super) const BADGE: f64 = 24.0;

#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: f64,
    pub line_height: f64,
}

pub(super) const TITLE: Font = Font {
    size: 14.0,
    line_height: 18.0,
};
pub(super) const SMALL: Font = Font {
    size: 12.0,
    line_height: 15.0,
};

impl Font {
    /// Common monospaced fonts advance by 0.55 to 0.61 of their size.
    fn width(self, line: &str) -> f64 {
        (line.width() as f64 * self.size * 0.61).ceil()
    }

    pub fn measure<'a>(self, texts: impl IntoIterator<Item = &'a Text>) -> Size {
        let lines: Vec<String> = texts.into_iter().flat_map(Text::shortened).collect();
        let width = lines
            .iter()
            .map(|line| self.width(line))
            .fold(0.0, f64::max);
        Size::new(width, lines.len() as f64 * self.line_height)
    }
}

/// The room for a state's title and notes.
pub(super) fn heading(node: &Node) -> Size {
    let (title, notes) = (TITLE.measure([&node.title]), SMALL.measure(&node.notes));
    Size::new(
        title.width.max(notes.width) + 2.0 * INSET,
        title.height + notes.height + NOTE_GAP * node.notes.len() as f64 + 2.0 * LEAD,
    )
}

/// The size of a node that has no children.
pub(super) fn leaf(node: &Node) -> Size {
    let (heading, small) = (heading(node), SMALL.measure([&node.title]));
    match node.kind {
        NodeKind::State | NodeKind::Parallel => {
            Size::new(heading.width.max(72.0), heading.height + 4.0)
        }
        NodeKind::Final => Size::new(heading.width.max(64.0) + 8.0, heading.height + 8.0),
        NodeKind::Initial => Size::new(14.0, 14.0),
        NodeKind::Fork => Size::new(56.0, 6.0),
        NodeKind::History { .. } => Size::new(
            small.width + BADGE + INSET + 6.0,
            BADGE.max(small.height + LEAD),
        ),
        NodeKind::AnyState | NodeKind::Back | NodeKind::Pop => {
            Size::new(small.width + 2.0 * INSET, small.height + LEAD)
        }
    }
}

pub(super) fn label(edge: &Edge) -> Option<Size> {
    let verb = edge.kind.verb().map(Text::new);
    let text = SMALL.measure([edge.text.as_ref()?].into_iter().chain(&verb));
    Some(Size::new(text.width.max(24.0) + 6.0, text.height + 4.0))
}
