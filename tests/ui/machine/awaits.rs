//! Waiting in a machine that is not async.

use statechart_runtime::state_machine;

state_machine! {
    machine Plain {
        state Idle {
            enter { core::future::ready(()).await; }
            exit { drop(async { core::future::ready(()).await }); }
            await core::future::ready(()) => Busy;
        }
        state Busy { async {} }
    }
}

fn main() {}
