//! `Self` in users' code is the machine. Left alone, it would be the hidden struct whose functions
//! hold that code.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use super::names::Named;

/// The words that begin an item with a `Self` of its own.
const ITEMS: [&str; 5] = ["impl", "trait", "struct", "enum", "union"];

pub(super) fn replace(tokens: TokenStream, machine: &Named) -> TokenStream {
    let mut replaced = TokenStream::new();
    let mut is_in_item = false;
    let mut trees = tokens.into_iter().peekable();
    while let Some(tree) = trees.next() {
        match &tree {
            TokenTree::Punct(punct) if punct.as_char() == ';' => is_in_item = false,
            TokenTree::Group(body) if is_in_item => {
                is_in_item = body.delimiter() != Delimiter::Brace;
            }
            TokenTree::Group(group) => {
                let mut rebuilt = Group::new(group.delimiter(), replace(group.stream(), machine));
                rebuilt.set_span(group.span());
                replaced.extend([TokenTree::Group(rebuilt)]);
                continue;
            }
            TokenTree::Ident(word) if word == "Self" && !is_in_item => {
                let mut name = machine.name.clone();
                name.set_span(word.span());
                let (_, arguments, _) = machine.generics.split_for_impl();
                let arguments = arguments.as_turbofish();
                replaced.extend(quote!(#name #arguments));
                continue;
            }
            // Without a name after it, `union` is a method or a variable.
            TokenTree::Ident(word) if ITEMS.iter().any(|item| word == item) => {
                is_in_item |= word != "union" || matches!(trees.peek(), Some(TokenTree::Ident(_)));
            }
            _ => {}
        }
        replaced.extend([tree]);
    }
    replaced
}
