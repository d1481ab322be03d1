//! The words of some Rust that can be uses of a variable.

use crate::sorted::SortedSet;
use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;

/// Leaves out fields, methods, parts of paths, the names of macros and the inside of `take!`. What a
/// macro makes of its arguments is unknown, so there the placeholders of strings count too.
pub(super) fn named_in(tokens: TokenStream) -> SortedSet<String> {
    let mut names = SortedSet::new();
    collect(tokens, false, &mut names);
    names
}

fn collect(tokens: TokenStream, is_in_macro: bool, names: &mut SortedSet<String>) {
    let trees = Vec::from_iter(tokens);
    let is = |at: Option<usize>, punct: char| {
        let tree = at.and_then(|at| trees.get(at));
        matches!(tree, Some(TokenTree::Punct(found)) if found.as_char() == punct)
    };
    for (at, tree) in trees.iter().enumerate() {
        let follows = |punct, distance| is(at.checked_sub(distance), punct);
        let precedes = |punct, distance| is(Some(at + distance), punct);
        match tree {
            TokenTree::Ident(name) => {
                let is_member = follows('.', 1) && !follows('.', 2);
                let is_in_path =
                    follows(':', 1) && follows(':', 2) || precedes(':', 1) && precedes(':', 2);
                let is_macro =
                    precedes('!', 1) && matches!(trees.get(at + 2), Some(TokenTree::Group(_)));
                let is_declared = precedes(':', 1) && !is_in_macro;
                if !(is_member || is_in_path || is_macro || is_declared) {
                    names.insert(name.unraw().to_string());
                }
            }
            TokenTree::Group(group) => match &trees[..at] {
                [path @ .., TokenTree::Ident(name), _] if follows('!', 1) => {
                    if name != "take" || super::code::ends_in_path(path) {
                        collect(group.stream(), true, names);
                    }
                }
                _ => collect(group.stream(), is_in_macro, names),
            },
            TokenTree::Literal(literal) if is_in_macro => {
                names.extend(placeholders(&literal.to_string()));
            }
            TokenTree::Literal(_) | TokenTree::Punct(_) => {}
        }
    }
}

/// The words between the braces of a string.
pub(super) fn placeholders(literal: &str) -> Vec<String> {
    let text = literal.replace("{{", "");
    let insides = text
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split('}').next());
    let words = insides.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
    words.map(String::from).collect()
}
