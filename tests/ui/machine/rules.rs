//! Rules that could never fire, or never stop.

use statechart_runtime::state_machine;

state_machine! {
    machine Rules(go: bool) {
        events { Coin(u32), Push }
        state Shadowed {
            on Coin(_) | Push => Ping;
            on Coin(1) => Pong;
            on Push if go => Pong;
        }
        state Repeated {
            on Coin(1) => Ping;
            on Coin(1) => Pong;
        }
        state Choice {
            always => Timed;
            always if go => Ping;
        }
        state Ping { always => Pong; }
        state Pong { always => Ping; }
        state Itself { always => Itself; }
        state Spin { always if go {} }
        state Never { done => Ping; }
        state Ended {
            final End;
            done => Ping;
            done => Pong;
        }
        state Timed {
            after 2s => Ping;
            every 0 frames {}
        }
        done => Ping;
    }
}

state_machine! {
    machine Clockless {
        state Idle { execute { let _ = elapsed!().as_secs(); } }
    }
}

state_machine! {
    machine Eventless {
        state Idle { on Go => Idle; on Stop { raise!(Go); } }
    }
}

state_machine! {
    machine Borrowing {
        events<'a> { Data(&'a [u8]), Tick }
        state Idle { defer Data(_); on Tick { raise!(Tick); } }
    }
}

fn main() {}
