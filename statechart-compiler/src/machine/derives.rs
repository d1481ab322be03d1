//! Picking derives out of the user's attributes.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Ident, Meta, Token};

/// The attribute `meta` with only the derives whose names `keep` accepts.
/// Whatever is no derive stays if `keep_others`.
pub(super) fn filter(
    meta: &Meta,
    keep_others: bool,
    keep: &mut dyn FnMut(&Ident) -> bool,
) -> Option<TokenStream> {
    let path = meta.path();
    let parts = match meta {
        Meta::List(list) if path.is_ident("derive") => list
            .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            .ok(),
        _ => None,
    };
    let Some(parts) = parts else {
        return keep_others.then(|| meta.to_token_stream());
    };
    let is_kept = |part: &&Meta| {
        part.path()
            .segments
            .last()
            .is_some_and(|last| keep(&last.ident))
    };
    let kept: Vec<_> = parts.iter().filter(is_kept).collect();
    (!kept.is_empty()).then(|| quote!(#path(#(#kept),*)))
}

pub(super) fn is_serde(name: &Ident) -> bool {
    name == "Serialize" || name == "Deserialize"
}
