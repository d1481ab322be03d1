//! Parses a body that is still being typed, so that only the unfinished statement is marked.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Block, Expr, Pat, Stmt, Token};

// The parser and the lowering recurse, on rustc's stack, for each bracket and each operator.
const MAX_DEPTH: usize = 128;
const MAX_OPERATORS: usize = 1024;

pub(crate) fn check_depth(tokens: TokenStream) -> syn::Result<()> {
    // Each open bracket, with the operators around it and those so far in its present expression.
    let mut open = vec![(tokens.into_iter(), 0, 0)];
    while let Some((trees, outer, operators)) = open.last_mut() {
        match trees.next() {
            Some(TokenTree::Group(group)) => {
                let around = *outer + *operators;
                if group.delimiter() == Delimiter::Brace {
                    *operators = 0;
                }
                if open.len() > MAX_DEPTH {
                    let message = format!(
                        "brackets nest more than {MAX_DEPTH} deep here; move the inner part into a \
                         function or a sequence of its own"
                    );
                    return Err(syn::Error::new(group.span_open(), message));
                }
                open.push((group.stream().into_iter(), around, 0));
            }
            Some(TokenTree::Punct(punct)) if matches!(punct.as_char(), ';' | ',') => *operators = 0,
            Some(TokenTree::Punct(punct)) if *outer + *operators >= MAX_OPERATORS => {
                let message = format!(
                    "this expression has more than {MAX_OPERATORS} operators; split it with `let`"
                );
                return Err(syn::Error::new(punct.span(), message));
            }
            Some(TokenTree::Punct(_)) => *operators += 1,
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(())
}

/// syn puts "unexpected end of input" on the whole invocation; this moves it to `end`.
pub(crate) fn locate(error: syn::Error, end: Span) -> syn::Error {
    let whole = format!("{:?}", Span::call_site());
    if format!("{:?}", error.span()) == whole {
        syn::Error::new(end, error)
    } else {
        error
    }
}

/// `tokens`, with a `compile_error!` in place of each statement in braces that does not parse.
pub(crate) fn mend_blocks(tokens: TokenStream) -> TokenStream {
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
    let mut rebuilt = Group::new(group.delimiter(), mended);
    rebuilt.set_span(group.span());
    TokenTree::from(rebuilt).into()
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
        let (statement, expression) = (input.fork(), input.fork());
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
