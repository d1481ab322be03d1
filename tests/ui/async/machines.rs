//! What async machines refuse, and all that would restart an `async` block.

#[allow(unused_imports)]
use core::future::{pending, ready};
use core::time::Duration;

use statechart_runtime::state_machine;

state_machine! { trait Style {} }
state_machine! { async trait Waiting {} }
state_machine! { machine Inner { state Idle; } }

state_machine! {
    #[carry_time]
    async machine Refusals(go: bool): Style {
        update(dt: Duration);
        events { Go }
        error: u8;
        view step();
        view draw();
        state Idle {
            draw { ready(()).await }
            run { ready(()).await; }
            after (ready(Duration::ZERO).await) => Idle;
            await ready(()) if go => Idle;
            await ready(Ok::<u8, u8>(1)?) => Idle;
            await ready(raise!(Go)) => Idle;
            await let _ = ready(1) => Idle;
            await number = ready(1) => Idle { drop(number); }
            on Go => Outer;
        }
        state Outer { async {} state Child; }
    }
}

state_machine! {
    async machine Interrupted(go: bool) {
        update(dt: Duration);
        events { Guarded, Plain, Pushes, Buffered, Hidden, Leaves }
        error: u8;
        on Hidden {}
        on Plain {}
        state Outer {
            execute {}
            when go => Away(0);
            every 10s {}
            state Busy {
                async { pending::<()>().await }
                machine inner: Inner;
                run {}
                on Guarded if go => Away(0);
                on Pushes => push Away(0);
                defer Buffered for 1s;
                defer Hidden;
                on Leaves => Away(0);
                after 3 frames => Away(0);
                await result = ready(Ok::<u8, u8>(1)) => Away(result?);
                done => Away(0);
            }
        }
        state Away(number: u8);
    }
}

state_machine! {
    async machine Forked {
        parallel Both { state Left { async {} } state Right; }
    }
}

fn main() {}

state_machine! {
    async machine Clocked(now: std::time::Duration) {
        clock now;
        state A;
    }
}

state_machine! {
    async machine Frozen {
        update(dt: std::time::Duration);
        state A { async { let _ = elapsed!(); } }
    }
}
