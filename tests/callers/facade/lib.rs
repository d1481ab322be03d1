//! An engine that hands the library on, so that its users do not depend on it by any name.

#![no_std]

pub use renamed::{Fault, Outcome, Sequence, Status, sequence, state_machine};

renamed::state_machine! {
    /// Declared through the renamed dependency.
    pub machine Switch() {
        events { Flip }
        state Off { on Flip => On; }
        state On { on Flip => Off; }
    }
}
