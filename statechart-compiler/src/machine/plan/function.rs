//! The generated functions. `emit/names.rs` spells them.

use crate::machine::chart::{Chart, Code, EdgeId, HistoryId, RuleId, State, StateId, Trigger};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    // These hold the user's Rust, each piece once.
    Block(BlockKind, StateId),
    /// Evaluates a state's `let`s and stores its record.
    Build(StateId),
    InitialArguments(StateId),
    HistoryArguments(HistoryId),
    OnTransition,
    OnFault,
    /// A state's block for the view with this index.
    View(usize, StateId),
    /// Enters the root, and then a given state or the initial one.
    Start,
    /// A rule's pattern and guard.
    Test(RuleId),
    /// The computed time of a rule.
    Amount(RuleId),
    /// A rule's plain block, an `execute`, or one update of a `run`.
    Body(RuleId),
    CancelRun(RuleId),
    /// An edge's action, and its late arguments.
    Act(EdgeId),
    /// A condition that binds, with the block or the arguments that follow it.
    Attempt(RuleId),
    StartInner(StateId),
    UpdateInner(StateId),
    OfferInner(StateId),
    AskInner(StateId),
    StopInner(StateId),

    // These enter and exit states.
    Enter(StateId),
    Exit(StateId),
    /// Enters the descendants of a state by default.
    Default(StateId),
    Restore(HistoryId),
    /// Exits whatever is active below a given state.
    ExitBelow,
    /// Enters the states on the way to targets that are only known at run time.
    Descend,
    /// The part of `Descend` that is below a history's parent. An async machine restores with it, since
    /// futures cannot contain each other.
    Recall(HistoryId),
    /// Starts a machine that is unstarted.
    Wake,
    /// Exits the covered layers and the root, once the top layer has ended.
    Finish,
    Stop,
    Pause,
    Resume,
    ExitCovered,
    Cover,
    Uncover,
    UncoverAll,

    // These select rules.
    React,
    Handler(usize),
    Row(usize),
    /// A row's exits and entries, around those of the regions before it.
    Transition(usize),
    /// Calls the next `Transition` of a step.
    NextTransition,
    /// Runs a phase of the rows of a step.
    EachRow,
    StepRegions,
    Always,
    AlwaysOf(StateId),
    Done(StateId),
    Settle,
    Update,
    Visit(StateId),
    /// Tries an `after` that is due out of the order written.
    Timer(RuleId),

    /// Puts up a state's timers for the choice of the earliest, under `#[carry_time]`.
    Overdue(StateId),
    OfferError,
    /// A state's part of `can_send`.
    Ask(StateId),

    Deadline(StateId),
    /// A state's part of `advance`.
    PassTime(StateId),
}

impl Function {
    /// Whether it gives a future: in an async machine, all do that can come to code which may await.
    pub fn is_async(self, chart: &Chart) -> bool {
        chart.header.is_async()
            && match self {
                Self::Build(state) => chart.states[state]
                    .data
                    .iter()
                    .any(|datum| datum.value.is_some()),
                Self::Body(rule) => !matches!(chart.rules[rule].trigger, Trigger::Run),
                Self::View(..) | Self::Amount(_) | Self::CancelRun(_) | Self::Deadline(_) => false,
                Self::Cover | Self::Uncover | Self::UncoverAll => false,
                Self::StartInner(_)
                | Self::UpdateInner(_)
                | Self::OfferInner(_)
                | Self::AskInner(_)
                | Self::StopInner(_) => false,
                Self::Overdue(_) | Self::PassTime(_) => false,
                _ => true,
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BlockKind {
    Enter,
    Exit,
    Pause,
    Resume,
}

impl Function {
    /// Such a function is printed once, and serves both plans of a traced machine.
    pub fn holds_user_code(self) -> bool {
        use Function::*;
        matches!(
            self,
            Block(..)
                | Build(_)
                | InitialArguments(_)
                | HistoryArguments(_)
                | OnTransition
                | OnFault
                | View(..)
                | Start
                | Test(_)
                | Amount(_)
                | Body(_)
                | CancelRun(_)
                | Act(_)
                | Attempt(_)
                | StartInner(_)
                | UpdateInner(_)
                | OfferInner(_)
                | AskInner(_)
                | StopInner(_)
        )
    }
}

impl BlockKind {
    pub const ALL: [Self; 4] = [Self::Enter, Self::Exit, Self::Pause, Self::Resume];

    pub fn of(self, state: &State) -> Option<&Code> {
        match self {
            Self::Enter => state.enter.as_ref(),
            Self::Exit => state.exit.as_ref(),
            Self::Pause => state.pause.as_ref(),
            Self::Resume => state.resume.as_ref(),
        }
    }
}
