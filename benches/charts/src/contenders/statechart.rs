use std::ops::Range;

use super::{Source, TRACED, concat, event_variants, name};
use crate::chart::{Blocks, Chart};

pub(super) fn source(chart: &Chart) -> Source {
    let body = match chart.regions.as_slice() {
        [region] => children(chart, region, None),
        regions => {
            let regions = concat(regions.iter().enumerate(), |(index, region)| {
                let states = children(chart, region, None);
                format!("state Region{index} {{\n{states}}}\n")
            });
            format!("parallel Regions {{\n{regions}}}\n")
        }
    };
    let (context, start, send, outcome) = if chart.blocks().next().is_some() {
        let send = "let _ = machine.send(trace, event)";
        ("trace: &mut Trace", "Machine::new(trace)", send, TRACED)
    } else {
        let send = "let _ = machine.send(event)";
        ("", "Machine::new()", send, "machine.state() as u64")
    };
    let events = event_variants();
    let items = format!(
        "statechart_runtime::state_machine! {{
pub machine Machine({context}) {{
#[derive(Clone, Copy)]
events {{ {events}}}
{body}}}
}}

pub type Event = MachineEvent;"
    );
    Source {
        items,
        start: start.into(),
        send,
        outcome,
    }
}

fn children(chart: &Chart, region: &Range<usize>, parent: Option<usize>) -> String {
    let states = region.clone();
    concat(
        states.filter(|&index| chart.states[index].parent == parent),
        |index| {
            let state = &chart.states[index];
            let blocks = concat(&state.blocks, |Blocks { enter, exit }| {
                format!("    enter {{ trace.{enter}; }}\n    exit {{ trace.{exit}; }}\n")
            });
            let rules = concat(&state.rules, |rule| {
                format!("    on E{} => {};\n", rule.event, name(rule.target))
            });
            let children = children(chart, region, Some(index));
            format!("state {} {{\n{blocks}{rules}{children}}}\n", name(index))
        },
    )
}
