//! Where a machine's own words, brackets and comments go.
//!
//! An entry is an item or a member of a list. It has a head, and perhaps a body in braces.

mod entries;
mod head;
mod line;
mod pieces;

use self::entries::Entry;
use self::line::{Joint, Line};
use super::outline::{Kind, Part};
use super::rustfmt::Settings;
use super::scan::Macro;
use super::snippets::{Form, Snippets};
use super::source::{Extent, Source};

pub struct Layout<'a> {
    pub source: &'a Source,
    pub settings: &'a Settings,
    pub snippets: &'a Snippets<'a>,
}

/// A part, or a token that no part covers.
#[derive(Clone, Copy)]
enum Atom<'a> {
    Word(&'a Extent),
    Part(&'a Part),
}

impl<'a> Atom<'a> {
    fn extent(self) -> &'a Extent {
        match self {
            Self::Word(extent) => extent,
            Self::Part(part) => &part.extent,
        }
    }

    fn kind(self) -> Option<Kind> {
        match self {
            Self::Word(_) => None,
            Self::Part(part) => Some(part.kind),
        }
    }
}

impl<'a> Layout<'a> {
    /// What goes between the brackets of an invocation that is `depth` levels in.
    pub fn invocation(&self, parts: &'a [Part], depth: usize) -> String {
        let inside = self.source.whole();
        let entries = self.entries(&inside, parts, depth + 1);
        self.vertical(&inside, &entries, "", depth)
    }

    fn atoms(&self, extent: &Extent, parts: &'a [Part]) -> Vec<Atom<'a>> {
        let words = |extent| {
            let tokens = self.source.tokens_in(&extent).iter();
            tokens.map(|token| Atom::Word(&token.extent))
        };
        let mut atoms = Vec::new();
        let mut at = extent.start;
        for part in parts {
            atoms.extend(words(at..part.extent.start));
            atoms.push(Atom::Part(part));
            at = part.extent.end;
        }
        atoms.extend(words(at..extent.end));
        atoms
    }

    /// An entry of the given kind without its attributes. The first line is not indented.
    fn entry(&self, kind: Option<Kind>, atoms: &[Atom<'a>], depth: usize) -> String {
        let body = atoms
            .iter()
            .enumerate()
            .find_map(|(index, atom)| match atom {
                Atom::Part(part) if self.is_body(part) => Some((index, *part)),
                _ => None,
            });
        let Some((index, body)) = body else {
            return self.head(kind, atoms, None, depth).into_text();
        };
        let mut line = self.head(kind, &atoms[..index], Some(body), depth);
        let inside = inside(body);
        // The body is followed only by semicolons that mean nothing.
        let strays = &atoms[index + 1..];
        let fits = |line: &Line, text: &str| line.has_room(&format!(" {text} }}"), strays.len());
        let text = if body.kind == Kind::Statements {
            let text = self.snippets.get(Form::Statements, depth + 1, &inside);
            let is_short = kind != Some(Kind::Definition) && self.is_simple(&inside);
            if text.is_empty() {
                text
            } else if is_short && fits(&line, &text) {
                format!(" {text} ")
            } else {
                let inner = self.settings.indent(depth + 1);
                format!("\n{inner}{text}\n{}", self.settings.indent(depth))
            }
        } else {
            let entries = self.entries(&inside, &body.parts, depth + 1);
            let separator = if body.kind == Kind::Events { "," } else { "" };
            match self.horizontal(&inside, &entries, separator) {
                Some(text) if text.is_empty() => text,
                Some(text) if self.is_short(kind, &entries) && fits(&line, &text) => {
                    format!(" {text} ")
                }
                _ => self.vertical(&inside, &entries, separator, depth),
            }
        };
        line.push(
            Joint::Tight,
            &(inside.start..body.extent.end),
            &(text + "}"),
        );
        for stray in strays {
            line.push(Joint::Tight, stray.extent(), ";");
        }
        line.into_text()
    }

    /// A `$fragment` in the place of a body is laid out as a word.
    fn is_body(&self, part: &Part) -> bool {
        matches!(part.kind, Kind::Items | Kind::Events | Kind::Statements)
            && self.source.slice(&part.extent).starts_with('{')
    }

    /// Whether a block has no comment, and no invocation that is yet to be given its own lines.
    fn is_simple(&self, inside: &Extent) -> bool {
        let is_invocation = |index| {
            self.source.word(index + 1) == "!"
                && Macro::named(self.source.word(index)).is_some_and(|it| {
                    it == Macro::StateMachine || self.source.word(index + 2) == "{"
                })
        };
        !self.source.has_comments(inside) && !self.source.indexes(inside).any(is_invocation)
    }

    /// Whether `entries` may share a line with the head of their `owner`, if they fit there.
    fn is_short(&self, owner: Option<Kind>, entries: &[Entry]) -> bool {
        match (owner, entries) {
            (Some(Kind::State), [entry]) => {
                // The share of a line that rustfmt gives by default to a chain or to arguments.
                !entry.holds_items
                    && self.settings.width(&entry.text) <= self.settings.max_width * 3 / 5
            }
            (Some(Kind::State | Kind::Definition), [_, ..]) => false,
            (_, [first, _, ..]) => first.kind != Some(Kind::Arm),
            _ => true,
        }
    }
}

/// Between the brackets of `part`.
fn inside(part: &Part) -> Extent {
    part.extent.start + 1..part.extent.end - 1
}
