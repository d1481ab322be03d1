//! Parses a body that is still being typed, so that only the unfinished statement is marked.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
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
    let trees = Vec::from_iter(tokens);
    let mend = |at: usize| mend_dot(&trees, at).unwrap_or_else(|| mend_tree(trees[at].clone()));
    (0..trees.len()).map(mend).collect()
}

/// For a `.` that lacks its name, an index with the error. An editor needs what stands before it.
fn mend_dot(trees: &[TokenTree], at: usize) -> Option<TokenStream> {
    let is_range = is_punct(trees[..at].last(), '.') || is_punct(trees.get(at + 1), '.');
    let dot = trees
        .get(at)
        .filter(|&it| is_punct(Some(it), '.') && !is_range)?;
    let next_statement = quote!(;);
    let end = match &trees[at + 1..] {
        [TokenTree::Ident(_), bang, TokenTree::Group(_), ..] if is_punct(Some(bang), '!') => {
            next_statement
        }
        [TokenTree::Ident(word), ..] if word != "await" && !is_name(word) => next_statement,
        [TokenTree::Group(group), ..] if group.delimiter() != Delimiter::None => quote!(),
        [] | [TokenTree::Punct(_), ..] => quote!(),
        _ => return None,
    };
    let error = syn::Error::new(dot.span(), "expected a field or a method after this");
    let error = error.into_compile_error();
    Some(quote!([#error] #end))
}

fn is_name(word: &Ident) -> bool {
    syn::parse2::<Ident>(quote!(#word)).is_ok()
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
        if input.peek(syn::Ident) && input.peek2(syn::token::Brace) {
            // A word that is typed before a block, such as the one that a `goto!` has become.
            let word: Ident = input.parse()?;
            let error = syn::Error::new(word.span(), "expected `;` after this");
            let error = error.into_compile_error();
            kept.extend(quote!(#word; #error;));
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
