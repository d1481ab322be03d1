//! A position in a list of tokens.
//!
//! The machine's structure is read with this and not with syn, so that users' Rust need not be
//! valid to be found, and reading can go on after a mistake.

use std::fmt::Display;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Error, Result};

use crate::input::parse_within;

pub(super) struct Cursor {
    tokens: Vec<TokenTree>,
    at: usize,
    /// Where to report something that is missing from an empty list.
    enclosing: Span,
}

impl Cursor {
    pub fn new(tokens: TokenStream, enclosing: Span) -> Self {
        Self {
            tokens: tokens.into_iter().map(unwrap_block).collect(),
            at: 0,
            enclosing,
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

    /// Of the next token, or at the end of the last.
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
        matches!(self.peek(ahead), Some(TokenTree::Punct(p)) if p.spacing() == Spacing::Joint)
            && self.is_punct(ahead, '=')
            && self.is_punct(ahead + 1, '>')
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
