use core::fmt;

/// A limit that a machine met at run time, as its `on_fault` hook gets it.
///
/// A machine without the hook panics instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Fault {
    /// A `raise!` found the queue full, and its event was dropped.
    #[non_exhaustive]
    QueueFull {
        /// How many events the queue holds.
        limit: usize,
    },
    /// A `push` found the stack full, and was not taken.
    #[non_exhaustive]
    StackFull {
        /// How many layers the stack holds.
        limit: usize,
    },
    /// A `pop` would have removed the only layer, and was not taken.
    StackEmpty,
    /// One call went through too many raised events and `always` or `done` rules. The events
    /// still queued were dropped.
    #[non_exhaustive]
    TooManySteps {
        /// How many one call may go through.
        limit: usize,
    },
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::QueueFull { limit } => {
                write!(f, "the queue of raised events is full (limit {limit})")
            }
            Self::StackFull { limit } => write!(f, "the stack is full (limit {limit})"),
            Self::StackEmpty => f.write_str("`pop` would empty the stack (it keeps 1 layer)"),
            Self::TooManySteps { limit } => write!(
                f,
                "too many raised events and `always` or `done` rules in one call (limit {limit})"
            ),
        }
    }
}

impl core::error::Error for Fault {}
