//! One indexed graph of a machine's states and edges, every `goto!` among them. The checks, the
//! plan and the diagrams all read it, so they cannot disagree.
//!
//! A chart is whole even if errors were reported while building it: what could not be resolved is
//! [`Target::Broken`] or left out.

mod bindings;
mod build;
mod code;
mod entry;
mod flow;
mod inner;
mod misuses;
mod patterns;
mod place;
mod queries;
mod rules;
mod scopes;
mod targets;
mod variables;
mod waits;

use proc_macro2::{Ident, Span, TokenStream};
use syn::Pat;
use syn::ext::IdentExt;

use super::conditional::Configuration;
use super::ids::{IdVec, id};
use super::syntax::Braces;
pub(crate) use super::syntax::{Amount, Attributes, Events, Header, Parameter, StateKind, Time};
use crate::sorted::{SortedMap, SortedSet};
pub(crate) use build::{build, build_trait};
pub(crate) use code::{Code, Intrinsic, replace_intrinsics};
pub(crate) use entry::{Entry, Recall};
pub(crate) use inner::{InnerCall, InnerEvents, InnerMachine};
pub(crate) use patterns::{Alternative, EventPattern};
pub(crate) use rules::Clause;

id! {
    /// States are numbered in the order written, so a state's descendants directly follow it.
    StateId
}
id!(HistoryId);
id!(RuleId);
id!(EdgeId);

/// The machine's body.
pub(crate) const ROOT: StateId = StateId(0);

pub(crate) struct Chart {
    pub header: Header,
    /// There is at least one besides the root.
    pub states: IdVec<StateId, State>,
    pub histories: IdVec<HistoryId, History>,
    pub rules: IdVec<RuleId, Rule>,
    pub edges: IdVec<EdgeId, Edge>,
    pub on_transition: Option<Hook>,
    pub on_fault: Option<Hook>,
    /// The variants and constants of an existing event type that patterns begin with, as patterns.
    pub event_paths: Vec<proc_macro2::TokenStream>,
    /// For each state with a `back` edge, where that can lead besides the initial state.
    pub back_targets: SortedMap<StateId, SortedSet<StateId>>,
    /// The words of the input that could not be parsed. That one of them is not declared is no
    /// further error.
    pub skipped: SortedSet<String>,
    /// What `cfg`s have left out.
    pub configuration: Configuration,
    pub references: Vec<Reference>,
    /// Whether code is given the names that it does not use, so that an editor can complete them.
    pub binds_all_names: bool,
}

/// A name that the language gives its meaning, and Rust does not. An editor needs these.
pub(crate) struct Reference {
    pub name: Ident,
    pub among: Among,
    pub node: Option<Node>,
}

/// What a name is one of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    /// The words that begin an item.
    Items(Braces),
    /// `is_qualified` says whether it follows a `::`.
    Events {
        is_qualified: bool,
    },
    Errors {
        is_qualified: bool,
    },
    /// The states and histories that are seen from inside a scope.
    Visible(StateId),
    /// Those that follow the scope's own name and `::`.
    Within(StateId),
}

pub(crate) struct State {
    /// The name as written. The root has the machine's name.
    pub name: Ident,
    /// `Phase2::Idle` within a scope, and without `r#`: what users see, and the key in a save.
    pub path: String,
    /// The name in the enum of states and in that of the data struct, such as `Phase2Idle`.
    pub variant: Ident,
    pub attributes: Attributes,
    pub kind: StateKind,
    /// The root is its own.
    pub parent: StateId,
    pub children: Vec<StateId>,
    /// The state's last descendant, or the state itself.
    pub last: StateId,
    /// Parameters first, then `let`s.
    pub data: Vec<Datum>,
    pub initial: Option<Destination>,
    pub histories: Vec<HistoryId>,
    pub enter: Option<Code>,
    pub exit: Option<Code>,
    pub pause: Option<Code>,
    pub resume: Option<Code>,
    /// By index into [`Header::views`].
    pub views: SortedMap<usize, Code>,
    /// Only a state without children has an inner machine.
    pub inner: Option<InnerMachine>,
    /// In the order written, `execute`, `run` and `async` among them.
    pub rules: Vec<RuleId>,
}

pub(crate) struct Datum {
    pub field: Parameter,
    /// `None` for a parameter.
    pub value: Option<Code>,
}

pub(crate) struct History {
    pub name: Ident,
    /// The name with its scopes, such as `Phase2::Last`.
    pub path: String,
    pub attributes: Attributes,
    pub parent: StateId,
    pub deep: bool,
    pub default: Option<Destination>,
}

pub(crate) struct Hook {
    pub bindings: Vec<Pat>,
    pub body: Code,
}

pub(crate) struct Rule {
    pub state: StateId,
    pub attributes: Attributes,
    pub keyword: Ident,
    /// What the user wrote between the keyword and the guard.
    pub trigger_tokens: TokenStream,
    pub trigger: Trigger,
    /// A `when` has its condition here.
    pub guard: Option<Code>,
    /// The guard again, clause by clause, if it has a `let`. Only this form is Rust in every edition.
    pub chain: Vec<Clause>,
    /// The names that the chain binds, or the pattern of an `await` rule.
    pub bindings: Vec<Ident>,
    /// The time of a `defer .. for`.
    pub expiry: Option<Time<Code>>,
    pub body: Body,
}

pub(crate) enum Trigger {
    Execute,
    Run,
    /// The trigger of an `on` or a `defer`.
    On(EventPattern),
    OnError(EventPattern),
    OnChanged,
    /// An `on_load` block, which is the rule's body.
    OnLoad,
    Await {
        pattern: Option<TokenStream>,
        future: Code,
    },
    /// An `async` block, which is the rule's body.
    Async,
    When,
    After(Time<Code>),
    Every(Time<Code>),
    Always,
    Done,
}

pub(crate) enum Body {
    Arrow {
        edge: EdgeId,
        action: Option<Code>,
    },
    /// A plain block, whose edges are [`Code::gotos`].
    Block(Code),
    Defer,
}

/// A `=>` or a `goto!`.
pub(crate) struct Edge {
    pub source: StateId,
    pub rule: RuleId,
    pub span: Span,
    pub target: Target,
    /// What nearest encloses a `goto!`, if anything.
    #[cfg_attr(not(feature = "diagrams"), allow(dead_code))]
    pub condition: Option<Condition>,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "diagrams"), allow(dead_code))]
pub(crate) enum Condition {
    /// The condition of an `if` or a `while`, or the pattern of a `match` arm with its guard.
    True(TokenStream),
    /// In the `else` of this condition, or of this `let` pattern and its value.
    False(TokenStream),
}

pub(crate) enum Target {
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

pub(crate) struct Destination {
    pub span: Span,
    /// At least one target. Several are in different regions.
    pub nodes: Vec<Node>,
    /// In the order written.
    pub arguments: Vec<Arguments>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    State(StateId),
    History(HistoryId),
}

pub(crate) struct Arguments {
    pub state: StateId,
    pub span: Span,
    pub values: Vec<Code>,
}

/// One parameter of a state that is being entered.
pub(crate) struct Argument<'a> {
    pub state: StateId,
    pub ty: &'a syn::Type,
    /// Missing only after an error.
    pub value: Option<&'a Code>,
}

impl State {
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.data
            .iter()
            .filter(|datum| datum.value.is_none())
            .map(|datum| &datum.field)
    }

    pub fn has_parameters(&self) -> bool {
        self.parameters().next().is_some()
    }
}

impl Rule {
    /// The code that runs while an `await` rule or an `async` block waits.
    pub fn awaited(&self) -> Option<&Code> {
        match (&self.trigger, &self.body) {
            (Trigger::Await { future, .. }, _) => Some(future),
            (Trigger::Async, Body::Block(block)) => Some(block),
            _ => None,
        }
    }

    /// Whether its code is part of `drive`: an `async` block, or a rule that binds a future's result.
    pub fn is_part_of_drive(&self) -> bool {
        matches!(
            self.trigger,
            Trigger::Async
                | Trigger::Await {
                    pattern: Some(_),
                    ..
                }
        )
    }

    pub fn edges(&self) -> &[EdgeId] {
        match &self.body {
            Body::Arrow { edge, .. } => std::slice::from_ref(edge),
            Body::Block(block) => &block.gotos,
            Body::Defer => &[],
        }
    }

    /// Whether it is a `let` chain or an `await` with a pattern. Its block or its target's arguments
    /// then follow at once, as those of a `goto!` do.
    pub fn binds(&self) -> bool {
        !self.chain.is_empty()
            || matches!(
                self.trigger,
                Trigger::Await {
                    pattern: Some(_),
                    ..
                }
            )
    }

    pub fn future(&self) -> Option<&Code> {
        match &self.trigger {
            Trigger::Await { future, .. } => Some(future),
            _ => None,
        }
    }

    pub fn error_pattern(&self) -> Option<&EventPattern> {
        match &self.trigger {
            Trigger::OnError(pattern) => Some(pattern),
            _ => None,
        }
    }

    /// What an event or an error is matched against.
    pub fn any_pattern(&self) -> Option<&EventPattern> {
        self.pattern().or(self.error_pattern())
    }

    /// The pattern of an `on` or a `defer`.
    pub fn pattern(&self) -> Option<&EventPattern> {
        match &self.trigger {
            Trigger::On(pattern) => Some(pattern),
            _ => None,
        }
    }

    pub fn time(&self) -> Option<&Time<Code>> {
        match &self.trigger {
            Trigger::After(time) | Trigger::Every(time) => Some(time),
            _ => None,
        }
    }

    /// The period of an `every (expr)`.
    pub fn computed_period(&self) -> Option<&Code> {
        self.time()?
            .computed()
            .filter(|_| matches!(self.trigger, Trigger::Every(_)))
    }

    /// Whether `update` runs it, so that it sees `update`'s arguments.
    pub fn is_updated(&self) -> bool {
        self.trigger.is_updated()
    }
}

impl Trigger {
    fn is_updated(&self) -> bool {
        matches!(
            self,
            Self::Execute | Self::Run | Self::When | Self::After(_) | Self::Every(_)
        )
    }
}

impl<C> Time<C> {
    pub fn computed(&self) -> Option<&C> {
        match &self.amount {
            Amount::Computed(amount) => Some(amount),
            _ => None,
        }
    }

    /// A written amount, in frames or nanoseconds.
    pub fn constant(&self) -> Option<u128> {
        match self.amount {
            Amount::Frames(frames) => Some(frames.into()),
            Amount::Duration(duration) => Some(duration.nanos.into()),
            Amount::Computed(_) => None,
        }
    }
}

impl Target {
    pub fn destination(&self) -> Option<&Destination> {
        match self {
            Self::To { destination, .. } | Self::Push(destination) | Self::ClearTo(destination) => {
                Some(destination)
            }
            Self::Pop | Self::Back | Self::Broken => None,
        }
    }
}

impl Destination {
    pub fn values(&self) -> impl Iterator<Item = &Code> {
        self.arguments
            .iter()
            .flat_map(|arguments| &arguments.values)
    }
}

impl Parameter {
    /// The parameter's type without the parentheses, visible or not, around it.
    pub fn bare_type(&self) -> &syn::Type {
        let mut ty = &self.ty;
        while let syn::Type::Paren(syn::TypeParen { elem, .. })
        | syn::Type::Group(syn::TypeGroup { elem, .. }) = ty
        {
            ty = elem;
        }
        ty
    }

    pub fn is_exclusive_reference(&self) -> bool {
        matches!(self.bare_type(), syn::Type::Reference(reference) if reference.mutability.is_some())
    }
}

impl Header {
    pub fn is_async(&self) -> bool {
        self.asyncness.is_some()
    }

    /// The argument of `update` that says how much time has passed.
    pub fn dt(&self) -> Option<&Ident> {
        self.update
            .iter()
            .map(|parameter| &parameter.name)
            .find(|name| *name == "dt")
    }

    /// The parameter of the context that `clock` names, if there is one that can be stored.
    pub fn clock_parameter(&self) -> Option<&Parameter> {
        let name = self.clock.as_ref()?.unraw();
        let parameter = self.context.iter().find(|it| it.name.unraw() == name)?;
        (!matches!(
            parameter.bare_type(),
            syn::Type::Reference(_) | syn::Type::ImplTrait(_)
        ))
        .then_some(parameter)
    }

    /// The arguments of `update` that its caller gives.
    pub fn given_to_update(&self) -> &[Parameter] {
        if self.clock.is_some() {
            &[]
        } else {
            &self.update
        }
    }

    /// Whether it needs to know the deadlines of all its inner machines, and has a `dt` that is a `Duration`.
    pub fn keeps_deadlines(&self) -> bool {
        self.clock.is_some() || self.carry_time.is_some() || self.is_async()
    }

    /// The index of the view with that name.
    pub fn view_named(&self, name: &Ident) -> Option<usize> {
        self.views
            .iter()
            .position(|view| view.name.unraw() == name.unraw())
    }

    pub fn event_variants(&self) -> Option<&[syn::Variant]> {
        match &self.events {
            Some(Events::Declared { variants, .. }) => Some(variants),
            _ => None,
        }
    }

    /// The name of a generated item, such as `CleanerState` for the suffix `State`.
    pub fn item_name(&self, suffix: &str) -> Ident {
        let span = self.name.span();
        quote::format_ident!("{}{suffix}", self.name, span = span)
    }
}
