//! Shows what machines do and where they stand, with no change to them.
//!
//! | to | use |
//! |---|---|
//! | print each step | `STATECHART_TRACE=stderr` |
//! | write the steps to a file | `STATECHART_TRACE=<folder>` |
//! | keep only some machines' steps | `STATECHART_TRACE_ONLY=Door,Hero` |
//! | check steps in a test | [`capture`] |
//! | see a machine's states, timers and data | [`Traced::report`] |
//!
//! ```
//! use statechart_runtime::{state_machine, trace};
//!
//! state_machine! {
//!     machine Door(has_key: bool) {
//!         events { Push }
//!         state Closed { on Push if has_key => Open; }
//!         state Open;
//!     }
//! }
//!
//! let mut door = Door::new(false);
//! let steps = trace::capture(|| {
//!     door.send(false, DoorEvent::Push);
//! });
//! let last = steps.last().unwrap().to_string();
//! assert!(last.ends_with("ignored Push in Closed: a guard refused"));
//! ```

mod capture;
mod chart;
mod clocks;
pub(crate) mod hooks;
mod json;
mod output;
mod panics;
mod record;
mod recorder;
mod records;
mod report;
mod step;
mod tag;
#[cfg(feature = "explore")]
pub(crate) mod tally;

pub use capture::capture;
pub use chart::{Chart, Edge, Location, Rule, State, StateKind};
pub use report::{ActiveState, Datum, Report, TimeLeft, Timer};
pub use step::{Instance, Origin, Reason, Step, StepKind};

use hooks::Observable;

/// What every machine can tell about itself. It is usable as `dyn Traced`.
pub trait Traced {
    /// The machine's states and rules.
    fn chart(&self) -> &'static Chart;

    /// Where this instance stands. Its `Display` is a tree of a few lines.
    fn report(&self) -> Report;

    /// Names this instance in its steps and reports. A copy does not inherit the name.
    fn set_name(&mut self, name: &str);
}

impl<M: Observable + ?Sized> Traced for M {
    fn chart(&self) -> &'static Chart {
        self.__observed().chart()
    }

    fn report(&self) -> Report {
        Report::of(self.__observed())
    }

    fn set_name(&mut self, name: &str) {
        recorder::with(|recorder| recorder.set_name(self.__observed_mut(), name));
    }
}
