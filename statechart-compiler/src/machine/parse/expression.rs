//! Finding where a user's expression ends. It is not parsed, so that rustc reports a half-typed one
//! and an editor can complete it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Expr, Pat, Result};

use super::boundary::{ends_operand, ends_rust};
use super::cursor::Cursor;
use super::extents::Kind;
use crate::errors::Errors;
use crate::machine::syntax::{Clause, Guard, Rust};

/// Follows an expression that stands before a block, as the head of an `if` does.
struct Head {
    start: usize,
    /// How many of the coming braces belong to an `if`, a `match` or the like within the expression.
    blocks_owed: usize,
    /// Between a `let` and its `=`, where braces are a struct's.
    in_pattern: bool,
}

impl Head {
    fn at(cursor: &Cursor) -> Self {
        Self {
            start: cursor.position(),
            blocks_owed: 0,
            in_pattern: false,
        }
    }

    fn follows_operand(&self, cursor: &Cursor) -> bool {
        cursor.position() > self.start && cursor.last().is_some_and(ends_operand)
    }

    /// Whether the next token is outside every `if`, `match` and pattern of the expression.
    fn is_outermost(&self) -> bool {
        self.blocks_owed == 0 && !self.in_pattern
    }

    /// Whether the expression ends before the next token. It is called once for each.
    fn ends(&mut self, cursor: &Cursor) -> bool {
        let follows_operand = self.follows_operand(cursor);
        if cursor.is_group(0, Delimiter::Brace) && !self.in_pattern {
            let is_body = self.blocks_owed == 0 && follows_operand;
            self.blocks_owed = self.blocks_owed.saturating_sub(1);
            return is_body;
        }
        let word = cursor.word(0);
        // After an operand, `if` begins a guard and `for` the time of a `defer`.
        let is_guard = matches!(word.as_deref(), Some("if" | "for"))
            && self.is_outermost()
            && follows_operand
            && !matches!(cursor.last(), Some(TokenTree::Ident(last)) if last == "else");
        match word.as_deref() {
            Some("if" | "match" | "loop" | "while" | "for" | "unsafe" | "const" | "async") => {
                // `&raw const place` has no block.
                let is_raw = matches!(cursor.last(), Some(TokenTree::Ident(last)) if last == "raw");
                self.blocks_owed += usize::from(!is_raw);
            }
            Some("else") => self.blocks_owed += usize::from(!cursor.is_word(1, "if")),
            Some("let") => self.in_pattern = !follows_operand,
            _ => self.in_pattern &= !cursor.is_lone_equals(0),
        }
        let is_slip = cursor.is_thin_arrow() && follows_operand;
        is_guard || is_slip || cursor.is_arrow(0) || ends_rust(cursor, self.start)
    }
}

/// An expression that ends at `=>`, `;`, a guard or the rule's block. `what` is said to be missing
/// if it is empty.
pub(super) fn head(cursor: &mut Cursor, what: &str) -> Result<Rust> {
    let span = cursor.span();
    let mut head = Head::at(cursor);
    let tokens = cursor.until(|cursor| head.ends(cursor));
    if tokens.is_empty() {
        return Err(cursor.missing(format!("expected {what} after this")));
    }
    Ok(Rust { tokens, span })
}

pub(super) fn guard(cursor: &mut Cursor, errors: &mut Errors) -> Result<Guard> {
    let whole = cursor.part(Kind::Condition, |cursor| head(cursor, "a condition"))?;
    let is_let = |tree: TokenTree| matches!(tree, TokenTree::Ident(word) if word == "let");
    let chain = if whole.tokens.clone().into_iter().any(is_let) {
        chain(&mut Cursor::new(whole.tokens.clone(), whole.span), errors)?
    } else {
        Vec::new()
    };
    Ok(Guard { whole, chain })
}

/// The clauses of a condition, or none if no `let` is outermost in it.
fn chain(cursor: &mut Cursor, errors: &mut Errors) -> Result<Vec<Clause>> {
    let mut clauses = Vec::new();
    let mut or = None;
    let mut stray_let = None;
    loop {
        let pattern = cursor
            .eat_word("let")
            .then(|| binding(cursor))
            .transpose()?;
        let span = cursor.span();
        let mut head = Head::at(cursor);
        let tokens = cursor.until(|cursor| {
            // The `>` may end a type, as in `None::<u8> && ..`.
            let follows_value = head.follows_operand(cursor)
                || matches!(cursor.last(), Some(TokenTree::Punct(last)) if last.as_char() == '>');
            if head.is_outermost() {
                if follows_value && cursor.is_doubled('&') {
                    return true;
                } else if follows_value && cursor.is_doubled('|') {
                    or.get_or_insert(cursor.span());
                } else if cursor.is_word(0, "let") {
                    stray_let.get_or_insert(cursor.span());
                }
            }
            head.ends(cursor);
            false
        });
        if tokens.is_empty() {
            return Err(cursor.missing("expected a value after this"));
        }
        let value = Rust { tokens, span };
        clauses.push(Clause { pattern, value });
        if !(cursor.eat_punct('&') && cursor.eat_punct('&')) {
            break;
        }
    }
    if stray_let.is_none() && clauses.iter().all(|clause| clause.pattern.is_none()) {
        return Ok(Vec::new());
    }
    let mistakes = [(or, OR_BESIDE_LET), (stray_let, STRAY_LET)];
    if let Some((Some(span), message)) = mistakes.into_iter().find(|(span, _)| span.is_some()) {
        errors.at(span, message);
        // The names are bound all the same, so that their uses are no further errors.
        for clause in &mut clauses {
            clause.value.tokens = errors.echo();
        }
    }
    Ok(clauses)
}

const OR_BESIDE_LET: &str = "only `&&` joins a `let` to the rest of a condition; put the `||` in \
                             parentheses, or write a rule for each side";
const STRAY_LET: &str =
    "a `let` begins a condition or follows `&&`; here, test with `matches!(..)`";

/// `PATTERN =`, after a `let`.
fn binding(cursor: &mut Cursor) -> Result<Pat> {
    let pattern = cursor.until(|cursor| cursor.is_lone_equals(0));
    if pattern.is_empty() || cursor.is_empty() {
        return Err(cursor.missing("expected `let PATTERN = VALUE`"));
    }
    let pattern = cursor.parse(Pat::parse_multi_with_leading_vert, pattern);
    cursor.advance();
    pattern
}

/// An expression that ends at a comma or with the list. `None` if it is empty.
pub(super) fn listed(cursor: &mut Cursor) -> Option<Rust> {
    let start = cursor.position();
    let is_comma = |cursor: &Cursor| cursor.is_punct(0, ',');
    let first = cursor.until(is_comma);
    let first_comma = cursor.position();
    let may_hold_commas = |tree: TokenTree| matches!(tree, TokenTree::Punct(open) if matches!(open.as_char(), '<' | '|'));
    // Type arguments and a closure's parameters have commas too.
    if first.into_iter().any(may_hold_commas) {
        while syn::parse2::<Expr>(cursor.since(start)).is_err() {
            if !cursor.eat_punct(',') {
                cursor.rewind(first_comma);
                break;
            }
            cursor.until(is_comma);
        }
    }
    cursor.note(Kind::Expression, start);
    let tokens: TokenStream = cursor.since(start);
    (!tokens.is_empty()).then(|| Rust {
        span: tokens.span(),
        tokens,
    })
}
