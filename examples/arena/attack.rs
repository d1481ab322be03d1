//! One attack of any kind: close in, wind up, strike and recover.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::body::{AttackDef, Blow, Body};

state_machine! {
    pub machine Attack(me: &mut Body) {
        new(kind: AttackDef);
        update(dt: Duration);
        events: Blow;
        view describe(words: &mut Vec<&'static str>);
        let def: AttackDef = kind;
        describe { words.push(def.name); }

        state Closing {
            describe { words.push("closing in"); }
            when me.distance() <= def.reach => WindUp;
            execute { me.walk(me.hero_x, 3.0, dt); }
        }
        state WindUp {
            describe { words.push("winding up"); }
            // Taken here, a blow never reaches the rule that would stagger the enemy.
            on _ if def.is_armoured {}
            after (def.wind_up) if me.distance() <= def.reach => Recovering { me.hits.push(*def); }
            after (def.wind_up) => Missed;
        }
        state Recovering { after 300ms => Landed; }
        final Landed;
        final Missed;
    }
}
