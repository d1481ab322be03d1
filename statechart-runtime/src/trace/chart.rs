//! A machine's states and rules, as constants that the macro writes.

use core::fmt;

/// A machine's states, rules and transitions. Each is numbered by its place in its list.
#[non_exhaustive]
pub struct Chart {
    /// The machine's name.
    pub name: &'static str,
    /// The path of the module that declares it.
    pub module: &'static str,
    /// In the order written. The first is the root, which has the machine's name.
    pub states: &'static [State],
    /// Among them are the `execute`, `run` and `async` blocks, which may hold a `goto!`.
    pub rules: &'static [Rule],
    /// One for each `=>` and each `goto!`.
    pub edges: &'static [Edge],
    /// A marker by which `cargo statechart coverage` finds charts in a binary, and then the chart
    /// as a JSON object.
    embedded: &'static str,
}

/// A place in the source. It displays as `file:line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The path that rustc was given.
    pub file: &'static str,
    /// From 1.
    pub line: u32,
}

/// A state, or the root.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// Its place in [`Chart::states`].
    pub number: usize,
    /// As the state enum's `name()` gives it.
    pub name: &'static str,
    /// The keyword that declares it.
    pub kind: StateKind,
    /// `None` for the root.
    pub parent: Option<usize>,
    /// Whether it holds an inner machine.
    pub has_inner: bool,
    /// Where its name is written.
    pub location: Location,
}

/// The keyword that declares a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StateKind {
    /// `state`, and the root.
    State,
    /// `parallel`
    Parallel,
    /// `final`
    Final,
}

/// A rule of a state. It displays as its text and location.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Its place in [`Chart::rules`].
    pub number: usize,
    /// The number of its state.
    pub state: usize,
    /// Its first word, such as `on`.
    pub keyword: &'static str,
    /// All that stands before its target or block.
    pub text: &'static str,
    /// Where its keyword is written.
    pub location: Location,
}

/// A `=>` or a `goto!`. It displays as its target and location.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// Its place in [`Chart::edges`].
    pub number: usize,
    /// The number of its rule.
    pub rule: usize,
    /// Whether it is a `goto!`.
    pub is_goto: bool,
    /// Without arguments, such as `Open` or `push Paused`.
    pub target: &'static str,
    /// Where its target is written.
    pub location: Location,
}

/// Generated code cannot write a literal of a `#[non_exhaustive]` struct.
macro_rules! constructors {
    ($($name:ident($($field:ident: $ty:ty),*);)*) => {$(
        impl $name {
            #[doc(hidden)]
            pub const fn __new($($field: $ty),*) -> Self {
                Self { $($field),* }
            }
        }
    )*};
}

constructors! {
    Chart(name: &'static str, module: &'static str, states: &'static [State], rules: &'static [Rule],
        edges: &'static [Edge], embedded: &'static str);
    Location(file: &'static str, line: u32);
    State(number: usize, name: &'static str, kind: StateKind, parent: Option<usize>, has_inner: bool,
        location: Location);
    Rule(number: usize, state: usize, keyword: &'static str, text: &'static str, location: Location);
    Edge(number: usize, rule: usize, is_goto: bool, target: &'static str, location: Location);
}

impl Chart {
    /// The chart's JSON object without its opening brace.
    pub(super) fn json_members(&self) -> &'static str {
        self.embedded.split_once('{').map_or("}", |(_, rest)| rest)
    }
}

/// Only the name, so that a step's `Debug` stays short.
impl fmt::Debug for Chart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chart")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({})", self.text, self.location)
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_goto {
            write!(f, "`goto!({})` ({})", self.target, self.location)
        } else {
            write!(f, "`=> {}` ({})", self.target, self.location)
        }
    }
}
