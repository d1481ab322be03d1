//! An entry up to its `;` or its opening brace, broken where it is too long for a line.

use super::line::{Joint, Line};
use super::pieces::{Piece, Role};
use super::{Atom, Layout, inside};
use crate::fmt::outline::{Kind, Part};
use crate::fmt::snippets::Form;
use crate::fmt::source::Extent;

/// One way to break a head.
#[derive(Clone, Copy)]
struct Breaks {
    /// How many lists, from the first, have a member a line.
    lists: usize,
    hanging: Hanging,
}

/// What begins a line of its own even where nothing before it is broken.
#[derive(Clone, Copy, PartialEq)]
enum Hanging {
    Nothing,
    /// The `=>`, or else the `{`.
    Outcome,
    Guard,
}

impl<'a> Layout<'a> {
    /// With the opening brace of `body`. Of the ways to break it, this is the first that fits, or
    /// else the nearest. Each is tried, so that rustfmt is asked for all that they need at once.
    pub(super) fn head(
        &self,
        kind: Option<Kind>,
        atoms: &[Atom<'a>],
        body: Option<&Part>,
        depth: usize,
    ) -> Line<'a> {
        let pieces = self.pieces(kind, atoms);
        let is_list =
            |piece: &&Piece| matches!(piece.role, Role::List(list) if !list.parts.is_empty());
        let hangings: &[_] = match kind {
            Some(Kind::Rule | Kind::History) => {
                &[Hanging::Nothing, Hanging::Outcome, Hanging::Guard]
            }
            _ => &[Hanging::Nothing],
        };
        let mut lines = Vec::new();
        for lists in 0..=pieces.iter().filter(is_list).count() {
            for &hanging in hangings {
                lines.push(self.broken_head(&pieces, body, depth, Breaks { lists, hanging }));
            }
        }
        lines.sort_by_cached_key(Line::overflow);
        lines.swap_remove(0)
    }

    fn broken_head(
        &self,
        pieces: &[Piece<'a>],
        body: Option<&Part>,
        depth: usize,
        mut breaks: Breaks,
    ) -> Line<'a> {
        let mut line = Line::new(self.source, self.settings, depth);
        let word = |index: usize| match pieces.get(index) {
            Some(Piece {
                extent,
                role: Role::Word,
            }) => self.source.slice(extent),
            _ => "",
        };
        // The columns before the next piece, as far as they are known without asking rustfmt.
        let mut columns = 0;
        for (index, piece) in pieces.iter().enumerate() {
            let last = word(index.wrapping_sub(1));
            let mut joint = match piece.role {
                _ if index == 0 => Joint::Tight,
                Role::Arguments | Role::Datum | Role::Generics => Joint::Tight,
                Role::List(list) if !self.follows_space(list) => Joint::Tight,
                _ => match (word(index.wrapping_sub(2)), last, word(index)) {
                    (_, _, ";" | ":") | (_, "=" | "-", ">") | (":", ":", _) => Joint::Tight,
                    _ => Joint::Space,
                },
            };
            let hangs = match word(index) {
                "=" if word(index + 1) == ">" => {
                    columns = 0;
                    breaks.hanging != Hanging::Nothing || line.is_hanging()
                }
                // After `always` and `done`, a guard is laid out as the condition of a `when` is.
                "if" if index > 1 => {
                    columns = 0;
                    let guard = self.condition(&pieces[index + 1].extent, depth + 1, "if ".len());
                    breaks.hanging == Hanging::Guard || line.is_hanging() || guard.contains('\n')
                }
                _ => false,
            };
            if hangs {
                joint = Joint::Break(depth + 1);
            }
            columns += usize::from(joint == Joint::Space && columns > 0);
            let is_guard = last == "if" && index > 2;
            let level = depth + usize::from(line.is_hanging() || is_guard);
            let text = self.piece(piece, level, columns, &mut breaks.lists);
            line.push(joint, &piece.extent, &text);
            columns = match piece.role {
                Role::Word | Role::Visibility | Role::Type => {
                    columns + self.bare_width(&piece.extent)
                }
                _ => 0,
            };
        }
        if let Some(body) = body {
            let has_where = (pieces.iter()).any(|piece| matches!(piece.role, Role::WhereClause));
            let hangs = breaks.hanging != Hanging::Nothing || line.is_hanging() || has_where;
            let joint = if hangs {
                Joint::Break(depth)
            } else {
                Joint::Space
            };
            line.push(joint, &(body.extent.start..body.extent.start + 1), "{");
        }
        line
    }

    /// `broken_lists` is how many of the coming lists have a member a line.
    fn piece(
        &self,
        piece: &Piece<'a>,
        depth: usize,
        columns: usize,
        broken_lists: &mut usize,
    ) -> String {
        let extent = &piece.extent;
        let form = match piece.role {
            Role::Word => return self.source.slice(extent).into(),
            Role::List(list) => {
                let is_broken = *broken_lists > 0 && !list.parts.is_empty();
                *broken_lists -= usize::from(is_broken);
                return self.list(list, depth, is_broken);
            }
            Role::Condition => return self.condition(extent, depth, columns),
            // rustfmt does not indent the alternatives of a pattern, which would look like rules.
            Role::Pattern if self.has_alternatives(extent) => {
                return self.snippets.get(Form::Pattern, depth + 1, extent);
            }
            Role::Arguments => Form::Arguments(columns),
            Role::Arm => Form::Arm,
            Role::Binding => Form::Binding,
            Role::Datum => Form::Datum(columns),
            Role::Expression => Form::Condition(columns),
            Role::Generics => Form::Generics(columns),
            Role::Pattern => Form::Pattern,
            Role::Type => Form::Type(columns),
            Role::Variant => Form::Variant,
            Role::Visibility => Form::Modifier,
            Role::WhereClause => Form::WhereClause,
        };
        self.snippets.get(form, depth, extent)
    }

    fn list(&self, list: &'a Part, depth: usize, is_broken: bool) -> String {
        let inside = inside(list);
        let entries = self.entries(&inside, &list.parts, depth + 1);
        let text = match self.horizontal(&inside, &entries, ",") {
            Some(text) if !is_broken => text,
            _ => self.vertical(&inside, &entries, ",", depth),
        };
        let open = self.source.slice(&(list.extent.start..inside.start));
        let close = self.source.slice(&(inside.end..list.extent.end));
        format!("{open}{text}{close}")
    }

    /// rustfmt breaks even a short `let` chain, but a rule keeps to one line where it can.
    fn condition(&self, extent: &Extent, depth: usize, columns: usize) -> String {
        let text = self.snippets.get(Form::Condition(columns), depth, extent);
        let indent = self.settings.indent(depth + 1);
        let joined = ["&& ", "|| "].iter().fold(text.clone(), |text, operator| {
            text.replace(&format!("\n{indent}{operator}"), &format!(" {operator}"))
        });
        let width = depth * self.settings.tab_spaces + columns + self.settings.width(&joined);
        let has_tall_literal = self.source.tall_literals(extent).next().is_some();
        let is_tall = joined.contains('\n') || has_tall_literal || self.source.has_comments(extent);
        if is_tall || width > self.settings.max_width {
            text
        } else {
            joined
        }
    }

    /// Whether a list is one of targets or a sequence's context, and so belongs to no name.
    fn follows_space(&self, list: &Part) -> bool {
        list.parts
            .first()
            .is_some_and(|first| first.kind == Kind::Mention)
            || self.source.slice(&list.extent).starts_with('|')
    }

    fn has_alternatives(&self, pattern: &Extent) -> bool {
        let mut trees = self.source.trees(self.source.indexes(pattern)).skip(1);
        trees.any(|index| self.source.word(index) == "|")
    }

    /// The width of the tokens in `extent` but for commas, which formatting does not change.
    fn bare_width(&self, extent: &Extent) -> usize {
        let words = self.source.words_in(extent).filter(|word| *word != ",");
        words.map(|word| self.settings.width(word)).sum()
    }
}
