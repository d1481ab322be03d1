//! What a finished search has shown, and the real runs that bear it out.

use std::{collections::HashSet, hash::Hash};

use statechart_runtime::__private::explore::{Mark, with_tally};

use crate::clocks::{Seen, target};
use crate::{Failure, Proof, Step, Time, counterexample::NO_REPLAY, search::Search};

impl<W: Clone + Eq + Hash> Search<'_, W> {
    /// Traces hear the paths, so `cargo statechart coverage` counts their rules.
    pub fn proof(mut self) -> Result<Proof<W>, Failure> {
        let (explorer, mut paths, mut reached) = (self.host.explorer, Vec::new(), HashSet::new());
        let mut rules = Vec::new();
        with_tally(|tally| tally.is_muted = false);
        // The deepest go first, since they reach others on the way.
        for (wanted, ways) in self.targets.iter().rev() {
            for &[node, edge] in ways {
                let script = || self.script(node, self.edges.get_index(edge as usize), None);
                let Some(script) = (!reached.contains(wanted)).then(script).flatten() else {
                    continue;
                };
                let mut path = Vec::new();
                let played = self.host.play(&script, |host, world, time, call| {
                    for (chart, mark) in host.fired() {
                        if reached.insert(target(chart, mark)) && mark == Mark::Call {
                            rules.extend(chart.rules.iter().map(|rule| (chart, rule)));
                        }
                    }
                    host.visit(&mut world.clone(), |seen| {
                        if let Seen::Place(place) = seen {
                            reached.insert(place);
                        }
                    });
                    path.push(Step {
                        time,
                        call,
                        name: explorer.name(call).into(),
                        world: world.clone(),
                    });
                });
                played.map_err(|stop| self.host.failure(stop, &script))?;
                paths.push(path);
            }
        }
        if self.targets.keys().any(|it| !reached.contains(it)) {
            let reason = format!("a replay has gone another way than the search. {NO_REPLAY}");
            return Err(Failure::Inconclusive(reason));
        }
        rules.retain(|(chart, rule)| !reached.contains(&target(chart, Mark::Fire(rule.number))));
        rules.retain(|(_, rule)| !matches!(rule.keyword, "execute" | "run" | "on_load"));
        let states = self.nodes.len();
        let mut text = format!("proved in {states} states: no step panics, faults or fails\n");
        let (always, goals) = (explorer.invariants.iter(), explorer.goals.iter());
        text.extend(always.map(|it| format!("  always: {}\n", it.0)));
        text.extend(goals.map(|it| format!("  can always reach: {}\n", it.0)));
        text += "assuming that all state is in the world and seen by its `Clone` and `Eq`,\nand ";
        text += &match explorer.time {
            _ if explorer.machines.is_empty() => "that no time passes".into(),
            Time::Any => "that only timers depend on time, and fire exactly on time".into(),
            Time::Step(dt) => format!("that machines are updated in turn, in steps of {dt:?}"),
        };
        text.extend(rules.iter().map(|it| format!("\nnever taken: {}", it.1)));
        Ok(Proof {
            states,
            never_taken: rules.iter().map(|it| it.1).collect(),
            paths,
            text,
        })
    }
}
