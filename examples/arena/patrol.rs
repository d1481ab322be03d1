//! Walking up and down at a post.

use std::time::Duration;

use statechart_runtime::state_machine;

use crate::body::Body;

state_machine! {
    pub machine Patrol(me: &mut Body) {
        update(dt: Duration);
        view describe(words: &mut Vec<&'static str>);
        let side: f32 = 1.0;

        state Walking {
            describe { words.push("walking"); }
            when me.walk(me.post + *side, 1.0, dt) => Looking;
        }
        state Looking {
            describe { words.push("looking round"); }
            after 1s => Walking { *side = -*side; }
        }
    }
}
