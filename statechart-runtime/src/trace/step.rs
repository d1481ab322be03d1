//! What a machine reports, and the line that each step is printed as.

use core::fmt::{self, Display, Write};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::{Chart, Edge, Location, Rule, State};
use crate::Fault;

/// One thing that a machine did. It displays as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The instance that took the step.
    pub instance: Instance,
    /// The machine that holds this one as an inner machine.
    pub outer: Option<Instance>,
    /// The instance's traced updates so far.
    pub frame: u64,
    /// What happened.
    pub kind: StepKind,
    // Only a file has these.
    pub(super) call: u64,
    pub(super) outer_state: Option<usize>,
}

/// One value of a machine's type. It displays as `Door#3`, or `Door#3 "front"`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// The chart of its machine.
    pub chart: &'static Chart,
    /// Unique in the process.
    pub number: u64,
    /// From [`Traced::set_name`](super::Traced::set_name).
    pub name: Option<Arc<str>>,
}

/// What a machine did. An event or error is given as its `Debug` text, cut off after 1,000 bytes,
/// or if it has none as the name of its variant or type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum StepKind {
    /// The instance's first step in this trace. `layers` has the active states, lowest layer first.
    #[non_exhaustive]
    Appear {
        layers: Vec<Vec<&'static State>>,
        copy_of: Option<u64>,
    },
    /// The instance was given the name that it has in this step.
    Name,
    /// An event is offered to the rules.
    #[non_exhaustive]
    Offer { event: String, from: Origin },
    /// A rule took the event offered.
    #[non_exhaustive]
    Handled { event: String },
    /// The event offered is kept for later.
    #[non_exhaustive]
    Deferred { event: String },
    /// No rule of the `active` states took the event offered. One that `defer .. for` has kept
    /// stays in the queue.
    #[non_exhaustive]
    Ignored {
        event: String,
        why: Reason,
        active: Vec<&'static State>,
        is_kept: bool,
    },
    /// A deferred event is past its limit, and is dropped.
    #[non_exhaustive]
    Expired { event: String },
    /// A guard or condition was asked. One that is polled is reported when its answer changes.
    /// One that has failed answers `false`.
    #[non_exhaustive]
    Guard {
        rule: &'static Rule,
        answer: bool,
        has_failed: bool,
    },
    /// A rule fires.
    Fire(&'static Rule),
    /// A rule begins to hold, since its target is active already.
    Hold(&'static Rule),
    /// A transition begins.
    Take(&'static Edge),
    /// A state leaves the highest layer that has it.
    Exit(&'static State),
    /// A state joins the top layer.
    Enter(&'static State),
    /// An empty layer is put on top.
    Push,
    /// The top layer is removed.
    Pop,
    /// All layers but the top one are removed.
    Clear,
    /// A state's `run` has come to another wait.
    #[non_exhaustive]
    Wait { state: &'static State, at: Location },
    /// A state's `run` has ended.
    Ran(&'static State),
    /// A block or guard of a state failed.
    #[non_exhaustive]
    Error {
        state: &'static State,
        rule: Option<&'static Rule>,
        error: String,
    },
    /// The machine met one of its limits, in a rule if there is one.
    #[non_exhaustive]
    Fault {
        state: &'static State,
        rule: Option<&'static Rule>,
        fault: Fault,
    },
    /// A panic has left the call.
    Panic,
    /// The machine has finished, and only this `final` is still active.
    Finish(Option<&'static State>),
}

/// Where an offered event comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// From `send`, a stream or an outer machine.
    Sent,
    /// From `raise!`.
    Raised,
    /// From the queue of deferred events.
    Deferred,
}

/// Why an event was ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// No active state has a rule whose pattern matches.
    NoRule,
    /// Each rule that matches, also in an inner machine, has a guard that refused.
    Guard,
    /// A guard failed with an error.
    Error,
    /// The rule's `push` or `pop` was refused.
    Stack,
    /// A `defer` found no room.
    QueueFull,
    /// The machine had finished.
    Finished,
}

impl Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.chart.name, self.number)?;
        match &self.name {
            Some(name) => write!(f, " {name:?}"),
            None => Ok(()),
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.instance)?;
        if let Some(outer) = &self.outer {
            write!(f, " in {outer}")?;
        }
        write!(f, ", frame {}: {}", self.frame, self.kind)
    }
}

impl Display for StepKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let f = &mut OneLine(f);
        let place = |rule: Option<&Rule>| {
            rule.map_or(String::new(), |rule| std::format!(" ({})", rule.location))
        };
        match self {
            Self::Appear { layers, copy_of } => {
                f.write_str("appears")?;
                for (index, layer) in layers.iter().rev().enumerate() {
                    if !layer.is_empty() {
                        let word = if index == 0 { "in" } else { "over" };
                        write!(f, " {word} {}", names(layer))?;
                    }
                }
                copy_of.map_or(Ok(()), |original| write!(f, " as a copy of #{original}"))
            }
            Self::Name => f.write_str("named"),
            Self::Offer { event, from } => match from {
                Origin::Sent => write!(f, "event {event}"),
                _ => write!(f, "{} event {event}", from.word()),
            },
            Self::Handled { event } => write!(f, "handled {event}"),
            Self::Deferred { event } => write!(f, "deferred {event}"),
            Self::Ignored {
                event,
                why,
                active,
                is_kept,
            } => {
                write!(f, "ignored {event}")?;
                if !active.is_empty() {
                    write!(f, " in {}", names(active))?;
                }
                write!(f, ": {why}")?;
                f.write_str(if *is_kept { "; it stays deferred" } else { "" })
            }
            Self::Expired { event } => write!(f, "expired {event}"),
            Self::Guard {
                rule,
                has_failed: true,
                ..
            } => write!(f, "guard failed: {rule}"),
            Self::Guard { rule, answer, .. } => write!(f, "guard is {answer}: {rule}"),
            Self::Fire(rule) => write!(f, "fire {rule}"),
            Self::Hold(rule) => write!(f, "hold {rule}"),
            Self::Take(edge) => write!(f, "take {edge}"),
            Self::Exit(state) => write!(f, "exit {}", state.name),
            Self::Enter(state) => write!(f, "enter {}", state.name),
            Self::Push => f.write_str("push"),
            Self::Pop => f.write_str("pop"),
            Self::Clear => f.write_str("clear the stack"),
            Self::Wait { state, at } => write!(f, "run of {} waits at {at}", state.name),
            Self::Ran(state) => write!(f, "run of {} ended", state.name),
            Self::Error { state, rule, error } => {
                write!(f, "error in {}: {error}{}", state.name, place(*rule))
            }
            Self::Fault { state, rule, fault } => {
                write!(f, "fault in {}: {fault}{}", state.name, place(*rule))
            }
            Self::Panic => f.write_str("panic"),
            Self::Finish(Some(state)) => write!(f, "finished in {}", state.name),
            Self::Finish(None) => f.write_str("finished"),
        }
    }
}

impl Reason {
    /// In a file, and for people.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::NoRule => ("no_rule", "no rule matches"),
            Self::Guard => ("guard", "a guard refused"),
            Self::Error => ("error", "a guard failed"),
            Self::Stack => ("stack", "the stack refused"),
            Self::QueueFull => ("queue_full", "the queue of deferred events is full"),
            Self::Finished => ("finished", "the machine has finished"),
        }
    }
}

impl Origin {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Sent => "sent",
            Self::Raised => "raised",
            Self::Deferred => "deferred",
        }
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words().1)
    }
}

fn names(states: &[&State]) -> String {
    Vec::from_iter(states.iter().map(|state| state.name)).join(", ")
}

/// Escapes control characters, so that users' text neither breaks a line nor commands a terminal.
pub(super) struct OneLine<W>(pub W);

impl<W: Write> Write for OneLine<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|character| {
            if character.is_control() {
                write!(self.0, "{}", character.escape_default())
            } else {
                self.0.write_char(character)
            }
        })
    }
}
