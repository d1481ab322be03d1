//! Mistakes before the body, and in declarations.

use statechart_runtime::state_machine;

state_machine! { struct Door; }
state_machine! { machine { state Idle; } }
state_machine! { machine fn { state Idle; } }
state_machine! { machine Bodiless(go: bool) }
state_machine! { machine Empty {} }
state_machine! { machine One { state Idle; } machine Two { state Idle; } }
state_machine! { Wordless(go: bool) { state Idle; } }
state_machine! { machine Open<T(go: bool) { state Idle; } }
state_machine! { machine Stray(go: bool) -> u8 { state Idle; } }

state_machine! {
    machine Parameters(first, mut second: u8, third: &mut, 4: u8, fifth: u8) {
        state Idle { enter { let _ = (first, second, third, fifth); } }
    }
}

state_machine! {
    machine Declarations {
        new;
        update
        view draw;
        view ();
        error u8;
        stack 0;
        queue many;
        events;
        on_transition(from) {}
        state Idle { draw {} }
    }
}

state_machine! {
    machine Events {
        events { Go Stop, Wait(u8 u8), Run }
        state Idle { on Go | Stop | Wait(..) | Run => Idle; }
    }
}

fn main() {
    let _ = (Bodiless::new(true), Empty::new(), One::new(), Wordless::new(true), Stray::new(true));
}
