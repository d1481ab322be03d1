//! Rules: a trigger, a guard and a body.

use proc_macro2::{Delimiter, Ident, TokenTree};
use syn::parse::Parse;
use syn::{Attribute, Error, Lit, Pat, Result};

use super::attributes::{self, Place};
use super::cursor::Cursor;
use super::{Parser, begins_item, skip_to_next_item, target};
use crate::literal::DurationLiteral;
use crate::machine::syntax::{Amount, Body, Rule, Rust, Target, TargetKind, Time, Trigger};

impl Parser<'_> {
    pub(super) fn rule(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        keyword: Ident,
    ) -> Result<Rule> {
        let attributes = attributes::sort(attributes, Place::Rule, self.errors);
        let word = keyword.to_string();
        let start = cursor.position();
        let trigger = match word.as_str() {
            "on" | "defer" => Trigger::On(
                self.errors
                    .ok(pattern(cursor, word == "defer"))
                    .map(Box::new),
            ),
            "when" => Trigger::When,
            "after" => Trigger::After(time(cursor)?),
            "every" => Trigger::Every(time(cursor)?),
            "always" => Trigger::Always,
            _ => Trigger::Done,
        };
        let trigger_tokens = cursor.since(start);
        let guard = (word == "when" || cursor.eat_word("if"))
            .then(|| condition(cursor))
            .transpose()?;
        let body = if word == "defer" {
            self.end(cursor);
            Body::Defer
        } else {
            self.body(cursor)?
        };
        Ok(Rule {
            attributes,
            keyword,
            trigger_tokens,
            trigger,
            guard,
            body,
        })
    }

    fn body(&mut self, cursor: &mut Cursor) -> Result<Body> {
        if let Some(block) = cursor.eat_group(Delimiter::Brace) {
            return Ok(Body::Block(Rust::inside(&block)));
        }
        if !cursor.eat_arrow() {
            return Err(cursor.missing("expected `=> Target;` or a block after this"));
        }
        let span = cursor.span();
        match target::target(cursor) {
            Ok(target) => {
                let action = cursor
                    .eat_group(Delimiter::Brace)
                    .map(|block| Rust::inside(&block));
                if action.is_none() {
                    self.end(cursor);
                }
                Ok(Body::Arrow { target, action })
            }
            Err(error) => {
                self.errors.push(error);
                skip_to_next_item(cursor);
                Ok(Body::Arrow {
                    target: Target {
                        span,
                        kind: TargetKind::Broken,
                    },
                    action: None,
                })
            }
        }
    }
}

fn pattern(cursor: &mut Cursor, is_defer: bool) -> Result<Pat> {
    let tokens = cursor.until(|cursor| {
        let goes_on = cursor.is_word(1, "if")
            || cursor.is_arrow(1)
            || cursor.is_punct(1, '|')
            || cursor.is_group(1, Delimiter::Brace);
        let is_body = cursor.is_group(0, Delimiter::Brace) && !goes_on && !is_defer;
        is_body || cursor.is_word(0, "if") || cursor.is_arrow(0) || cursor.is_punct(0, ';')
    });
    if tokens.is_empty() {
        return Err(cursor.missing("expected an event's pattern after this"));
    }
    cursor.parse(Pat::parse_multi_with_leading_vert, tokens)
}

/// An expression that ends at `=>`, `;` or the rule's block. It is not parsed, so that rustc
/// reports a half-typed one and an editor can complete it.
fn condition(cursor: &mut Cursor) -> Result<Rust> {
    let (start, span) = (cursor.position(), cursor.span());
    let mut blocks_owed = 0usize;
    let tokens = cursor.until(|cursor| {
        let after_operand = cursor.position() > start && cursor.last().is_some_and(ends_operand);
        if cursor.is_group(0, Delimiter::Brace) {
            let is_body = blocks_owed == 0 && after_operand;
            blocks_owed = blocks_owed.saturating_sub(1);
            return is_body;
        }
        blocks_owed += usize::from(match cursor.word(0).as_deref() {
            Some("if" | "match" | "loop" | "while" | "for" | "unsafe" | "const" | "async") => true,
            Some("else") => !cursor.is_word(1, "if"),
            _ => false,
        });
        let after_value = after_operand && !matches!(cursor.last(), Some(TokenTree::Punct(_)));
        cursor.is_arrow(0) || cursor.is_punct(0, ';') || after_value && begins_item(cursor)
    });
    if tokens.is_empty() {
        return Err(cursor.missing("expected a condition after this"));
    }
    Ok(Rust { tokens, span })
}

fn ends_operand(token: &TokenTree) -> bool {
    match token {
        // A `.` does not, but is what the user has typed when asking the editor for a field.
        TokenTree::Punct(punct) => matches!(punct.as_char(), '?' | '.'),
        TokenTree::Ident(word) => !["if", "match", "while", "in", "as", "let", "mut", "ref"]
            .iter()
            .any(|known| word == known),
        TokenTree::Group(_) | TokenTree::Literal(_) => true,
    }
}

fn time(cursor: &mut Cursor) -> Result<Time<Rust>> {
    let expected = "expected a time: `30 frames`, `1.5s`, `(duration)` or `(count) frames`";
    let token = match cursor.peek(0) {
        Some(TokenTree::Literal(_)) => cursor.advance(),
        Some(TokenTree::Group(group)) if group.delimiter() != Delimiter::Brace => cursor.advance(),
        _ => None,
    };
    let token = token.ok_or_else(|| cursor.error(expected))?;
    let in_frames = cursor.eat_word("frames") || cursor.eat_word("frame");
    let amount = match (cursor.parse(Lit::parse, token.clone().into()), &token) {
        (Ok(Lit::Int(count)), _) if in_frames && matches!(count.suffix(), "" | "u32") => {
            let too_many = |_| Error::new(count.span(), "a count of frames is a `u32`; lower this");
            Amount::Frames(count.base10_parse().map_err(too_many)?)
        }
        (Ok(_), _) if in_frames => {
            return Err(Error::new(
                token.span(),
                "expected a whole number, as in `30 frames`",
            ));
        }
        (Ok(literal), _) => Amount::Duration(DurationLiteral::parse(&literal)?),
        (Err(_), TokenTree::Group(group)) if !group.stream().is_empty() => {
            Amount::Computed(Rust::inside(group))
        }
        (Err(_), _) => return Err(Error::new(token.span(), expected)),
    };
    Ok(Time { in_frames, amount })
}
