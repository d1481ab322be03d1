//! An engine that hands the library on, so that its users do not depend on it by any name.

#![no_std]

pub use renamed::{Fault, Outcome, Sequence, Status, sequence, state_machine};

renamed::state_machine! {
    /// Declared through the renamed dependency.
    #[derive(Clone)]
    pub machine Switch() {
        events { Flip }
        state Off { on Flip => On; }
        state On { on Flip => Off; }
    }
}

renamed::state_machine! {
    /// Implemented by machines of the engine's users.
    pub trait Part(total: &mut u32) {}
}
