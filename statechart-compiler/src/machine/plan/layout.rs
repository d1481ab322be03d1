//! What a machine stores, and what lives for one call.

use std::ops::Range;

use proc_macro2::Ident;

use super::records::{RecordField, Records};
use super::trace::{ClockUnit, Clocks};
use crate::machine::chart::{
    Body, Chart, HistoryId, Intrinsic, ROOT, Rule, RuleId, StateId, Trigger,
};
use crate::machine::derives;
use crate::machine::ids::IdVec;
use crate::sorted::SortedSet;

const DEFAULT_QUEUE: usize = 8;

/// The amounts, in nanoseconds, that the runtime's `Nanos` can time.
const SHORT_TIMES: Range<u128> = 1..1 << 60;

pub(crate) struct Layout {
    pub records: Records,
    /// For each state, the slots of the leaves below it.
    pub slots: IdVec<StateId, Range<usize>>,
    /// How many leaves can be active at once.
    pub regions: usize,
    /// How many layers there can be, if any edge pushes or pops.
    pub layers: Option<usize>,
    /// The capacity for raised events, or 0.
    pub raised: usize,
    /// The capacity for deferred events, or 0.
    pub deferred: usize,
    /// The states that have a `done` rule.
    pub hearing_done: SortedSet<StateId>,
    pub has_always: bool,
    /// Whether a state besides the root has `on_error`, so that it matters where an error arose.
    pub catches_below_root: bool,
    /// The timers that fire after the visit, under `#[carry_time]`, in the order written.
    pub carried: Vec<RuleId>,
    /// Whether clocks and timers are stored as 64 bits of nanoseconds.
    pub has_short_time: bool,
    /// With `trace`.
    pub clocks: Option<Clocks>,
    pub layer: SortedSet<LayerField>,
    pub core: SortedSet<CoreField>,
    pub call: SortedSet<CallField>,
}

/// A field of one layer of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LayerField {
    Leaves,
    Holder,
    Memo(StateId, Memo),
    /// Where the layer's own deferred events begin.
    Floor,
    /// The `done`s that wait for the layer to be uncovered.
    PendingDones,
    Clock(ClockUnit),
}

/// What a layer keeps about a state, whether or not that is active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Memo {
    /// For an `in_state!` in the middle of a transition, when the leaves do not tell.
    IsActive,
    Previous,
    Back,
}

/// A field of the machine, in the order of dropping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CoreField {
    Top,
    Covered,
    Root,
    History(HistoryId),
    Deferred,
    /// How long each deferred event keeps.
    Limits,
    /// What `drive` remembers.
    Turns,
    /// Uses the generic parameters that nothing stored does.
    Generics,
    /// Ties the machine to its instance in a trace.
    Tag,
    /// The root's own, where layers come and go.
    Clock(ClockUnit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CallField {
    /// What is left to do after a rule has fired.
    Agenda,
    Error,
    /// The error that is on its way to the `on_error` rules.
    Failure,
    /// The limit of the event that is being offered.
    Keeping,
    Carry,
    /// Where the transition under way came from.
    Trail,
    /// Where an update has ended, if it can go on after a transition.
    Visit,
}

impl Layout {
    pub(super) fn new(chart: &Chart, layers: Option<usize>, is_traced: bool) -> Self {
        let header = &chart.header;
        let records = Records::new(chart);
        let slots = slots(chart);
        let regions = slots[ROOT].len();
        let rules = || chart.rules.iter();
        let capacity = |is_used: bool| usize::from(is_used) * header.queue.unwrap_or(DEFAULT_QUEUE);
        let raised = capacity(chart.codes().any(|code| code.uses(Intrinsic::Raise)));
        let can_defer = header.events.is_some() && !header.has_borrowed_events();
        let deferred = capacity(can_defer && rules().any(|rule| matches!(rule.body, Body::Defer)));
        let dones = rules().filter(|rule| matches!(rule.trigger, Trigger::Done));
        let hearing_done = SortedSet::from_iter(dones.map(|rule| rule.state));
        let has_always = rules().any(|rule| matches!(rule.trigger, Trigger::Always));
        let catches = header.error.is_some() && rules().any(|rule| rule.error_pattern().is_some());
        let has_expiry = deferred > 0 && rules().any(|rule| rule.expiry.is_some());
        let timed = chart
            .rules
            .enumerate()
            .filter(|(_, rule)| rule.time().is_some_and(|time| !time.in_frames));
        let carried = Vec::from_iter(
            timed
                .map(|(id, _)| id)
                .filter(|_| header.carry_time.is_some()),
        );
        let has_inner = chart.states.iter().any(|state| state.inner.is_some());
        let settles = catches || has_always || raised + deferred + hearing_done.len() > 0;

        let mut layer = present([
            (LayerField::Leaves, true),
            (LayerField::Holder, true),
            (LayerField::Floor, layers.is_some() && deferred > 0),
            (
                LayerField::PendingDones,
                layers.is_some() && !hearing_done.is_empty(),
            ),
        ]);
        layer.extend(memos(chart).map(|(state, memo)| LayerField::Memo(state, memo)));

        let mut core = present([
            (CoreField::Top, true),
            (CoreField::Tag, is_traced),
            (CoreField::Covered, layers.is_some()),
            (CoreField::Root, true),
            (CoreField::Deferred, deferred > 0),
            (CoreField::Limits, has_expiry),
            (CoreField::Turns, header.is_async()),
            (CoreField::Generics, !header.generics.params.is_empty()),
        ]);
        core.extend(chart.histories.ids().map(CoreField::History));

        let clocks = is_traced.then(|| Clocks::new(chart, &records));
        for unit in clocks.iter().flat_map(Clocks::units) {
            layer.insert(LayerField::Clock(unit));
            core.extend(layers.map(|_| CoreField::Clock(unit)));
        }

        let is_clock =
            |field: &RecordField| matches!(field, RecordField::Frames | RecordField::Elapsed);
        let is_updated = has_inner
            || rules().any(Rule::is_updated)
            || records.of.values().flat_map(|it| &it.fields).any(is_clock);
        let settles_in_visit = catches
            || settles && has_inner
            || settles && rules().any(|rule| settles_in_visit(rule, &hearing_done));
        let call = present([
            (CallField::Agenda, settles),
            (CallField::Failure, catches),
            (CallField::Keeping, has_expiry),
            (CallField::Carry, !carried.is_empty()),
            (CallField::Error, header.error.is_some()),
            (
                CallField::Trail,
                memos(chart).any(|(_, memo)| memo != Memo::IsActive),
            ),
            (
                CallField::Visit,
                regions > 1 && is_updated || settles_in_visit,
            ),
        ]);

        Self {
            records,
            slots,
            regions,
            layers,
            raised,
            deferred,
            hearing_done,
            has_always,
            catches_below_root: catches
                && rules().any(|rule| rule.error_pattern().is_some() && rule.state != ROOT),
            carried,
            has_short_time: !is_traced && can_shorten_time(chart),
            clocks,
            layer,
            core,
            call,
        }
    }

    /// Whether a call can have more to do after a rule has fired.
    pub fn settles(&self) -> bool {
        self.call.contains(&CallField::Agenda)
    }

    pub fn catches_errors(&self) -> bool {
        self.call.contains(&CallField::Failure)
    }

    pub fn has_expiry(&self) -> bool {
        self.core.contains(&CoreField::Limits)
    }

    pub fn carries(&self, rule: RuleId) -> bool {
        self.carried.binary_search(&rule).is_ok()
    }

    pub fn tracks_visit(&self) -> bool {
        self.call.contains(&CallField::Visit)
    }

    pub fn keeps(&self, state: StateId, memo: Memo) -> bool {
        self.layer.contains(&LayerField::Memo(state, memo))
    }

    /// Whether `state` or a descendant keeps where it was entered from.
    pub fn needs_trail(&self, chart: &Chart, state: StateId) -> bool {
        let first = LayerField::Memo(state, Memo::IsActive);
        let last = LayerField::Memo(chart.states[state].last, Memo::Back);
        let from_first = &self.layer[self.layer.partition_point(|field| *field < first)..];
        from_first
            .iter()
            .take_while(|field| **field <= last)
            .any(|field| !matches!(field, LayerField::Memo(_, Memo::IsActive)))
    }
}

/// Whether the rule can fire in the middle of its state's visit without ending it.
pub(super) fn settles_in_visit(rule: &Rule, hearing_done: &SortedSet<StateId>) -> bool {
    match rule.trigger {
        Trigger::Run => hearing_done.contains(&rule.state),
        Trigger::When | Trigger::After(_) | Trigger::Every(_) => {
            matches!(rule.body, Body::Block(_))
        }
        _ => false,
    }
}

/// Whether no program can tell if the clocks saturate after centuries: only literal timers read them.
fn can_shorten_time(chart: &Chart) -> bool {
    let header = &chart.header;
    let mut times = chart
        .rules
        .iter()
        .filter_map(Rule::time)
        .filter(|time| !time.in_frames);
    let may_compare = &mut |name: &Ident| name != "Clone" && name != "Copy";
    let mut attributes = header.attributes.iter();
    times.all(|time| {
        time.constant()
            .is_some_and(|nanos| SHORT_TIMES.contains(&nanos))
    }) && !chart.codes().any(|code| code.uses(Intrinsic::Elapsed))
        && !attributes.any(|it| derives::filter(&it.meta, false, may_compare).is_some())
        && header.snapshot.is_none()
        && header.carry_time.is_none()
        && !header.is_async()
}

fn present<T: Ord, const N: usize>(fields: [(T, bool); N]) -> SortedSet<T> {
    let kept = fields.into_iter().filter(|(_, is_present)| *is_present);
    kept.map(|(field, _)| field).collect()
}

fn memos(chart: &Chart) -> impl Iterator<Item = (StateId, Memo)> {
    let of_codes = chart.codes().flat_map(|code| {
        let tested = code.tested_states.iter().filter(|_| code.is_transitional);
        let previous = code
            .uses(Intrinsic::Previous)
            .then_some((code.state, Memo::Previous));
        tested.map(|&state| (state, Memo::IsActive)).chain(previous)
    });
    of_codes.chain(chart.back_targets.keys().map(|&state| (state, Memo::Back)))
}

fn slots(chart: &Chart) -> IdVec<StateId, Range<usize>> {
    let mut slots = chart.widths().map(|_, &width| 0..width);
    for (id, state) in chart.states.enumerate() {
        let mut first = slots[id].start;
        for &child in &state.children {
            slots[child] = first..first + slots[child].len();
            if chart.is_parallel(id) {
                first = slots[child].end;
            }
        }
    }
    slots
}
