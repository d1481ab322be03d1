//! Which states keep time, and when an update gives it to them.

use super::{Function, Layout, RecordField};
use crate::machine::analysis::reachable_at_start;
use crate::machine::chart::{Chart, RuleId, StateId, Trigger};
use crate::sorted::SortedMap;

pub(crate) struct Timing {
    /// The states with anything that counts time.
    pub states: SortedMap<StateId, TimedState>,
    /// Those that get the time of an update before its visit. An async machine gives it to all before the
    /// update, which leaves only the frame that ages the events of inner machines.
    pub passed_first: Vec<StateId>,
    /// Whether starting can set a timer going, so that an unstarted machine has to be woken.
    pub is_timed_at_start: bool,
}

pub(crate) struct TimedState {
    pub ticks: Vec<Tick>,
    /// The state's `after` and `every` rules with a duration.
    pub timers: Vec<RuleId>,
    pub run: Option<RuleId>,
    pub has_inner: bool,
}

/// Something in a record that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tick {
    Frames,
    Elapsed,
    Every(RuleId),
}

impl Tick {
    pub(super) fn all<'a>(
        chart: &'a Chart,
        layout: &'a Layout,
        state: StateId,
    ) -> impl Iterator<Item = Self> + 'a {
        layout
            .records
            .fields(state)
            .iter()
            .filter_map(|&field| match field {
                RecordField::Frames => Some(Self::Frames),
                RecordField::Elapsed => Some(Self::Elapsed),
                RecordField::Timer(rule)
                    if matches!(chart.rules[rule].trigger, Trigger::Every(_)) =>
                {
                    Some(Self::Every(rule))
                }
                _ => None,
            })
    }

    pub fn is_in_frames(self, chart: &Chart) -> bool {
        match self {
            Self::Every(rule) => chart.rules[rule].time().is_some_and(|time| time.in_frames),
            clock => clock == Self::Frames,
        }
    }
}

impl TimedState {
    pub fn has_deadline(&self) -> bool {
        !self.timers.is_empty() || self.run.is_some() || self.has_inner
    }
}

impl Timing {
    pub(super) fn new(chart: &Chart, layout: &Layout) -> Self {
        let states = chart.states.ids().map(|state| {
            let timers = chart
                .rules_of(state)
                .filter(|(_, rule)| rule.time().is_some_and(|time| !time.in_frames));
            let timed = TimedState {
                ticks: Tick::all(chart, layout, state)
                    .filter(|tick| !tick.is_in_frames(chart))
                    .collect(),
                timers: timers.map(|(id, _)| id).collect(),
                run: chart.run_of(state),
                has_inner: chart.states[state].inner.is_some(),
            };
            (state, timed)
        });
        let states = SortedMap::from_iter(
            states.filter(|(_, it)| it.has_deadline() || !it.ticks.is_empty()),
        );
        let at_start = reachable_at_start(chart);
        Self {
            passed_first: states
                .keys()
                .copied()
                .filter(|&state| !layout.laps || chart.states[state].inner.is_some())
                .filter(|&state| is_passed_first(chart, layout, state))
                .collect(),
            is_timed_at_start: states
                .iter()
                .any(|(&state, timed)| timed.has_deadline() && at_start[state]),
            states,
        }
    }

    /// The function of the innermost state from `state` outward that has a deadline.
    pub fn nearest_deadline(&self, chart: &Chart, state: StateId) -> Option<Function> {
        let has_deadline = |it: &StateId| self.states.get(it).is_some_and(TimedState::has_deadline);
        let nearest = chart.ancestry(state).find(has_deadline);
        nearest.map(Function::DeadlineIn)
    }
}

/// Whether the user's code can run in an update before the visit gives the state its time, which a transition or a
/// panic would then take from it. The clocks of the first region to be visited count before any code anyway.
pub(super) fn is_passed_first(chart: &Chart, layout: &Layout, state: StateId) -> bool {
    let has_inner = chart.states[state].inner.is_some();
    let run = chart.run_of(state);
    let own = chart
        .rules_of(state)
        .filter(|&(id, _)| has_inner || run.is_some_and(|run| id < run));
    let above = chart
        .ancestry(state)
        .skip(1)
        .flat_map(|outer| chart.rules_of(outer));
    let comes_late = Some(&layout.slots[state].start) > layout.visited_slots.first()
        || (has_inner || run.is_some()) && own.chain(above).any(|(_, it)| it.is_updated());
    layout.laps || (chart.header.dt().is_some() || has_inner) && comes_late
}
