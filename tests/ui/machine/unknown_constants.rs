//! A capitalised bare name is never a catch-all for an existing event type.

use statechart_runtime::state_machine;

const ESCAPE: u8 = 27;

state_machine! {
    machine Keys {
        events: u8;
        state Idle {
            on ESCAP => Idle;
            on ESCAPE => Idle;
        }
    }
}

fn main() {
    let _ = Keys::new().send(1);
}
