use statechart_runtime::{sequence, state_machine};
use std::time::Duration;

state_machine! {
    machine Unnamed(instant: Duration) {
        clock now;
        state A { after 1s => A; }
    }
}

state_machine! {
    machine Borrowed(now: &Duration) {
        clock now;
        state A { after 1s => A; }
    }
}

state_machine! {
    machine Both(now: Duration) {
        clock now;
        update(speed: u8);
        state A;
    }
}

state_machine! {
    machine Counter(now: u32) {
        clock now;
        state A { after 1s => A; }
    }
}

state_machine! {
    machine Ages {
        update(dt: Duration);
        state A { after 18446744074s => A; }
    }
}

state_machine! {
    machine Blink {
        update(dt: Duration);
        state A { after 1s => A; }
    }
}

state_machine! {
    machine Slowed {
        update(dt: Duration);
        state A { machine blink: Blink() { update(dt / 2); } }
    }
}

state_machine! {
    machine Scaling(now: Duration) {
        clock now;
        state A { machine blink: Blink() { update(dt / 2); } }
    }
}

state_machine! {
    #[carry_time]
    machine ScalingBelow {
        update(dt: Duration);
        state A { machine slowed: Slowed() { update(dt); } }
    }
}

sequence! {
    fn pause() |_count: &mut u8| { wait!(1s); }
}

state_machine! {
    machine Timeless(count: &mut u8) {
        state A { run { run!(pause()); } }
    }
}

fn main() {}
