//! What a search comes to.

use std::fmt::{self, Debug, Display, Formatter};
use std::{path::PathBuf, time::Duration};

use statechart_runtime::trace::Rule;

/// No step fails, and each property holds. It displays as what was proved, and on which assumptions.
pub struct Proof<W> {
    /// How many states the search has visited.
    pub states: usize,
    /// The rules that nothing can make fire.
    pub never_taken: Vec<&'static Rule>,
    /// Real runs, which between them take every other rule and stop in every state and wait that can be reached.
    pub paths: Vec<Vec<Step<W>>>,
    pub(crate) text: String,
}

/// One call of one of your closures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step<W> {
    /// Since the start.
    pub time: Duration,
    /// Which closure it calls.
    pub call: Call,
    /// `start`, `update` or the action's name.
    pub name: String,
    /// As it is afterwards.
    pub world: W,
}

/// Actions and machines are numbered from 0, in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    /// The first step of each path.
    Start,
    /// An action, at the instant of the step before.
    Action(usize),
    /// An update of a machine, with its `dt`.
    Update(usize, Duration),
    /// Time passes for a machine with no code run, since another goes first at this instant.
    Pass(usize, Duration),
}

/// Why there is no proof. A counterexample displays as its steps, with their times and rules.
pub enum Failure {
    /// Something is wrong.
    Counterexample(Counterexample),
    /// The explorer cannot tell, for this reason.
    Inconclusive(String),
}

/// A real run that goes wrong.
#[derive(Debug)]
pub struct Counterexample {
    /// The last of them is the one that goes wrong.
    pub calls: Vec<Call>,
    /// The file for `cargo statechart inspect`, if one could be written.
    pub trace: Option<PathBuf>,
    pub(crate) text: String,
}

/// `Debug` is as `Display`, so that `unwrap` and `?` show the steps.
macro_rules! show_as_text {
    ($($format:ident)*) => {$(
        impl<W> $format for Proof<W> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                f.write_str(&self.text)
            }
        }

        impl $format for Failure {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                match self {
                    Self::Counterexample(run) => f.write_str(&run.text),
                    Self::Inconclusive(reason) => write!(f, "inconclusive: {reason}"),
                }
            }
        }
    )*};
}

show_as_text!(Display Debug);

impl std::error::Error for Failure {}
