//! The borrow checker's errors are on the user's line.

use statechart_runtime::state_machine;

state_machine! {
    machine Borrows(go: bool) {
        view draw();
        state Idle {
            let name: Vec<u8> = Vec::new();
            draw { name.clear(); }
            when go => Pair(take!(name), take!(name));
        }
        state Pair(first: Vec<u8>, second: Vec<u8>);
    }
}

struct Key;

state_machine! {
    machine Shared {
        events { Found(Key) }
        parallel Both {
            state Left { on Found(key) { let _kept: Key = key; } }
            state Right { on Found(key) { let _kept: Key = key; } }
        }
    }
}

state_machine! {
    machine Unconverted {
        error: Key;
        state Idle { execute { "1".parse::<u8>()?; } }
    }
}

fn main() {}
