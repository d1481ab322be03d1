//! Keeps generated names out of what the editor shows.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;

use super::{edit_groups, place, unplace};
use crate::input::is_punct;

/// The words of the input, by their place. Another macro may have given many the same.
type Words = HashMap<String, Vec<String>>;

pub(super) fn tidy(input: TokenStream, output: TokenStream) -> TokenStream {
    let mut words = Words::new();
    edit_groups(input, &mut |trees| {
        for tree in trees {
            if let TokenTree::Ident(word) = tree {
                let here = words.entry(place(word.span())).or_default();
                here.push(word.unraw().to_string());
            }
        }
    });
    words.remove(&place(Span::call_site()));
    edit_groups(output, &mut |trees| {
        unplace_generated_names(trees, &words);
        hide_items(trees);
    })
}

fn is_word(tree: Option<&TokenTree>, words: &[&str]) -> bool {
    matches!(tree, Some(TokenTree::Ident(found)) if words.iter().any(|word| found == word))
}

/// Generated code takes the place of the user's words for the sake of rustc's messages. An editor
/// would show it as their meaning. A name that is made from the word does belong there.
fn unplace_generated_names(trees: &mut [TokenTree], words: &Words) {
    for at in 0..trees.len() {
        let TokenTree::Ident(name) = &trees[at] else {
            continue;
        };
        let is_foreign = words.get(&place(name.span())).is_some_and(|words| {
            let name = name.to_string();
            !words.iter().any(|word| name.contains(word))
        });
        // The enum of events is declared at `events`, and `core::compile_error!` is an error's place.
        let needs_place = is_word(trees[..at].last(), &["enum"])
            || [at, at + 3]
                .iter()
                .any(|&at| is_word(trees.get(at), &["compile_error"]));
        if is_foreign && !needs_place {
            unplace(&mut trees[at]);
        }
    }
}

/// rust-analyzer completes what is `#[doc(hidden)]` within its crate, but nothing that is unstable.
fn hide_items(trees: &mut Vec<TokenTree>) {
    let mut item_start = 0;
    let mut hidden = Vec::new();
    for (at, tree) in trees.iter().enumerate() {
        match tree {
            TokenTree::Ident(name)
                if is_word(
                    trees[..at].last(),
                    &["struct", "enum", "type", "fn", "const", "static"],
                ) && name.to_string().starts_with("__") =>
            {
                hidden.push(item_start);
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => item_start = at + 1,
            _ if is_punct(Some(tree), ';') => item_start = at + 1,
            _ => {}
        }
    }
    for &at in hidden.iter().rev() {
        trees.splice(at..at, quote!(#[unstable(feature = "generated")]));
    }
}
