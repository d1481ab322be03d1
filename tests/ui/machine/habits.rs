use statechart_runtime::state_machine;

const PATIENCE: core::time::Duration = core::time::Duration::from_secs(1);

state_machine! {
    machine Habits(count: &mut u32) {
        update(dt: core::time::Duration);
        events { Tick }
        state Idle {
            entry { *count = 0; }
            on Tick => { *count += 1; }
            after PATIENCE => Idle;
        }
    }
}

fn main() {
    let _ = PATIENCE;
}
