//! Prints a chart for each library.

mod awaiting;
mod hand_written;
mod rust_fsm;
mod sml;
mod smlang;
mod statechart;
mod statig;

use crate::chart::{Chart, EVENTS};
use statechart::Events;

/// A way to write a machine.
#[derive(Clone, Copy, Debug)]
pub enum Library {
    /// This project's `state_machine!`.
    Statechart,
    /// The same over an existing enum, with `events: Event;`.
    StatechartOverType,
    /// One `match` a region, with each transition's exits and entries written out in its arm.
    HandWritten,
    /// statig, for charts with blocks and one region.
    Statig,
    /// An `async machine`, for charts with blocks.
    AsyncStatechart,
    /// statig with `async` handlers and actions.
    AsyncStatig,
    /// smlang, for flat charts with blocks.
    Smlang,
    /// rust-fsm, for flat charts without blocks.
    RustFsm,
    /// stateforward-sml, for regions of flat states with blocks.
    Sml,
}

/// A machine's source, and the expressions that use it.
struct Source {
    /// Defines the types `Machine` and `Event`.
    items: String,
    /// Makes a `Machine` in its initial state, with `trace` in scope.
    start: String,
    /// Sends `event` to `machine`, with `trace` in scope.
    send: &'static str,
    /// A `u64` that depends on all that has happened, from `machine` and `trace`.
    outcome: &'static str,
}

impl Library {
    /// Its name in files and modules.
    pub fn name(self) -> &'static str {
        match self {
            Self::Statechart => "statechart",
            Self::StatechartOverType => "over_type",
            Self::HandWritten => "hand_written",
            Self::Statig => "statig",
            Self::AsyncStatechart => "async_statechart",
            Self::AsyncStatig => "async_statig",
            Self::Smlang => "smlang",
            Self::RustFsm => "rust_fsm",
            Self::Sml => "sml",
        }
    }

    /// The body of a module that holds the chart, and needs `crate::trace::Trace`.
    ///
    /// It gives `Machine`, `Event`, `EVENTS`, `start`, `receive` and `outcome`.
    pub fn module(self, chart: &Chart) -> String {
        let Source {
            items,
            start,
            send,
            outcome,
        } = match self {
            Self::Statechart => statechart::source(chart, Events::Declared),
            Self::StatechartOverType => statechart::source(chart, Events::Existing),
            Self::HandWritten => hand_written::source(chart),
            Self::Statig => statig::source(chart),
            Self::AsyncStatechart => awaiting::statechart(chart),
            Self::AsyncStatig => awaiting::statig(chart),
            Self::Smlang => smlang::source(chart),
            Self::RustFsm => rust_fsm::source(chart),
            Self::Sml => sml::source(chart),
        };
        let events = concat(0..EVENTS, |event| format!("Event::E{event}, "));
        format!(
            "use crate::trace::Trace;

{items}

pub const EVENTS: [Event; {EVENTS}] = [{events}];

#[allow(unused_variables)]
pub fn start(trace: &mut Trace) -> Machine {{
    {start}
}}

#[inline(never)]
#[allow(unused_variables)]
pub fn receive(machine: &mut Machine, trace: &mut Trace, events: &[Event]) {{
    for &event in events {{
        {send};
    }}
}}

#[allow(unused_variables)]
pub fn outcome(machine: &Machine, trace: &Trace) -> u64 {{
    {outcome}
}}
"
        )
    }
}

/// The outcome of a machine whose blocks have left their marks in `trace`.
const TRACED: &str = "trace.digest()";

fn concat<T>(items: impl IntoIterator<Item = T>, print: impl FnMut(T) -> String) -> String {
    items.into_iter().map(print).collect()
}

/// Padded, so that libraries that sort states by name number them as the chart does.
fn name(state: usize) -> String {
    format!("S{state:03}")
}

fn event_variants() -> String {
    concat(0..EVENTS, |event| format!("E{event}, "))
}

fn event_enum() -> String {
    let variants = event_variants();
    format!("#[derive(Clone, Copy)]\npub enum Event {{ {variants}}}")
}
