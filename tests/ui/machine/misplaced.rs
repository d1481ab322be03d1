//! Constructs in the wrong place.

use statechart_runtime::state_machine;

state_machine! {
    #[derive(serde::Serialize)]
    machine Places(go: bool) {
        view send();
        history Top;
        pause {}
        state Leaf {
            history Nothing;
            queue 4;
            on_fault(_) {}
            #[overlay]
            state Inner;
        }
        state Bare { history Empty; }
        pub state Public;
        parallel Both { state One; final Two; }
        state Outer { final Box { state Inside; } }
        final End {
            when go => Leaf;
            exit {}
        }
    }
}

state_machine! {
    machine Attributes(pub go: bool) {
        #[inline]
        queue 1;
        events<T> { Go }
        #[rustfmt::skip]
        state Idle {
            #[overlay]
            on Go => Idle;
            #[derive(Debug)]
            history Last;
            #[label(1)]
            #[serde(rename = "Old")]
            #[inline]
            state Inner;
        }
    }
}

fn main() {}
