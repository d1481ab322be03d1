use super::{Source, TRACED, concat, event_enum};
use crate::chart::{Blocks, Chart};

pub(super) fn source(chart: &Chart) -> Source {
    let initial = chart.leaves(&chart.regions[0])[0];
    let handlers = concat(chart.blocks(), |(index, Blocks { enter, exit })| {
        let state = &chart.states[index];
        let kind = if chart.is_leaf(index) {
            "state"
        } else {
            "superstate"
        };
        let parent = concat(state.parent, |parent| {
            format!("superstate = \"s{parent}\", ")
        });
        let otherwise = if state.parent.is_some() {
            "Super"
        } else {
            "Handled"
        };
        // statig learns the context's type from handlers, not from actions.
        let context = if index == initial {
            ", context: &mut Trace"
        } else {
            ""
        };
        let arms = concat(&state.rules, |rule| {
            let (event, target) = (rule.event, rule.target);
            format!("        Event::E{event} => Transition(State::s{target}()),\n")
        });
        format!(
            "#[{kind}({parent}entry_action = \"enter_{index}\", exit_action = \"exit_{index}\")]
fn s{index}(event: &Event{context}) -> Outcome<State> {{
    match event {{
{arms}        _ => {otherwise},
    }}
}}
#[action]
fn enter_{index}(context: &mut Trace) {{ context.{enter}; }}
#[action]
fn exit_{index}(context: &mut Trace) {{ context.{exit}; }}\n"
        )
    });
    let event = event_enum();
    let items = format!(
        "use statig::prelude::*;

{event}

pub struct Chart;

#[state_machine(initial = \"State::s{initial}()\")]
#[allow(unused_variables)]
impl Chart {{
{handlers}}}

pub type Machine = statig::blocking::InitializedStateMachine<Chart>;"
    );
    Source {
        items,
        // Its faster form, which does not ask on each event whether it has started.
        start: "Chart.uninitialized_state_machine().init_with_context(trace)".into(),
        send: "machine.handle_with_context(&event, trace)",
        outcome: TRACED,
    }
}
