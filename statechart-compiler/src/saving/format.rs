//! The hashes that saves hold, and the generics of what reads and writes them.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The 32 bits of FNV-1a, folded to fewer. Saves hold these hashes, so this may never change.
pub(crate) fn hash(text: &str, bits: u32) -> u32 {
    let hash = text.bytes().fold(0x811c_9dc5u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    (hash ^ hash >> bits) & ((1 << bits) - 1)
}

/// Code as it is hashed: without white space, or the commas, semicolons and braces that a formatter adds and removes.
pub(crate) fn bare_text(code: &dyn quote::ToTokens) -> String {
    let text = |tree| match tree {
        TokenTree::Group(group) => match (group.delimiter(), bare_text(&group.stream())) {
            (Delimiter::Parenthesis, inner) => format!("( {inner}) "),
            (Delimiter::Bracket, inner) => format!("[ {inner}] "),
            (_, inner) => inner,
        },
        TokenTree::Punct(punct) if matches!(punct.as_char(), ',' | ';') => String::new(),
        other => format!("{other} "),
    };
    code.to_token_stream().into_iter().map(text).collect()
}

/// `generics` with more predicates, and for loading with the lifetime `'__de`.
pub(crate) fn bounded(
    generics: &syn::Generics,
    predicates: &[TokenStream],
    is_for_loading: bool,
) -> syn::Generics {
    let mut generics = generics.clone();
    // A type that does not parse is reported where it is stored.
    let predicates = predicates
        .iter()
        .filter_map(|it| syn::parse2::<syn::WherePredicate>(it.clone()).ok());
    generics.make_where_clause().predicates.extend(predicates);
    if is_for_loading {
        generics
            .params
            .insert(0, syn::GenericParam::Lifetime(syn::parse_quote!('__de)));
    }
    generics
}

/// The hashes of a `for`'s counters are below this, and those of names are not.
pub(crate) const FIRST_NAMED_HASH: u32 = 1 << 12;

/// What stands for a datum or a kept local in a packed save. An alias such as `#1f3a` gives it directly.
pub(crate) fn name_hash(name: &str) -> u32 {
    let given = name
        .strip_prefix('#')
        .and_then(|it| u32::from_str_radix(it, 16).ok());
    given.unwrap_or_else(|| FIRST_NAMED_HASH + hash(name, 26))
}
