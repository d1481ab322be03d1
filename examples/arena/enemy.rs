//! What all enemies do. They differ only in their `Style` of fighting.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::body::{Blow, Body};
use crate::patrol::Patrol;
use crate::stagger::Stagger;

const SIGHT: f32 = 7.0;

state_machine! {
    /// A way to fight. `Enemy` has it too, so that one list can hold all enemies.
    pub trait Style(me: &mut Body) {
        update(dt: Duration);
        events: Blow;
        view describe(words: &mut Vec<&'static str>);
    }
}

state_machine! {
    pub machine Enemy<S: Style>(me: &mut Body): Style {
        update(dt: Duration);
        events: Blow;
        view describe(words: &mut Vec<&'static str>);
        on Blow { damage } if damage >= me.health => Dead { me.health = 0; }
        on Blow { damage } => Staggered(damage) { me.health -= damage; }

        state Guarding {
            machine patrol: Patrol(me) { update(dt); view describe(words); }
            when me.distance() < SIGHT => Fighting;
        }
        state Fighting {
            machine style: S(me) { update(dt); events; view describe(words); }
            when me.distance() > 2.0 * SIGHT => Guarding;
        }
        state Staggered(force: u32) {
            machine stagger: Stagger(me) { new(*force); update(dt); }
            done => Fighting;
        }
        final Dead;
    }
}
