//! The statements that transitions, entries and exits are made of. `emit/step/ops.rs` prints them.

use super::Step;
use super::{Function, HolderId};
use crate::machine::chart::{EdgeId, HistoryId, RuleId, StateId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Calls a function that takes only the context.
    Call(Function),
    /// Calls a function with the arguments at these indexes. `None` stands in after an error.
    CallWith(Function, Vec<Option<usize>>),
    /// Gets this many arguments from a function.
    Evaluate(Function, usize),

    Report(Step),

    // In a transition.
    /// Has the deferred events offered again, and an async machine read its clock and update.
    NoteTransition,
    /// Replaces [`Op::NoteTransition`] where the next leaf would only defer each kept event again.
    EndOffers,
    /// Notes the transition for an outer machine. A jump says as much by its reply.
    NoteMove,
    EndVisitAt(StateId),
    EndVisitBelow(StateId),
    /// Keeps the active leaves for `previous!()` and `back`.
    BeginTrail,
    /// Says below which state the next entries are.
    AimTrail(StateId),
    /// Runs `on_transition`.
    Announce {
        domain: StateId,
        to: Announced,
    },
    /// Exits whatever is active below the state.
    ExitBelow(StateId),
    /// Calls the function if the state is active.
    IfActive(StateId, Function),
    Act(EdgeId),
    /// Drops the data of the states that were exited.
    Clear(HolderId),
    /// Keeps an error from a state below this one, which was exited or covered.
    NoteExits(StateId),
    /// Empties the slots below the state.
    Vacate(StateId),
    /// Notes, for reports, that the states below this one are being entered.
    RestartClocks(StateId),
    /// Makes a leaf active.
    Place(StateId),
    /// Enters the child of `domain` that `state` remembers for `back`.
    EnterRemembered {
        state: StateId,
        domain: StateId,
    },
    /// Enters what the history holds, or runs the ops if it is empty.
    Recall(HistoryId, Vec<Op>),
    /// Runs the ops of the one state that the history holds, which is the root if it is empty.
    RecallOneOf(HistoryId, Vec<(StateId, Vec<Op>)>),

    // In an entry or an exit.
    /// Sets the flag that `in_state!` reads in the middle of a transition.
    SetActive(StateId, bool),
    /// Brackets an `enter` whose error is always offered.
    RelyOnBlock(bool),
    NotePrevious(StateId),
    NoteBack(StateId),
    /// Computes and stores the amount of a timer.
    SetTimer(RuleId),
    /// Computes the next period of an `every` that has just been tried, unless that has been done.
    RenewPeriod(RuleId),
    QueueDone(StateId),
    ForgetDone(StateId),
    /// Drops the pending `on_changed` of a state that is exited.
    ForgetChanged(StateId),
    /// Runs the ops if every region of the `parallel` is done.
    IfDone(StateId, Vec<Op>),
    Record(HistoryId),

    // The ops of a visit.
    MarkFired(RuleId),
    MarkRefused(RuleId),
    /// Notes that the state's `async` block or `run` has ended.
    MarkEnded(StateId),
    /// Updates the inner machine, and runs the ops if that takes a transition or ends it.
    UpdateInner(StateId, Vec<Op>),
    /// Leaves the visit of the state if a transition has ended it.
    LeaveIfEnded(StateId),
}

/// The `to` of `on_transition`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Announced {
    State(StateId),
    /// The first state that a history will enter.
    History {
        history: HistoryId,
        /// Whether the transition can exit the history's parent, and so change what it holds.
        may_record: bool,
        if_empty: Box<Announced>,
    },
    /// What this state remembers for `back`.
    Remembered(StateId),
    Beneath,
}
