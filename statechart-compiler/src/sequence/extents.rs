//! Where each part of a named sequence is written, for a formatter.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Pat, Result};

use super::named::{self, NamedSequence};
use crate::input;
use crate::machine::extents::{Kind, Node};

/// A `Definition` for each named sequence between the braces of a `sequence!`, and none if it holds a
/// closure. The bars around the context are the brackets of a `List`.
pub fn read(tokens: TokenStream) -> Result<Vec<Node>> {
    input::check_nesting(tokens.clone())?;
    let last = tokens.clone().into_iter().last();
    let Some(last) = last.filter(|_| named::starts_item(tokens.clone())) else {
        return Ok(Vec::new());
    };
    let sequences = input::parse_within(named::parse_items, tokens, last.span())?;
    Ok(sequences.iter().map(definition).collect())
}

fn definition(sequence: &NamedSequence) -> Node {
    let written = &sequence.written;
    let generics = &sequence.generics;
    let body = sequence.body.brace_token.span.join();
    let parameters = sequence.parameters.iter().filter_map(|parameter| {
        let ty = leaf(Kind::Type, &parameter.ty)?;
        Some(node(Kind::Parameter, [parameter.first, ty.last], [ty]))
    });
    let lent = written.lent.iter().filter_map(lent_parameter);
    let attributes = sequence.attributes.iter();
    let parts = attributes.map(|it| leaf(Kind::Attribute, it)).chain([
        leaf(Kind::Visibility, &sequence.visibility),
        (generics.lt_token.zip(generics.gt_token))
            .map(|(open, close)| node(Kind::Generics, [open.span, close.span], [])),
        Some(node(Kind::List, [written.parentheses; 2], parameters)),
        Some(node(Kind::List, written.bars, lent)),
        leaf(Kind::Type, &sequence.header.result),
        leaf(Kind::WhereClause, &generics.where_clause),
        Some(node(Kind::Statements, [body; 2], [])),
    ]);
    node(Kind::Definition, [written.first, body], parts.flatten())
}

fn lent_parameter(parameter: &Pat) -> Option<Node> {
    let Pat::Type(typed) = parameter else {
        return leaf(Kind::Pattern, parameter);
    };
    let pattern = leaf(Kind::Pattern, &typed.pat)?;
    let ty = leaf(Kind::Type, &typed.ty)?;
    let ends = [pattern.first, ty.last];
    Some(node(Kind::Parameter, ends, [pattern, ty]))
}

/// `None` if nothing is written.
fn leaf(kind: Kind, syntax: &impl ToTokens) -> Option<Node> {
    let mut spans = syntax.to_token_stream().into_iter().map(|tree| tree.span());
    let first = spans.next()?;
    Some(node(kind, [first, spans.last().unwrap_or(first)], []))
}

fn node(kind: Kind, [first, last]: [Span; 2], parts: impl IntoIterator<Item = Node>) -> Node {
    Node {
        kind,
        first,
        last,
        parts: parts.into_iter().collect(),
    }
}
