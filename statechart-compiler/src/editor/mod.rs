//! What both macros do to an expansion that is for rust-analyzer. rustc gets none of it.
//!
//! rust-analyzer takes a token of the input to mean each token of the expansion that has its place.

mod cursor;
mod tidy;

use proc_macro2::{Span, TokenStream, TokenTree};

use crate::input::refill;
pub(crate) use cursor::is_cursor;

/// `expand` gives `Err` for an expansion that has the cursor in its place already, or holds no code.
pub(crate) fn expand(
    input: TokenStream,
    mut expand: impl FnMut(TokenStream) -> Result<TokenStream, TokenStream>,
) -> Result<TokenStream, TokenStream> {
    let mut tidied = |input: TokenStream| {
        let tidy = |output| tidy::tidy(input.clone(), output);
        expand(input.clone()).map(tidy).map_err(tidy)
    };
    let output = tidied(cursor::end_statement(input.clone()))?;
    let with_cursor = cursor::Cursor::take(input)
        .and_then(|(cursor, input)| cursor.put_into(tidied(input).ok()?));
    Ok(with_cursor.unwrap_or(output))
}

/// Edits the trees of each group in `tokens`, inner groups first.
fn edit_groups(tokens: TokenStream, edit: &mut dyn FnMut(&mut Vec<TokenTree>)) -> TokenStream {
    let mut trees = Vec::from_iter(tokens.into_iter().map(|tree| match tree {
        TokenTree::Group(group) => refill(&group, edit_groups(group.stream(), edit)).into(),
        tree => tree,
    }));
    edit(&mut trees);
    trees.into_iter().collect()
}

/// Where `span` is, whatever its hygiene, as text. Spans have no `==`.
fn place(span: Span) -> String {
    format!("{:?}", Span::call_site().located_at(span))
}

/// Takes `tree` from its place in the user's text.
fn unplace(tree: &mut TokenTree) {
    tree.set_span(tree.span().located_at(Span::call_site()));
}

/// A copy of the user's tokens that the editor does not connect with them.
pub(crate) fn unplaced(tokens: impl quote::ToTokens) -> TokenStream {
    edit_groups(tokens.into_token_stream(), &mut |trees| {
        trees.iter_mut().for_each(unplace);
    })
}
