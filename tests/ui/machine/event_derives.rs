use statechart_runtime::state_machine;

state_machine! {
    pub machine Door {
        events { Push }
        state Shut { on Push => Shut; }
    }
}

fn main() {
    println!("{:?}", DoorEvent::Push);
}
