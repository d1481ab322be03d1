use super::{Agent, Mind, STATES};

#[derive(Clone, Copy)]
pub enum State {
    Idle,
    Wander,
    Forage,
    Chase,
    Attack,
    Flee,
    Hide,
    Rest,
}

impl State {
    const ALL: [Self; STATES] = [
        Self::Idle,
        Self::Wander,
        Self::Forage,
        Self::Chase,
        Self::Attack,
        Self::Flee,
        Self::Hide,
        Self::Rest,
    ];

    fn enter(&mut self, state: Self, agent: &mut Agent) {
        *self = state;
        agent.plan();
    }
}

impl Mind for State {
    fn start(agent: &mut Agent, state: usize) -> Self {
        agent.plan();
        Self::ALL[state]
    }

    #[inline(always)]
    fn think(&mut self, agent: &mut Agent) {
        match self {
            Self::Idle => {
                agent.idle();
                if agent.is_done() {
                    self.enter(Self::Wander, agent);
                }
            }
            Self::Wander => {
                agent.wander();
                if agent.is_done() {
                    self.enter(Self::Forage, agent);
                }
            }
            Self::Forage => {
                agent.forage();
                if agent.is_done() {
                    self.enter(Self::Chase, agent);
                }
            }
            Self::Chase => {
                agent.chase();
                if agent.is_spent() {
                    self.enter(Self::Rest, agent);
                } else if agent.is_done() {
                    self.enter(Self::Attack, agent);
                }
            }
            Self::Attack => {
                agent.attack();
                if agent.is_spent() {
                    self.enter(Self::Hide, agent);
                } else if agent.is_done() {
                    self.enter(Self::Flee, agent);
                }
            }
            Self::Flee => {
                agent.flee();
                if agent.is_done() {
                    self.enter(Self::Hide, agent);
                }
            }
            Self::Hide => {
                agent.hide();
                if agent.is_done() {
                    self.enter(Self::Rest, agent);
                }
            }
            Self::Rest => {
                agent.rest();
                if agent.is_done() {
                    self.enter(Self::Idle, agent);
                }
            }
        }
    }
}
