//! Why a save is refused.

use core::fmt;

/// States are given by name, the root by the machine's.
#[derive(Clone, Copy)]
pub enum Problem<'a> {
    UnknownVersion(u64),

    UnknownKey {
        key: &'a str,
        within: &'a str,
    },
    UnknownWord(&'a str),
    Missing {
        key: &'a str,
        within: &'a str,
    },
    Twice(&'a str),
    Status(&'a str),
    NeedsNew,
    UnknownState(&'a str),
    Exclusive(&'a str, &'a str),
    NoState,
    NoChild(&'a str),
    NoRegion {
        parallel: &'a str,
        region: &'a str,
    },
    TooDeep(usize),
    NothingBeneath(&'a str),
    NoRoomAbove(&'a str),
    TooManyEvents(usize),
    LimitsRemoved,
    ImpossibleLimits,
    ImpossibleOffers,
    StrayDone(&'a str),
    StrayHistory {
        history: &'a str,
        state: &'a str,
    },
    StrayBack {
        state: &'a str,
        target: &'a str,
    },
    NoBack(&'a str),
    NoAmount {
        state: &'a str,
        timer: &'a str,
    },
    ImpossibleTimer {
        state: &'a str,
        timer: &'a str,
    },
    RunChanged {
        owner: RunOwner,
        saved: &'a str,
        now: &'a str,
    },
    RunRemoved(&'a str),
    NoMachine(&'a str),
    MachineRemoved(&'a str),
    ImpossibleRun(RunOwner),
}

/// Whose waits a save holds.
#[derive(Clone, Copy)]
pub enum RunOwner {
    State(&'static str),
    Sequence(&'static str),
}

impl fmt::Display for RunOwner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(state) => write!(f, "the `run` of `{state}`"),
            Self::Sequence(name) => write!(f, "the sequence `{name}`"),
        }
    }
}

impl Problem<'_> {
    pub fn refuse<T, E: serde::de::Error>(self) -> Result<T, E> {
        Err(E::custom(self))
    }
}

impl fmt::Display for Problem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownVersion(version) => write!(
                f,
                "unknown save version {version}; this program reads versions 1 to 3"
            ),

            Self::UnknownKey { key, within } => {
                write!(f, "unknown key `{key}` in {within}")
            }
            Self::UnknownWord(word) => write!(f, "unknown status `{word}`"),
            Self::Missing { key, within } => write!(f, "`{key}` is missing from {within}"),
            Self::Twice(key) => write!(f, "`{key}` is given twice"),
            Self::Status(rule) => write!(f, "the save does not fit its status: {rule}"),
            Self::NeedsNew => f.write_str(
                "the save is of an unstarted machine, but this one needs the arguments of `new`",
            ),
            Self::UnknownState(name) => write!(
                f,
                "unknown state `{name}`; if it was renamed, give it `#[serde(alias = \"{name}\")]`"
            ),
            Self::Exclusive(one, other) => write!(
                f,
                "illegal set of states: `{one}` and `{other}` cannot be active together"
            ),
            Self::NoState => f.write_str("illegal set of states: a layer has none"),
            Self::NoChild(state) => write!(
                f,
                "illegal set of states: `{state}` is active, but none of its children is"
            ),
            Self::NoRegion { parallel, region } => write!(
                f,
                "illegal set of states: `{parallel}` is active, but its region `{region}` is not"
            ),
            Self::TooDeep(limit) => write!(
                f,
                "the saved stack is too deep: this machine's limit is {limit}"
            ),
            Self::NothingBeneath(state) => write!(
                f,
                "illegal stack: `{state}` can lead to a `pop`, but is in the lowest layer"
            ),
            Self::NoRoomAbove(state) => write!(
                f,
                "the saved stack is too deep: `{state}` can lead to a `push` that would not fit"
            ),
            Self::TooManyEvents(limit) => write!(
                f,
                "the save has too many deferred events: this machine's limit is {limit}"
            ),
            Self::LimitsRemoved => f.write_str("the save keeps an event for a limited time, but this machine has no `defer .. for`"),
            Self::ImpossibleLimits => f.write_str("`limits` must have one limit for each deferred event"),
            Self::ImpossibleOffers => f.write_str("`offers` must be a range of the top layer's deferred events"),
            Self::StrayDone(state) => write!(
                f,
                "a `done` waits for `{state}`, which is not active where it waits"
            ),
            Self::StrayHistory { history, state } => write!(
                f,
                "the history `{history}` cannot restore `{state}`, which is not inside its parent"
            ),
            Self::StrayBack { state, target } => {
                write!(f, "`back` cannot lead from `{state}` to `{target}`")
            }
            Self::NoBack(state) => write!(
                f,
                "the save does not say where `back` leads from `{state}`, and the initial state needs arguments"
            ),
            Self::NoAmount { state, timer } => write!(
                f,
                "the save lacks the amount of `{timer}` in `{state}`, which is only computed on entry"
            ),
            Self::ImpossibleTimer { state, timer } => write!(
                f,
                "the timer `{timer}` of `{state}` cannot be where the save has it"
            ),
            Self::RunChanged { owner, saved, now } => write!(
                f,
                "{owner} has changed its shape, from `{saved}` to `{now}`"
            ),
            Self::RunRemoved(state) => write!(
                f,
                "the save has a `run` in `{state}`, which no longer has one"
            ),
            Self::NoMachine(state) => write!(
                f,
                "the save lacks the inner machine of `{state}`, and starting one would run its blocks"
            ),
            Self::MachineRemoved(state) => write!(
                f,
                "the save has an inner machine in `{state}`, which no longer has one"
            ),
            Self::ImpossibleRun(owner) => {
                write!(f, "{owner} cannot be where the save has it")
            }
        }
    }
}
