//! Rules: a trigger, a guard and a body.

use proc_macro2::{Delimiter, Ident, TokenTree};
use quote::quote;
use syn::parse::Parse;
use syn::{Attribute, Error, Lit, Pat, Result};

use super::attributes::{self, Place};
use super::boundary::{begins_item, ends_operand, ends_rust, skip_to_next_item};
use super::cursor::Cursor;
use super::{BLOCKS, Parser, target};
use crate::literal::DurationLiteral;
use crate::machine::syntax::{Amount, Body, Rule, Rust, Target, TargetKind, Time, Trigger};

impl Parser<'_> {
    pub(super) fn rule(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        keyword: Ident,
    ) -> Rule {
        let attributes = attributes::sort(attributes, Place::Rule, self.errors);
        let word = keyword.to_string();
        let start = cursor.position();
        let reported = self.errors.count();
        let trigger = match word.as_str() {
            "on" | "defer" => {
                let pattern = self.errors.ok(pattern(cursor, word == "defer"));
                Trigger::On(pattern.map(Box::new))
            }
            "when" => Trigger::When,
            "after" => Trigger::After(self.time(cursor)),
            "every" => Trigger::Every(self.time(cursor)),
            "always" => Trigger::Always,
            _ => Trigger::Done,
        };
        let trigger_tokens = cursor.since(start);
        let guard = (word == "when" || cursor.eat_word("if")).then(|| {
            let span = cursor.span();
            self.errors.ok(condition(cursor)).unwrap_or_else(|| Rust {
                tokens: self.errors.echo(),
                span,
            })
        });
        // What is half typed lacks its end too, which is no second mistake. The rule is kept all
        // the same, so that an editor can complete in its guard.
        let is_unfinished = self.errors.count() > reported
            || matches!(cursor.last(), Some(TokenTree::Punct(last)) if guard.is_some() && last.as_char() == '.');
        let body = if word == "defer" {
            if !is_unfinished {
                self.end(cursor);
            }
            Body::Defer
        } else {
            self.body(cursor, is_unfinished)
        };
        Rule {
            attributes,
            keyword,
            trigger_tokens,
            trigger,
            guard,
            body,
        }
    }

    fn body(&mut self, cursor: &mut Cursor, is_unfinished: bool) -> Body {
        if let Some(block) = cursor.eat_group(Delimiter::Brace) {
            return Body::Block(Rust::inside(&block));
        }
        let has_arrow = cursor.eat_arrow() || self.thin_arrow(cursor);
        let span = cursor.span();
        if let Some(block) = cursor.eat_group(Delimiter::Brace) {
            let message =
                "`=>` is followed by a state; for a block that stays in this one, remove `=>`";
            self.errors.at(block.span_open(), message);
            return Body::Block(Rust::inside(&block));
        }
        let target = if has_arrow {
            self.errors.ok(target::target(cursor))
        } else {
            if !is_unfinished {
                let message = "expected `=> Target;` or a block after this";
                self.errors.push(cursor.missing(message));
            }
            None
        };
        let Some(target) = target else {
            skip_to_next_item(cursor);
            let kind = TargetKind::Broken;
            return Body::Arrow {
                target: Target { span, kind },
                action: None,
            };
        };
        let action = cursor.eat_group(Delimiter::Brace);
        if action.is_none() {
            self.end(cursor);
        }
        let action = action.as_ref().map(Rust::inside);
        Body::Arrow { target, action }
    }

    /// Reports a `->`, and takes it as `=>`.
    fn thin_arrow(&mut self, cursor: &mut Cursor) -> bool {
        let found = is_thin_arrow(cursor);
        if found {
            let arrow = [cursor.advance(), cursor.advance()];
            let message = "a transition is written with `=>`";
            self.errors.over(quote!(#(#arrow)*), message);
        }
        found
    }

    /// After a mistake, one frame, so that the rest of the rule is checked too.
    fn time(&mut self, cursor: &mut Cursor) -> Time<Rust> {
        self.errors.ok(time(cursor)).unwrap_or_else(|| {
            cursor.until(|cursor| {
                ends_trigger(cursor)
                    || cursor.is_group(0, Delimiter::Brace)
                    || cursor.is_punct(0, ';')
                    || begins_item(cursor)
            });
            Time {
                in_frames: true,
                amount: Amount::Frames(1),
            }
        })
    }
}

fn is_thin_arrow(cursor: &Cursor) -> bool {
    cursor.is_punct(0, '-') && cursor.is_punct(1, '>')
}

fn ends_trigger(cursor: &Cursor) -> bool {
    cursor.is_word(0, "if") || cursor.is_arrow(0) || is_thin_arrow(cursor)
}

fn pattern(cursor: &mut Cursor, is_defer: bool) -> Result<Pat> {
    let start = cursor.position();
    let tokens = cursor.until(|cursor| {
        // `enter { .. }` after a bare `on`: no struct or event is likely to have that name.
        let is_block = cursor.is_group(1, Delimiter::Brace)
            && BLOCKS.iter().any(|block| cursor.is_word(0, block));
        let goes_on = cursor.is_word(1, "if")
            || cursor.is_arrow(1)
            || cursor.is_punct(1, '|')
            || cursor.is_group(1, Delimiter::Brace);
        let is_body = cursor.is_group(0, Delimiter::Brace) && !goes_on && !is_defer;
        is_body || is_block || ends_trigger(cursor) || ends_rust(cursor, start)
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
    let mut binding = None;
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
        if blocks_owed == 0 && !after_operand && cursor.is_word(0, "let") {
            binding.get_or_insert(cursor.span());
        }
        let is_slip = is_thin_arrow(cursor) && after_operand;
        cursor.is_arrow(0) || is_slip || ends_rust(cursor, start)
    });
    if tokens.is_empty() {
        return Err(cursor.missing("expected a condition after this"));
    }
    if let Some(span) = binding {
        let message = "a condition cannot bind with `let`; test with `matches!(..)`, or write \
                       `if let` and `goto!` in a block";
        return Err(Error::new(span, message));
    }
    Ok(Rust { tokens, span })
}

fn time(cursor: &mut Cursor) -> Result<Time<Rust>> {
    let expected = "expected a time: `30 frames`, `1.5s`, `(duration)` or `(count) frames`";
    let token = match cursor.peek(0) {
        Some(TokenTree::Literal(_)) => cursor.advance(),
        Some(TokenTree::Group(group)) if group.delimiter() != Delimiter::Brace => cursor.advance(),
        _ => None,
    };
    let token = token.ok_or_else(|| match cursor.word(0) {
        Some(name) if name != "if" && !super::boundary::begins_item(cursor) => {
            cursor.error(format!("a computed time stands in parentheses: `({name})`"))
        }
        _ => cursor.missing(expected),
    })?;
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
