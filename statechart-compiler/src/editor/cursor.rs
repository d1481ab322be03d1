//! Completion in the user's Rust.
//!
//! To complete, rust-analyzer types a marker at the cursor and expands again. It finds the marker
//! there, and then looks at the same offset of the real expansion. A word more can change all that
//! is generated before it, so the second expansion is made by putting the marker into the real one.

use proc_macro2::{Ident, TokenStream, TokenTree};

use super::{edit_groups, place};
use crate::input::is_punct;

const MARKER: &str = "raCompletionMarker";

pub(crate) fn is_cursor(name: &Ident) -> bool {
    name.to_string().contains(MARKER)
}

/// Ends a marker that stands before another statement, so that the other is read as in the real input.
pub(super) fn end_statement(input: TokenStream) -> TokenStream {
    edit_groups(input, &mut |trees| {
        let is_before_word = |pair: &[TokenTree]| matches!(pair, [TokenTree::Ident(first), TokenTree::Ident(_)] if first == MARKER);
        let at = trees.windows(2).position(is_before_word);
        if let Some(at) = at.filter(|&at| at == 0 || is_punct(trees.get(at - 1), ';')) {
            trees.splice(at + 1..at + 1, quote::quote!(;));
        }
    })
}

pub(super) struct Cursor {
    /// The token of the real input that the cursor is in, or else one before it.
    anchor: TokenTree,
    /// What stands for `anchor` with the marker typed.
    typed: Vec<TokenTree>,
}

impl Cursor {
    /// The cursor, if `input` has one that is in or after a token, and the real input.
    pub fn take(input: TokenStream) -> Option<(Self, TokenStream)> {
        let mut cursor = None;
        let real = edit_groups(input, &mut |trees| {
            let is_marked = |tree: &_| matches!(tree, TokenTree::Ident(name) if is_cursor(name));
            if let Some(at) = trees.iter().position(is_marked) {
                cursor = Self::take_at(trees, at);
            }
        });
        Some((cursor?, real))
    }

    fn take_at(trees: &mut Vec<TokenTree>, at: usize) -> Option<Self> {
        let marked = trees.remove(at);
        let word = marked.to_string().replace(MARKER, "");
        if word.is_empty() {
            // Mending may replace a `.` that nothing follows, so the anchor is what it follows.
            let start = at.checked_sub(1 + usize::from(is_punct(trees[..at].last(), '.')))?;
            return Some(Self {
                anchor: trees[start].clone(),
                typed: [&trees[start..at], &[marked]].concat(),
            });
        }
        let mut anchor = word.parse::<TokenStream>().ok()?.into_iter().next()?;
        anchor.set_span(marked.span());
        trees.insert(at, anchor.clone());
        Some(Self {
            anchor,
            typed: vec![marked],
        })
    }

    /// `None` if the anchor is not in `output`.
    pub fn put_into(&self, output: TokenStream) -> Option<TokenStream> {
        let text = |tree: &TokenTree| match tree {
            TokenTree::Group(group) => format!("{:?}", group.delimiter()),
            tree => tree.to_string(),
        };
        let anchor = (text(&self.anchor), place(self.anchor.span()));
        let mut is_found = false;
        let output = edit_groups(output, &mut |trees| {
            for at in (0..trees.len()).rev() {
                if text(&trees[at]) != anchor.0 || place(trees[at].span()) != anchor.1 {
                    continue;
                }
                is_found = true;
                let has_dot = is_punct(self.typed.get(1), '.') && is_punct(trees.get(at + 1), '.');
                // A group may hold other tokens by now, so only a word is replaced.
                let kept = usize::from(self.typed.len() > 1);
                let end = at + 1 + usize::from(has_dot);
                trees.splice(at + kept..end, self.typed[kept..].iter().cloned());
            }
        });
        is_found.then_some(output)
    }
}
