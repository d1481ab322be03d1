//! Tokens as the user typed them. Their `Display` spaces them by rules of its own, and stable Rust
//! gives the source text of single tokens only, so the spacing is read from their positions.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

struct Word {
    text: String,
    span: Span,
    /// The first half of an operator such as `&&`.
    joins_next: bool,
}

/// `tokens` on one line, without comments.
pub(super) fn as_typed(tokens: TokenStream) -> String {
    let mut words = Vec::new();
    flatten(tokens, &mut words);
    let mut text = String::new();
    for (index, word) in words.iter().enumerate() {
        if matches!(word.text.as_str(), ")" | "]" | "}")
            && index > 0
            && words[index - 1].text == ","
            && !on_one_line(&words[index - 1], word)
        {
            text.pop();
        }
        if index > 0 && is_spaced(&words[index - 1], word, &text) {
            text.push(' ');
        }
        text += &word.text;
    }
    text
}

fn flatten(tokens: TokenStream, words: &mut Vec<Word>) {
    let word = |text: &str, span| Word {
        text: text.to_owned(),
        span,
        joins_next: false,
    };
    for tree in tokens {
        match &tree {
            TokenTree::Group(group) => {
                let pair = match group.delimiter() {
                    Delimiter::Parenthesis => Some(("(", ")")),
                    Delimiter::Bracket => Some(("[", "]")),
                    Delimiter::Brace => Some(("{", "}")),
                    Delimiter::None => None,
                };
                words.extend(pair.map(|(open, _)| word(open, group.span_open())));
                flatten(group.stream(), words);
                words.extend(pair.map(|(_, close)| word(close, group.span_close())));
            }
            TokenTree::Punct(punct) => words.push(Word {
                joins_next: punct.spacing() == proc_macro2::Spacing::Joint,
                ..word(&tree.to_string(), tree.span())
            }),
            _ => words.push(word(&tree.to_string(), tree.span())),
        }
    }
}

fn on_one_line(left: &Word, right: &Word) -> bool {
    let (end, start) = (left.span.end(), right.span.start());
    end.line == start.line && end.column <= start.column
}

/// `text` is all up to and including `left`.
fn is_spaced(left: &Word, right: &Word, text: &str) -> bool {
    if left.joins_next && left.text != "," {
        return false;
    }
    if on_one_line(left, right) {
        return left.span.end().column < right.span.start().column;
    }
    // A line break lies between them, or one was filled in by a macro: do as rustfmt would.
    let ends_operand = text.ends_with(|c: char| c.is_alphanumeric() || "_)]".contains(c))
        && !matches!(
            left.text.as_str(),
            "if" | "in" | "let" | "match" | "mut" | "return" | "until" | "while"
        );
    let clings_left = match right.text.as_str() {
        "." => left.text != ",",
        "," | ";" | ":" | "?" | ")" | "]" => true,
        "(" | "[" => ends_operand,
        "!" => ends_operand && !right.joins_next,
        _ => false,
    };
    let clings_right = matches!(left.text.as_str(), "." | "!" | "(" | "[") || text.ends_with("::");
    !clings_left && !clings_right
}
