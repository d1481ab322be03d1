//! What the tests of several folders share. Each test target has it as `crate::support`.

mod allocator;
mod async_setting;
pub mod awkward_labels;
pub mod charts;
pub mod keys;
mod log;
mod messages;
mod programs;
mod rustc;
mod settings;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use std::time::Duration;

pub use statechart_runtime::{Fault, Outcome, Status, state_machine};

pub use self::allocator::{allocations, bytes_kept};
pub use self::async_setting::at_once;
pub use self::log::{Noisy, each, log, logged, logs, noted, quietly};
pub use self::messages::{assert_messages, refusal};
pub use self::programs::{build_and_run, is_long_run, seeds, temporary_source};

pub const NO_TIME: Duration = Duration::ZERO;
pub const NANOSECOND: Duration = Duration::from_nanos(1);

pub fn names<S: ToString>(states: impl IntoIterator<Item = S>) -> String {
    let names: Vec<_> = states.into_iter().map(|state| state.to_string()).collect();
    names.join(" ")
}

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// The message that `call` panics with, if it does.
pub fn panic_of<T>(call: impl FnOnce() -> T) -> Option<String> {
    let payload = catch_unwind(AssertUnwindSafe(call)).err()?;
    let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
    literal.or_else(|| payload.downcast_ref::<String>().cloned())
}
