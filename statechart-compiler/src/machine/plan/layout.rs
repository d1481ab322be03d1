//! What a machine stores, and what lives for one call.

use std::ops::Range;

use super::Op;
use super::records::{RecordField, Records};
use super::time::is_passed_first;
use super::trace::{ClockUnit, Clocks};
use crate::Options;
use crate::machine::chart::{Body, Chart, HistoryId, Intrinsic, ROOT, Rule, StateId, Trigger};
use crate::machine::ids::IdVec;
use crate::sorted::SortedSet;

const DEFAULT_QUEUE: usize = 8;

pub(crate) struct Layout {
    pub records: Records,
    /// For each state, the slots of the leaves below it.
    pub slots: IdVec<StateId, Range<usize>>,
    /// How many leaves can be active at once.
    pub regions: usize,
    /// The slots that an update has anything to do in.
    pub visited_slots: SortedSet<usize>,
    /// How many layers there can be, if any edge pushes or pops.
    pub layers: Option<usize>,
    /// The capacity for raised events, or 0.
    pub raised: usize,
    /// The capacity for deferred events, or 0.
    pub deferred: usize,
    /// With one more for an event from a stream, if this machine may be async or inside one that is.
    pub deferred_slots: usize,
    /// Whether a deferred event can expire.
    pub has_expiry: bool,
    /// The states that have a `done` rule.
    pub hearing_done: SortedSet<StateId>,
    pub has_always: bool,
    /// Whether it matters to the `on_error` rules that a state whose code has failed is exited.
    pub notes_exits: bool,
    /// The states whose `enter` has its error offered even if it is not the first, since an unguarded `always` follows.
    pub offered_entries: SortedSet<StateId>,
    /// Whether its `dt` has to be a `Duration`.
    pub is_timed: bool,
    /// Whether anything in it counts time or frames, so that an update needs its `Piece`.
    pub takes_piece: bool,
    pub carries_time: bool,
    /// The states whose `run` or inner machine can be left with time that it has held back to cut.
    pub owing: Vec<StateId>,
    /// Whether it reads a clock between its steps.
    pub laps: bool,
    /// The clocks that the feature `trace` adds.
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
    /// The states whose `on_changed` is yet to fire.
    Changes,
    /// When the layer was uncovered, by the clock of an async machine.
    Onset,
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
    /// The states of the top layer whose `done` is yet to be tried.
    Dones,
    /// Whether a load has left `on_load` blocks to run, or anything for an inner machine to do.
    IsLoaded,
    /// The states whose inner machines have kept the last event.
    Keepers,
    /// Under `#[carry_time]`, the time that an outer machine's update has given and this one is yet to cut.
    Owed,
    /// The last instant of a machine with `clock`.
    Reading,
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
    /// Whether the guard that has just been tried has failed.
    GuardFailed,
    /// Whether the machine is an inner one that may be covered, so that its `on_changed` waits.
    HoldsChanges,
    /// Where the transition under way came from.
    Trail,
    /// Where an update has ended, if it can go on after a transition.
    Visit,
}

impl Layout {
    pub(super) fn new(chart: &Chart, layers: Option<usize>, options: &Options) -> Self {
        let header = &chart.header;
        let is_traced = options.trace;
        let records = Records::new(chart, options.r#async);
        let slots = slots(chart);
        let regions = slots[ROOT].len();
        let rules = || chart.rules.iter();
        let capacity = |is_used: bool| usize::from(is_used) * header.queue.unwrap_or(DEFAULT_QUEUE);
        let raised = capacity(chart.codes().any(|code| code.uses(Intrinsic::Raise)));
        let can_defer = header.events.is_some() && !header.has_borrowed_events();
        let may_take_over = chart
            .inner_machines()
            .any(|(_, inner)| inner.takes_all_events());
        let defers = rules().any(|rule| matches!(rule.body, Body::Defer));
        let deferred = capacity(can_defer && (defers || may_take_over && header.queue.is_some()));
        let dones = rules().filter(|rule| matches!(rule.trigger, Trigger::Done));
        let hearing_done = SortedSet::from_iter(dones.map(|rule| rule.state));
        let has_always = rules().any(|rule| matches!(rule.trigger, Trigger::Always));
        let catches = chart.catches_errors();
        let has_expiry =
            deferred > 0 && (may_take_over || rules().any(|rule| rule.expiry.is_some()));
        let has_inner = chart.inner_machines().next().is_some();
        let laps = header.is_async() && header.dt().is_some();
        let carries_time =
            header.carry_time.is_some() && header.dt().is_some() && !header.is_async();
        let is_saved = options.serde && header.snapshot.is_some();
        let has_on_changed = is_saved && chart.states.ids().any(|it| chart.has_on_changed(it));
        let has_on_load = rules().any(|rule| matches!(rule.trigger, Trigger::OnLoad));
        let settles = catches
            || has_on_changed
            || has_always
            || has_inner
            || laps
            || raised + deferred + hearing_done.len() > 0;
        let fields = || records.of.values().flat_map(|record| &record.fields);
        let mut times = rules().filter_map(|rule| rule.time().or(rule.expiry.as_ref()));
        let is_timed = header.keeps_deadlines()
            || times.any(|time| !time.in_frames)
            || fields().any(|it| *it == RecordField::Elapsed);
        let counts =
            |field: &RecordField| !matches!(field, RecordField::Data | RecordField::Holder(_));
        let takes_piece = is_timed || is_traced || has_expiry || fields().any(counts);

        let mut layer = present([
            (LayerField::Leaves, true),
            (LayerField::Holder, true),
            (LayerField::Changes, has_on_changed),
            (LayerField::Floor, layers.is_some() && deferred > 0),
            (
                LayerField::PendingDones,
                layers.is_some() && !hearing_done.is_empty(),
            ),
            (
                LayerField::Onset,
                layers.is_some() && options.r#async && header.dt().is_some(),
            ),
        ]);
        layer.extend(memos(chart).map(|(state, memo)| LayerField::Memo(state, memo)));

        let mut core = present([
            (CoreField::Top, true),
            (CoreField::Tag, is_traced),
            (CoreField::Covered, layers.is_some()),
            (CoreField::Root, true),
            (CoreField::IsLoaded, is_saved && (has_on_load || has_inner)),
            (CoreField::Deferred, deferred > 0),
            (CoreField::Dones, !hearing_done.is_empty()),
            (
                CoreField::Keepers,
                chart
                    .inner_machines()
                    .any(|(_, inner)| inner.takes_events()),
            ),
            (CoreField::Owed, carries_time),
            (CoreField::Reading, header.clock_parameter().is_some()),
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
        let visited = chart.states.enumerate().filter(|&(id, state)| {
            state.inner.is_some()
                || chart.rules_of(id).any(|(_, rule)| rule.is_updated())
                || records.fields(id).iter().any(is_clock)
        });
        let visited_slots = SortedSet::from_iter(visited.map(|(id, _)| slots[id].start));
        let settles_in_visit =
            catches || has_inner || settles && rules().any(|rule| settles_in_visit(chart, rule));
        let call = present([
            (CallField::Agenda, settles),
            (CallField::Failure, catches),
            (CallField::HoldsChanges, has_on_changed && layers.is_some()),
            (
                CallField::GuardFailed,
                chart
                    .rules
                    .ids()
                    .any(|rule| super::OnFailure::of(chart, rule).is_some()),
            ),
            (CallField::Error, header.error.is_some()),
            (
                CallField::Trail,
                memos(chart).any(|(_, memo)| memo != Memo::IsActive),
            ),
            (
                CallField::Visit,
                visited_slots.len() > 1 || settles_in_visit,
            ),
        ]);

        let offered_entries = if catches {
            offered_entries(chart)
        } else {
            SortedSet::new()
        };
        let notes_exits = !offered_entries.is_empty()
            || catches && rules().any(|rule| rule.error_pattern().is_some() && rule.state != ROOT);
        let mut layout = Self {
            owing: Vec::new(),
            offered_entries,
            records,
            slots,
            regions,
            visited_slots,
            layers,
            raised,
            deferred,
            deferred_slots: deferred + usize::from(deferred > 0 && options.r#async),
            has_expiry,
            hearing_done,
            has_always,
            notes_exits,
            is_timed,
            takes_piece,
            carries_time,
            laps,
            clocks,
            layer,
            core,
            call,
        };
        let may_carry =
            |state| chart.states[state].inner.is_some() || chart.run_of(state).is_some();
        let owing = chart.states.ids().filter(|&state| {
            !carries_time && may_carry(state) && is_passed_first(chart, &layout, state)
        });
        layout.owing = owing.collect();
        layout
    }

    /// Whether a call can have more to do after a rule has fired.
    pub fn settles(&self) -> bool {
        self.call.contains(&CallField::Agenda)
    }

    /// Whether running to completion does nothing while the queues of events and `done`s are empty.
    pub fn settles_only_queues(&self) -> bool {
        let has_more = self.has_always || self.catches_errors() || self.has_on_changed();
        self.settles() && !has_more && !self.laps
    }

    pub fn has_on_changed(&self) -> bool {
        self.layer.contains(&LayerField::Changes)
    }

    pub fn has_on_load(&self) -> bool {
        self.core.contains(&CoreField::IsLoaded)
    }

    pub fn catches_errors(&self) -> bool {
        self.call.contains(&CallField::Failure)
    }

    /// What a transition, which may be an inner machine's, is noted by.
    pub fn transition_notes(&self) -> impl Iterator<Item = Op> + use<> {
        let is_followed = self.deferred > 0 || self.core.contains(&CoreField::Turns);
        self.settles()
            .then_some(Op::NoteMove)
            .into_iter()
            .chain(is_followed.then_some(Op::NoteTransition))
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
pub(super) fn settles_in_visit(chart: &Chart, rule: &Rule) -> bool {
    match rule.trigger {
        Trigger::Run => chart.hears_done(rule.state) || chart.is_awaited_region(rule.state),
        Trigger::When | Trigger::After(_) | Trigger::Every(_) => {
            matches!(rule.body, Body::Block(_))
        }
        _ => false,
    }
}

fn offered_entries(chart: &Chart) -> SortedSet<StateId> {
    let unguarded = chart
        .rules
        .iter()
        .filter(|rule| matches!(rule.trigger, Trigger::Always) && rule.guard.is_none());
    let may_fail = |&state: &StateId| {
        chart.states[state]
            .enter
            .as_ref()
            .is_some_and(|enter| enter.can_fail || enter.has_macro)
    };
    unguarded
        .flat_map(|rule| chart.ancestry(rule.state))
        .filter(may_fail)
        .collect()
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
