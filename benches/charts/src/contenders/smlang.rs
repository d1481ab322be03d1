use super::{Source, concat, name};
use crate::chart::{Blocks, Chart};

pub(super) fn source(chart: &Chart) -> Source {
    let rows = concat(chart.transitions(), |(state, rule)| {
        format!(
            "{} + E{} = {},\n",
            name(state),
            rule.event,
            name(rule.target)
        )
    });
    let hooks = concat(chart.blocks(), |(state, Blocks { enter, exit })| {
        let state = name(state).to_lowercase();
        format!(
            "fn on_entry_{state}(&mut self) {{ self.{enter}; }}
fn on_exit_{state}(&mut self) {{ self.{exit}; }}\n"
        )
    });
    let items = format!(
        "smlang::statemachine! {{
derive_events: [Clone, Copy],
transitions: {{
*{rows}}}
}}

impl StateMachineContext for Trace {{
{hooks}}}

pub type Event = Events;
pub type Machine = StateMachine<Trace>;"
    );
    let initial = name(0).to_lowercase();
    Source {
        items,
        // Entry and exit hooks see only the context that the machine owns, and `new` runs none.
        start: format!("trace.on_entry_{initial}(); Machine::new(*trace)"),
        send: "let _ = machine.process_event(event)",
        outcome: "machine.context().digest()",
    }
}
