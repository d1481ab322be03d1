//! What became of an event.

use crate::Outcome;

pub enum Reply<E> {
    /// Says whether that was by a transition.
    Handled(bool),
    /// A `defer` has selected it, and it is yet to be put in the queue.
    Defer(E),
    /// The event is in a queue of deferred events, which may be an inner machine's.
    Kept,
    /// A `defer` has selected it, and that machine's queue is full.
    NoRoom(E),
    /// A guard has failed or the stack has refused, which ended the choice of a rule.
    Failed(E),
    Ignored(E),
}

impl<E> Reply<E> {
    /// The event, if it is neither handled nor kept. `has_room` is of the queue of deferred events.
    #[inline]
    pub fn ignored(&self, has_room: bool) -> Option<&E> {
        match self {
            Self::Handled(_) | Self::Kept => None,
            Self::Defer(_) if has_room => None,
            Self::Defer(event)
            | Self::NoRoom(event)
            | Self::Failed(event)
            | Self::Ignored(event) => Some(event),
        }
    }

    #[inline(always)]
    pub fn outcome(self) -> Outcome<E> {
        match self {
            Self::Handled(_) => Outcome::Handled,
            Self::Kept => Outcome::Deferred,
            Self::Defer(event)
            | Self::NoRoom(event)
            | Self::Failed(event)
            | Self::Ignored(event) => Outcome::Ignored(event),
        }
    }

    /// The same reply with the event that `event` makes of this one's. Where that is gone, a rule has taken it.
    #[inline(always)]
    pub fn with<F>(self, event: impl FnOnce(E) -> Option<F>) -> Reply<F> {
        let with_event = match self {
            Self::Handled(has_moved) => return Reply::Handled(has_moved),
            Self::Kept => return Reply::Kept,
            Self::Defer(own) => event(own).map(Reply::Defer),
            Self::NoRoom(own) => event(own).map(Reply::NoRoom),
            Self::Failed(own) => event(own).map(Reply::Failed),
            Self::Ignored(own) => event(own).map(Reply::Ignored),
        };
        with_event.unwrap_or(Reply::Handled(false))
    }

    /// What an inner machine's reply is to the choice of a rule, and the event if it is handed back.
    #[inline(always)]
    pub fn answer(self) -> (Answer, Option<E>) {
        match self {
            Self::Handled(_) => (Answer::Yes, None),
            Self::Kept => (Answer::Kept, None),
            Self::Defer(event) | Self::NoRoom(event) => (Answer::NoRoom, Some(event)),
            Self::Failed(event) => (Answer::Failed, Some(event)),
            Self::Ignored(event) => (Answer::No, Some(event)),
        }
    }
}

/// What comes of trying one rule, or of offering an event to an inner machine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    /// An `always` rule holds: its state's later rules are skipped.
    Holds,
    /// The call has no steps left, so no further rule is tried.
    Stop,
    /// A guard has failed, so no later rule of its state or an ancestor is tried.
    Failed,
    /// A guard has failed and an `on_error` rule has taken a transition, so the states that were asked are gone.
    Moved,
    /// An inner machine has deferred the event.
    Kept,
    /// The same, and the event itself is still there.
    KeptCopy,
    /// An inner machine would have deferred the event.
    NoRoom,
    /// The row of the transition that a block has chosen.
    Row(u16),
}
