//! A state's title and notes.

use graphlay::{Point, Rect};

use super::layout::{Frame, rect};
use super::measure::{self, INSET, LEAD, NOTE_GAP, SMALL, TITLE};
use super::{BOLD, CENTRED, Numbers, grow, rectangle, text};
use crate::diagram::picture::Node;
use crate::diagram::style::{LINE, PAPER};
use crate::diagram::text::Text;

pub(super) struct Heading<'a> {
    node: &'a Node,
    /// The top of the title: its middle in a state without children, and otherwise its left end.
    top: Point,
    is_centred: bool,
}

impl<'a> Heading<'a> {
    pub fn new(node: &'a Node, frame: &Frame) -> Self {
        let rect = frame.rect;
        let is_centred = node.parent.is_some() && node.children.is_empty();
        let corner = if is_centred {
            let middle = rect.center();
            Point::new(middle.x, middle.y - measure::heading(node).height / 2.0)
        } else {
            Point::new(rect.min.x + frame.heading_offset + INSET, rect.min.y)
        };
        Self {
            node,
            top: Point::new(corner.x, corner.y + LEAD),
            is_centred,
        }
    }

    /// Each note, with the room that its text takes.
    pub fn notes(&self) -> impl Iterator<Item = (&'a Text, Rect)> {
        let mut bottom = self.top.y + TITLE.measure([&self.node.title]).height;
        self.node.notes.iter().map(move |note| {
            let size = SMALL.measure([note]);
            let indent = if self.is_centred {
                size.width / 2.0
            } else {
                0.0
            };
            let area = rect(self.top.x - indent, bottom + NOTE_GAP, size);
            bottom = area.max.y;
            (note, area)
        })
    }

    pub fn render(&self, numbers: Numbers) -> String {
        let anchor = if self.is_centred { CENTRED } else { "" };
        let mut svg = text(
            &self.node.title,
            TITLE,
            self.top,
            &format!("{anchor}{BOLD}"),
        );
        for (note, area) in self.notes() {
            if note.is_boxed {
                let border = grow(area, 5.0, 1.5);
                svg += &rectangle(border, 4.0, &format!(r#"fill="{PAPER}" stroke="{LINE}""#));
            }
            let number = numbers.of_text(note);
            let top = Point::new(self.top.x, area.min.y);
            svg += &text(
                note,
                SMALL,
                top,
                &format!(r#"{anchor} fill="{LINE}"{number}"#),
            );
        }
        svg
    }
}
