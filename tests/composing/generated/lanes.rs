//! An inner machine acts while the regions around it select, where children would act afterwards.
//! So the regions of a **fork**, a `parallel` with a host inside, are kept from affecting each
//! other, and each is a **lane** whose part of a call is compared by itself.

use crate::support::charts::chart::Chart;
use crate::support::charts::harness::{Kind, ROOT};
use crate::support::charts::hosts::Hosts;

#[derive(Clone, Copy)]
pub struct Lanes<'a> {
    pub chart: &'a Chart,
    pub hosts: &'a Hosts<'a>,
}

impl Lanes<'_> {
    fn is_fork(self, state: usize) -> bool {
        self.chart.states[state].kind == Kind::Parallel && self.hosts.any_within(state)
    }

    /// The lanes that `state` is in, innermost first.
    fn around(self, state: usize) -> impl Iterator<Item = usize> {
        let ancestry = self.chart.ancestry(state);
        ancestry.filter(move |&it| self.is_fork(self.chart.states[it].parent))
    }

    /// The innermost lane that `state` is in, or else the root.
    pub fn of(self, state: usize) -> usize {
        self.around(state).next().unwrap_or(ROOT)
    }

    pub fn has_fork(self, state: usize) -> bool {
        let mut within = self.chart.within(state).into_iter();
        within.any(|it| self.is_fork(it))
    }

    /// The regions of the fork that `lane` is one of.
    fn siblings(self, lane: usize) -> Vec<usize> {
        self.chart.states[self.chart.states[lane].parent]
            .children
            .clone()
    }

    /// Whether `state` is in the first lane of each fork around it.
    pub fn is_in_first(self, state: usize) -> bool {
        self.around(state)
            .all(|lane| self.siblings(lane)[0] == lane)
    }

    pub fn is_last_lane(self, state: usize) -> bool {
        state != ROOT && self.of(state) == state && self.siblings(state).last() == Some(&state)
    }

    /// A bit for each state that `is_in` accepts.
    pub fn set(self, is_in: impl Fn(usize) -> bool) -> u64 {
        let states = (0..self.chart.states.len()).filter(|&state| is_in(state));
        states.map(|state| 1 << state).sum()
    }
}
