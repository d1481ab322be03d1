//! Where one item ends and the next begins, when the first may be unfinished.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::cursor::Cursor;

pub(super) fn is_keyword(word: &str) -> bool {
    super::keywords().any(|known| known == word)
}

/// Whether the next token can begin an item. Users' Rust may have the same words as names.
pub(super) fn begins_item(cursor: &Cursor) -> bool {
    cursor.is_punct(0, '#')
        || cursor.word(0).is_some_and(|word| is_keyword(&word))
        || begins_contextual_item(cursor)
}

/// Whether an item begins with a word that only its neighbours make a keyword.
fn begins_contextual_item(cursor: &Cursor) -> bool {
    let is_member = matches!(cursor.last(), Some(TokenTree::Punct(last)) if last.as_char() == '.');
    match cursor.word(0).as_deref() {
        Some("machine") => {
            cursor.word(1).is_some() && cursor.is_punct(2, ':') && !cursor.is_path_separator(2)
        }
        Some("clock" | "on_error") => is_before_operand(cursor),
        Some("on_changed") => !is_member && cursor.is_arrow(1),
        Some("await") => !is_member,
        Some("async") => cursor.is_group(1, Delimiter::Brace),
        _ => false,
    }
}

/// Whether the token after the next is a name or a literal, which in Rust cannot follow a name.
fn is_before_operand(cursor: &Cursor) -> bool {
    match cursor.peek(1) {
        Some(TokenTree::Ident(next)) => !["as", "if", "in", "else", "for"]
            .iter()
            .any(|word| next == word),
        next => matches!(next, Some(TokenTree::Literal(_))),
    }
}

/// Whether the next tokens begin an item and could not be Rust, as `on Go` and `after 3`.
pub(super) fn surely_begins_item(cursor: &Cursor) -> bool {
    is_before_operand(cursor) && !cursor.is_word(0, "let") && begins_item(cursor)
}

pub(super) fn ends_operand(token: &TokenTree) -> bool {
    const PREFIXES: [&str; 12] = [
        "if", "match", "while", "for", "in", "as", "let", "mut", "ref", "dyn", "return", "const",
    ];
    match token {
        // A `.` does not, but is what the user has typed when asking the editor for a field.
        TokenTree::Punct(punct) => matches!(punct.as_char(), '?' | '.'),
        TokenTree::Ident(word) => !PREFIXES.iter().any(|known| word == known),
        TokenTree::Group(_) | TokenTree::Literal(_) => true,
    }
}

/// Whether the Rust that began at `start` cannot go on: here is its `;`, or the next item.
pub(super) fn ends_rust(cursor: &Cursor, start: usize) -> bool {
    let is_value = |last: &TokenTree| ends_operand(last) && !matches!(last, TokenTree::Punct(_));
    let after_value = cursor.position() > start && cursor.last().is_some_and(is_value);
    cursor.is_punct(0, ';') || after_value && begins_item(cursor) || surely_begins_item(cursor)
}

/// The Rust up to the item's `;`, or up to the next item if that is missing.
pub(super) fn rest_of_item(cursor: &mut Cursor) -> TokenStream {
    let start = cursor.position();
    cursor.until(|cursor| ends_rust(cursor, start))
}

/// After a mistake, goes on to what is most likely the next item.
pub(super) fn skip_to_next_item(cursor: &mut Cursor) {
    cursor.until(|cursor| match cursor.last() {
        Some(TokenTree::Punct(punct)) => punct.as_char() == ';',
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            begins_item(cursor) || cursor.is_group(1, Delimiter::Brace)
        }
        _ => begins_item(cursor),
    });
}
