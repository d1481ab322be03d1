//! Three phases, one for each third of its health. Each is a scope, so their states share names.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::attack::Attack;
use crate::body::{AttackDef, Blow, Body};
use crate::enemy::Style;
use crate::grunt::SLASH;

const SMASH: AttackDef = AttackDef {
    name: "smash",
    reach: 2.5,
    damage: 4,
    wind_up: Duration::from_millis(900),
    is_armoured: true,
};

state_machine! {
    pub machine Boss(me: &mut Body): Style {
        update(dt: Duration);
        events: Blow;
        view describe(words: &mut Vec<&'static str>);
        always if me.thirds_of_health() == 1 => Desperate;
        always if me.thirds_of_health() == 2 => Angry;

        #[scope]
        state Calm {
            describe { words.push("calm"); }
            state Idle { after 200ms => Attacking; }
            state Attacking {
                machine attack: Attack(me) { new(SLASH); update(dt); events; view describe(words); }
                done => Idle;
            }
        }
        #[scope]
        state Angry {
            describe { words.push("angry"); }
            state Idle { after 100ms => Attacking; }
            state Attacking {
                machine attack: Attack(me) { new(SMASH); update(dt); events; view describe(words); }
                done => Idle;
            }
        }
        #[scope]
        state Desperate {
            describe { words.push("desperate"); }
            initial Attacking(SMASH);
            state Attacking(def: AttackDef) {
                machine attack: Attack(me) { new(*def); update(dt); events; view describe(words); }
                done if *def == SMASH => Attacking(SLASH);
                done => Idle;
            }
            state Idle { after 1s => Attacking(SMASH); }
        }
    }
}
