//! Conditions that bind, `take!` in `goto!`, `on_error`, `defer .. for` and a machine's options.

use statechart_runtime::state_machine;

state_machine! {
    machine Conditions(foe: Option<u8>, log: &mut Vec<u8>) {
        state Idle {
            when let Some(near) = foe => Chase(near) { log.push(near); }
            when let Some(foe) = foe => Chase(foe) { log.extend(foe); }
            when !let Some(_) = foe => Idle;
            when let Some(near) => Idle;
            when let Some(near) = foe && => Idle;
        }
        state Chase(target: u8);
    }
}

state_machine! {
    machine Takes(go: Option<u8>) {
        let kept: u8 = 0;
        state Idle {
            let count: u8 = 0;
            execute { goto!(Busy(take!(count) + 1)) }
            when let Some(more) = go => Busy(take!(count) + more);
            when go.is_some() { goto!(Busy(take!(kept))) }
            when go.is_none() { goto!(push Busy(take!(count))) }
        }
        state Busy(number: u8);
    }
}

state_machine! {
    #[can_send]
    #[carry_time]
    machine Undeclared {
        state Idle { on_error _ => Idle; }
    }
}

state_machine! {
    #[can_send]
    machine Buffers(go: bool) {
        events { Jab, Kick, Block }
        error: u8;
        view can_send();
        state Idle {
            on_error _ => Idle;
            on_error 1 => Idle;
            defer Jab for 100ms;
            defer Kick if go for 6 frames;
            defer Block for 6;
        }
    }
}

fn main() {}
