//! Says what has made the states of a search that is past its limit.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use statechart_runtime::__private::explore::with_tally;

use crate::{Call, clocks::Seen, search::Search, timing::update};

const SAMPLE: usize = 1000;
const UNSHOWN: &str = "data outside machines, in a `run` or without `Debug`; or timers' gaps";

impl<W: Clone + Eq + Hash> Search<'_, W> {
    pub fn explain_limit(&mut self, depth: usize) -> String {
        let (states, mut random) = (self.nodes.len() as u32, fastrand::Rng::with_seed(0));
        let nodes = BTreeSet::from_iter((0..SAMPLE).map(|_| random.u32(..states)));
        let sample = Vec::from_iter(nodes.into_iter().map(|node| self.values(node)));
        let mut distinct = BTreeMap::<&str, BTreeSet<&str>>::new();
        for (name, value) in sample.iter().flatten() {
            distinct.entry(name).or_default().insert(value);
        }
        let mut causes = Vec::from_iter(distinct.iter().map(|it| (it.1.len(), *it.0)));
        // The states that look alike differ in something that no report shows.
        let alike = sample.len() + 1 - BTreeSet::from_iter(&sample).len();
        causes.push((alike, UNSHOWN));
        causes.sort_by(|a, b| b.cmp(a));
        let causes = causes.iter().take(3).filter(|cause| cause.0 > 1);
        let causes = String::from_iter(causes.map(|(count, name)| format!("\n{count:>7}  {name}")));
        let (limit, sampled) = (self.host.explorer.max_states, sample.len());
        format!(
            "stopped at the limit of {limit} states. No run of up to {depth} steps goes wrong, but \
             longer ones and `can_always_reach` are unchecked. Raise `max_states`, or bound what has \
             the most values in a sample of {sampled} states:{causes}"
        )
    }

    /// Names with their values, in one node.
    fn values(&mut self, node: u32) -> BTreeMap<String, String> {
        let (mut world, mut values) = (self.world(node), BTreeMap::<_, String>::new());
        let (zone, mut timers, mut bounds) = (self.zone(node), 0, None);
        self.host.visit(&mut world, |seen| match seen {
            Seen::Timer(..) if self.is_timed => {
                timers += 1;
                bounds = Some((zone.bound(timers, 0), zone.bound(0, timers)));
            }
            Seen::Count(state, count) => {
                let value = values.entry(format!("the clocks of `{state}`"));
                *value.or_default() += &format!("{count} {:?};", bounds.take());
            }
            _ => {}
        });
        // A call shows a machine, also one that was not given to `machine`.
        let explorer = self.host.explorer;
        let updates = (0..explorer.machines.len()).map(update);
        with_tally(|tally| tally.reports = Some(Vec::new()));
        for call in updates.chain((0..explorer.actions.len()).map(Call::Action)) {
            let _ = self.host.call(&mut world.clone(), call);
        }
        let reports = with_tally(|tally| tally.reports.take()).flatten();
        for report in reports.iter().flatten() {
            let mut add = |name, value: &str| *values.entry(name).or_default() += value;
            let (machine, deferred) = (report.chart.name, report.deferred.join(","));
            add(format!("the deferred events of `{machine}`"), &deferred);
            let mut open = Vec::from_iter(report.root.iter().chain(&report.covered));
            while let Some(active) = open.pop() {
                add(format!("the states of `{machine}`"), active.state.name);
                for datum in &active.data {
                    let name = format!("`{}` of `{}`", datum.name, active.state.name);
                    add(name, datum.value.as_deref().unwrap_or_default());
                }
                open.extend(&active.children);
            }
        }
        values
    }
}
