//! Rules: a trigger, a guard and a body.

use proc_macro2::{Delimiter, Ident, TokenTree};
use quote::quote;
use syn::parse::Parser as _;
use syn::{Attribute, Pat, Result};

use super::attributes::{self, Place};
use super::boundary::{ends_rust, skip_to_next_item};
use super::cursor::Cursor;
use super::extents::Kind;
use super::{BLOCKS, Parser, expression, statements};
use crate::machine::syntax::{Body, Guard, Rule, Rust, Target, TargetKind, Trigger};

impl Parser<'_> {
    pub(super) fn rule(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        keyword: Ident,
    ) -> Rule {
        let word = keyword.to_string();
        let place = match word.as_str() {
            "after" | "every" => Place::Timer,
            _ => Place::Rule,
        };
        let attributes = attributes::sort(attributes, place, self.errors);
        let is_defer = word == "defer";
        let start = cursor.position();
        let reported = self.errors.count();
        let trigger = match word.as_str() {
            "on" | "defer" => Trigger::On(self.errors.ok(pattern(cursor, "an event's", is_defer))),
            "on_error" => Trigger::OnError(self.errors.ok(pattern(cursor, "an error's", false))),
            "on_changed" => Trigger::OnChanged,
            "await" => self.awaited(cursor),
            "when" => Trigger::When,
            "after" => Trigger::After(self.time(cursor)),
            "every" => Trigger::Every(self.time(cursor)),
            "always" => Trigger::Always,
            _ => Trigger::Done,
        };
        let limit = (is_defer && cursor.eat_word("for")).then(|| self.time(cursor));
        let trigger_tokens = cursor.since(start);
        let guard = (word == "when" || cursor.eat_word("if")).then(|| self.guard(cursor));
        // What is half typed lacks its end too, which is no second mistake. The rule is kept all
        // the same, so that an editor can complete in its guard.
        let ends_in_rust = guard.is_some() || word == "await";
        let is_unfinished = self.errors.count() > reported
            || matches!(cursor.last(), Some(TokenTree::Punct(last)) if ends_in_rust && last.as_char() == '.');
        let body = if is_defer {
            self.end_defer(cursor, is_unfinished);
            Body::Defer(limit)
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

    fn guard(&mut self, cursor: &mut Cursor) -> Guard {
        let span = cursor.span();
        let guard = expression::guard(cursor, self.errors);
        self.errors.ok(guard).unwrap_or_else(|| Guard {
            whole: Rust {
                tokens: self.errors.echo(),
                span,
            },
            chain: Vec::new(),
        })
    }

    /// `[PATTERN =] FUTURE`
    fn awaited(&mut self, cursor: &mut Cursor) -> Trigger {
        let start = cursor.position();
        let before = cursor.until(|cursor| {
            let is_body = cursor.is_group(0, Delimiter::Brace) && !cursor.is_lone_equals(1);
            is_body || cursor.is_lone_equals(0) || ends_trigger(cursor) || cursor.is_punct(0, ';')
        });
        let pattern = Pat::parse_multi_with_leading_vert.parse2(before).ok();
        let pattern = pattern.filter(|_| cursor.is_lone_equals(0));
        if pattern.is_some() {
            cursor.note(Kind::Pattern, start);
            cursor.advance();
        } else {
            cursor.rewind(start);
        }
        if cursor.eat_word("let") {
            let message = "an `await` rule binds without `let`: `await name = future`";
            self.errors.push(cursor.missing(message));
            return self.awaited(cursor);
        }
        let span = cursor.span();
        let future = cursor.part(Kind::Expression, |cursor| {
            expression::head(cursor, "a future")
        });
        let future = self.errors.ok(future).unwrap_or_else(|| Rust {
            tokens: self.errors.echo(),
            span,
        });
        Trigger::Await {
            pattern: pattern.map(Box::new),
            future,
        }
    }

    fn end_defer(&mut self, cursor: &mut Cursor, is_unfinished: bool) {
        if cursor.is_arrow(0) || cursor.is_group(0, Delimiter::Brace) {
            let message = "`defer` only keeps the event for a later state, so it ends in `;`; to \
                           act on the event here, write `on` in its place";
            self.errors.push(cursor.error(message));
            self.body(cursor, true);
        } else if cursor.eat_word("for") {
            let message = "the time comes before the guard: `defer Event for 6 frames if ..;`";
            self.errors.push(cursor.missing(message));
            skip_to_next_item(cursor);
        } else if !is_unfinished {
            self.end(cursor);
        }
    }

    fn body(&mut self, cursor: &mut Cursor, is_unfinished: bool) -> Body {
        if let Some(block) = statements(cursor) {
            return Body::Block(block);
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
            let target = self.target(cursor);
            self.errors.ok(target)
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
        let action = statements(cursor);
        if action.is_none() {
            self.end(cursor);
        }
        Body::Arrow { target, action }
    }

    /// Reports a `->`, and takes it as `=>`.
    fn thin_arrow(&mut self, cursor: &mut Cursor) -> bool {
        let found = cursor.is_thin_arrow();
        if found {
            let arrow = [cursor.advance(), cursor.advance()];
            let message = "a transition is written with `=>`";
            self.errors.over(quote!(#(#arrow)*), message);
        }
        found
    }
}

pub(super) fn ends_trigger(cursor: &Cursor) -> bool {
    cursor.is_word(0, "if") || cursor.is_arrow(0) || cursor.is_thin_arrow()
}

fn pattern(cursor: &mut Cursor, whose: &str, is_defer: bool) -> Result<Box<Pat>> {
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
        let is_limit = is_defer && cursor.is_word(0, "for");
        is_body || is_block || is_limit || ends_trigger(cursor) || ends_rust(cursor, start)
    });
    if tokens.is_empty() {
        return Err(cursor.missing(format!("expected {whose} pattern after this")));
    }
    cursor.note(Kind::Pattern, start);
    let pattern = cursor.parse(Pat::parse_multi_with_leading_vert, tokens)?;
    Ok(Box::new(pattern))
}
