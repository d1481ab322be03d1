//! The warnings, made errors so that they show.

#![deny(warnings)]

use statechart_runtime::state_machine;

state_machine! {
    machine Unused {
        events { Taken, Ignored, #[allow(unused)] Allowed }
        state Idle { on Taken => Outer; }
        state Outer { state First; state Second; }
        state Island { state Inside { on Taken => Shore; } }
        state Shore;
        #[allow(unused)]
        state Spare;
    }
}

fn main() {
    let _ = Unused::new().send(UnusedEvent::Taken);
}
