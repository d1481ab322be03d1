//! Where each part of a machine is written, for a formatter. It is noted by the parser that the
//! macro uses, while it reads.

#![cfg_attr(not(feature = "extents"), allow(dead_code))]

use proc_macro2::Span;

/// A run of tokens within one pair of brackets. Those that none of its `parts` covers are the
/// language's own words, names and punctuation, which hold no Rust.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    /// The span of the first token. That of a group covers both of its brackets.
    pub first: Span,
    /// The span of the last token, which for an item is its `;` or its braces.
    pub last: Span,
    /// In the order written.
    pub parts: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The whole invocation: a machine or a trait.
    Definition,
    /// Braces around items: those of a definition, a state or an inner machine. A stray `;`
    /// between items is no part.
    Items,
    /// A `state`, a `parallel` or a `final`.
    State,
    History,
    Initial,
    Let,
    /// `enter { .. }` and its kin, a view's block, a hook or `async { .. }`.
    Block,
    Rule,
    /// `new`, `update`, `events`, `error`, `view`, `stack` or `queue`, also of an inner machine.
    Declaration,
    InnerMachine,

    /// Parentheses around `Parameter`s, `Argument`s, `Pattern`s or `Mention`s, with commas between.
    List,
    /// The braces of `events { .. }`, around `Event`s or `Arm`s, with commas between.
    Events,
    Parameter,
    /// An argument, which holds its `Attribute`s and its `Expression`.
    Argument,
    /// An event, which holds its `Attribute`s and its `Variant`.
    Event,
    /// `PATTERN if CONDITION => EXPRESSION`, of an inner machine's events.
    Arm,
    /// What follows `after`, `every` or `defer .. for`. A computed one has an `Expression`, which
    /// is inside its parentheses.
    Time,
    /// What follows `=>` or `initial`: words such as `push` and `in`, `Mention`s, and a `List` of them.
    Target,
    /// A state's path, and the `List` of its arguments.
    Mention,

    /// `#[..]`, or one doc comment.
    Attribute,
    Visibility,
    /// Generic parameters, with their angle brackets.
    Generics,
    WhereClause,
    /// A type, or the path of a machine's trait.
    Type,
    /// A variant of an enum.
    Variant,
    Pattern,
    /// What follows `if` or `when`. It may be a `let` chain.
    Condition,
    Expression,
    /// Braces around Rust statements.
    Statements,
}

/// The extents of what stands between the braces of a `state_machine!`, or its mistakes of syntax.
/// A part under a `#[cfg]` is there as written. The Rust in blocks and expressions is not checked.
#[cfg(feature = "extents")]
pub fn read(tokens: proc_macro2::TokenStream) -> Result<Node, Vec<syn::Error>> {
    crate::input::check_nesting(tokens.clone()).map_err(|error| vec![error])?;
    let (mut configuration, mut errors) = Default::default();
    let mut cursor = super::Cursor::new(tokens, Span::call_site());
    let mut parser = super::Parser::new(&mut configuration, &mut errors);
    cursor.part(Kind::Definition, |cursor| parser.definition(cursor));
    match cursor.into_last_note() {
        Some(node) if errors.is_empty() => Ok(node),
        _ => Err(errors.into_errors()),
    }
}
