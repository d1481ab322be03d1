//! The time of an `after`, an `every` or a `defer .. for`.

use proc_macro2::{Delimiter, TokenTree};
use syn::parse::Parse;
use syn::{Error, Lit, Result};

use super::Parser;
use super::boundary::{begins_item, ends_rust};
use super::cursor::Cursor;
use super::extents::Kind;
use super::rule::ends_trigger;
use crate::literal::DurationLiteral;
use crate::machine::syntax::{Amount, Rust, Time};

const EXPECTED: &str = "expected a time: `30 frames`, `1.5s`, `(duration)` or `(count) frames`";

impl Parser<'_> {
    /// After a mistake, one frame, so that the rest of the rule is checked too.
    pub(super) fn time(&mut self, cursor: &mut Cursor) -> Time<Rust> {
        let time = cursor.part(Kind::Time, time);
        self.errors.ok(time).unwrap_or_else(|| {
            cursor.until(|cursor| ends_time(cursor) || begins_item(cursor));
            Time {
                in_frames: true,
                amount: Amount::Frames(1),
            }
        })
    }
}

fn ends_time(cursor: &Cursor) -> bool {
    ends_trigger(cursor) || cursor.is_group(0, Delimiter::Brace) || cursor.is_punct(0, ';')
}

fn is_unit(cursor: &Cursor) -> bool {
    cursor.is_word(0, "frames") || cursor.is_word(0, "frame")
}

fn time(cursor: &mut Cursor) -> Result<Time<Rust>> {
    let start = cursor.position();
    let token = match cursor.peek(0) {
        Some(TokenTree::Literal(_)) => cursor.advance(),
        Some(TokenTree::Group(group)) if group.delimiter() != Delimiter::Brace => cursor.advance(),
        _ => None,
    };
    let goes_on =
        matches!(cursor.peek(0), Some(TokenTree::Punct(next)) if "+-*/%.".contains(next.as_char()));
    let Some(token) = token.filter(|_| !goes_on || ends_time(cursor)) else {
        cursor.rewind(start);
        return Err(unparenthesized(cursor));
    };
    let amount = cursor.parse(Lit::parse, token.clone().into());
    if let (Err(_), TokenTree::Group(group)) = (&amount, &token) {
        cursor.note_inside(group, Kind::Expression);
    }
    let in_frames = is_unit(cursor);
    if in_frames {
        cursor.advance();
    }
    let amount = match (amount, &token) {
        (Ok(Lit::Int(count)), _) if in_frames && matches!(count.suffix(), "" | "u32") => {
            let too_many = |_| Error::new(count.span(), "a count of frames is a `u32`; lower this");
            Amount::Frames(count.base10_parse().map_err(too_many)?)
        }
        (Ok(_), _) if in_frames => {
            let message = "expected a whole number, as in `30 frames`";
            return Err(Error::new(token.span(), message));
        }
        (Ok(literal), _) => Amount::Duration(DurationLiteral::parse(&literal)?),
        (Err(_), TokenTree::Group(group)) if !group.stream().is_empty() => {
            Amount::Computed(Rust::inside(group))
        }
        (Err(_), _) => return Err(Error::new(token.span(), EXPECTED)),
    };
    Ok(Time { in_frames, amount })
}

/// The error for a time that is neither a literal nor in parentheses.
fn unparenthesized(cursor: &mut Cursor) -> Error {
    let start = cursor.position();
    let value = cursor.until(|cursor| {
        let is_first = cursor.position() == start;
        let is_field = matches!(cursor.last(), Some(TokenTree::Punct(_)));
        let is_next_item = is_first && begins_item(cursor) && !cursor.is_punct(1, '.');
        ends_time(cursor)
            || ends_rust(cursor, start)
            || is_next_item
            || is_unit(cursor) && !is_first && !is_field
    });
    let has_unit = |tree: TokenTree| matches!(tree, TokenTree::Literal(time) if DurationLiteral::parse(&Lit::new(time.clone())).is_ok());
    let message = if value.is_empty() {
        return cursor.missing(EXPECTED);
    } else if value.clone().into_iter().any(has_unit) {
        "a time such as `1.5s` stands alone; compute with `Duration`s, in parentheses".to_owned()
    } else {
        let unit = if is_unit(cursor) { " frames" } else { "" };
        format!("a computed time stands in parentheses: `({value}){unit}`")
    };
    Error::new_spanned(value, message)
}
