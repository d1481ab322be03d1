//! Shoots from afar, and backs away between shots.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::attack::Attack;
use crate::body::{AttackDef, Blow, Body};
use crate::enemy::Style;

const ARROW: AttackDef = AttackDef {
    name: "arrow",
    reach: 8.0,
    damage: 1,
    wind_up: Duration::from_millis(700),
    is_armoured: false,
};

state_machine! {
    pub machine Archer(me: &mut Body): Style {
        update(dt: Duration);
        events: Blow;
        view describe(words: &mut Vec<&'static str>);

        state Shooting {
            machine attack: Attack(me) { new(ARROW); update(dt); events; view describe(words); }
            done if me.distance() < 4.0 => Retreating;
            done => Shooting;
        }
        state Retreating {
            describe { words.push("backing away"); }
            execute { me.walk(me.hero_x, -3.0, dt); }
            after 600ms => Shooting;
        }
    }
}
