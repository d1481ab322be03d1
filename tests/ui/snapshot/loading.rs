use statechart_runtime::state_machine;

state_machine! {
    machine Unsaved {
        state Idle { on_load {} on_changed => Idle; }
    }
}

state_machine! {
    #[snapshot]
    machine Rules {
        stack 2;
        state Guarded { on_changed if true => Pushing; }
        state Pushing { on_changed => push Twice; }
        state Twice { on_changed => Staying; on_changed => Guarded; }
        state Staying { on_changed {} on_load { goto!(Guarded) } }
    }
}

state_machine! {
    #[snapshot]
    machine Arguments {
        update(dt: std::time::Duration);
        state Idle { on_load { let _ = dt; } }
    }
}

fn main() {}
