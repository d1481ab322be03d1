//! Targets that SCXML does not allow, or that would surprise.

use statechart_runtime::state_machine;

state_machine! {
    machine Targets(go: bool) {
        when go => back;
        when go => reenter Solo;
        state Solo {
            when go => (Up, Down);
            when go => (Solo, Ready);
            when go => (Motion, Up);
            when go => (Up, Up);
            when in_state!(Last) => Both;
        }
        parallel Both {
            state Motion { state Up { when go => Spent; } state Down { when go => Motion; } }
            state Weapon { state Ready; state Spent; }
            when go => Spent;
        }
        state Outer {
            initial Solo;
            history Last => Up;
            deep history Deep => Last;
            state Inner;
        }
    }
}

fn main() {}
