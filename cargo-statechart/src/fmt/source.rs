//! Rust text as a flat list of tokens, with the comments between them.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

/// A range of bytes in a [`Source`].
pub type Extent = Range<usize>;

/// Why some text cannot be formatted.
pub struct Problem {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

pub struct Source {
    pub text: String,
    pub stream: TokenStream,
    pub tokens: Vec<Token>,
}

pub struct Token {
    pub extent: Extent,
    pub kind: TokenKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    /// A name, a mark or a closing bracket.
    Plain,
    /// A literal or a doc comment, in which white space has a meaning.
    Quoted,
    /// `$name`, in a `macro_rules!`.
    Fragment,
    /// An opening bracket, and how many tokens later it is closed.
    Open { length: usize },
}

/// What lies between two tokens, apart from any commas.
pub struct Gap {
    pub comments: Vec<Comment>,
    /// After the last comment.
    pub end: Space,
}

pub struct Comment {
    pub before: Space,
    pub extent: Extent,
    /// Whether it is a `//` comment.
    pub ends_line: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Space {
    pub has_break: bool,
    pub has_blank_line: bool,
    pub has_comma: bool,
}

impl Source {
    pub fn new(text: String) -> Result<Self, Problem> {
        let stream = text.parse::<TokenStream>().map_err(|error| Problem {
            line: error.span().start().line,
            cause: "a bracket, a string or a comment is not closed, or this is not Rust".into(),
        })?;
        Ok(Self {
            tokens: flatten(stream.clone(), &text),
            text,
            stream,
        })
    }

    pub fn slice(&self, extent: &Extent) -> &str {
        &self.text[extent.clone()]
    }

    /// The text of the token at `index`, which is empty past the end.
    pub fn word(&self, index: usize) -> &str {
        (self.tokens.get(index)).map_or("", |token| self.slice(&token.extent))
    }

    /// The index of the last token of the tree that begins at `index`.
    pub fn tree_end(&self, index: usize) -> usize {
        match self.tokens[index].kind {
            TokenKind::Open { length } => index + length,
            _ => index,
        }
    }

    /// The index of the first token of each tree among `indexes`.
    pub fn trees(&self, indexes: Range<usize>) -> impl Iterator<Item = usize> {
        let within = move |index: usize| (index < indexes.end).then_some(index);
        let next = move |&index: &usize| within(self.tree_end(index) + 1);
        std::iter::successors(within(indexes.start), next)
    }

    /// The indexes of the tokens that begin in `extent`.
    pub fn indexes(&self, extent: &Extent) -> Range<usize> {
        let index = |at| self.tokens.partition_point(|token| token.extent.start < at);
        index(extent.start)..index(extent.end)
    }

    pub fn tokens_in(&self, extent: &Extent) -> &[Token] {
        &self.tokens[self.indexes(extent)]
    }

    pub fn words_in(&self, extent: &Extent) -> impl Iterator<Item = &str> {
        (self.tokens_in(extent).iter()).map(|token| self.slice(&token.extent))
    }

    /// The literals in `extent` that hold a line break.
    pub fn tall_literals(&self, extent: &Extent) -> impl Iterator<Item = &str> {
        (self.words_in(extent)).filter(|word| word.contains('\n') && !word.starts_with('/'))
    }

    pub fn line_of(&self, at: usize) -> usize {
        1 + self.text[..at].matches('\n').count()
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |found| found + 1)
    }

    /// Whether the byte at `at` is part of a literal or a doc comment.
    pub fn is_quoted(&self, at: usize) -> bool {
        let index = self.tokens.partition_point(|token| token.extent.end <= at);
        (self.tokens.get(index))
            .is_some_and(|token| token.kind == TokenKind::Quoted && token.extent.start <= at)
    }

    pub fn gap(&self, extent: Extent) -> Gap {
        let mut comments = Vec::new();
        let mut at = extent.start;
        while let Some(found) = self.text[at..extent.end].find('/') {
            let start = at + found;
            let rest = &self.text[start..extent.end];
            let before = Space::of(&self.text[at..start]);
            at = start + comment_length(rest);
            comments.push(Comment {
                before,
                extent: start..at,
                ends_line: rest.starts_with("//"),
            });
        }
        let end = Space::of(&self.text[at..extent.end]);
        Gap { comments, end }
    }

    /// The comments anywhere in `extent`, other than doc comments.
    pub fn comments(&self, extent: &Extent) -> impl Iterator<Item = Comment> {
        let tokens = self.tokens_in(extent).iter();
        let starts = std::iter::once(extent.start).chain(tokens.clone().map(|it| it.extent.end));
        let ends = tokens.map(|it| it.extent.start).chain([extent.end]);
        (starts.zip(ends)).flat_map(|(start, end)| self.gap(start..end).comments)
    }

    pub fn has_comments(&self, extent: &Extent) -> bool {
        self.slice(extent).contains('/') && self.comments(extent).next().is_some()
    }

    /// What the comments in `extent` say, whatever their kind and however their lines are broken.
    pub fn comment_letters(&self, extent: &Extent) -> String {
        self.comments(extent)
            .flat_map(|comment| self.slice(&comment.extent).chars())
            .filter(|letter| !letter.is_whitespace() && !"/*".contains(*letter))
            .collect()
    }

    pub fn whole(&self) -> Extent {
        0..self.text.len()
    }
}

impl Space {
    fn of(text: &str) -> Self {
        let mut whole_lines = text.split_inclusive('\n').skip(1);
        Self {
            has_break: text.contains('\n'),
            has_blank_line: whole_lines.any(|line| line.ends_with('\n') && line.trim().is_empty()),
            has_comma: text.contains(','),
        }
    }
}

/// Of the comment with which `text` begins.
fn comment_length(text: &str) -> usize {
    if text.starts_with("//") {
        return text.find('\n').unwrap_or(text.len());
    }
    let mut depth = 0;
    let mut at = 0;
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => depth += 1,
            b"*/" if depth == 1 => return at + 2,
            b"*/" => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
    }
    text.len()
}

fn flatten(stream: TokenStream, text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut trees = stream.into_iter();
    // For each bracket that is open: its index, where it closes, and the trees after it.
    let mut enclosing: Vec<(usize, usize, _)> = Vec::new();
    loop {
        let Some(tree) = trees.next() else {
            let Some((open, end, rest)) = enclosing.pop() else {
                return tokens;
            };
            let length = tokens.len() - open;
            tokens[open].kind = TokenKind::Open { length };
            tokens.push(Token {
                extent: end - 1..end,
                kind: TokenKind::Plain,
            });
            trees = rest;
            continue;
        };
        let mut extent = tree.span().byte_range();
        let last = tokens.last().map_or(0..0, |last| last.extent.clone());
        // A doc comment arrives as the trees of an attribute, each with the comment's span.
        if extent.start < last.end {
            continue;
        }
        let kind = match tree {
            TokenTree::Group(group) => {
                let rest = std::mem::replace(&mut trees, group.stream().into_iter());
                enclosing.push((tokens.len(), extent.end, rest));
                extent.end = extent.start + 1;
                TokenKind::Plain
            }
            TokenTree::Ident(_) if last.end == extent.start && &text[last.clone()] == "$" => {
                tokens.pop();
                extent.start = last.start;
                TokenKind::Fragment
            }
            TokenTree::Literal(_) => TokenKind::Quoted,
            TokenTree::Punct(_) if extent.len() > 1 => TokenKind::Quoted,
            _ => TokenKind::Plain,
        };
        tokens.push(Token { extent, kind });
    }
}
