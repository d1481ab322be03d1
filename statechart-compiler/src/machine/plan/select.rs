//! Selecting a rule. Events, `always`, `done` and an update's rules are all lists of [`Try`]s.

use super::{Column, Function, Layout, Listeners, Move, Op, Router, columns};
use crate::machine::chart::{Body, Chart, EdgeId, Rule, RuleId, StateId, Trigger};
use crate::sorted::SortedSet;

/// What a state's rules are tried for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Occasion {
    Event(Column),
    Always,
    Done,
    Error,
    Load,
    Changed,
    Update,
}

/// What can be selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Rule(RuleId),
    /// The inner machine of this state.
    Inner(StateId),
}

/// One rule in a list. The first whose gate opens fires.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Try {
    pub gate: Gate,
    /// Run if the gate opens, before the reaction.
    pub if_open: Vec<Op>,
    pub if_shut: Vec<Op>,
    pub reaction: Reaction,
    /// Run if the rule fires and takes no transition. For a `run`, if it ends.
    pub if_stayed: Vec<Op>,
}

/// What is asked before a rule fires, in this order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Gate {
    /// Whether an earlier rule of the state can hold, which skips this one.
    pub follows_holding: bool,
    /// The rule whose pattern and guard must pass, unless they are sure to.
    pub test: Option<RuleId>,
    /// In place of a test, a function that takes the event and acts at once. It asks the rest itself.
    pub acts: Option<Function>,
    /// If all of these are active, the rule holds. Empty for one that cannot.
    pub holds_while: Vec<StateId>,
    /// The rule, if it can hold.
    pub holding_rule: Option<RuleId>,
    pub cost: Option<Cost>,
    /// `None` if the guard cannot fail, or a failure is as good as false.
    pub on_failure: Option<OnFailure>,
}

/// What follows when a rule's guard fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum OnFailure {
    /// No later rule takes the event or the error.
    EndChoice,
    /// The error is offered before the next rule is tried. A visit has a step of its own for that.
    OfferError,
}

impl OnFailure {
    pub fn of(chart: &Chart, rule: RuleId) -> Option<Self> {
        let rule = &chart.rules[rule];
        chart.header.error.as_ref()?;
        rule.guard
            .as_ref()
            .filter(|guard| guard.can_fail || guard.has_macro)?;
        match rule.trigger {
            Trigger::On(_) | Trigger::OnError(_) => Some(Self::EndChoice),
            Trigger::Always | Trigger::Done => chart.catches_errors().then_some(Self::OfferError),
            _ => None,
        }
    }
}

/// How a rule counts against the steps that one call may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cost {
    Step,
    /// A step after which the `always` rules are tried again.
    AlwaysStep,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reaction {
    Move(Move),
    /// Runs the rule's block, and takes the edge that it chooses, if any.
    Block {
        rule: RuleId,
        gotos: Vec<(EdgeId, Move)>,
    },
    Defer(RuleId),
    /// An inner machine has handled the event in the gate.
    Handled,
}

impl Subject {
    pub fn rule(self) -> Option<RuleId> {
        match self {
            Self::Rule(rule) => Some(rule),
            Self::Inner(_) => None,
        }
    }

    pub fn state(self, chart: &Chart) -> StateId {
        match self {
            Self::Rule(rule) => chart.rules[rule].state,
            Self::Inner(state) => state,
        }
    }

    pub fn edges(self, chart: &Chart) -> &[EdgeId] {
        self.rule().map_or(&[], |rule| chart.rules[rule].edges())
    }
}

impl Occasion {
    /// Whether the rule needs its test here, or `None` if it is not tried at all.
    pub fn needs_test(self, rule: &Rule) -> Option<bool> {
        let is_guarded = rule.guard.is_some();
        match (self, &rule.trigger) {
            (Self::Event(column), Trigger::On(pattern)) => {
                columns::needs_test(pattern, column).map(|needs_test| needs_test || is_guarded)
            }
            (Self::Always, Trigger::Always) | (Self::Done, Trigger::Done) => Some(is_guarded),
            (Self::Load, Trigger::OnLoad) | (Self::Changed, Trigger::OnChanged) => Some(false),
            (Self::Error, Trigger::OnError(pattern)) => {
                Some(is_guarded || !pattern.must_match(None))
            }
            (Self::Update, _) if rule.is_updated() => Some(is_guarded),
            _ => None,
        }
    }
}

impl Gate {
    pub(super) fn of(chart: &Chart, id: RuleId, is_tested: bool) -> Self {
        let rule = &chart.rules[id];
        Self {
            follows_holding: false,
            on_failure: OnFailure::of(chart, id),
            test: (is_tested && !rule.binds()).then_some(id),
            acts: rule.binds().then_some(Function::Attempt(id)),
            holds_while: chart.holds_while(id).unwrap_or_default(),
            holding_rule: chart.holds_while(id).map(|_| id),
            cost: match rule.trigger {
                Trigger::Always => Some(Cost::AlwaysStep),
                Trigger::Done => Some(Cost::Step),
                _ => None,
            },
        }
    }

    /// Whether it asks nothing but a pattern and a guard that cannot fail.
    pub fn is_plain(&self) -> bool {
        Self {
            test: None,
            ..self.clone()
        }
        .is_sure()
    }

    /// Whether it opens without a question.
    pub fn is_sure(&self) -> bool {
        *self == Self::default()
    }
}

/// The rules of `state` for an occasion, each with its gate. For an event, none follows a sure one.
pub(super) fn gates(chart: &Chart, state: StateId, occasion: Occasion) -> Vec<(Subject, Gate)> {
    let mut gates = Vec::new();
    if let (Occasion::Event(column), Some(inner)) = (occasion, &chart.states[state].inner)
        && (inner.takes_all_events()
            || inner
                .arms()
                .iter()
                .any(|arm| columns::needs_test(&arm.pattern, column).is_some()))
    {
        gates.push((
            Subject::Inner(state),
            Gate {
                acts: Some(Function::OfferInner(state)),
                ..Gate::default()
            },
        ));
    }
    let mut can_hold = false;
    for (id, rule) in chart.rules_of(state) {
        let Some(is_tested) = occasion.needs_test(rule) else {
            continue;
        };
        let gate = Gate {
            follows_holding: can_hold && matches!(rule.trigger, Trigger::When | Trigger::Always),
            ..Gate::of(chart, id, is_tested)
        };
        can_hold |= !gate.holds_while.is_empty();
        let is_last = gate.is_sure() && occasion != Occasion::Update;
        gates.push((Subject::Rule(id), gate));
        if is_last {
            break;
        }
    }
    gates
}

/// Whether no rule can be tried after these.
pub(super) fn ends_selection(gates: &[(Subject, Gate)]) -> bool {
    gates.last().is_some_and(|(_, gate)| gate.is_sure())
}

/// The [`gates`] of a leaf and then of its ancestors, for an event.
pub(super) fn inherited_gates(
    chart: &Chart,
    leaf: StateId,
    column: Column,
) -> Vec<(Subject, Gate)> {
    let mut all = Vec::new();
    for state in chart.ancestry(leaf) {
        all.extend(gates(chart, state, Occasion::Event(column)));
        if ends_selection(&all) {
            break;
        }
    }
    all
}

/// The leaves that defer, with no question, every event that can be in the queue. There are none where an offer to
/// such a leaf could be noticed, or where a save or an inner machine can put other events there.
pub(super) fn leaves_deferring_all(
    chart: &Chart,
    layout: &Layout,
    listeners: Listeners,
    columns: &[Column],
) -> SortedSet<StateId> {
    let is_noticed = listeners.trace || layout.has_always || layout.has_expiry;
    let has_strangers =
        chart.header.snapshot.is_some() || chart.states.iter().any(|it| it.inner.is_some());
    let is_simple = layout.regions == 1 && layout.layers.is_none() && !chart.header.is_async();
    if layout.deferred == 0 || is_noticed || has_strangers || !is_simple {
        return SortedSet::default();
    }
    let defers = |rule: &Rule| matches!(rule.body, Body::Defer);
    let deferrable = Vec::from_iter(columns.iter().filter(|&&column| {
        let matches = |rule| Occasion::Event(column).needs_test(rule).is_some();
        chart.rules.iter().any(|it| defers(it) && matches(it))
    }));
    let defers_all = |&leaf: &StateId| {
        deferrable.iter().all(|&&column| {
            matches!(&inherited_gates(chart, leaf, column)[..],
                [(Subject::Rule(rule), gate)] if gate.is_sure() && defers(&chart.rules[*rule]))
        })
    };
    chart.leaves().filter(defers_all).collect()
}

/// Whether all leaves together try at most `limit` rules for all events.
pub(super) fn tries_fit(chart: &Chart, columns: &[Column], limit: usize) -> bool {
    let mut count = 0;
    chart.leaves().all(|leaf| {
        // The column for overlapping paths has shared handlers.
        let each = columns
            .iter()
            .filter(|column| column.is_some() || columns.len() == 1)
            .map(|&column| inherited_gates(chart, leaf, column).len());
        count += each.sum::<usize>();
        count <= limit
    })
}

impl Router<'_> {
    pub fn tries(self, state: StateId, occasion: Occasion) -> Vec<Try> {
        let gates = gates(self.chart, state, occasion).into_iter();
        gates
            .map(|(subject, gate)| self.attempt(subject, gate, None))
            .collect()
    }

    /// `leaf` is the active leaf, where it is known.
    pub fn attempt(self, subject: Subject, gate: Gate, leaf: Option<StateId>) -> Try {
        let reaction = match subject {
            Subject::Rule(rule) => self.reaction(rule, leaf),
            Subject::Inner(_) => Reaction::Handled,
        };
        Try {
            gate,
            if_open: Vec::new(),
            if_shut: Vec::new(),
            reaction,
            if_stayed: Vec::new(),
        }
    }

    fn reaction(self, rule: RuleId, leaf: Option<StateId>) -> Reaction {
        match &self.chart.rules[rule].body {
            Body::Arrow { edge, .. } if self.chart.rules[rule].is_part_of_drive() => {
                Reaction::Block {
                    rule,
                    gotos: vec![(*edge, self.route(*edge, leaf))],
                }
            }
            Body::Arrow { edge, .. } => Reaction::Move(self.route(*edge, leaf)),
            Body::Block(block) => Reaction::Block {
                rule,
                gotos: block
                    .gotos
                    .iter()
                    .map(|&edge| (edge, self.route(edge, leaf)))
                    .collect(),
            },
            Body::Defer => Reaction::Defer(rule),
        }
    }
}
