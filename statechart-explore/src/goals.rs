//! `can_always_reach`: works back from each goal, to the worlds and times from which it can be reached.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::{Failure, search::Search, zone::Zone};

impl<W: Clone + Eq + Hash> Search<'_, W> {
    pub fn check_goals(&mut self) -> Result<(), Failure> {
        self.arrivals.sort_unstable();
        for (index, (name, _)) in self.host.explorer.goals.iter().enumerate() {
            let doubt = format!("cannot tell whether {name} stays reachable; use `Time::Step`");
            let doubt = || Failure::Inconclusive(doubt.clone());
            if let Some((node, zone)) = self.dead_end(index).map_err(|()| doubt())? {
                let script = self.script(node, None, Some(zone)).ok_or_else(doubt)?;
                let played = self.host.play(&script, |_, _, _, _| {});
                let mut world = played.map_err(|stop| self.host.failure(stop, &script))?;
                if self.tidy(&mut world, 0).is_err() || world != self.world(node) {
                    return Err(doubt());
                }
                let what = format!("broken: {name} can never be reached again");
                return Err(self.host.counterexample(&script, what));
            }
        }
        Ok(())
    }

    /// The first node from which the goal cannot be reached, and some times at which that is so.
    fn dead_end(&self, goal: usize) -> Result<Option<(u32, Zone)>, ()> {
        let (mut is_alive, mut open) = (vec![false; self.nodes.len()], VecDeque::new());
        for &node in &self.goals[goal] {
            is_alive[node as usize] = true;
            open.push_back((node, self.zone(node).clone()));
        }
        // For a node that is alive at some of its times, the others.
        let mut rests = HashMap::<u32, Vec<Zone>>::new();
        let (mut is_exact, mut budget) = (true, self.host.explorer.max_states);
        while let Some((node, times)) = open.pop_front() {
            let arrivals = &self.arrivals[self.arrivals.partition_point(|it| it.0 < node)..];
            for &(_, [from, edge]) in arrivals.iter().take_while(|it| it.0 == node) {
                let (edge, zone) = (&self.edges[edge as usize], self.zone(from));
                let taken = || times.preimage(&edge.sources, zone.size, edge.due);
                let Some(mut alive) = (!is_alive[from as usize]).then(taken).flatten() else {
                    continue;
                };
                match edge.still {
                    Some(still) if alive.waits_exactly(still) => alive = alive.later(!still),
                    still => is_exact &= still.is_none(),
                }
                let old = rests.remove(&from).unwrap_or_else(|| vec![zone.clone()]);
                let is_met = |part: &Zone| part.clone().meet(&alive).is_some();
                let (met, mut rest): (Vec<_>, Vec<_>) = old.into_iter().partition(is_met);
                rest.extend(met.iter().flat_map(|part| part.clone().minus(&alive)));
                if rest.is_empty() {
                    is_alive[from as usize] = true;
                    open.push_front((from, zone.clone()));
                } else {
                    rests.insert(from, rest);
                    open.extend((!met.is_empty()).then_some((from, alive)));
                    budget = budget.checked_sub(met.len()).ok_or(())?;
                }
            }
        }
        let dead = (0..).zip(is_alive).find(|it| !it.1).map(|it| it.0);
        let zone = |node| rests.get(&node).map_or(self.zone(node), |rest| &rest[0]);
        let found = dead.map(|node| (node, zone(node).clone()));
        (is_exact || dead.is_none()).then_some(found).ok_or(())
    }
}
