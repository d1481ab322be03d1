//! What the features `trace`, `log` and `defmt` add to a plan.
//!
//! With `trace` a machine has two plans over one layout. One reports every step. The other reports
//! nothing and keeps its shortcuts, and runs while nothing listens.

use syn::Type;

use super::{Op, RecordField, records::Records};
use crate::Options;
use crate::machine::chart::{Body, Chart, EdgeId, ROOT, RuleId, StateId};
use crate::machine::ids::IdVec;

/// To whom a plan's code reports.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Listeners {
    pub trace: bool,
    pub log: bool,
    pub defmt: bool,
}

/// A step that an [`Op`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Fire(RuleId),
    Take(EdgeId),
    Exit(StateId),
    Enter(StateId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ClockUnit {
    Frames,
    Time,
}

/// The clocks from which a report has the time of states that do not count it themselves.
pub(crate) struct Clocks {
    /// For each state with children, where a clock notes when those were entered. States that can be
    /// active together have different slots.
    pub slots: IdVec<StateId, usize>,
    pub slot_count: usize,
    /// Whether there is a clock for `dt`, beside that for frames.
    counts_time: bool,
}

impl Listeners {
    pub(super) fn of(options: &Options) -> Self {
        Self {
            trace: options.trace,
            log: options.log,
            defmt: options.defmt,
        }
    }

    /// Whether the hooks of statechart-explore are printed.
    pub fn explore(self) -> bool {
        self.trace && cfg!(feature = "explore")
    }

    /// Whether transitions and ignored events go to `log` or `defmt`.
    pub fn want_messages(self) -> bool {
        self.log || self.defmt
    }

    pub(super) fn report(self, step: Step) -> Option<Op> {
        let is_wanted = self.trace || self.want_messages() && matches!(step, Step::Take(_));
        let is_of_root = matches!(step, Step::Enter(ROOT) | Step::Exit(ROOT));
        (is_wanted && !is_of_root).then_some(Op::Report(step))
    }

    /// The first ops of a transition. A `=>` rule has fired only now that nothing can refuse it.
    pub(super) fn begin_transition(self, chart: &Chart, edge: EdgeId) -> Vec<Op> {
        let rule = chart.edges[edge].rule;
        let fire = matches!(chart.rules[rule].body, Body::Arrow { .. }).then_some(Step::Fire(rule));
        fire.into_iter()
            .chain([Step::Take(edge)])
            .filter_map(|step| self.report(step))
            .collect()
    }
}

impl Clocks {
    pub(super) fn new(chart: &Chart, records: &Records) -> Self {
        let mut needed = chart.states.map(|_, _| 0);
        for (id, state) in chart
            .states
            .enumerate()
            .rev()
            .filter(|&(id, _)| !chart.is_leaf(id))
        {
            let below = state.children.iter().map(|&child| needed[child]);
            needed[id] = 1 + if chart.is_parallel(id) {
                below.sum()
            } else {
                below.max().unwrap_or(0)
            };
        }
        let mut slots = chart.states.map(|_, _| 0);
        for (id, state) in chart.states.enumerate() {
            let mut next = slots[id] + 1;
            for &child in &state.children {
                slots[child] = next;
                next += if chart.is_parallel(id) {
                    needed[child]
                } else {
                    0
                };
            }
        }
        let dt = chart
            .header
            .update
            .iter()
            .find(|parameter| Some(&parameter.name) == chart.header.dt());
        let is_timed = chart
            .states
            .ids()
            .any(|state| records.has(state, RecordField::Elapsed))
            || chart
                .rules
                .iter()
                .any(|rule| rule.time().is_some_and(|time| !time.in_frames));
        Self {
            slots,
            slot_count: needed[ROOT],
            counts_time: dt.is_some_and(|dt| is_timed || is_named_duration(&dt.ty)),
        }
    }

    pub(super) fn units(&self) -> impl Iterator<Item = ClockUnit> {
        [ClockUnit::Frames]
            .into_iter()
            .chain(self.counts_time.then_some(ClockUnit::Time))
    }
}

/// The runtime checks that it really is one, and otherwise reports no time.
fn is_named_duration(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_named_duration(&group.elem),
        Type::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == "Duration"),
        _ => false,
    }
}
