//! What a `run` cannot hold, since it is stored in the machine.

use statechart_runtime::state_machine;

state_machine! {
    machine Stored(count: &mut u32) {
        update(input: bool);
        state Untyped { run { let kept = 1; wait!(1 frame); *count = kept; } }
        state Bound { run { if let Some(bound) = Some(1) { wait!(1 frame); *count = bound; } } }
        state Timed { run { wait!(1s); } }
        state Inner { run { run!(count.make(), count); } }
        state Cleaning { run { finally!({ if input { goto!(Timed) } }); wait!(1 frame); } }
        state Failing { run { "1".parse::<u8>()?; } }
        state Item { run { struct Local; wait!(1 frame); } }
        state Valued { run { return 1; } }
        state Closure { run { (|| goto!(Timed))(); } }
        state Waiting { execute { wait!(1 frame); } }
    }
}

state_machine! {
    machine Loops(count: &mut u32) {
        state List { run { for _ in [1, 2] { wait!(1 frame); } } }
        state Reversed { run { for _ in (0..3).rev() { wait!(1 frame); } } }
        state Borrowed { run { let kept: &mut u32 = count; wait!(1 frame); *kept = 1; } }
        when true => List;
        when true => Reversed;
        when true => Borrowed;
    }
}

fn main() {}
