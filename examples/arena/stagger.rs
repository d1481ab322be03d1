//! Reeling from a blow.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::body::Body;

state_machine! {
    pub machine Stagger(me: &mut Body) {
        new(damage: u32);
        update(dt: Duration);
        initial Reeling(damage);

        state Reeling(force: u32) {
            execute { me.walk(me.hero_x, -2.0, dt); }
            after (Duration::from_millis(100) * *force) => Recovering;
        }
        state Recovering { after 100ms => Steady; }
        final Steady;
    }
}
