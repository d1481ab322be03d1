//! Where a transition goes.

use proc_macro2::{Delimiter, Group, TokenTree};
use syn::{Error, Result};

use super::boundary::begins_item;
use super::cursor::Cursor;
use super::extents::Kind;
use super::{Parser, expression};
use crate::errors::Errors;
use crate::machine::conditional::Configuration;
use crate::machine::syntax::{Destination, Mention, Rust, StatePath, Target, TargetKind};

pub(crate) const WORDS: [&str; 5] = ["back", "pop", "push", "clear_to", "reenter"];

/// The inside of a `goto!`. It is [`TargetKind::Broken`] after an error.
pub(crate) fn goto_target(
    arguments: &Group,
    configuration: &mut Configuration,
    errors: &mut Errors,
) -> Target {
    let mut cursor = Cursor::inside(arguments);
    let span = cursor.span();
    let mut parser = Parser::new(configuration, errors);
    parser.is_in_block = true;
    let mut target = parser.target(&mut cursor);
    if target.is_ok() && !cursor.is_empty() {
        target = Err(cursor.error("`goto!` takes one target; write several as `goto!((A, B))`"));
    }
    errors.ok(target).unwrap_or(Target {
        span,
        kind: TargetKind::Broken,
    })
}

/// The inside of an `in_state!`, if that is a state's path and no more.
pub(crate) fn tested_state(arguments: &Group) -> Option<StatePath> {
    let mut cursor = Cursor::inside(arguments);
    path(&mut cursor).ok().filter(|_| cursor.is_empty())
}

impl Parser<'_> {
    pub(super) fn target(&mut self, cursor: &mut Cursor) -> Result<Target> {
        cursor.part(Kind::Target, |cursor| {
            let span = cursor.span();
            let word = cursor.word(0).filter(|word| WORDS.contains(&word.as_str()));
            if word.is_some() {
                cursor.advance();
            }
            let kind = match word.as_deref() {
                Some("back") => TargetKind::Back,
                Some("pop") => TargetKind::Pop,
                Some("push") => TargetKind::Push(self.destination(cursor)?),
                Some("clear_to") => TargetKind::ClearTo(self.destination(cursor)?),
                _ => TargetKind::To {
                    destination: self.destination(cursor)?,
                    reenter: word.is_some(),
                },
            };
            Ok(Target { span, kind })
        })
    }

    pub(super) fn destination(&mut self, cursor: &mut Cursor) -> Result<Destination> {
        let span = cursor.span();
        let mut mentions = Vec::new();
        let set = cursor.group(Delimiter::Parenthesis, Kind::List, |set| {
            loop {
                mentions.push(self.mention(set, false)?);
                self.ancestors(set, &mut mentions)?;
                if !set.eat_punct(',') && !set.is_empty() {
                    return Err(set.error("expected `,` between targets"));
                }
                if set.is_empty() {
                    return Ok(());
                }
            }
        });
        if set.transpose()?.is_none() {
            mentions.push(self.mention(cursor, false)?);
        }
        self.ancestors(cursor, &mut mentions)?;
        Ok(Destination { span, mentions })
    }

    fn ancestors(&mut self, cursor: &mut Cursor, mentions: &mut Vec<Mention>) -> Result<()> {
        while cursor.eat_word("in") {
            mentions.push(self.mention(cursor, true)?);
        }
        Ok(())
    }

    fn mention(&mut self, cursor: &mut Cursor, is_ancestor: bool) -> Result<Mention> {
        if cursor.is_word(0, "if") || cursor.is_word(0, "match") {
            let word = cursor.span();
            let choice = expression::head(cursor, "a state")?;
            self.skip(choice.tokens);
            let message = "a target is a state's name, not an expression; write a guarded rule for \
                           each state, or choose in a plain block: `if .. { goto!(A) } else { goto!(B) }`";
            return Err(Error::new(word, message));
        }
        // While the target is yet to be typed, the next word belongs to the next item.
        let goes_on =
            cursor.is_punct(1, ';') || cursor.is_path_separator(1) || cursor.peek(1).is_none();
        if begins_item(cursor) && !goes_on {
            return Err(cursor.missing(EXPECTED_STATE));
        }
        cursor.part(Kind::Mention, |cursor| {
            Ok(Mention {
                path: path(cursor)?,
                arguments: self.arguments(cursor).transpose()?,
                is_ancestor,
            })
        })
    }

    /// The expressions in parentheses, if those come next.
    pub(super) fn arguments(&mut self, cursor: &mut Cursor) -> Option<Result<Vec<Rust>>> {
        cursor.group(Delimiter::Parenthesis, Kind::List, |list| {
            let mut values = Vec::new();
            while !list.is_empty() {
                values.extend(list.part(Kind::Argument, |list| self.argument(list))?);
                list.eat_punct(',');
            }
            Ok(values)
        })
    }

    /// `None` if a `cfg` leaves it out.
    fn argument(&mut self, list: &mut Cursor) -> Result<Option<Rust>> {
        let written = self.attributes(list);
        let value = expression::listed(list);
        let mut value = value.ok_or_else(|| list.error("expected an argument before this"))?;
        let Rust { tokens, .. } = &value;
        let attributes = written.attributes;
        value.tokens = quote::quote!(#(#attributes)* #tokens);
        Ok(written.off.is_none().then_some(value))
    }
}

const EXPECTED_STATE: &str = "expected the name of a state here";

fn path(cursor: &mut Cursor) -> Result<StatePath> {
    // A `$state:path` from a user's macro.
    if let Some(TokenTree::Group(fragment)) = cursor.peek(0)
        && fragment.delimiter() == Delimiter::None
        && let Some(path) = tested_state(fragment)
    {
        cursor.advance();
        return Ok(path);
    }
    let segment = |cursor: &mut Cursor| {
        cursor
            .eat_ident()
            .ok_or_else(|| cursor.missing(EXPECTED_STATE))
    };
    let mut scopes = Vec::new();
    let mut name = segment(cursor)?;
    while cursor.is_path_separator(0) {
        cursor.advance();
        cursor.advance();
        scopes.push(std::mem::replace(&mut name, segment(cursor)?));
    }
    Ok(StatePath { scopes, name })
}
