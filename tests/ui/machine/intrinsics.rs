//! `goto!` and its kin, `?` and `return` where they cannot stand.

use statechart_runtime::state_machine;

fn read() -> Result<u8, ()> {
    Ok(1)
}

state_machine! {
    machine Jumps(go: bool) {
        events { Go }
        view draw();
        on_fault(_) { raise!(Go); }
        execute { let _ = previous!().is_some(); }
        state Idle {
            let name: String = String::new();
            let early: u8 = if go { return } else { 1 };
            enter { goto!(Idle) }
            exit { if go { goto!(Idle); } }
            on Go => Idle { goto!(Idle) }
            when goto!(Idle) => Idle;
            execute {
                [1].iter().for_each(|_| goto!(Idle));
                drop::<String>(take!(name));
                let _ = frame!(1) + 1;
                let _ = in_state!(Idle, Idle);
                raise!();
                read()?;
                if go { goto!() }
                goto!(Idle, Idle)
            }
            when go => Idle { drop(take!(*name)); }
            draw { raise!(Go); }
        }
    }
}

state_machine! {
    machine Failing(go: bool) {
        error: ();
        view draw();
        state Idle {
            let first: u8 = read()?;
            when go => Busy(read()?);
            after (read()?.into()) frames => Idle;
            draw { read()?; }
        }
        state Busy(count: u8);
    }
}

fn main() {}
