use statechart_runtime::state_machine;

state_machine! {
    machine Hasty(ready: &bool) {
        events { Go }
        state Idle {
            enter { wait!(1.5s); }
            execute { if *ready { wait!(3 frames); goto!(Idle) } }
            on Go => Idle { wait!(until *ready) }
        }
    }
}

fn main() {}
