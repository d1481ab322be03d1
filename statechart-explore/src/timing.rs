//! The edges of the search, and the real calls that they stand for.
//!
//! With `Time::Any`, a node is a world and a zone. Actions take no time. A **round** lets any time pass
//! up to the next deadline, and updates one machine. The search runs it by making some timers due and
//! giving a `dt` of zero, and then checks that a real `dt` does the same.

use std::{hash::Hash, time::Duration};

use statechart_runtime::__private::{Nanos, explore::Mark};

use crate::clocks::unsure;
use crate::host::{Move, Stop};
use crate::search::Search;
use crate::zone::{Source, Zone, has};
use crate::{Call, Failure, Time};

const NANOSECOND: Duration = Duration::from_nanos(1);
/// Times are chosen in the largest of these units that serves, since a clock may be coarse.
const UNITS: [i128; 4] = [1_000_000_000, 1_000_000, 1_000, 1];
const UPDATES_AT_ONE_INSTANT: usize = 1000;
const OTHER_TIME: &str = "a step depends on time by more than a machine's timers, or does not give \
                          a machine exactly the `dt` of `Explorer::machine`";

pub fn update(machine: usize) -> Call {
    Call::Update(machine, Duration::ZERO)
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Edge {
    step: Move,
    /// How the other machines get a round's time: an `Update` gets all but its `dt`, a `Pass` at most its own.
    others: Vec<Call>,
    /// If time may pass, the timers that stand still.
    pub still: Option<u64>,
    pub due: u64,
    pub sources: Vec<Source>,
    /// Whether time passes, and nothing else changes.
    is_idle: bool,
}

impl Edge {
    fn new(step: Move) -> Self {
        let rest = Self::default();
        Self { step, ..rest }
    }

    /// Lets `wait` pass in `times`, and gives the real step.
    fn after(&self, wait: i128, times: &mut [i128]) -> Move {
        let running = (0..times.len()).filter(|&index| !has(self.still.unwrap_or(!0), index));
        running.for_each(|index| times[index] -= wait);
        let wait = Duration::from_nanos(wait as u64);
        let real = |&call: &Call| match call {
            Call::Update(machine, less) => Call::Update(machine, wait.saturating_sub(less)),
            Call::Pass(machine, most) => Call::Pass(machine, wait.min(most)),
            action => action,
        };
        let calls = self.others.iter().chain(&self.step.1).map(real);
        (self.still).map_or_else(|| self.step.clone(), |_| (wait, calls.collect()))
    }

    fn times_from(&self, times: &[i128]) -> Vec<i128> {
        Vec::from_iter(self.sources.iter().map(|it| times[it.0] + it.1))
    }
}

impl<W: Clone + Eq + Hash> Search<'_, W> {
    /// The edges that leave every node.
    pub fn fixed_edges(&self) -> Vec<Edge> {
        let explorer = self.host.explorer;
        let actions = (0..explorer.actions.len()).map(Call::Action);
        let mut steps = Vec::from_iter(actions.map(|call| (Duration::ZERO, vec![call])));
        if let Time::Step(dt) = explorer.time {
            let updates = (0..explorer.machines.len()).map(|index| Call::Update(index, dt));
            steps.push((dt, updates.collect()));
        }
        steps.into_iter().map(Edge::new).collect()
    }

    /// Takes an edge from a world of the search, and says where its timers come from among `before`.
    pub fn take(&mut self, world: &mut W, edge: &Edge, before: usize) -> Result<Vec<Source>, Stop> {
        self.make_due(world, edge.due);
        self.host.marks.clear();
        self.host.perform(world, &edge.step.1)?;
        self.tidy(world, before)
    }

    pub fn tidy(&self, world: &mut W, before: usize) -> Result<Vec<Source>, Stop> {
        if self.is_timed {
            return self.host.mark(world, before);
        }
        self.host.visit(world, |_| {});
        Ok(Vec::new())
    }

    fn make_due(&mut self, world: &mut W, due: u64) {
        if due != 0 {
            let set = |index, left, _| if has(due, index) { 1 } else { left };
            self.host.set_timers(world, set);
            for machine in 0..self.host.explorer.machines.len() {
                let _ = self.host.call(world, Call::Pass(machine, NANOSECOND));
            }
        }
    }

    /// A wait that changes nothing is no step: the node that it leads to has more times, and goes on for this one.
    pub fn expand_timed(&mut self, node: u32, actions: &[Edge]) -> Result<(), Failure> {
        if std::mem::replace(&mut self.nodes[node as usize].is_expanded, true) {
            return Ok(());
        }
        let (world, zone) = (self.world(node), self.zone(node).clone());
        let rounds = (self.rounds(&world, &zone)).map_err(|it| self.host.failure(it, &[]))?;
        let fixed = actions.iter().map(|edge| (edge.clone(), zone.clone()));
        for (mut edge, times) in rounds.into_iter().chain(fixed) {
            let followed = self.follow(node, &world, &mut edge, &times);
            let next = followed.map_err(|stop| self.fail(stop, node, &edge))?;
            let to = &self.nodes[next as usize];
            // A node that a longer run has found would make a counterexample longer.
            if edge.is_idle && next != node && (to.is_expanded || to.way[0] == node) {
                return self.expand_timed(next, actions);
            }
        }
        Ok(())
    }

    fn follow(&mut self, node: u32, from: &W, edge: &mut Edge, zone: &Zone) -> Result<u32, Stop> {
        let (mut real, mut searched) = (from.clone(), from.clone());
        let (mut times, mut wait) = (vec![0], edge.still.map_or(0, |_| UNITS[0]));
        self.host.set_timers(&mut real, |index, _, longest| {
            let most = i128::from(longest) - i128::from(!has(edge.due, index));
            wait = wait.min(UNITS.into_iter().find(|&it| it <= most).unwrap_or(1));
            times.push(longest.into());
            longest
        });
        let due = (0..zone.size).filter(|&it| has(edge.due, it));
        due.for_each(|it| times[it] = wait);
        self.host.set_timers(&mut real, |it, _, _| times[it] as u64);
        let (_, calls) = edge.after(wait, &mut times);
        let performed = self.host.perform(&mut real, &calls);
        let real_times = performed.and_then(|()| self.tidy(&mut real, 0));
        edge.sources = self.take(&mut searched, edge, zone.size - 1)?;
        let expected = edge.times_from(&times).into_iter().map(|time| (0, time));
        if real != searched || !real_times.is_ok_and(|times| expected.eq(times)) {
            return Err(unsure(OTHER_TIME));
        }
        let go_on = edge.sources.iter().skip(1).all(|it| it.0 > 0);
        edge.is_idle = edge.still.is_some() && edge.due == 0 && go_on && searched == *from;
        let zone = self.zones.insert_full(zone.image(&edge.sources)).0;
        let edge = self.edges.insert_full(edge.clone()).0;
        self.arrive(searched, [node, edge as u32], zone as u32)
    }

    /// The rounds that leave a node, each with the times at which it ends.
    fn rounds(&mut self, world: &W, zone: &Zone) -> Result<Vec<(Edge, Zone)>, Stop> {
        let machines = &self.host.explorer.machines;
        let still = self.host.set_timers(&mut world.clone(), |_, left, _| left);
        let still = (!self.is_urgent(world.clone())?).then_some(still);
        let mut cases = vec![(0, zone.clone().later(still.unwrap_or(!0)))];
        for index in 1..zone.size {
            for (due, zone) in std::mem::take(&mut cases) {
                let part = |due| Some((due, zone.clone().with_timer(index, has(due, index))?));
                cases.extend([due, due | 1 << index].into_iter().filter_map(part));
            }
        }
        let (was_busy, mut rounds) = (self.busy(world), Vec::new());
        let cannot_wait = |it| was_busy.contains(&it) || machines[it].time_use.has_clock;
        for (due, zone) in cases {
            let mut world = world.clone();
            self.make_due(&mut world, due);
            let busy = self.busy(&world);
            for &first in if busy.is_empty() { &[0][..] } else { &busy } {
                // All get their time before `first` can send to them, and none that is busy runs.
                let others = (0..machines.len()).filter(|&it| it != first);
                let others = others.flat_map(|it| match busy.contains(&it) {
                    false => vec![update(it)],
                    true if cannot_wait(it) => vec![Call::Pass(it, Duration::MAX)],
                    true => vec![Call::Update(it, NANOSECOND), Call::Pass(it, NANOSECOND)],
                });
                let mut edge = Edge::new((Duration::ZERO, vec![update(first)]));
                (edge.others, edge.still, edge.due) = (others.collect(), still, due);
                rounds.push((edge, zone.clone()));
            }
        }
        Ok(rounds)
    }

    /// If there are several machines, those whose update would do anything now.
    fn busy(&mut self, world: &W) -> Vec<usize> {
        let machines = self.host.explorer.machines.len();
        let is_busy = |&machine: &usize| {
            let mut after = world.clone();
            self.host.marks.clear();
            let has_failed = self.host.call(&mut after, update(machine)).is_err();
            has_failed || after != *world || self.host.fired().any(|it| it.1 != Mark::Call)
        };
        Vec::from_iter((0..machines).filter(|_| machines > 1).filter(is_busy))
    }

    /// Whether something is due, so that no time can pass.
    fn is_urgent(&mut self, mut world: W) -> Result<bool, Stop> {
        for updates in 0..UPDATES_AT_ONE_INSTANT {
            let mut machines = 0..self.host.explorer.machines.len();
            let due = machines.find(|&it| self.host.deadline(&mut world, it) == Nanos::ZERO);
            match due.map(|it| self.host.call(&mut world, update(it))) {
                Some(Ok(())) => {}
                end => return Ok(updates > 0 || end.is_some()),
            }
        }
        Err(unsure("a deadline of zero never lets time pass"))
    }

    pub fn fail(&mut self, stop: Stop, node: u32, edge: &Edge) -> Failure {
        let script = self.script(node, Some(edge), None).unwrap_or_default();
        self.host.failure(stop, &script)
    }

    /// The real steps that lead to `node` and then take `last`, with the timers ending up in `end`.
    pub fn script(&self, node: u32, last: Option<&Edge>, end: Option<Zone>) -> Option<Vec<Move>> {
        let (mut edges, mut at) = (Vec::from_iter(last.map(|edge| (node, edge))), node);
        while at != 0 {
            let [parent, edge] = self.nodes[at as usize].way;
            edges.push((parent, &self.edges[edge as usize]));
            at = parent;
        }
        // From the last edge back: the times at which each has to be taken for the others to follow.
        let size = last.map_or(self.zone(node).size, |edge| edge.sources.len());
        let (mut wanted, mut taken) = (end.unwrap_or_else(|| Zone::everything(size)), Vec::new());
        for &(from, edge) in &edges {
            let (zone, still) = (self.zone(from), edge.still.unwrap_or(!0));
            let possible = wanted.preimage(&edge.sources, zone.size, edge.due)?;
            let at = possible.meet(&zone.clone().later(still))?;
            wanted = at.clone().later(!still).meet(zone)?;
            taken.push((edge, at));
        }
        let mut times = Vec::from_iter((0..wanted.size).map(|index| wanted.bound(index, 0)));
        let mut steps = Vec::new();
        while let Some((edge, zone)) = taken.pop() {
            let wait = zone.wait_from(&times, edge.still.unwrap_or(!0), &UNITS[1..])?;
            let is_needed = wait > 0 || !edge.is_idle || taken.is_empty();
            steps.extend(is_needed.then_some(edge.after(wait, &mut times)));
            zone.includes(&Zone::point(&times)).then_some(())?;
            times = edge.times_from(&times);
        }
        Some(steps)
    }
}
