//! Slashes, and curses when it misses.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::attack::{Attack, AttackState};
use crate::body::{AttackDef, Blow, Body};
use crate::enemy::Style;

pub const SLASH: AttackDef = AttackDef {
    name: "slash",
    reach: 1.5,
    damage: 2,
    wind_up: Duration::from_millis(400),
    is_armoured: false,
};

state_machine! {
    pub machine Grunt(me: &mut Body): Style {
        update(dt: Duration);
        events: Blow;
        view describe(words: &mut Vec<&'static str>);

        state Slashing {
            machine attack: Attack(me) { new(SLASH); update(dt); events; view describe(words); }
            done if attack.state() == AttackState::Missed => Cursing;
            done => Slashing;
        }
        state Cursing {
            describe { words.push("cursing"); }
            after 1s => Slashing;
        }
    }
}
