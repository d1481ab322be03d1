//! What both macros do to their input before parsing it.

mod nesting;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::Parser;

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
            tokens: trees.map(keep_precedence).collect(),
        })
    }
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

/// Moves to `end` an error that is on the whole invocation.
pub(crate) fn locate(error: syn::Error, end: Span) -> syn::Error {
    // Spans have no `==`.
    if format!("{:?}", error.span()) == format!("{:?}", Span::call_site()) {
        syn::Error::new(end, error)
    } else {
        error
    }
}

/// rustc forgets the invisible group around a `$e:expr` that has been through a procedural macro,
/// so that `$e * 10` with `1 + 2` would give 21. Real parentheses survive.
fn keep_precedence(tree: TokenTree) -> TokenTree {
    let TokenTree::Group(group) = &tree else {
        return tree;
    };
    if !holds_invisible_group(group) {
        return tree;
    }
    let stream: TokenStream = group.stream().into_iter().map(keep_precedence).collect();
    let delimiter = match group.delimiter() {
        Delimiter::None if is_operator_expression(&stream) => Delimiter::Parenthesis,
        delimiter => delimiter,
    };
    let mut rebuilt = Group::new(delimiter, stream);
    // Parentheses that the user did not write must not be linted as unnecessary.
    let added =
        (delimiter != group.delimiter()).then(|| Span::call_site().located_at(group.span()));
    rebuilt.set_span(added.unwrap_or(group.span()));
    rebuilt.into()
}

fn holds_invisible_group(group: &Group) -> bool {
    group.delimiter() == Delimiter::None
        || group
            .stream()
            .into_iter()
            .any(|tree| matches!(&tree, TokenTree::Group(inner) if holds_invisible_group(inner)))
}

fn is_operator_expression(tokens: &TokenStream) -> bool {
    // Not an assignment, which is what the `$meta` of a doc comment looks like.
    use syn::Expr::{Binary, Cast, Range, Reference, Unary};
    matches!(
        syn::parse2(tokens.clone()),
        Ok(Binary(_) | Cast(_) | Range(_) | Reference(_) | Unary(_))
    )
}
