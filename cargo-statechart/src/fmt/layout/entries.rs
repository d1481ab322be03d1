//! What a pair of brackets holds: entries, with comments and blank lines between them.

use super::{Atom, Layout};
use crate::fmt::outline::{Kind, Part};
use crate::fmt::scan::is_skip;
use crate::fmt::snippets::Form;
use crate::fmt::source::{Comment, Extent, Gap, Source, Space};

/// An item, a member of a list, or an attribute of either.
pub struct Entry {
    /// `None` for a `;` that follows no item.
    pub kind: Option<Kind>,
    extent: Extent,
    pub text: String,
    pub holds_items: bool,
}

impl Entry {
    /// As in a `match`, an arm that ends in a block has no comma.
    fn takes_separator(&self) -> bool {
        let ends_in_block = |arm: Source| {
            let trees = arm.trees(0..arm.tokens.len());
            let words: Vec<_> = trees.map(|index| arm.word(index)).collect();
            words.ends_with(&["=", ">", "{"])
        };
        match self.kind {
            Some(Kind::Attribute) => false,
            Some(Kind::Arm) => !Source::new(self.text.clone()).is_ok_and(ends_in_block),
            _ => true,
        }
    }
}

impl<'a> Layout<'a> {
    pub(super) fn entries(&self, inside: &Extent, parts: &'a [Part], depth: usize) -> Vec<Entry> {
        let mut atoms = self.atoms(inside, parts);
        let is_word =
            |atom: &Atom, word| atom.kind().is_none() && self.source.slice(atom.extent()) == word;
        atoms.retain(|atom| !is_word(atom, ","));
        // `A in B` is one member of a list of targets, and a stray `;` stays with its item.
        let groups = atoms.chunk_by(|last, next| next.kind().is_none() || is_word(last, "in"));
        let mut entries = Vec::new();
        for group in groups {
            self.add_entry(group, depth, &mut entries);
        }
        entries
    }

    fn add_entry(&self, group: &[Atom<'a>], depth: usize, entries: &mut Vec<Entry>) {
        let kind = group[0].kind();
        let mut atoms = match group[0] {
            Atom::Part(part) if part.kind != Kind::Pattern => self.atoms(&part.extent, &part.parts),
            atom => vec![atom],
        };
        atoms.extend(&group[1..]);
        let is_attribute = |atom: &&Atom| atom.kind() == Some(Kind::Attribute);
        let (attributes, rest) = atoms.split_at(atoms.iter().take_while(is_attribute).count());
        let end = group[group.len() - 1].extent().end;
        if attributes
            .iter()
            .any(|it| is_skip(self.source, it.extent()))
        {
            let extent = group[0].extent().start..end;
            entries.push(Entry {
                kind,
                text: self.source.slice(&extent).into(),
                extent,
                holds_items: true,
            });
            return;
        }
        entries.extend(attributes.iter().map(|attribute| Entry {
            kind: attribute.kind(),
            extent: attribute.extent().clone(),
            text: self.snippets.get(Form::Modifier, depth, attribute.extent()),
            holds_items: false,
        }));
        entries.push(Entry {
            kind,
            extent: rest[0].extent().start..end,
            text: self.entry(kind, rest, depth),
            holds_items: rest.iter().any(|atom| atom.kind() == Some(Kind::Items)),
        });
    }

    /// The entries on one line, unless a comment, an attribute or a line break forbids it.
    pub(super) fn horizontal(
        &self,
        inside: &Extent,
        entries: &[Entry],
        separator: &str,
    ) -> Option<String> {
        if entries.is_empty() {
            let comments = self.source.gap(inside.clone()).comments;
            let texts: Vec<_> = (comments.iter().map(|it| self.source.slice(&it.extent))).collect();
            let is_tall = !texts.is_empty() && self.source.slice(inside).contains('\n');
            return (!is_tall).then(|| texts.join(" "));
        }
        let is_tall =
            |entry: &Entry| entry.kind == Some(Kind::Attribute) || entry.text.contains('\n');
        let is_apart = |pair: &[Entry]| {
            let gap = self.source.gap(pair[0].extent.end..pair[1].extent.start);
            gap.end.has_blank_line
        };
        if entries.iter().any(is_tall)
            || entries.windows(2).any(is_apart)
            || self.source.has_comments(inside)
        {
            return None;
        }
        let texts: Vec<_> = entries.iter().map(|entry| entry.text.as_str()).collect();
        Some(texts.join(&format!("{separator} ")))
    }

    /// The entries on a line each, between brackets that are `depth` levels in.
    pub(super) fn vertical(
        &self,
        inside: &Extent,
        entries: &[Entry],
        separator: &str,
        depth: usize,
    ) -> String {
        let indent = self.settings.indent(depth + 1);
        let mut text = String::new();
        let begin_line = |text: &mut String, before: Space| {
            let keeps_blank_line = before.has_blank_line && !text.is_empty();
            *text += if keeps_blank_line { "\n\n" } else { "\n" };
            *text += &indent;
        };
        let mut at = inside.start;
        for entry in entries.iter().map(Some).chain([None]) {
            let gap = self
                .source
                .gap(at..entry.map_or(inside.end, |it| it.extent.start));
            let first_leading = entry.and_then(|_| first_leading(&gap));
            for (index, comment) in gap.comments.iter().enumerate() {
                if comment.before.has_break || first_leading == Some(index) {
                    begin_line(&mut text, comment.before);
                    text += &self.moved(comment, depth + 1);
                } else {
                    text.push(' ');
                    text += self.source.slice(&comment.extent);
                }
            }
            let Some(entry) = entry else { break };
            if first_leading.is_some() {
                text.push(' ');
            } else {
                begin_line(&mut text, gap.end);
            }
            text += &entry.text;
            if entry.takes_separator() {
                text += separator;
            }
            at = entry.extent.end;
        }
        text + "\n" + &self.settings.indent(depth)
    }

    /// A comment that begins a line at `depth`. If it began one before, its other lines move with it.
    fn moved(&self, comment: &Comment, depth: usize) -> String {
        let text = self.source.slice(&comment.extent);
        let before =
            &self.source.text[self.source.line_start(comment.extent.start)..comment.extent.start];
        let Some((first, rest)) = text.split_once('\n').filter(|_| before.trim().is_empty()) else {
            return text.into();
        };
        let old = self.settings.margin_width(before);
        let new = depth * self.settings.tab_spaces;
        rest.lines().fold(first.into(), |text, line| {
            let columns = (self.settings.margin_width(line) + new).saturating_sub(old);
            text + "\n" + &self.settings.margin(columns) + line.trim_start()
        })
    }
}

/// The first of the comments that stand before the next entry on its line, as in `/* slow */ Walk`.
fn first_leading(gap: &Gap) -> Option<usize> {
    let mut after = gap.end;
    let mut first = None;
    for (index, comment) in gap.comments.iter().enumerate().rev() {
        if after.has_break || after.has_comma {
            break;
        }
        first = Some(index);
        after = comment.before;
    }
    first
}
