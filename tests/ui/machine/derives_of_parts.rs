//! A machine that derives what its inner machine or a sequence in it lacks.

use statechart_runtime::{sequence, state_machine};

state_machine! {
    machine Part { state Only; }
}

sequence! {
    pub fn pause() |_count: &mut u8| { wait!(1 frame); }
}

state_machine! {
    #[derive(Clone)]
    machine Whole(count: &mut u8) {
        update(dt: core::time::Duration);
        state Holding { machine part: Part; after 1 frame => Running; }
        state Running { run { run!(pause(), count); } }
    }
}

fn main() {}
