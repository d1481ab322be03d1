//! Names that a `cfg` has left out, and conditions that cannot be read.

use statechart_runtime::state_machine;

state_machine! {
    machine Removed {
        #[cfg(miri)]
        view draw();
        events { Go, #[cfg(miri)] Inspect }
        #[cfg(any(miri, target_os = "none"))]
        state Debugging { state Stepping; }
        state Idle {
            #[cfg(miri)]
            let notes: u8 = 0;
            draw {}
            on Go if in_state!(Debugging) => Stepping;
            on Inspect => Busy(take!(notes));
        }
        state Busy(notes: u8) { execute { goto!(Busy(#[cfg(unix)] 1)) } }
    }
}

state_machine! {
    machine Undeclared {
        #[cfg(miri)]
        update(dt: core::time::Duration);
        #[cfg(miri)]
        events { Go }
        #[cfg(miri)]
        error: u8;
        state Idle { on Go => Idle; after 1s => Idle; enter { Err(1)?; } }
    }
}

state_machine! {
    machine Malformed {
        #[cfg(miri, unix)]
        state First;
        #[cfg(either(miri, unix))]
        state Second;
        #[cfg(feature = 1)]
        state Third;
        #[cfg(miri)]
        state Fourth { after 1 frame -> First; }
    }
}

fn main() {}
