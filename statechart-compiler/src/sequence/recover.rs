//! Parses a body that is still being typed, so that only the unfinished statement is marked.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Pat, Stmt, Token};

use crate::input::{is_punct, locate, parse_within, refill};

/// Parses `tokens`, mended if they need it. An early end is reported at `end`.
pub(crate) fn parse<T>(
    parser: fn(ParseStream) -> syn::Result<T>,
    tokens: TokenStream,
    end: Span,
) -> syn::Result<T> {
    parser
        .parse2(tokens.clone())
        .or_else(|_| parse_within(parser, mend_blocks(tokens), end))
}

/// `tokens`, with a `compile_error!` in place of each statement in braces that does not parse.
fn mend_blocks(tokens: TokenStream) -> TokenStream {
    tokens.into_iter().map(mend_tree).collect()
}

fn mend_tree(tree: TokenTree) -> TokenStream {
    let TokenTree::Group(group) = &tree else {
        return tree.into();
    };
    let stream = group.stream();
    // syn wants a semicolon after the `$body:block` of a user's macro, though rustc does not.
    if group.delimiter() == Delimiter::None && syn::parse2::<Stmt>(stream.clone()).is_ok() {
        return stream;
    }
    let mended = if group.delimiter() != Delimiter::Brace || is_arms_or_fields(stream.clone()) {
        mend_blocks(stream)
    } else {
        let statements = |input: ParseStream| mend_statements(input, group.span_close());
        statements.parse2(stream.clone()).unwrap_or(stream)
    };
    TokenTree::from(refill(group, mended)).into()
}

/// Whether braces around `tokens` belong to a `match` or a struct rather than to a block.
fn is_arms_or_fields(tokens: TokenStream) -> bool {
    let test = |input: ParseStream| {
        let mut found = input.peek(Token![..])
            || input.peek(syn::Ident)
                && (input.peek2(Token![,]) || input.peek2(Token![:]) && !input.peek2(Token![::]));
        while !input.is_empty() {
            found |= input.peek(Token![=>]);
            input.parse::<TokenTree>()?;
        }
        Ok(found)
    };
    test.parse2(tokens).unwrap_or(false)
}

fn mend_statements(input: ParseStream, end: Span) -> syn::Result<TokenStream> {
    let mut mended = TokenStream::new();
    while !input.is_empty() {
        let ahead = input.fork();
        let mut chunk = Vec::new();
        while !ahead.is_empty() && !ahead.peek(Token![;]) {
            chunk.push(ahead.parse::<TokenTree>()?);
        }
        chunk.extend(ahead.parse::<Option<TokenTree>>()?);
        input.advance_to(&ahead);
        let last = chunk.last().map_or(end, TokenTree::span);
        let chunk: TokenStream = chunk.into_iter().collect();
        if Block::parse_within.parse2(chunk.clone()).is_ok() {
            mended.extend(chunk);
        } else {
            let salvage = |input: ParseStream| salvage(input, last);
            mended.extend(salvage.parse2(mend_blocks(chunk))?);
        }
    }
    Ok(mended)
}

/// What can be kept of the statements up to a semicolon.
fn salvage(input: ParseStream, end: Span) -> syn::Result<TokenStream> {
    let mut kept = TokenStream::new();
    while !input.is_empty() {
        let statement = input.fork();
        let expression = input.fork();
        let error = match statement.parse::<Stmt>() {
            Ok(parsed) => {
                kept.extend(quote!(#parsed));
                input.advance_to(&statement);
                continue;
            }
            Err(error) => locate(error, end).into_compile_error(),
        };
        if let Ok(parsed) = expression.parse::<Expr>()
            && !matches!(parsed, Expr::Let(_))
        {
            // Only the semicolon is missing. The editor can still complete in what is there.
            input.advance_to(&expression);
            kept.extend(if input.is_empty() {
                quote!(#parsed)
            } else {
                quote!(#parsed; #error;)
            });
            continue;
        }
        if let Some(receiver) = receiver(input.fork().parse()?) {
            kept.extend(quote!(#receiver; #error;));
            input.parse::<TokenStream>()?;
            continue;
        }
        // A local whose value is an error causes no further ones where it is used.
        let declared = input
            .parse::<Token![let]>()
            .and_then(|_| Pat::parse_single(input));
        kept.extend(match declared {
            Ok(pattern) => quote!(let #pattern = { #error };),
            Err(_) => quote!(#error;),
        });
        input.parse::<TokenStream>()?;
    }
    Ok(kept)
}

/// What stands before the `.` that `statement` ends in. An editor needs it to offer its fields.
fn receiver(statement: TokenStream) -> Option<Expr> {
    let mut trees: Vec<TokenTree> = statement.into_iter().collect();
    let mut pop = |last: char| trees.pop_if(|tree| is_punct(Some(tree), last));
    pop(';');
    pop('.')?;
    let receiver = syn::parse2(trees.into_iter().collect()).ok()?;
    (!matches!(receiver, Expr::Let(_) | Expr::Assign(_))).then_some(receiver)
}
