//! Fragments among the arguments of a macro that the user's code calls.
//!
//! No plain tokens can stand for them there: the macro may ask for a `$t:tt` or a `$l:literal`, or
//! `stringify!` them. But rustc keeps the invisible groups inside a bracket that was never rebuilt.
//! So arguments that reach the output unchanged are exchanged for their original bracket.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::fragments::{holds_fragment, protect};
use super::{nesting, refill};

/// `output`, with the arguments of macro calls as they were in `input`.
pub(crate) fn restore_macro_arguments(input: TokenStream, output: TokenStream) -> TokenStream {
    let mut originals = HashMap::new();
    if holds_fragment(input.clone()) && nesting::check(input.clone()).is_ok() {
        collect(input, &mut originals);
    }
    if originals.is_empty() {
        return output;
    }
    restore(output.clone(), &originals).unwrap_or(output)
}

fn is_call(before: &[TokenTree]) -> bool {
    matches!(before, [.., TokenTree::Ident(_) | TokenTree::Group(_), TokenTree::Punct(bang)] if bang.as_char() == '!')
}

/// Adds each list of arguments that holds a fragment, under the [`identity`] of its protected form.
fn collect(tokens: TokenStream, originals: &mut HashMap<String, Group>) {
    let trees: Vec<_> = tokens.into_iter().collect();
    for (at, tree) in trees.iter().enumerate() {
        let TokenTree::Group(group) = tree else {
            continue;
        };
        if is_call(&trees[..at])
            && group.delimiter() != Delimiter::None
            && holds_fragment(group.stream())
        {
            let protected = refill(group, protect(group.stream(), group.delimiter()));
            originals.insert(identity(&protected), group.clone());
        }
        collect(group.stream(), originals);
    }
}

/// `None` if there is nothing to restore in `tokens`.
fn restore(tokens: TokenStream, originals: &HashMap<String, Group>) -> Option<TokenStream> {
    let mut trees: Vec<_> = tokens.into_iter().collect();
    let mut is_changed = false;
    for at in 0..trees.len() {
        let TokenTree::Group(group) = &trees[at] else {
            continue;
        };
        let original = is_call(&trees[..at]).then(|| originals.get(&identity(group)));
        let restored = (original.flatten().cloned())
            .or_else(|| Some(refill(group, restore(group.stream(), originals)?)));
        if let Some(restored) = restored {
            trees[at] = restored.into();
            is_changed = true;
        }
    }
    is_changed.then(|| trees.into_iter().collect())
}

/// Each token with its place and its hygiene, which a span shows only through `Debug`.
fn identity(group: &Group) -> String {
    let mut text = format!("{:?}(", group.delimiter());
    for tree in group.stream() {
        match tree {
            TokenTree::Group(inner) => text += &identity(&inner),
            leaf => text += &format!("{leaf} {:?} ", leaf.span()),
        }
    }
    text + ")"
}
