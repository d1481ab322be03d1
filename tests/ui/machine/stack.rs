//! The stack is never emptied and never grows without end.

use statechart_runtime::state_machine;

state_machine! {
    machine Emptied(go: bool) {
        state Title { when go => Playing; }
        state Playing { when go => push Paused; when go => Paused; }
        state Paused { when go => pop; }
    }
}

state_machine! {
    machine Endless(go: bool) {
        state Playing { when go => push Paused; }
        state Paused { when go => Options; }
        state Options { state Sound { execute { goto!(push Paused) } } }
    }
}

state_machine! {
    machine FromTheRoot {
        events { Escape }
        on Escape => push Paused;
        state Playing;
        state Paused { on Escape if true => pop; }
    }
}

state_machine! {
    machine Misused(go: bool) {
        state Playing { when go => push Sound; when go => push Paused; }
        state Paused { when go => back; }
        state Options { state Sound { when go => pop; } }
    }
}

fn main() {}
