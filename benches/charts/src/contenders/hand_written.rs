use super::{Source, TRACED, concat, event_enum, name};
use crate::chart::{Blocks, Chart, EVENTS};

pub(super) fn source(chart: &Chart) -> Source {
    let (mut enums, mut fields, mut matches) = (String::new(), String::new(), String::new());
    let (mut entries, mut initial) = (String::new(), String::new());
    for (index, region) in chart.regions.iter().enumerate() {
        let leaves = chart.leaves(region);
        let variants = concat(&leaves, |&leaf| format!("{}, ", name(leaf)));
        enums += &format!("#[derive(Clone, Copy)]\nenum State{index} {{ {variants}}}\n");
        fields += &format!("State{index}, ");
        entries += &calls(chart, "enter", chart.ancestry(leaves[0]).iter().rev());
        initial += &format!("State{index}::{}, ", name(leaves[0]));
        let arms = concat(&leaves, |&leaf| arms(chart, index, leaf));
        matches += &format!("match (self.{index}, event) {{\n{arms}    _ => {{}}\n}}\n");
    }
    let blocks = concat(chart.blocks(), |(state, Blocks { enter, exit })| {
        format!(
            "fn enter_{state}(trace: &mut Trace) {{ trace.{enter}; }}
fn exit_{state}(trace: &mut Trace) {{ trace.{exit}; }}\n"
        )
    });
    let event = event_enum();
    let items = format!(
        "{event}
{enums}
pub struct Machine({fields});

impl Machine {{
#[allow(unused_variables)]
fn send(&mut self, trace: &mut Trace, event: Event) {{
{matches}}}
}}

{blocks}"
    );
    Source {
        items,
        start: format!("{entries}Machine({initial})"),
        send: "machine.send(trace, event)",
        outcome: if blocks.is_empty() {
            "machine.0 as u64"
        } else {
            TRACED
        },
    }
}

/// An arm for each event that the leaf or an ancestor takes. No chart has both guards and ancestors.
fn arms(chart: &Chart, region: usize, leaf: usize) -> String {
    let from = chart.ancestry(leaf);
    let rules = from.iter().flat_map(|&state| &chart.states[state].rules);
    let taken = (0..EVENTS).filter_map(|event| rules.clone().find(|rule| rule.event == event));
    concat(taken, |rule| {
        let to = chart.ancestry(rule.target);
        let exits = calls(
            chart,
            "exit",
            from.iter().filter(|state| !to.contains(state)),
        );
        let entered = to.iter().rev().filter(|state| !from.contains(state));
        let entries = calls(chart, "enter", entered);
        let guard = concat(&rule.guard, |guard| format!(" if trace.{guard}"));
        let action = concat(&rule.action, |action| format!("trace.{action}; "));
        let (leaf, event, target) = (name(leaf), rule.event, name(rule.target));
        format!(
            "    (State{region}::{leaf}, Event::E{event}){guard} => \
             {{ {exits}{action}{entries}self.{region} = State{region}::{target}; }}\n"
        )
    })
}

fn calls<'a>(chart: &Chart, block: &str, states: impl Iterator<Item = &'a usize>) -> String {
    let states = states.filter(|&&state| chart.states[state].blocks.is_some());
    concat(states, |state| format!("{block}_{state}(trace); "))
}
