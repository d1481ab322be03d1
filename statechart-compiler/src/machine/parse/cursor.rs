//! A position in a list of tokens.
//!
//! The machine's structure is read with this and not with syn, so that users' Rust need not be
//! valid to be found, and reading can go on after a mistake.

use std::fmt::Display;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Error, Result};

use super::extents::{Kind, Node};
use crate::input::parse_within;

pub(super) struct Cursor {
    tokens: Vec<TokenTree>,
    at: usize,
    /// Where to report something that is missing from an empty list.
    enclosing: Span,
    /// The extents so far: each node that is yet to become part of another, with its position.
    notes: Vec<(usize, Node)>,
}

impl Cursor {
    pub fn new(tokens: TokenStream, enclosing: Span) -> Self {
        Self {
            tokens: tokens.into_iter().map(unwrap_block).collect(),
            at: 0,
            enclosing,
            notes: Vec::new(),
        }
    }

    pub fn inside(group: &Group) -> Self {
        Self::new(group.stream(), group.span())
    }

    pub fn is_empty(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn rewind(&mut self, position: usize) {
        self.at = position;
    }

    pub fn since(&self, position: usize) -> TokenStream {
        self.tokens[position..self.at].iter().cloned().collect()
    }

    pub fn peek(&self, ahead: usize) -> Option<&TokenTree> {
        self.tokens.get(self.at + ahead)
    }

    pub fn last(&self) -> Option<&TokenTree> {
        self.tokens.get(self.at.checked_sub(1)?)
    }

    pub fn advance(&mut self) -> Option<TokenTree> {
        let token = self.peek(0).cloned()?;
        self.at += 1;
        Some(token)
    }

    /// The span of the next token, or at the end that of the last.
    pub fn span(&self) -> Span {
        self.peek(0)
            .or(self.last())
            .map_or(self.enclosing, TokenTree::span)
    }

    pub fn error(&self, message: impl Display) -> Error {
        Error::new(self.span(), message)
    }

    /// An error on the token after which something is missing.
    pub fn missing(&self, message: impl Display) -> Error {
        Error::new(self.last().map_or(self.enclosing, TokenTree::span), message)
    }

    pub fn word(&self, ahead: usize) -> Option<String> {
        match self.peek(ahead)? {
            TokenTree::Ident(ident) => Some(ident.to_string()),
            _ => None,
        }
    }

    pub fn is_word(&self, ahead: usize, word: &str) -> bool {
        self.word(ahead).is_some_and(|found| found == word)
    }

    pub fn is_punct(&self, ahead: usize, punct: char) -> bool {
        matches!(self.peek(ahead), Some(TokenTree::Punct(found)) if found.as_char() == punct)
    }

    pub fn is_arrow(&self, ahead: usize) -> bool {
        self.is_pair(ahead, '=', '>')
    }

    pub fn is_thin_arrow(&self) -> bool {
        self.is_punct(0, '-') && self.is_punct(1, '>')
    }

    pub fn is_path_separator(&self, ahead: usize) -> bool {
        self.is_pair(ahead, ':', ':')
    }

    /// Whether `&&` or the like comes next.
    pub fn is_doubled(&self, punct: char) -> bool {
        self.is_pair(0, punct, punct)
    }

    /// Whether there is an `=` that is no part of an operator such as `==`, `=>` or `..=`.
    pub fn is_lone_equals(&self, ahead: usize) -> bool {
        let before = (self.at + ahead)
            .checked_sub(1)
            .and_then(|at| self.tokens.get(at));
        self.is_punct(ahead, '=')
            && !before.is_some_and(is_joint)
            && !self.is_pair(ahead, '=', '=')
            && !self.is_arrow(ahead)
    }

    fn is_pair(&self, ahead: usize, first: char, second: char) -> bool {
        self.is_punct(ahead, first)
            && self.is_punct(ahead + 1, second)
            && self.peek(ahead).is_some_and(is_joint)
    }

    pub fn is_group(&self, ahead: usize, delimiter: Delimiter) -> bool {
        matches!(self.peek(ahead), Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
    }

    fn eat(&mut self, found: bool, length: usize) -> bool {
        self.at += if found { length } else { 0 };
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.eat(self.is_word(0, word), 1)
    }

    pub fn eat_punct(&mut self, punct: char) -> bool {
        self.eat(self.is_punct(0, punct), 1)
    }

    pub fn eat_arrow(&mut self) -> bool {
        self.eat(self.is_arrow(0), 2)
    }

    pub fn eat_group(&mut self, delimiter: Delimiter) -> Option<Group> {
        match self.peek(0)?.clone() {
            TokenTree::Group(group) if self.eat(group.delimiter() == delimiter, 1) => Some(group),
            _ => None,
        }
    }

    pub fn eat_ident(&mut self) -> Option<Ident> {
        let ident = match self.peek(0)? {
            TokenTree::Ident(ident) => ident.clone(),
            // A `$name:path` or the like, from a user's macro.
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                syn::parse2(group.stream()).ok()?
            }
            _ => return None,
        };
        self.at += 1;
        Some(ident)
    }

    /// A name that is being declared, which may not be one of Rust's keywords.
    pub fn new_name(&mut self, of: &str) -> Result<Ident> {
        let name = self
            .eat_ident()
            .ok_or_else(|| self.error(format!("expected the name of {of}")))?;
        syn::parse2(TokenTree::from(name.clone()).into()).map_err(|_| {
            Error::new(
                name.span(),
                format!("`{name}` is reserved in Rust; choose another name"),
            )
        })
    }

    /// The tokens up to the first for which `stop` holds.
    pub fn until(&mut self, mut stop: impl FnMut(&Self) -> bool) -> TokenStream {
        let start = self.at;
        while !self.is_empty() && !stop(self) {
            self.at += 1;
        }
        self.since(start)
    }

    /// The tokens up to the first outside angle brackets for which `stop` holds.
    pub fn until_outside_angles(&mut self, stop: impl Fn(&Self) -> bool) -> TokenStream {
        let mut depth = 0usize;
        let mut after_minus = false;
        self.until(|cursor| {
            let stops = depth == 0 && stop(cursor) || cursor.is_punct(0, ';');
            depth += usize::from(cursor.is_punct(0, '<'));
            depth = depth.saturating_sub(usize::from(cursor.is_punct(0, '>') && !after_minus));
            after_minus = cursor.is_punct(0, '-');
            stops
        })
    }

    /// Parses tokens just read with syn. If they end too soon, the error is on the last of them
    /// and not on the whole invocation.
    pub fn parse<P: Parser>(&self, parser: P, tokens: TokenStream) -> Result<P::Output> {
        parse_within(
            parser,
            tokens,
            self.last().map_or(self.enclosing, TokenTree::span),
        )
    }
}

/// Noting the extents.
impl Cursor {
    /// Notes the tokens since `start`, if there are any. What was noted among them becomes its parts.
    pub fn note(&mut self, kind: Kind, start: usize) {
        if cfg!(not(feature = "extents")) {
            return;
        }
        let (Some(first), Some(last)) = (self.tokens[..self.at].get(start), self.last()) else {
            return;
        };
        let first = first.span();
        let last = last.span();
        let outside = self
            .notes
            .partition_point(|(position, _)| *position < start);
        let parts = self.notes.drain(outside..).map(|(_, part)| part).collect();
        self.notes.push((
            start,
            Node {
                kind,
                first,
                last,
                parts,
            },
        ));
    }

    /// Notes the tokens that `read` consumes.
    pub fn part<T>(&mut self, kind: Kind, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.at;
        let value = read(self);
        self.note(kind, start);
        value
    }

    /// Has `read` read the inside of the group that comes next, if one does, and notes the group.
    pub fn group<T>(
        &mut self,
        delimiter: Delimiter,
        kind: Kind,
        read: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let start = self.at;
        let mut inside = Self::inside(&self.eat_group(delimiter)?);
        let value = read(&mut inside);
        self.adopt(inside);
        self.note(kind, start);
        Some(value)
    }

    /// Notes all that is inside `group`, which was just consumed.
    pub fn note_inside(&mut self, group: &Group, kind: Kind) {
        let mut inside = Self::inside(group);
        inside.part(kind, |inside| inside.until(|_| false));
        self.adopt(inside);
    }

    fn adopt(&mut self, inside: Self) {
        let position = self.at - 1;
        self.notes
            .extend(inside.notes.into_iter().map(|(_, node)| (position, node)));
    }

    #[cfg(feature = "extents")]
    pub fn into_last_note(mut self) -> Option<Node> {
        self.notes.pop().map(|(_, node)| node)
    }
}

fn is_joint(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint)
}

/// A `$body:block` from a user's macro arrives in an invisible group.
fn unwrap_block(tree: TokenTree) -> TokenTree {
    if let TokenTree::Group(group) = &tree
        && group.delimiter() == Delimiter::None
        && let [TokenTree::Group(inner)] = &group.stream().into_iter().collect::<Vec<_>>()[..]
    {
        return unwrap_block(inner.clone().into());
    }
    tree
}
