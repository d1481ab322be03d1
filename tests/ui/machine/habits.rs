//! What people write out of habit from Rust or from other libraries.

use statechart_runtime::state_machine;

const PATIENCE: core::time::Duration = core::time::Duration::from_secs(1);

state_machine! {
    machine Habits(count: &mut u32) {
        update(dt: core::time::Duration);
        events { Tick, Tock }
        state Idle {
            entry { *count = 0; }
            on Tick => { *count += 1; }
            after PATIENCE => Idle;
            after config.idle => Idle;
            every 2 * limits.frame frames => Idle;
            after 1s + PATIENCE => Idle;
            when *count > 0 => if *count > 9 { Idle } else { Busy }
            when *count > 1 => match count { 2 => Idle, _ => Busy };
            defer Tock => Busy;
        }
        state Busy = 1;
        state Late = 2 { on Tick => Idle; }
    }
}

state_machine! {
    #[allow(unused)]
    machine Chooser(near: bool) {
        state Idle {
            execute {
                let next = if near { ChooserState::Idle } else { ChooserState::Busy };
                goto!(next)
            }
            when near { goto!(if near { Idle } else { Busy }) }
            when near => ChooserState::Busy;
        }
        state Busy;
    }
}

mod chrono {
    pub struct Duration;
}

state_machine! {
    machine Foreign {
        update(dt: &chrono::Duration);
        state Idle { after 1s => Idle; }
    }
}

fn main() {
    let _ = PATIENCE;
}
