//! A machine as it was written. Users' Rust stays tokens, with its spans.

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Attribute, Generics, LitStr, Pat, Path, Type, Variant, Visibility};

use crate::literal::DurationLiteral;
use crate::sorted::SortedSet;

/// What one `state_machine!` holds.
pub(crate) enum Definition {
    Machine(Box<Machine>),
    /// A trait of machines. Its lints are among its attributes.
    Trait(Box<Header>),
}

pub(crate) struct Machine {
    pub header: Header,
    pub root: State,
    /// The words of whatever the parser had to skip, which may have been declarations.
    pub skipped: SortedSet<String>,
    /// Each word that begins a block, or nothing that the parser knows.
    pub other_words: Vec<(Ident, Braces)>,
}

/// What holds an item.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Braces {
    Machine,
    State,
    InnerMachine,
}

/// The signature and the declarations: all that is not part of the tree of states.
pub(crate) struct Header {
    /// The attributes for the machine's struct.
    pub attributes: Vec<Attribute>,
    /// The contents of `#[states(..)]`.
    pub state_attributes: Vec<syn::Meta>,
    pub snapshot: Option<Span>,
    pub can_send: Option<Span>,
    pub carry_time: Option<Span>,
    pub visibility: Visibility,
    /// The `async` of `async machine`.
    pub asyncness: Option<Span>,
    pub name: Ident,
    pub generics: Generics,
    pub context: Vec<Parameter>,
    /// The trait after the context, as in `machine Melee(me: &mut Body): Style`.
    pub implements: Option<Path>,
    pub new: Option<Vec<Parameter>>,
    /// The parameters of `update`. With `clock` that is just a `dt`, which the caller does not give.
    pub update: Vec<Parameter>,
    /// The name after `clock`.
    pub clock: Option<Ident>,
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
        /// The span of the word `events`.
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
    pub scope: Option<Span>,
    /// Each `#[derive(..)]` of a state, for its data struct.
    pub derives: Vec<Attribute>,
    /// `allow` and its kin, which are passed on to the user's code within.
    pub lints: Vec<Attribute>,
    /// A timer's name in saves, from `#[serde(rename = "..")]`.
    pub rename: Option<LitStr>,
    /// Earlier names in saves, from `#[serde(alias = "..")]`.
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
    Initial {
        keyword: Ident,
        target: Destination,
    },
    Let {
        datum: Box<Parameter>,
        value: Rust,
    },
    Block(Block),
    /// `async { .. }`, which is not the block of a view named `r#async`.
    Async(Block),
    Rule(Box<Rule>),
    Inner(Box<InnerMachine>),
}

/// `machine name: Type(context) { new(..); update(..); events; view draw(..); }`
pub(crate) struct InnerMachine {
    pub attributes: Attributes,
    pub keyword: Ident,
    pub name: Ident,
    pub ty: Type,
    pub context: Vec<Rust>,
    pub new: Option<InnerCall>,
    pub update: Option<InnerCall>,
    pub events: Option<InnerEvents>,
    pub views: Vec<InnerCall>,
}

/// The arguments that one of an inner machine's methods takes after the context.
pub(crate) struct InnerCall {
    /// `new`, `update` or the view's name.
    pub name: Ident,
    pub arguments: Vec<Rust>,
}

pub(crate) struct InnerEvents {
    pub keyword: Ident,
    /// `None` for `events;`, which offers each event as it is.
    pub arms: Option<Vec<EventArm>>,
}

/// `Hit(d) if *d > 0 => SwingEvent::Cut(*d)`
pub(crate) struct EventArm {
    pub pattern: Pat,
    pub guard: Option<Guard>,
    pub event: Rust,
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
    pub guard: Option<Guard>,
    pub body: Body,
}

/// What follows `if` or `when`.
pub(crate) struct Guard {
    pub whole: Rust,
    /// The operands of the `&&`s of a `let` chain. Empty for a guard without a `let`.
    pub chain: Vec<Clause>,
}

/// `let PATTERN = VALUE`, or without a pattern a `bool`.
pub(crate) struct Clause {
    pub pattern: Option<Pat>,
    pub value: Rust,
}

pub(crate) enum Trigger {
    /// The trigger of an `on` or a `defer`. `None` if the pattern did not parse.
    On(Option<Box<Pat>>),
    /// `None` if the pattern did not parse.
    OnError(Option<Box<Pat>>),
    OnChanged,
    /// `await [PATTERN =] FUTURE`
    Await {
        pattern: Option<Box<Pat>>,
        future: Rust,
    },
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
    /// A `defer`, with the time after its `for`.
    Defer(Option<Time<Rust>>),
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

/// `Idle`, or `Phase2::Idle` for a state in a scope.
pub(crate) struct StatePath {
    /// The segments before the name.
    pub scopes: Vec<Ident>,
    pub name: Ident,
}

pub(crate) struct Mention {
    pub path: StatePath,
    pub arguments: Option<Vec<Rust>>,
    /// Named after `in`, to be given its arguments.
    pub is_ancestor: bool,
}
