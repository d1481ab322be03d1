//! The lowering of a chart to plain data. Every decision about generated code is made here.

mod branches;
#[cfg(feature = "async")]
mod calls;
mod can_send;
mod cells;
mod columns;
#[cfg(feature = "async")]
mod drive;
mod function;
mod inner_checks;
mod layout;
mod lifecycle;
mod op;
mod records;
mod route;
mod rows;
#[cfg(feature = "serde")]
pub(crate) mod save;
#[cfg(feature = "serde")]
pub(crate) mod saved_data;
mod select;
#[cfg(test)]
mod tests;
mod time;
mod trace;
mod visit;

use super::analysis::{self, StackDepth};
use super::chart::{Body, Chart, Code, EdgeId, ROOT, RuleId, StateId};
use super::ids::IdVec;
use crate::Options;
use crate::sorted::{SortedMap, SortedSet};
pub(crate) use branches::{Branch, Branches};
pub(crate) use can_send::{Question, Verdict};
pub(crate) use cells::{Cell, Cells, Handler};
pub(crate) use columns::Column;
#[cfg(feature = "async")]
pub(crate) use drive::{Drive, Level, Sorting, Source, Waiting};
pub(crate) use function::{BlockKind, Function, Reach};
pub(crate) use inner_checks::{Fact, InnerChecks};
pub(crate) use layout::{CallField, CoreField, LayerField, Layout, Memo};
pub(crate) use lifecycle::{ExitWalk, Lifecycle, Procedures};
pub(crate) use op::{Announced, Op};
pub(crate) use records::{HolderId, LAYER_HOLDER, ROOT_HOLDER, RecordField};
use route::Router;
pub(crate) use route::{Chain, Move, StackLimit};
pub(crate) use rows::{Choice, Phase, Row, RowWork, Rows, Search, Start};
use select::Occasion;
pub(crate) use select::{Cost, Gate, OnFailure, Reaction, Subject, Try};
pub(crate) use time::{Tick, TimedState, Timing};
pub(crate) use trace::{ClockUnit, Listeners, Step};
pub(crate) use visit::{Visit, VisitStep, Visits};

/// Up to this many, each rule that a leaf tries for an event gets code of its own, with its whole
/// chain in line. Past it, rules share code, so that the build stays quick.
const INLINED_RULES: usize = 1024;

/// Up to this many entries, a table is read by constants, so that its functions can be inlined.
const CONSTANT_ENTRIES: usize = 16;

/// Where no more states than this keep time, asking each is less code than a walk.
const ASKED_TIMED_STATES: usize = 6;

/// Up to this many regions, code for each is smaller than a loop over tables.
const FEW_REGIONS: usize = 4;

/// Up to this many states, `update_each` gets a loop of its own for each.
const SPECIALISED_GROUPS: usize = 64;

/// Past this many states, `update_each` puts several in one group.
const GROUPS: usize = 256;

pub(crate) struct Plan {
    pub listeners: Listeners,
    /// With `trace`, the plan for while nothing listens.
    pub untraced: Option<Box<Plan>>,
    pub layout: Layout,
    pub lifecycle: Lifecycle,
    pub procedures: Procedures,
    pub rules: IdVec<RuleId, RulePlan>,
    pub edges: IdVec<EdgeId, EdgePlan>,
    pub columns: Vec<Column>,
    pub dispatch: Dispatch,
    /// The `done` rules of each state that has any.
    pub dones: SortedMap<StateId, Vec<Try>>,
    /// The `on_error` rules of each state that has any.
    pub catches: SortedMap<StateId, Vec<Try>>,
    /// The `on_load` block and the `on_changed` rule of each state that has one.
    pub loads: SortedMap<StateId, Vec<Try>>,
    pub changes: SortedMap<StateId, Vec<Try>>,
    pub questions: SortedMap<StateId, Vec<Question>>,
    /// The guards and `enter` blocks in which rustc is to refuse a `?` that a macro hides.
    pub unfailing_guards: SortedSet<RuleId>,
    pub unfailing_entries: SortedSet<StateId>,
    pub visits: Visits,
    pub timing: Timing,
    pub api: Api,
    #[cfg(feature = "async")]
    pub drive: Option<Drive>,
    #[cfg(feature = "async")]
    reaches: calls::Reaches,
    #[cfg(feature = "serde")]
    pub save: Option<save::Save>,
    /// Whether the machine is small enough for each transition to name its exits, and to be inlined.
    pub inlines_transitions: bool,
}

/// How an event, or the `always` rules, come to a rule.
pub(crate) enum Dispatch {
    Cells(Cells),
    Branches(Branches),
    Rows(Rows),
}

pub(crate) struct RulePlan {
    /// Whether any try needs [`Function::Test`].
    pub has_test: bool,
    /// Whether its block, or its action and late arguments, need the event by value.
    pub takes_payload: bool,
    pub binding: Option<Binding>,
}

/// What [`Function::Attempt`] does once the condition is true.
pub(crate) struct Binding {
    pub gate: Gate,
    /// What can refuse the rule, and so keep its arguments from being evaluated.
    pub limit: Option<StackLimit>,
    /// The names of the pattern for which it takes the event.
    pub payload: Vec<proc_macro2::Ident>,
}

impl Binding {
    /// The block, or the arguments, that follow the condition at once.
    pub fn codes(chart: &Chart, rule: RuleId) -> Vec<&Code> {
        let mut codes = chart.body_codes(rule);
        let has_action = matches!(
            chart.rules[rule].body,
            Body::Arrow {
                action: Some(_),
                ..
            }
        );
        codes.split_off(has_action.into())
    }
}

/// Where the arguments of an edge are evaluated, by their indexes in [`Chart::edge_arguments`].
pub(crate) struct EdgePlan {
    /// Whether a block chooses the edge, and hands it over with the `early` arguments.
    pub is_chosen: bool,
    /// Before the transition begins.
    pub early: Vec<usize>,
    /// The arguments that are evaluated in [`Function::Act`], after the exits.
    pub late: Vec<usize>,
    pub has_act: bool,
}

/// What the public methods need to know.
pub(crate) struct Api {
    /// Whether `start_in` accepts each state but the root. Empty where it accepts all.
    pub can_start_in: Vec<bool>,
    /// Whether `update` is so little besides its table that it always goes in line, as a `match` would.
    pub inlines_update: bool,
    /// How many groups `update_each` makes.
    pub groups: usize,
    /// The leaves that `update_each` has a loop of its own for.
    pub specialised_groups: Vec<StateId>,

    /// Indexes into the header's views.
    pub views: Vec<usize>,
}

impl Plan {
    pub fn new(chart: &Chart, depth: &StackDepth, options: &Options) -> Self {
        let plan = |listeners| Self::reporting_to(listeners, chart, depth, options);
        Self {
            untraced: (options.trace && !chart.header.is_async())
                .then(|| Box::new(plan(Listeners::default()))),
            ..plan(Listeners::of(options))
        }
    }

    /// Without the feature, an async machine has been refused.
    #[cfg(not(feature = "async"))]
    pub fn reach(&self, _: &Chart, _: Function) -> Reach {
        Reach::default()
    }

    #[cfg(not(feature = "async"))]
    pub fn awaits_in_steps(&self) -> bool {
        false
    }

    /// Whether a table of so many entries is read by constants.
    pub fn reads_by_constant(&self, entries: usize) -> bool {
        self.inlines_transitions && entries <= CONSTANT_ENTRIES
    }

    /// Whether an update visits so many regions one by one, with no loop.
    pub fn names_each_region(&self, regions: usize) -> bool {
        regions <= FEW_REGIONS && !self.awaits_in_steps()
    }

    /// Whether time is kept by asking each of so many states if it is active, with no walk of the tree.
    pub fn asks_each_timed_state(&self, states: usize) -> bool {
        states <= ASKED_TIMED_STATES
    }

    fn reporting_to(
        listeners: Listeners,
        chart: &Chart,
        depth: &StackDepth,
        options: &Options,
    ) -> Self {
        let layout = Layout::new(chart, depth.layers, options);
        let lifecycle = Lifecycle::new(chart, &layout, listeners);
        let columns = columns::columns(chart);
        let edges = chart.edges.map(|edge, _| EdgePlan::new(chart, edge));
        let inlines_transitions =
            chart.edges.len() <= INLINED_RULES && select::tries_fit(chart, &columns, INLINED_RULES);
        let router = Router {
            chart,
            listeners,
            layout: &layout,
            lifecycle: &lifecycle,
            edges: &edges,
            deferring_all: &select::leaves_deferring_all(chart, &layout, listeners, &columns),
            inlines_transitions,
        };
        let by_state = |occasion| {
            let all = chart
                .states
                .ids()
                .map(|state| (state, router.tries(state, occasion)));
            all.filter(|(_, tries)| !tries.is_empty()).collect()
        };
        let may_hide_failure =
            |code: &Option<Code>| code.as_ref().is_some_and(Code::may_hide_failure);
        Self {
            listeners,
            untraced: None,
            procedures: Procedures::new(router),
            rules: chart
                .rules
                .map(|rule, _| RulePlan::new(router, rule, &columns)),
            dispatch: match layout.regions {
                1 => Dispatch::Cells(Cells::new(router, &columns)),
                _ => Branches::new(router, &columns).map_or_else(
                    || Dispatch::Rows(Rows::new(router, &columns)),
                    Dispatch::Branches,
                ),
            },
            dones: by_state(Occasion::Done),
            catches: by_state(Occasion::Error),
            loads: by_state(Occasion::Load),
            changes: by_state(Occasion::Changed),
            questions: can_send::questions(router),
            unfailing_guards: (chart.rules.ids())
                .filter(|&id| {
                    may_hide_failure(&chart.rules[id].guard)
                        && analysis::guard_must_not_fail(chart, id)
                })
                .collect(),
            unfailing_entries: (chart.states.ids())
                .filter(|&id| {
                    may_hide_failure(&chart.states[id].enter)
                        && analysis::enter_must_not_fail(chart, id)
                })
                .collect(),
            visits: Visits::new(router),
            timing: Timing::new(chart, &layout),
            api: Api::new(chart, &layout),
            #[cfg(feature = "async")]
            reaches: calls::Reaches::default(),
            #[cfg(feature = "async")]
            drive: (options.r#async && chart.header.is_async()).then(|| Drive::new(router)),
            #[cfg(feature = "serde")]
            save: (options.serde && chart.header.snapshot.is_some())
                .then(|| save::Save::new(chart, &layout)),
            layout,
            lifecycle,
            edges,
            columns,
            inlines_transitions,
        }
    }
}

impl RulePlan {
    fn new(router: Router, id: RuleId, columns: &[Column]) -> Self {
        let chart = router.chart;
        let rule = &chart.rules[id];
        let is_tested = |occasion: Occasion| occasion.needs_test(rule) == Some(true);
        let is_asked = chart.header.can_send.is_some() && is_tested(Occasion::Event(None));
        if !rule.binds() || rule.is_part_of_drive() {
            let mut occasions = columns
                .iter()
                .map(|&column| Occasion::Event(column))
                .chain([Occasion::Error]);
            return Self {
                has_test: rule.guard.is_some() || is_asked || occasions.any(is_tested),
                takes_payload: analysis::takes_payload(chart, id),
                binding: None,
            };
        }
        // An action runs later. If it needs the event, the arguments see the payload as the guard does.
        let takes_payload = matches!(&rule.body, Body::Arrow { action: Some(action), .. } if !analysis::payload_used(chart, rule, &[action]).is_empty());
        let attempt = router.attempt(Subject::Rule(id), Gate::of(chart, id, true), None);
        let binding = Binding {
            limit: match attempt.reaction {
                Reaction::Move(movement) => movement.limit,
                _ => None,
            },
            gate: attempt.gate,
            payload: if takes_payload {
                Vec::new()
            } else {
                analysis::payload_used(chart, rule, &Binding::codes(chart, id))
            },
        };
        Self {
            // The test of a rule that can hold is never called. It has rustc check that the condition changes nothing.
            has_test: chart.has_read_only_condition(id),
            takes_payload,
            binding: Some(binding),
        }
    }
}

impl EdgePlan {
    fn new(chart: &Chart, edge: EdgeId) -> Self {
        let body = &chart.rules[chart.edges[edge].rule].body;
        let is_chosen = chart.rules[chart.edges[edge].rule].binds()
            || matches!(body, Body::Block(_))
            || chart.rules[chart.edges[edge].rule].is_part_of_drive();
        let arguments = chart.edge_arguments(edge);
        let is_taken = |index: usize| {
            arguments[index]
                .value
                .is_some_and(|value| value.taken_whole().is_some())
        };
        let (early, late): (Vec<_>, Vec<_>) =
            (0..arguments.len()).partition(|&index| is_chosen && !is_taken(index));
        Self {
            is_chosen,
            has_act: !late.is_empty()
                || matches!(
                    body,
                    Body::Arrow {
                        action: Some(_),
                        ..
                    }
                ),
            early,
            late,
        }
    }

    pub fn arguments(&self) -> std::ops::Range<usize> {
        0..self.early.len() + self.late.len()
    }
}

impl Api {
    fn new(chart: &Chart, layout: &Layout) -> Self {
        let has_parameters = chart.states.iter().any(|state| state.has_parameters());
        let starts = chart.state_ids().filter(|_| has_parameters);
        let is_specialised =
            chart.descendants(ROOT).count() <= SPECIALISED_GROUPS && layout.regions == 1;

        Self {
            can_start_in: starts
                .map(|state| analysis::can_start_in(chart, state))
                .collect(),
            inlines_update: chart.state_ids().count() <= CONSTANT_ENTRIES
                && layout.regions == 1
                && !layout.settles()
                && !chart.header.is_async(),
            groups: GROUPS.min(chart.states.len()),
            specialised_groups: chart.leaves().filter(|_| is_specialised).collect(),

            views: analysis::usable_views(&chart.header),
        }
    }
}
