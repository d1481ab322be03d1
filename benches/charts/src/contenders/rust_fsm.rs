use super::{Source, concat, name};
use crate::chart::Chart;

pub(super) fn source(chart: &Chart) -> Source {
    let rows = concat(chart.transitions(), |(state, rule)| {
        format!(
            "{}(E{}) => {},\n",
            name(state),
            rule.event,
            name(rule.target)
        )
    });
    let initial = name(0);
    let items = format!(
        "rust_fsm::state_machine! {{
#[derive(Clone, Copy)]
pub chart({initial})

{rows}}}

pub type Event = chart::Input;
pub type Machine = chart::StateMachine;"
    );
    Source {
        items,
        start: "Machine::new()".into(),
        send: "let _ = machine.consume(&event)",
        outcome: "*machine.state() as u64",
    }
}
