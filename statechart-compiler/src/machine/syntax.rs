//! A machine as it was written. Users' Rust stays tokens, with its spans.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Attribute, Generics, LitStr, Pat, Type, Variant, Visibility};

use crate::literal::DurationLiteral;

pub(crate) struct Machine {
    pub header: Header,
    pub root: State,
    /// The words of whatever the parser had to skip, which may have been declarations.
    pub skipped: BTreeSet<String>,
}

/// The signature and the declarations: all that is not part of the tree of states.
pub(crate) struct Header {
    /// Those for the machine's struct.
    pub attributes: Vec<Attribute>,
    /// The contents of `#[states(..)]`.
    pub state_attributes: Vec<syn::Meta>,
    pub snapshot: Option<Span>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub context: Vec<Parameter>,
    pub new: Option<Vec<Parameter>>,
    pub update: Vec<Parameter>,
    pub events: Option<Events>,
    pub error: Option<Type>,
    pub views: Vec<View>,
    pub stack: Option<usize>,
    pub queue: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub ty: Type,
}

pub(crate) enum Events {
    Declared {
        /// Of the word `events`.
        keyword: Span,
        attributes: Vec<Attribute>,
        lifetimes: Vec<syn::Lifetime>,
        variants: Vec<Variant>,
    },
    Existing(Box<Type>),
}

pub(crate) struct View {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
}

/// The attributes of a state, a rule or a block.
#[derive(Clone, Default)]
pub(crate) struct Attributes {
    pub docs: Vec<Attribute>,
    pub label: Option<LitStr>,
    pub overlay: Option<Span>,
    /// `allow` and its kin, which are passed on to the user's code within.
    pub lints: Vec<Attribute>,
    /// Earlier names of a state, from `#[serde(alias = "..")]`.
    pub aliases: Vec<LitStr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StateKind {
    State,
    Parallel,
    Final,
}

pub(crate) struct State {
    pub attributes: Attributes,
    pub kind: StateKind,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
    pub items: Vec<Item>,
}

pub(crate) enum Item {
    State(State),
    History(History),
    Initial { keyword: Ident, target: Destination },
    Let { datum: Box<Parameter>, value: Rust },
    Block(Block),
    Rule(Rule),
}

pub(crate) struct History {
    pub attributes: Attributes,
    pub name: Ident,
    pub deep: bool,
    pub default: Option<Destination>,
}

/// `enter { .. }` and its kin, a view's block, or a hook of the machine.
pub(crate) struct Block {
    pub attributes: Attributes,
    pub name: Ident,
    /// The patterns after a hook's name.
    pub bindings: Vec<Pat>,
    pub body: Rust,
}

/// An expression, or the statements of a block without its braces.
#[derive(Clone)]
pub(crate) struct Rust {
    pub tokens: TokenStream,
    pub span: Span,
}

pub(crate) struct Rule {
    pub attributes: Attributes,
    pub keyword: Ident,
    /// What stands between the keyword and the guard. A `when` has its condition as its guard.
    pub trigger_tokens: TokenStream,
    pub trigger: Trigger,
    pub guard: Option<Rust>,
    pub body: Body,
}

pub(crate) enum Trigger {
    /// Also of `defer`. `None` if the pattern did not parse.
    On(Option<Box<Pat>>),
    When,
    After(Time<Rust>),
    Every(Time<Rust>),
    Always,
    Done,
}

pub(crate) struct Time<C> {
    pub in_frames: bool,
    pub amount: Amount<C>,
}

pub(crate) enum Amount<C> {
    Frames(u32),
    Duration(DurationLiteral),
    Computed(C),
}

pub(crate) enum Body {
    Arrow {
        target: Target,
        action: Option<Rust>,
    },
    Block(Rust),
    Defer,
}

pub(crate) struct Target {
    pub span: Span,
    pub kind: TargetKind,
}

pub(crate) enum TargetKind {
    To {
        destination: Destination,
        reenter: bool,
    },
    Push(Destination),
    ClearTo(Destination),
    Pop,
    Back,
    /// An error has been reported.
    Broken,
}

/// `(A, B(1)) in Parent(2)`
pub(crate) struct Destination {
    pub span: Span,
    pub mentions: Vec<Mention>,
}

pub(crate) struct Mention {
    pub name: Ident,
    pub arguments: Option<Vec<Rust>>,
    /// Named after `in`, to be given its arguments.
    pub is_ancestor: bool,
}
