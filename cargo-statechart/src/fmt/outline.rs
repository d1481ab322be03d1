//! The parts of an invocation, as the compiler's parser finds them.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
pub use statechart_compiler::machine::extents::Kind;
use statechart_compiler::machine::extents::Node;
use statechart_compiler::{machine, sequence};

use super::scan::{Invocation, Macro};
use super::source::{Extent, Problem, Source};

pub struct Part {
    pub kind: Kind,
    pub extent: Extent,
    pub parts: Vec<Part>,
}

/// The machine or the named sequences in `source`, which is the inside of `invocation`. A
/// `sequence!` that holds a closure has none: rustfmt formats that.
pub fn read(source: &Source, invocation: &Invocation) -> Result<Vec<Part>, Problem> {
    let mut tokens = source.stream.clone();
    if source.text.contains('$') {
        tokens = fill_fragments(tokens, &invocation.fragments);
    }
    let nodes = match invocation.called {
        Macro::StateMachine => machine::extents::read(tokens)
            .map(|machine| vec![machine])
            .map_err(|mut errors| errors.swap_remove(0)),
        Macro::Sequence => sequence::extents::read(tokens),
    };
    match nodes {
        Ok(nodes) => Ok(nodes.iter().map(Part::new).collect()),
        Err(error) => Err(Problem {
            line: error.span().start().line,
            cause: error.to_string(),
        }),
    }
}

impl Part {
    fn new(node: &Node) -> Self {
        Self {
            kind: node.kind,
            extent: node.first.byte_range().start..node.last.byte_range().end,
            parts: node.parts.iter().map(Self::new).collect(),
        }
    }
}

/// Whether two outlines have the same parts, wherever those stand.
pub fn are_alike(first: &[Part], second: &[Part]) -> bool {
    // rustfmt may take the parentheses off a time that is a literal.
    let is_alike = |(a, b): (&Part, &Part)| {
        a.kind == b.kind && (a.kind == Kind::Time || are_alike(&a.parts, &b.parts))
    };
    first.len() == second.len() && first.iter().zip(second).all(is_alike)
}

/// Puts in the place of each `$name` a token like those that it stands for.
fn fill_fragments(tokens: TokenStream, specifiers: &HashMap<String, String>) -> TokenStream {
    let mut filled: Vec<TokenTree> = Vec::new();
    for tree in tokens {
        let span = tree.span();
        let tree = match (filled.last(), tree) {
            (Some(TokenTree::Punct(dollar)), TokenTree::Ident(name))
                if dollar.as_char() == '$' && dollar.span().end() == span.start() =>
            {
                let span = dollar.span().join(span).unwrap_or(span);
                filled.pop();
                let specifier = specifiers.get(&format!("${name}"));
                stand_in(
                    &name,
                    specifier.map_or("", String::as_str),
                    filled.last(),
                    span,
                )
            }
            (_, TokenTree::Group(group)) => {
                let inside = fill_fragments(group.stream(), specifiers);
                group_at(group.delimiter(), inside, span)
            }
            (_, tree) => tree,
        };
        filled.push(tree);
    }
    filled.into_iter().collect()
}

fn stand_in(name: &Ident, specifier: &str, after: Option<&TokenTree>, span: Span) -> TokenTree {
    let name = format!("fragment_{}", name.to_string().trim_start_matches("r#"));
    let name = TokenTree::from(Ident::new(&name, span));
    match specifier {
        "vis" => group_at(
            Delimiter::None,
            TokenTree::from(Ident::new("pub", span)).into(),
            span,
        ),
        "block" => group_at(Delimiter::Brace, TokenStream::new(), span),
        "expr" | "expr_2021" | "literal" => {
            let mut literal = match after.map(ToString::to_string).as_deref() {
                // As in `#[label = $text]`.
                Some("=") => Literal::string(""),
                Some("stack" | "queue") => Literal::u8_unsuffixed(1),
                _ => return group_at(Delimiter::None, name.into(), span),
            };
            literal.set_span(span);
            literal.into()
        }
        _ => name,
    }
}

fn group_at(delimiter: Delimiter, inside: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group.into()
}
