use core::fmt;

/// A limit that a machine met at run time, as its `on_fault` hook gets it.
///
/// A machine without the hook panics instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Fault {
    /// An event found a queue full and was dropped, since no caller could take it back.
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
    /// One call went through too many raised events and `always` or `done` rules, and the events still
    /// queued were dropped. Or a `send` with `clock` ran too many updates.
    #[non_exhaustive]
    TooManySteps {
        /// How many one call may go through.
        limit: usize,
    },
    /// An earlier call of an async machine was dropped in a transition or in an `async` block.
    Interrupted,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::QueueFull { limit } => {
                write!(f, "a queue of events is full (limit {limit})")
            }
            Self::StackFull { limit } => write!(f, "the stack is full (limit {limit})"),
            Self::Interrupted => f.write_str("a future was dropped in a transition or an `async` block; await it to its end, or declare `on_fault`"),
Self::StackEmpty => f.write_str("`pop` would empty the stack (it keeps 1 layer)"),
            Self::TooManySteps { limit } => write!(
                f,
                "too many raised events, `always` or `done` rules or due timers in one call (limit {limit})"
            ),
        }
    }
}

impl core::error::Error for Fault {}
