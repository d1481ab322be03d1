//! One indexed graph of a machine's states and edges, every `goto!` among them. The checks, the
//! plan and the diagrams all read it, so they cannot disagree.
//!
//! A chart is whole even if errors were reported while building it: what could not be resolved is
//! [`Target::Broken`] or left out.

mod build;
mod code;
mod entry;
mod flow;
mod inner;
mod patterns;
mod place;
mod rules;
mod scopes;
mod targets;
mod variables;
mod waits;

use proc_macro2::{Ident, Span, TokenStream};
use syn::Pat;
use syn::ext::IdentExt;

use super::conditional::{Configuration, Part};
use super::ids::{self, Id, IdVec, id};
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
}

pub(crate) struct State {
    /// As written. The root has the machine's name.
    pub name: Ident,
    /// `Phase2::Idle` within a scope, and without `r#`: what users see, and the key in a save.
    pub path: String,
    /// In the enum of states, and in the name of its data struct: `Phase2Idle`.
    pub variant: Ident,
    pub attributes: Attributes,
    pub kind: StateKind,
    /// The root is its own.
    pub parent: StateId,
    pub children: Vec<StateId>,
    /// Its last descendant, or itself.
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
    /// Only a state without children has one.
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
    /// As that of a state.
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
    pub limit: Option<Time<Code>>,
    pub body: Body,
}

pub(crate) enum Trigger {
    Execute,
    Run,
    /// Also of `defer`.
    On(EventPattern),
    OnError(EventPattern),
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
    /// Its edges are [`Code::gotos`].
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
    /// Not empty. Several are in different regions.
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

impl Chart {
    /// Without the root.
    pub fn state_ids(&self) -> impl DoubleEndedIterator<Item = StateId> + Clone + use<> {
        self.descendants(ROOT)
    }

    pub fn leaves(&self) -> impl Iterator<Item = StateId> {
        self.state_ids().filter(|&state| self.is_leaf(state))
    }

    pub fn is_leaf(&self, state: StateId) -> bool {
        self.states[state].children.is_empty()
    }

    pub fn is_parallel(&self, state: StateId) -> bool {
        self.states[state].kind == StateKind::Parallel
    }

    pub fn is_top_level_final(&self, state: StateId) -> bool {
        self.states[state].kind == StateKind::Final && self.states[state].parent == ROOT
    }

    /// Whether `inner` is `outer` or below it.
    pub fn contains(&self, outer: StateId, inner: StateId) -> bool {
        outer <= inner && inner <= self.states[outer].last
    }

    pub fn descendants(
        &self,
        state: StateId,
    ) -> impl DoubleEndedIterator<Item = StateId> + Clone + use<> {
        ids::range(state.index() + 1..self.states[state].last.index() + 1)
    }

    /// `state` and its ancestors, innermost first, the root last.
    pub fn ancestry(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&s| (s != ROOT).then(|| self.states[s].parent))
    }

    /// The state that a node is, or for a history the one that it is in.
    pub fn anchor(&self, node: Node) -> StateId {
        match node {
            Node::State(state) => state,
            Node::History(history) => self.histories[history].parent,
        }
    }

    /// Whether `node` is below `state`. A history counts as a child of its parent.
    pub fn is_below(&self, node: Node, state: StateId) -> bool {
        node != Node::State(state) && self.contains(state, self.anchor(node))
    }

    /// For each state, how many leaves below it can be active at once.
    pub fn widths(&self) -> IdVec<StateId, usize> {
        let mut widths = self.states.map(|_, _| 1);
        for (id, state) in self.states.enumerate().rev() {
            let children = state.children.iter().map(|&child| widths[child]);
            widths[id] = if self.is_parallel(id) {
                children.sum()
            } else {
                children.max().unwrap_or(0)
            }
            .max(1);
        }
        widths
    }

    /// Whether `state` is a `parallel` with several regions.
    pub fn is_forked(&self, state: StateId) -> bool {
        self.is_parallel(state) && self.states[state].children.len() > 1
    }

    pub fn node_name(&self, node: Node) -> &Ident {
        match node {
            Node::State(state) => &self.states[state].name,
            Node::History(history) => &self.histories[history].name,
        }
    }

    pub fn rules_of(&self, state: StateId) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.states[state]
            .rules
            .iter()
            .map(|&rule| (rule, &self.rules[rule]))
    }

    pub fn edges_of(&self, state: StateId) -> impl Iterator<Item = EdgeId> {
        self.rules_of(state)
            .flat_map(|(_, rule)| rule.edges().iter().copied())
    }

    /// The states that must all be active for the rule to hold, if it is one that can.
    pub fn holds_while(&self, rule: RuleId) -> Option<Vec<StateId>> {
        let Rule {
            state,
            trigger: Trigger::When | Trigger::Always,
            body: Body::Arrow { edge, .. },
            ..
        } = self.rules[rule]
        else {
            return None;
        };
        let Target::To {
            destination,
            reenter: false,
        } = &self.edges[edge].target
        else {
            return None;
        };
        let descendant = |&node: &Node| match node {
            Node::State(target) if self.is_below(node, state) => Some(target),
            _ => None,
        };
        destination.nodes.iter().map(descendant).collect()
    }

    /// What runs when a rule fires: its block, or its action and its target's arguments.
    pub fn body_codes(&self, rule: RuleId) -> Vec<&Code> {
        match &self.rules[rule].body {
            Body::Arrow { edge, action } => {
                let destination = self.edges[*edge].target.destination();
                action
                    .iter()
                    .chain(destination.into_iter().flat_map(Destination::values))
                    .collect()
            }
            Body::Block(block) => vec![block],
            Body::Defer => Vec::new(),
        }
    }

    /// Each parameter of each state that `destination` gives arguments to.
    pub fn argument_list<'a>(&'a self, destination: Option<&'a Destination>) -> Vec<Argument<'a>> {
        let mut list = Vec::new();
        for given in destination.into_iter().flat_map(|it| &it.arguments) {
            let parameters = self.states[given.state].parameters().enumerate();
            list.extend(parameters.map(|(index, parameter)| Argument {
                state: given.state,
                ty: &parameter.ty,
                value: given.values.get(index),
            }));
        }
        list
    }

    pub fn edge_arguments(&self, edge: EdgeId) -> Vec<Argument<'_>> {
        self.argument_list(self.edges[edge].target.destination())
    }

    /// The end of a message about a missing declaration, if a `cfg` has left it out.
    pub fn why_undeclared(&self, keyword: &str) -> Option<String> {
        self.configuration.why_removed(Part::Declaration, keyword)
    }

    /// The end of a message about the lack of `dt`, or `None` if there is one or may have been.
    pub fn remedy_for_missing_dt(&self, otherwise: &str) -> Option<String> {
        if self.header.dt().is_some() || self.skipped.contains("dt") {
            return None;
        }
        let removed = self.configuration.why_removed(Part::Datum, "dt");
        Some(removed.unwrap_or_else(|| format!("declare `update(dt: Duration);`{otherwise}")))
    }

    /// Every piece of the user's Rust. A guard is there whole, and not as its clauses.
    pub fn codes(&self) -> impl Iterator<Item = &Code> {
        let of_states = self.states.iter().flat_map(|state| {
            let blocks = [&state.enter, &state.exit, &state.pause, &state.resume];
            let values = state.data.iter().map(|datum| &datum.value);
            let initial = state.initial.iter().flat_map(Destination::values);
            blocks
                .into_iter()
                .chain(values)
                .flatten()
                .chain(state.views.values())
                .chain(initial)
                .chain(state.inner.iter().flat_map(InnerMachine::codes))
        });
        let of_rules = self.rules.iter().flat_map(|rule| {
            let body = match &rule.body {
                Body::Arrow { action, .. } => action.as_ref(),
                Body::Block(block) => Some(block),
                Body::Defer => None,
            };
            rule.guard
                .iter()
                .chain(body)
                .chain(rule.time().and_then(Time::computed))
                .chain(rule.limit.as_ref().and_then(Time::computed))
                .chain(rule.future())
        });
        let destinations = self
            .edges
            .iter()
            .filter_map(|edge| edge.target.destination());
        let defaults = self
            .histories
            .iter()
            .filter_map(|history| history.default.as_ref());
        let hooks = [&self.on_transition, &self.on_fault].into_iter().flatten();
        of_states
            .chain(of_rules)
            .chain(destinations.chain(defaults).flat_map(Destination::values))
            .chain(hooks.map(|hook| &hook.body))
    }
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
    pub fn is_in_line(&self) -> bool {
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

    /// That of an `on` or a `defer`.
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

    /// Whether `update` runs it, so that it sees `update`'s arguments.
    pub fn is_updated(&self) -> bool {
        matches!(
            self.trigger,
            Trigger::Execute | Trigger::Run | Trigger::When | Trigger::After(_) | Trigger::Every(_)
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

    /// In frames or nanoseconds.
    pub fn constant(&self) -> Option<u128> {
        match self.amount {
            Amount::Frames(frames) => Some(frames.into()),
            Amount::Duration(duration) => Some(duration.nanos),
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

    /// Its index among the views.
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
