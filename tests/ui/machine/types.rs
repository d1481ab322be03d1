//! rustc's own errors are on the user's line, in the same run as the macro's.

use statechart_runtime::state_machine;

state_machine! {
    machine Types(count: &mut u32) {
        update(dt: core::time::Duration, input: bool);
        events { Coin(u32), Push }
        view draw();
        state Idle {
            let name: String = 1;
            let total: u32 = 0;
            enter { *count = "one"; }
            exit { *count }
            execute { goto!(Busy("two")) }
            when *count => Idle;
            when input => Busy(1.5);
            after (3) => Idle;
            after (dt) frames => Idle;
            on Coin(value) if value => Idle;
            on Coin(value) { *totl += value; }
            on Push(value) => Idle;
            on Push if input { raise!(Coin("three")); }
            when input => Nowhere;
        }
        state Busy(level: u8) {
            on Coin => Idle;
        }
    }
}

state_machine! {
    machine Missing(robot: &mut Robt) {
        events { Go(Payload) }
        error: Failure;
        state Idle { let map: Mapp = Default::default(); on Go(_) => Idle; }
    }
}

state_machine! {
    machine Seconds {
        update(dt: f32);
        state Idle { after 1s => Idle; }
    }
}

fn main() {}
