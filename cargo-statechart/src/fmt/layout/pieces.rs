//! A head as a flat list of the pieces that are laid out one after another.

use super::{Atom, Layout};
use crate::fmt::outline::{Kind, Part};
use crate::fmt::source::Extent;

pub struct Piece<'a> {
    pub extent: Extent,
    pub role: Role<'a>,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// One of the language's own words, names or marks.
    Word,
    /// Parameters, patterns or targets in brackets.
    List(&'a Part),
    Arguments,
    Arm,
    /// `PATTERN = FUTURE`
    Binding,
    Condition,
    /// `: Type = value`
    Datum,
    /// A future, or a time in parentheses.
    Expression,
    Generics,
    Pattern,
    Type,
    Variant,
    Visibility,
    WhereClause,
}

impl<'a> Layout<'a> {
    /// The pieces of the head of an entry of the given kind.
    pub(super) fn pieces(&self, kind: Option<Kind>, atoms: &[Atom<'a>]) -> Vec<Piece<'a>> {
        let position = |kind| atoms.iter().position(|atom| atom.kind() == Some(kind));
        // The first and the last of the atoms that rustfmt should see together.
        let joined = match (kind, position(Kind::Expression)) {
            (Some(Kind::Arm), Some(value)) => Some((0, value, Role::Arm)),
            (Some(Kind::Let), Some(value)) => {
                position(Kind::Type).map(|ty| (ty - 1, value, Role::Datum))
            }
            (Some(Kind::Rule), Some(value)) => {
                position(Kind::Pattern).map(|pattern| (pattern, value, Role::Binding))
            }
            _ => None,
        };
        let mut pieces = Vec::new();
        let mut rest = atoms;
        if let Some((first, last, role)) = joined {
            self.add_pieces(&atoms[..first], &mut pieces);
            let extent = atoms[first].extent().start..atoms[last].extent().end;
            pieces.push(Piece { extent, role });
            rest = &atoms[last + 1..];
        }
        self.add_pieces(rest, &mut pieces);
        pieces
    }

    fn add_pieces(&self, atoms: &[Atom<'a>], pieces: &mut Vec<Piece<'a>>) {
        for atom in atoms {
            let mut extent = atom.extent().clone();
            let role = match *atom {
                Atom::Word(_) => Role::Word,
                Atom::Part(part) => match part.kind {
                    Kind::Target | Kind::Mention => {
                        self.add_pieces(&self.atoms(&extent, &part.parts), pieces);
                        continue;
                    }
                    Kind::Time => {
                        let amount = self.source.tree_end(self.source.indexes(&extent).start);
                        extent.end = self.source.tokens[amount].extent.end;
                        let unit = self.atoms(&(extent.end..part.extent.end), &[]);
                        pieces.push(Piece {
                            extent,
                            role: Role::Expression,
                        });
                        self.add_pieces(&unit, pieces);
                        continue;
                    }
                    Kind::List => match part.parts.first().map(|first| first.kind) {
                        Some(Kind::Argument) => Role::Arguments,
                        _ => Role::List(part),
                    },
                    Kind::Condition => Role::Condition,
                    Kind::Expression => Role::Expression,
                    Kind::Generics => Role::Generics,
                    Kind::Pattern => Role::Pattern,
                    Kind::Type => Role::Type,
                    Kind::Variant => Role::Variant,
                    Kind::Visibility => Role::Visibility,
                    Kind::WhereClause => Role::WhereClause,
                    _ => Role::Word,
                },
            };
            pieces.push(Piece { extent, role });
        }
    }
}
