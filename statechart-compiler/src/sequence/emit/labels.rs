//! Gives nested blocks of one label different ones: rustc warns of shadowed labels, and that
//! warning cannot be allowed.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use crate::input::{is_punct, refill};
use crate::sequence::LABEL_PREFIX;

pub(super) fn rename_nested(tokens: TokenStream) -> TokenStream {
    renamed(tokens.clone(), &mut HashMap::new()).unwrap_or(tokens)
}

/// `None` if nothing changes, which leaves the user's own brackets as they were.
fn renamed(tokens: TokenStream, depths: &mut HashMap<String, usize>) -> Option<TokenStream> {
    let mut trees: Vec<TokenTree> = tokens.into_iter().collect();
    let mut changed = false;
    // A label whose block is still to come.
    let mut declared = None;
    for index in 0..trees.len() {
        let replacement: Option<TokenTree> = match &trees[index] {
            TokenTree::Ident(ident) if index > 0 && is_punct(trees.get(index - 1), '\'') => {
                let name = ident.to_string();
                if !name.starts_with(LABEL_PREFIX) {
                    continue;
                }
                let depth = depths.entry(name.clone()).or_default();
                if is_punct(trees.get(index + 1), ':') {
                    *depth += 1;
                    declared = Some(name.clone());
                }
                (*depth > 1).then(|| Ident::new(&format!("{name}x{depth}"), ident.span()).into())
            }
            TokenTree::Group(group) => {
                let inner = renamed(group.stream(), depths);
                if let Some(name) = declared.take_if(|_| group.delimiter() == Delimiter::Brace) {
                    depths.entry(name).and_modify(|depth| *depth -= 1);
                }
                inner.map(|inner| refill(group, inner).into())
            }
            _ => None,
        };
        if let Some(replacement) = replacement {
            trees[index] = replacement;
            changed = true;
        }
    }
    changed.then(|| trees.into_iter().collect())
}
