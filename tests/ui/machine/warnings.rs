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

state_machine! {
    machine Refusing(go: bool) {
        state Idle { when go => Idle { return false; } when !go => Idle { return drop(1..2); } }
    }
}

fn main() {
    let _ = Refusing::new(true);
    let _ = Unused::new().send(UnusedEvent::Taken);
}
