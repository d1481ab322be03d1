//! The text of an entry as it grows, with the comments that stand between its pieces.

use crate::fmt::rustfmt::Settings;
use crate::fmt::source::{Extent, Source};

/// What comes before a piece.
#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Tight,
    Space,
    /// A new line at this depth.
    Break(usize),
}

pub struct Line<'a> {
    source: &'a Source,
    settings: &'a Settings,
    depth: usize,
    /// With its indentation. It may have been broken into several lines.
    text: String,
    /// Where in the source the last piece ends.
    end: Option<usize>,
}

impl<'a> Line<'a> {
    pub fn new(source: &'a Source, settings: &'a Settings, depth: usize) -> Self {
        Self {
            source,
            settings,
            depth,
            text: settings.indent(depth),
            end: None,
        }
    }

    /// Adds `text`, which stands for `extent` of the source.
    pub fn push(&mut self, mut joint: Joint, extent: &Extent, text: &str) {
        if let Some(end) = self.end.replace(extent.end) {
            let hanging = Joint::Break(self.depth + 1);
            let comments = self.source.gap(end..extent.start).comments;
            for comment in &comments {
                self.join(if comment.before.has_break {
                    hanging
                } else {
                    Joint::Space
                });
                self.text += self.source.slice(&comment.extent);
            }
            if text.starts_with('\n') {
                joint = Joint::Tight;
            } else if comments.last().is_some_and(|last| last.ends_line) {
                joint = match joint {
                    Joint::Break(_) => joint,
                    _ if text == "{" => Joint::Break(self.depth),
                    _ => hanging,
                };
            }
            self.join(joint);
        }
        self.text += text;
    }

    fn join(&mut self, joint: Joint) {
        match joint {
            Joint::Tight => {}
            Joint::Space => self.text.push(' '),
            Joint::Break(depth) => {
                self.text.push('\n');
                self.text += &self.settings.indent(depth);
            }
        }
    }

    /// Whether the last line is indented further than the first.
    pub fn is_hanging(&self) -> bool {
        let last = self.text.rsplit('\n').next().unwrap_or_default();
        self.settings.margin_width(last) > self.depth * self.settings.tab_spaces
    }

    /// Whether it would be one line of no more than the full width with `text` and `columns` more.
    pub fn has_room(&self, text: &str, columns: usize) -> bool {
        let width = self.settings.width(&self.text) + self.settings.width(text) + columns;
        !self.text.contains('\n') && !text.contains('\n') && width <= self.settings.max_width
    }

    /// By how many columns its lines are too long, in all.
    pub fn overflow(&self) -> usize {
        let excess = |line| (self.settings.width(line)).saturating_sub(self.settings.max_width);
        self.text.lines().map(excess).sum()
    }

    pub fn into_text(self) -> String {
        self.text.trim_start().into()
    }
}
