//! One update's visit of each state: its clocks, and its blocks and rules in the order written.

use super::layout::settles_in_visit;
use super::lifecycle::become_done;
use super::select::{Gate, Occasion, Subject, gates};
use super::time::{self, Tick};
use super::{Function, Layout, Op, Reaction, RecordField, Router, Try};
use crate::machine::chart::{Chart, RuleId, StateId, Trigger};
use crate::sorted::SortedMap;

/// The visit of each state in which `update` has anything to do.
pub(crate) struct Visits(pub SortedMap<StateId, Visit>);

pub(crate) struct Visit {
    /// These count before the ancestors are visited, so that none of their code can keep the time from them.
    pub time_ticks: Vec<Tick>,
    pub frame_ticks: Vec<Tick>,
    /// The `after` rules in one unit whose text is not known to be in the order of their deadlines.
    pub sorted_timers: Vec<Vec<(RuleId, Try)>>,
    pub steps: Vec<VisitStep>,
    /// What follows the try of a sorted timer.
    pub after_sorted_timer: Vec<Op>,
}

#[derive(Debug)]
pub(crate) enum VisitStep {
    Try(Try),
    Op(Op),
    /// Tries an `after` or an `every`, if it is due.
    Timer(RuleId, Try),
    /// Tries the rule at `position` of a list in [`Visit::sorted_timers`], after those due earlier.
    SortedTimer {
        list: usize,
        position: usize,
    },
}

impl Visits {
    pub(super) fn new(router: Router) -> Self {
        let visits = router
            .chart
            .states
            .ids()
            .map(|state| (state, Visit::new(router, state)));
        Self(
            visits
                .filter(|(_, visit)| {
                    visit.time_ticks.len() + visit.frame_ticks.len() + visit.steps.len() > 0
                })
                .collect(),
        )
    }

    /// The innermost state from `from` outward that has a visit, among those which are visited with
    /// the leaf in `slot`. An ancestor of several regions goes with its first.
    pub fn nearest(
        &self,
        chart: &Chart,
        layout: &Layout,
        from: StateId,
        slot: usize,
    ) -> Option<StateId> {
        let mut in_slot = chart
            .ancestry(from)
            .take_while(|&state| layout.slots[state].start == slot);
        in_slot.find(|state| self.0.contains_key(state))
    }
}

impl Visit {
    fn new(router: Router, state: StateId) -> Self {
        let Router { chart, layout, .. } = router;
        let is_passed_first = time::is_passed_first(chart, layout, state);
        let (frame_ticks, time_ticks) = Tick::all(chart, layout, state)
            .filter(|tick| tick.is_in_frames(chart) || !is_passed_first)
            .partition(|tick| tick.is_in_frames(chart));
        // Frames and durations cannot be compared, so between those the text decides.
        let unsorted = Vec::from_iter(
            [true, false]
                .into_iter()
                .filter_map(|in_frames| unsorted_afters(chart, state, in_frames)),
        );
        let mut visit = Self {
            time_ticks,
            frame_ticks,
            sorted_timers: unsorted.iter().map(|_| Vec::new()).collect(),
            steps: Vec::new(),
            after_sorted_timer: Vec::new(),
        };
        let settle = Vec::from_iter(
            [Op::Call(Function::Settle), Op::LeaveIfEnded(state)]
                .into_iter()
                .filter(|_| layout.settles()),
        );
        let catch = [Op::Call(Function::Catch), Op::LeaveIfEnded(state)];
        let catch = catch.into_iter().filter(|_| layout.catches_errors());
        visit.after_sorted_timer.extend(catch.clone());
        let catch = || catch.clone().map(VisitStep::Op);
        // A wait counts none of the time that blocks have taken before it begins.
        let lap = || {
            layout
                .laps
                .then_some(VisitStep::Op(Op::Call(Function::Lap)))
        };
        let rules = gates(chart, state, Occasion::Update)
            .into_iter()
            .filter_map(|(subject, gate)| Some((subject.rule()?, gate)));
        for (rule, gate) in rules {
            let attempt = attempt(router, rule, gate);
            let can_fail = can_fail_and_stay(&attempt);
            visit
                .steps
                .extend(lap().filter(|_| matches!(chart.rules[rule].trigger, Trigger::Run)));
            visit.steps.push(
                match unsorted.iter().position(|rules| rules.contains(&rule)) {
                    Some(list) => {
                        let position = visit.sorted_timers[list].len();
                        visit.sorted_timers[list].push((rule, attempt));
                        VisitStep::SortedTimer { list, position }
                    }
                    None if chart.rules[rule].time().is_some() => VisitStep::Timer(rule, attempt),
                    None => VisitStep::Try(attempt),
                },
            );
            let is_sorted = unsorted.iter().any(|rules| rules.contains(&rule));
            visit
                .steps
                .extend(catch().filter(|_| can_fail && !is_sorted));
        }
        if chart.states[state].inner.is_some() {
            visit.steps.extend(lap());
            visit
                .steps
                .push(VisitStep::Op(Op::UpdateInner(state, settle.clone())));
            visit.steps.extend(catch());
        }
        visit
    }
}

fn attempt(router: Router, id: RuleId, gate: Gate) -> Try {
    let Router { chart, layout, .. } = router;
    let rule = &chart.rules[id];
    let mut attempt = router.attempt(Subject::Rule(id), gate, None);
    if matches!(rule.trigger, Trigger::After(_))
        && layout.records.has(rule.state, RecordField::Timer(id))
    {
        attempt.if_open.push(Op::MarkFired(id));
        attempt.if_shut.push(Op::MarkRefused(id));
    }
    attempt
        .if_stayed
        .extend(rule.computed_period().map(|_| Op::RenewPeriod(id)));
    if layout.settles() && settles_in_visit(chart, rule) {
        attempt.if_stayed.extend(match rule.trigger {
            Trigger::Run if chart.is_awaited_region(rule.state) => [
                vec![Op::MarkEnded(rule.state)],
                become_done(chart, layout, rule.state),
            ]
            .concat(),
            Trigger::Run => vec![Op::QueueDone(rule.state)],
            _ => Vec::new(),
        });
        attempt
            .if_stayed
            .extend([Op::Call(Function::Settle), Op::LeaveIfEnded(rule.state)]);
    }
    attempt
}

/// Whether the user's code can run in a try after which the visit goes on.
fn can_fail_and_stay(attempt: &Try) -> bool {
    let is_transition =
        matches!(&attempt.reaction, Reaction::Move(movement) if movement.limit.is_none());
    !is_transition || attempt.gate.test.is_some() || attempt.gate.acts.is_some()
}

fn unsorted_afters(chart: &Chart, state: StateId, in_frames: bool) -> Option<Vec<RuleId>> {
    let afters = chart
        .rules_of(state)
        .filter_map(|(id, rule)| match &rule.trigger {
            Trigger::After(time) if time.in_frames == in_frames => Some((id, time.constant())),
            _ => None,
        });
    let (rules, deadlines): (Vec<_>, Vec<_>) = afters.unzip();
    let is_sorted =
        rules.len() < 2 || deadlines.iter().all(Option::is_some) && deadlines.is_sorted();
    (!is_sorted).then_some(rules)
}
