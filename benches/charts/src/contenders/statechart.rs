use std::ops::Range;

use super::{Source, TRACED, concat, event_enum, event_variants, name};
use crate::chart::{Blocks, Chart};

/// Where the type of a machine's events comes from.
#[derive(Clone, Copy)]
pub(super) enum Events {
    Declared,
    Existing,
}

pub(super) fn source(chart: &Chart, events: Events) -> Source {
    let body = match chart.regions.as_slice() {
        [region] => children(chart, events, region, None),
        regions => {
            let regions = concat(regions.iter().enumerate(), |(index, region)| {
                let states = children(chart, events, region, None);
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
    let (declaration, event) = match events {
        Events::Declared => (
            format!("#[derive(Clone, Copy)]\nevents {{ {}}}", event_variants()),
            "pub type Event = MachineEvent;".into(),
        ),
        Events::Existing => ("events: Event;".into(), event_enum()),
    };
    let items = format!(
        "statechart_runtime::state_machine! {{
pub machine Machine({context}) {{
{declaration}
{body}}}
}}

{event}"
    );
    Source {
        items,
        start: start.into(),
        send,
        outcome,
    }
}

fn children(chart: &Chart, events: Events, region: &Range<usize>, parent: Option<usize>) -> String {
    let states = region.clone();
    concat(
        states.filter(|&index| chart.states[index].parent == parent),
        |index| {
            let state = &chart.states[index];
            let blocks = concat(&state.blocks, |Blocks { enter, exit }| {
                format!("    enter {{ trace.{enter}; }}\n    exit {{ trace.{exit}; }}\n")
            });
            let rules = concat(&state.rules, |rule| {
                let (event, target) = (rule.event, name(rule.target));
                let path = match events {
                    Events::Declared => "",
                    Events::Existing => "Event::",
                };
                let guard = concat(&rule.guard, |guard| format!(" if trace.{guard}"));
                let action = rule.action.as_ref();
                let action = action.map_or(";".into(), |call| format!(" {{ trace.{call}; }}"));
                format!("    on {path}E{event}{guard} => {target}{action}\n")
            });
            let children = children(chart, events, region, Some(index));
            format!("state {} {{\n{blocks}{rules}{children}}}\n", name(index))
        },
    )
}
