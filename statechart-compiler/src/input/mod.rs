//! What both macros do to their input before parsing it.

mod fragments;
mod macro_calls;
mod nesting;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::Parser;

pub(crate) use macro_calls::restore_macro_arguments;
#[cfg(feature = "extents")]
pub(crate) use nesting::check as check_nesting;

/// An invocation, as the `macro_rules!` front in the runtime crate passes it on: `$crate` and then
/// the user's tokens.
pub(crate) struct Input {
    /// The runtime crate, under whatever name the user has it.
    pub runtime: TokenStream,
    pub tokens: TokenStream,
}

impl Input {
    pub fn new(input: TokenStream) -> syn::Result<Self> {
        nesting::check(input.clone())?;
        let mut trees = input.into_iter();
        Ok(Self {
            runtime: trees.next().into_iter().collect(),
            tokens: fragments::protect(trees.collect(), Delimiter::None),
        })
    }
}

pub(crate) fn is_punct(tree: Option<&TokenTree>, wanted: char) -> bool {
    matches!(tree, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

/// `group` around other tokens, still at the user's place.
pub(crate) fn refill(group: &Group, tokens: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), tokens);
    refilled.set_span(group.span());
    refilled
}

/// Parses `tokens`. If they end too soon, the error is at `end`, where syn would put it on the whole
/// invocation.
pub(crate) fn parse_within<P: Parser>(
    parser: P,
    tokens: TokenStream,
    end: Span,
) -> syn::Result<P::Output> {
    parser.parse2(tokens).map_err(|error| locate(error, end))
}

fn is_generated(span: Span) -> bool {
    // Spans have no `==`.
    format!("{span:?}") == format!("{:?}", Span::call_site())
}

/// Moves to `end` an error that is on the whole invocation.
pub(crate) fn locate(error: syn::Error, end: Span) -> syn::Error {
    if is_generated(error.span()) {
        syn::Error::new(end, error)
    } else {
        error
    }
}

/// Moves to `span` the tokens that are on the whole invocation.
pub(crate) fn locate_generated(tokens: TokenStream, span: Span) -> TokenStream {
    let locate = |mut tree: TokenTree| {
        if let TokenTree::Group(group) = &tree
            && is_generated(group.span())
        {
            tree = refill(group, locate_generated(group.stream(), span)).into();
        }
        if is_generated(tree.span()) {
            tree.set_span(span);
        }
        tree
    };
    tokens.into_iter().map(locate).collect()
}
