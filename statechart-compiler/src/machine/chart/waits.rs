//! A `wait!` in a block that cannot wait, of which rustc would say only that the macro is unknown.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Lit, Token};

use super::code::ends_in_path;
use crate::errors::Errors;
use crate::input::refill;
use crate::literal::DurationLiteral;

const MISPLACED: &str = "`wait!` can only stand in `run { .. }` or `sequence!`; move these steps \
                         into the state's `run`, or write an `after` rule";

/// Reports each `wait!`, and puts the error in its place. The arguments of other macros are left
/// alone, since they may be a sequence's body.
pub(super) fn refuse(tokens: TokenStream, errors: &mut Errors) -> TokenStream {
    let mut kept = Vec::new();
    for tree in tokens {
        let TokenTree::Group(group) = &tree else {
            kept.push(tree);
            continue;
        };
        match &kept[..] {
            [before @ .., TokenTree::Ident(name), TokenTree::Punct(bang)]
                if bang.as_char() == '!' =>
            {
                if name == "wait" && !ends_in_path(before) && is_ours(group) {
                    errors.at(name.span(), MISPLACED);
                    let error = errors.echo();
                    kept.truncate(before.len());
                    kept.extend(quote!({ #error }));
                } else {
                    kept.push(tree);
                }
            }
            [.., TokenTree::Ident(word), _, _] if word == "macro_rules" => kept.push(tree),
            _ => {
                let reported = errors.count();
                let rebuilt = refill(group, refuse(group.stream(), errors));
                kept.push(if errors.count() == reported {
                    tree
                } else {
                    rebuilt.into()
                });
            }
        }
    }
    kept.into_iter().collect()
}

/// Whether these arguments are in our own syntax, and so hardly meant for a `wait!` of the user's.
fn is_ours(arguments: &Group) -> bool {
    let trees: Vec<_> = arguments.stream().into_iter().collect();
    let plain_rust = Punctuated::<Expr, Token![,]>::parse_terminated;
    let is_foreign_to_rust = || plain_rust.parse2(arguments.stream()).is_err();
    match &trees[..] {
        [TokenTree::Literal(time)] => DurationLiteral::parse(&Lit::new(time.clone())).is_ok(),
        // `until *ready` would pass for a product.
        [
            TokenTree::Ident(first),
            TokenTree::Punct(star),
            TokenTree::Ident(_),
            ..,
        ] if first == "until" && star.as_char() == '*' => true,
        [TokenTree::Ident(first), ..] if first == "until" => is_foreign_to_rust(),
        [.., TokenTree::Ident(last)] if last == "frame" || last == "frames" => is_foreign_to_rust(),
        _ => false,
    }
}
