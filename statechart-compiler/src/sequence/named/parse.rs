//! The syntax of `sequence!` in item position.

#![cfg_attr(
    not(feature = "extents"),
    allow(dead_code, reason = "the formatter reads what is noted")
)]

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Generics, Ident, Pat, PatType, Token, Type, Visibility};

use crate::input::is_punct;
use crate::sequence::header::Header;

const USAGE: &str = "a named sequence is a function's name and parameters, then its context, then \
                     a block: `fn walk_to(mark: f32) |actor: &mut Actor| { .. }`";

pub(crate) struct NamedSequence {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub keyword: Token![fn],
    pub name: Ident,
    pub generics: Generics,
    pub parameters: Vec<Parameter>,
    pub header: Header,
    pub body: Block,
    pub written: Written,
}

/// What only a formatter needs.
pub(crate) struct Written {
    pub first: Span,
    pub parentheses: Span,
    pub bars: [Span; 2],
    /// The parameters between the bars.
    pub lent: Vec<Pat>,
}

pub(crate) struct Parameter {
    pub first: Span,
    pub mutable: bool,
    pub name: Ident,
    pub ty: Type,
}

/// Whether the input of `sequence!` declares named sequences, and is not a closure.
pub(crate) fn starts_item(tokens: TokenStream) -> bool {
    let is_keyword = |tree: &TokenTree| matches!(tree, TokenTree::Ident(word) if word == "fn");
    let mut before_context = tokens
        .clone()
        .into_iter()
        .take_while(|it| !is_punct(Some(it), '|'));
    // A user's macro may pass each part in an invisible group, which only syn sees through.
    let after_attributes = |input: ParseStream| {
        input.call(Attribute::parse_outer)?;
        let is_item = input.peek(Token![pub]) || input.peek(Token![fn]);
        input.parse::<TokenStream>().map(|_| is_item)
    };
    before_context.any(|it| is_keyword(&it)) || after_attributes.parse2(tokens).unwrap_or(false)
}

pub(crate) fn parse_items(input: ParseStream) -> syn::Result<Vec<NamedSequence>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(input.parse()?);
    }
    Ok(items)
}

impl Parse for NamedSequence {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let usage = |error: syn::Error| syn::Error::new(error.span(), USAGE);
        let first = input.span();
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let keyword = input.parse().map_err(usage)?;
        let name = input.parse()?;
        let mut generics: Generics = input.parse()?;
        if !input.peek(syn::token::Paren) {
            return Err(input.error(USAGE));
        }
        let list;
        let parentheses = syn::parenthesized!(list in input).span.join();
        let parameters = Punctuated::<Parameter, Token![,]>::parse_terminated(&list)?;
        let bar = input.parse::<Token![|]>().map_err(usage)?;
        let lent = lent_parameters(input)?;
        let bars = [bar.span, input.parse::<Token![|]>()?.span];
        let header = Header::new(bar.span, lent.clone(), input.parse()?)?;
        generics.where_clause = input.parse()?;
        Ok(Self {
            attributes,
            visibility,
            keyword,
            name,
            generics,
            parameters: parameters.into_iter().collect(),
            header,
            body: input.parse()?,
            written: Written {
                first,
                parentheses,
                bars,
                lent,
            },
        })
    }
}

impl Parse for Parameter {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let usage = |error: syn::Error| {
            let message = "a parameter is stored, so it is a name and a type: `mark: f32`";
            syn::Error::new(error.span(), message)
        };
        let first = input.span();
        let mutable = input.parse::<Option<Token![mut]>>()?.is_some();
        let name = input.parse().map_err(usage)?;
        input.parse::<Token![:]>().map_err(usage)?;
        let ty = input.parse()?;
        Ok(Self {
            first,
            mutable,
            name,
            ty,
        })
    }
}

/// The parameters between the bars.
fn lent_parameters(input: ParseStream) -> syn::Result<Vec<Pat>> {
    let mut parameters = Vec::new();
    while !input.peek(Token![|]) {
        let pattern = Pat::parse_single(input)?;
        parameters.push(match input.parse()? {
            Some(colon_token) => Pat::Type(PatType {
                attrs: Vec::new(),
                pat: Box::new(pattern),
                colon_token,
                ty: input.parse()?,
            }),
            None => pattern,
        });
        if !input.peek(Token![|]) {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(parameters)
}
