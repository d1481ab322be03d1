//! The generated functions. `emit/base/names.rs` spells them.

use crate::machine::chart::{Code, EdgeId, HistoryId, RuleId, State, StateId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    // The functions that hold the user's Rust, each piece once.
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
    /// Tells the inner machine that it is covered, uncovered or loaded.
    CoverInner(StateId),
    StopInner(StateId),
    /// Moves the events that a stopped inner machine still keeps to this machine's queue.
    HandOver(StateId),
    /// Takes the last event back from the inner machines that have kept it.
    Withdraw,

    // The functions that enter and exit states.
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
    /// What follows when the inner machine of the state ends.
    EndInner(StateId),
    /// Where `back` is to lead from a state that is being entered.
    WayBack,
    /// Starts a machine that is unstarted, or takes up what a panic or a dropped future has left undone.
    Wake,
    /// Runs the `on_load` blocks.
    Loaded,
    /// Fires the `on_changed` rules that are pending in the top layer.
    Changed,
    /// Exits the covered layers and the root, once the top layer has ended.
    Finish,
    Stop,
    Pause,
    Resume,
    ExitCovered,
    Cover,
    Uncover,
    UncoverAll,

    // The functions that select rules.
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
    /// One plain update.
    Update,
    /// Cuts an update into plain ones, under `#[carry_time]`.
    Cut,
    Visit(StateId),
    /// Tries an `after` that is due out of the order written.
    Timer(RuleId),
    /// Fires an `await` rule without a pattern, or ends an `async` block.
    #[cfg_attr(not(feature = "async"), expect(dead_code))]
    Fire(RuleId),
    OfferError,
    /// Offers an error in the middle of a visit, and runs to completion if a rule takes it.
    Catch,

    /// A state's part of `can_send`.
    Ask(StateId),

    // The functions that keep time, and run none of the user's code.
    Deadline,
    DeadlineIn(StateId),
    PassTime,
    PassTimeIn(StateId),
    /// Hands out the time that was held back for an update that has not come.
    Repay,
    /// Reads an async machine's clock, and lets the time since its last reading pass.
    Lap,
    /// A lap in a `push`, when the machine does not count as running.
    LapBeforeCover,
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
                | CoverInner(_)
                | StopInner(_)
                | HandOver(_)
                | Withdraw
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

/// What a function of an async machine can come to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reach {
    pub awaits: bool,
    pub laps: bool,
}
