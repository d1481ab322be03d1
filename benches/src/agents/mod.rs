//! Agents in eight states, updated once a frame: one alone, or a crowd.

mod agent;
pub mod boxed;
pub mod hand_written;
pub mod statechart;

use std::hint::black_box;

use fastrand::Rng;

use crate::{Run, digest};
use agent::Agent;

pub const CROWD: usize = 100_000;

const STATES: usize = 8;

/// The state machine of an agent.
pub trait Mind: Sized + 'static {
    /// Enters the state with this index.
    fn start(agent: &mut Agent, state: usize) -> Self;

    fn think(&mut self, agent: &mut Agent);
}

/// The harness with no machine in it.
impl Mind for () {
    fn start(_: &mut Agent, _: usize) {}

    fn think(&mut self, _: &mut Agent) {}
}

struct Alone<M> {
    mind: M,
    agent: Agent,
}

pub fn alone<M: Mind>() -> Box<dyn Run> {
    let mut agent = Agent::new(1);
    let mind = M::start(&mut agent, 0);
    Box::new(Alone { mind, agent })
}

impl<M: Mind> Run for Alone<M> {
    fn advance(&mut self, steps: usize) {
        for _ in 0..steps {
            self.mind.think(&mut self.agent);
            // The rest of a frame: without it the compiler would merge the updates.
            black_box(&mut *self);
        }
    }

    fn outcome(&self) -> u64 {
        digest(self.agent.bits())
    }

    fn machine_size(&self) -> usize {
        size_of::<M>()
    }
}

struct Crowd<M> {
    minds: Vec<M>,
    agents: Vec<Agent>,
    frame: fn(&mut [M], &mut [Agent]),
}

impl<M: Mind> Crowd<M> {
    fn new(size: usize, frame: fn(&mut [M], &mut [Agent])) -> Self {
        let mut rng = Rng::with_seed(3);
        let mut agents: Vec<Agent> = (0..size).map(|_| Agent::new(rng.u32(..))).collect();
        let start = |agent: &mut Agent| M::start(agent, rng.usize(..STATES));
        let minds = agents.iter_mut().map(start).collect();
        Self {
            minds,
            agents,
            frame,
        }
    }
}

/// A crowd that a plain loop updates.
pub fn crowd<M: Mind>() -> Box<dyn Run> {
    Box::new(Crowd::new(CROWD, in_turn::<M>))
}

fn in_turn<M: Mind>(minds: &mut [M], agents: &mut [Agent]) {
    for (mind, agent) in minds.iter_mut().zip(agents) {
        mind.think(agent);
    }
}

impl<M> Run for Crowd<M> {
    fn advance(&mut self, steps: usize) {
        for _ in 0..steps {
            (self.frame)(&mut self.minds, &mut self.agents);
        }
    }

    fn outcome(&self) -> u64 {
        digest(self.agents.iter().flat_map(Agent::bits))
    }

    fn machine_size(&self) -> usize {
        size_of::<M>()
    }
}

#[cfg(test)]
mod tests {
    use super::hand_written::State;
    use super::*;

    #[test]
    fn the_crowd_stays_mixed() {
        let mut crowd = Crowd::new(2000, in_turn::<State>);
        for _ in 0..5 {
            crowd.advance(200);
            let mut counts = [0; STATES];
            for &state in &crowd.minds {
                counts[state as usize] += 1;
            }
            assert!(counts.iter().all(|n| (150..350).contains(n)), "{counts:?}");
        }
    }
}
