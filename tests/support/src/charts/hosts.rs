//! The states of a chart whose children are an inner machine.

use fastrand::Rng;

use super::chart::Chart;
use super::harness::{Kind, ROOT};

pub struct Hosts<'a> {
    chart: &'a Chart,
    states: Vec<usize>,
}

impl<'a> Hosts<'a> {
    /// `share` of every four states that can be hosts, on average.
    pub fn new(chart: &'a Chart, seed: u64, share: u8) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut states = chart.within(ROOT);
        states.retain(|&id| {
            let state = &chart.states[id];
            state.kind == Kind::Plain && !state.children.is_empty() && random.u8(..4) < share
        });
        Self { chart, states }
    }

    pub fn contains(&self, state: usize) -> bool {
        self.states.contains(&state)
    }

    /// Whether `state` or a descendant is a host.
    pub fn any_within(&self, state: usize) -> bool {
        self.states.iter().any(|&it| self.chart.contains(state, it))
    }

    /// The hosts above `state`, innermost first.
    pub fn above(&self, state: usize) -> impl Iterator<Item = usize> {
        let ancestors = self.chart.ancestry(state).skip(1);
        ancestors.filter(|&it| self.contains(it))
    }

    /// The machine that `state` is in, which has the number of its host or of the root.
    pub fn machine_of(&self, state: usize) -> usize {
        self.above(state).next().unwrap_or(ROOT)
    }

    /// Whether `state` is a top-level `final` of its machine, and so can have no rules.
    pub fn is_end(&self, state: usize) -> bool {
        let declared = &self.chart.states[state];
        declared.kind == Kind::Final && declared.parent == self.machine_of(state)
    }
}
