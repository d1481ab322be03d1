use statechart_runtime::state_machine;

use super::{Agent, CROWD, Crowd, Mind};
use crate::Run;

state_machine! {
    pub machine Brain(agent: &mut Agent) {
        state Idle {
            enter { agent.plan(); }
            execute { agent.idle(); }
            when agent.is_done() => Wander;
        }
        state Wander {
            enter { agent.plan(); }
            execute { agent.wander(); }
            when agent.is_done() => Forage;
        }
        state Forage {
            enter { agent.plan(); }
            execute { agent.forage(); }
            when agent.is_done() => Chase;
        }
        state Chase {
            enter { agent.plan(); }
            execute { agent.chase(); }
            when agent.is_spent() => Rest;
            when agent.is_done() => Attack;
        }
        state Attack {
            enter { agent.plan(); }
            execute { agent.attack(); }
            when agent.is_spent() => Hide;
            when agent.is_done() => Flee;
        }
        state Flee {
            enter { agent.plan(); }
            execute { agent.flee(); }
            when agent.is_done() => Hide;
        }
        state Hide {
            enter { agent.plan(); }
            execute { agent.hide(); }
            when agent.is_done() => Rest;
        }
        state Rest {
            enter { agent.plan(); }
            execute { agent.rest(); }
            when agent.is_done() => Idle;
        }
    }
}

impl Mind for Brain {
    fn start(agent: &mut Agent, state: usize) -> Self {
        Self::start_in(agent, BrainState::ALL[state]).expect("no state has parameters")
    }

    #[inline(always)]
    fn think(&mut self, agent: &mut Agent) {
        self.update(agent);
    }
}

/// A crowd that `update_each` updates.
pub fn grouped() -> Box<dyn Run> {
    Box::new(Crowd::new(CROWD, by_state))
}

fn by_state(brains: &mut [Brain], agents: &mut [Agent]) {
    Brain::update_each(brains, |index, brain| {
        brain.update(&mut agents[index]);
    });
}
