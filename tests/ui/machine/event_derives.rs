use statechart_runtime::state_machine;

state_machine! {
    pub machine Door {
        events { Push }
        state Shut { on Push => Shut; }
    }
}

fn record(_: impl Clone) {}

fn main() {
    record(DoorEvent::Push);
}
