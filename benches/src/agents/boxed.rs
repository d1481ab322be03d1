//! The state pattern. The states hold no data, so their boxes never allocate.

use super::{Agent, Mind};

pub trait State {
    fn enter(&mut self, agent: &mut Agent);

    fn update(&mut self, agent: &mut Agent) -> Option<Box<dyn State>>;
}

macro_rules! states {
    ($($state:ident: $act:ident $(, $condition:ident => $next:ident)+;)*) => {
        $(
            struct $state;

            impl State for $state {
                fn enter(&mut self, agent: &mut Agent) {
                    agent.plan();
                }

                fn update(&mut self, agent: &mut Agent) -> Option<Box<dyn State>> {
                    agent.$act();
                    $(if agent.$condition() {
                        return Some(Box::new($next));
                    })+
                    None
                }
            }
        )*

        const ALL: &[fn() -> Box<dyn State>] = &[$(|| Box::new($state)),*];
    };
}

states! {
    Idle: idle, is_done => Wander;
    Wander: wander, is_done => Forage;
    Forage: forage, is_done => Chase;
    Chase: chase, is_spent => Rest, is_done => Attack;
    Attack: attack, is_spent => Hide, is_done => Flee;
    Flee: flee, is_done => Hide;
    Hide: hide, is_done => Rest;
    Rest: rest, is_done => Idle;
}

impl Mind for Box<dyn State> {
    fn start(agent: &mut Agent, state: usize) -> Self {
        let mut state = ALL[state]();
        state.enter(agent);
        state
    }

    #[inline(always)]
    fn think(&mut self, agent: &mut Agent) {
        if let Some(next) = self.update(agent) {
            *self = next;
            self.enter(agent);
        }
    }
}
