use super::{Source, TRACED, concat, name};
use crate::chart::{Blocks, Chart};

pub(super) fn source(chart: &Chart) -> Source {
    // A starred row opens a region.
    let rows = concat(&chart.regions, |region| {
        let states = concat(region.clone(), |index| {
            let state = name(index);
            let rules = concat(&chart.states[index].rules, |rule| {
                format!("{state} + \"e{}\"_e = {},\n", rule.event, name(rule.target))
            });
            format!(
                "{rules}{state} + on_entry<_> / enter_{index},\n{state} + on_exit<_> / exit_{index},\n"
            )
        });
        format!("*{states}")
    });
    let actions = concat(chart.blocks(), |(state, Blocks { enter, exit })| {
        concat([("enter", enter), ("exit", exit)], |(block, call)| {
            format!(
                "fn {block}_{state}(&mut self, trace: &mut Trace) -> Result<(), ()> \
                 {{ trace.{call}; Ok(()) }}\n"
            )
        })
    });
    // A table with regions does not compile without a terminal state. Its event is never sent.
    let first = name(0);
    let items = format!(
        "sml::sml! {{
Chart[temporary_context: &mut Trace, events_attr: #[derive(Clone, Copy)]] {{
{rows}{first} + \"stop\"_e = X,
}}
}}

pub struct Actions;

impl ChartStateMachineContext for Actions {{
{actions}}}

pub type Event = ChartEvents;
pub type Machine = ChartStateMachine<Actions>;"
    );
    let start =
        "let mut machine = Machine::new(Actions); let _ = machine.initialize(trace); machine";
    Source {
        items,
        start: start.into(),
        send: "let _ = machine.process_event(trace, event)",
        outcome: TRACED,
    }
}
