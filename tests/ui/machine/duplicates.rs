//! A duplicate is shown at both places.

use statechart_runtime::state_machine;

state_machine! {
    machine Twice(world: &mut u32, world: u8) {
        events { Go, Go }
        update(step: u8, step: u8);
        queue 2;
        queue 3;
        view draw();
        view draw();
        initial Idle;
        initial Idle;
        let score: u32 = 0;
        state Idle {
            let score: u32 = 0;
            let lives: u8 = 0;
            let lives: u8 = 1;
            enter {}
            enter {}
            on Go => Idle;
        }
        state Idle { let own: u8 = 1; }
        state Outer { history Inner; state Inner; }
        state Hiding(step: u8) { state Below { execute {} } }
        view gauge(level: &mut u8);
        state Shown(level: u8) { gauge {} }
    }
}

fn main() {
    let _ = Twice::new(&mut 0, 0).state();
}
