//! What a save cannot hold.

use statechart_runtime::{sequence, state_machine};

state_machine! { machine Part { state Only; } }

sequence! {
    fn pause() |_count: &mut u8| { wait!(1 frame); }

    #[snapshot]
    fn pause_twice() |count: &mut u8| {
        run!(pause(), count);
        run!(pause(), count);
    }

    #[snapshot]
    fn say(text: &'static str) |length: &mut usize| {
        wait!(1 frame);
        *length = text.len();
    }
}

state_machine! {
    #[snapshot]
    machine Whole(count: &mut u8) {
        update(dt: core::time::Duration);
        state Holding { machine part: Part; after 1 frame => Running; }
        state Running { run { run!(pause(), count); } }
    }
}

state_machine! {
    #[snapshot]
    machine Talker(length: &mut usize) {
        events { Say(&'static str), #[serde(skip)] Shout(&'static str) }
        defer Say(_) | Shout(_);
        state Talking {
            let last: &'static str = "";
            #[serde(skip)]
            let name: &'static str = "Ann";
            run {
                let line: Option<(u8, &'static str)> = None;
                wait!(1 frame);
                *length = line.iter().len();
            }
        }
    }
}

fn main() {}
