//! Mistakes that only the inner machine's type shows. rustc reports them, on the user's line.

use statechart_runtime::state_machine;

struct Failure;

state_machine! {
    machine Swing(power: u8) {
        new(reach: u8);
        update(speed: u8);
        events { Cut }
        state Raised { on Cut => Raised; }
    }
}

state_machine! { machine Risky { error: Failure; state Only; } }

state_machine! {
    machine Arguments {
        state Context { machine swing: Swing("strong") { new(1); update(1); events {} } after 1 frame => New; }
        state New { machine swing: Swing(1) { update(1); events {} } after 1 frame => Update; }
        state Update { machine swing: Swing(1) { new(1); update(1, 2); events {} } }
    }
}

state_machine! {
    machine Events {
        events { Hit }
        state Same { machine swing: Swing(1) { new(1); update(1); events; } }
    }
}

state_machine! { machine Careless { state Only { machine risky: Risky; } } }

state_machine! { machine Unconverted { error: u8; state Only { machine risky: Risky; } } }

state_machine! { machine Timed { update(dt: core::time::Duration); state Only; } }

state_machine! { machine Clocked(now: core::time::Duration) { clock now; state Only; } }

state_machine! {
    machine Omissions {
        update(dt: core::time::Duration);
        state Time { machine timed: Timed; after 1 frame => Context; }
        state Context { machine swing: Swing { new(1); update(1); events {} } }
    }
}

state_machine! { machine Timeless { state Only { machine clocked: Clocked(Default::default()); } } }

state_machine! {
    #[can_send]
    machine Asking {
        events { Hit }
        state Only { machine swing: Swing(1) { new(1); update(1); events { Hit => SwingEvent::Cut } } }
    }
}

fn main() {}
