//! Traits that a host names itself. They are apart so that a glob import of the crate adds no method.

use core::fmt::Debug;
use core::time::Duration;

#[cfg(feature = "sequence")]
pub use crate::sequence::{Inert, Resume};

/// What every machine can do without its context. It is implemented by all that
/// [`state_machine!`](crate::state_machine!) makes, and by nothing else.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a machine")]
pub trait Machine: Debug + crate::machine::Sealed {
    /// The machine's name.
    fn name(&self) -> &'static str;

    /// The name of the state that `state()` gives.
    fn state_name(&self) -> &'static str;

    /// Whether the machine has reached a top-level `final` or been stopped.
    fn is_finished(&self) -> bool;

    /// How long a host may sleep before the next timer or timed wait is due.
    fn next_deadline(&self) -> Option<Duration>;
}
