//! A script as a Mermaid state diagram.

use std::format;
use std::string::String;
use std::vec::Vec;

use statechart_mermaid::label;

use super::callback::Callback;
use super::script::Script;
use super::state::State;
use super::syntax::{Request, Target};

/// Words that Mermaid reads as syntax, in any case, where a state's name should stand.
const KEYWORDS: &str = "accdescr acctitle as class classdef click default end hide href note root \
                        root_end root_start scale state statediagram style";

/// The node that stands for every computed target. No state's id starts like it.
const COMPUTED: &str = "_computed";

pub(super) fn draw(script: &Script, initial: Option<usize>) -> String {
    let mut lines = std::vec![String::from("stateDiagram-v2")];
    let id = |index: usize| node_id(&script.states[index].name, index);

    for (index, state) in script.states.iter().enumerate() {
        if script.uses_as_state(state) || initial == Some(index) {
            let title = script.syntax.label_of(&state.name).unwrap_or(&state.name);
            lines.push(format!("state \"{}\" as {}", label([title]), id(index)));
        }
    }
    lines.extend(initial.map(|initial| format!("[*] --> {}", id(initial))));

    let arrows = arrows(script);
    let first_computed = arrows.iter().position(|arrow| arrow.to.is_none());
    for (index, arrow) in arrows.iter().enumerate() {
        if first_computed == Some(index) {
            lines.push(format!("state \"?\" as {COMPUTED}"));
        }
        let to = arrow.to.map_or(COMPUTED.into(), id);
        lines.push(format!("{} --> {to}{}", id(arrow.from), arrow.caption()));
    }
    lines.join("\n    ") + "\n"
}

struct Arrow {
    from: usize,
    /// `None` for a computed target.
    to: Option<usize>,
    /// The conditions of each request, or an empty string. Only a loop stands for several requests.
    labels: Vec<String>,
}

impl Arrow {
    fn caption(&self) -> String {
        if self.labels == [""] {
            return String::new();
        }
        let lines = self.labels.iter();
        let lines = lines.map(|line| if line.is_empty() { "always" } else { line });
        format!(" : {}", label(lines))
    }
}

fn arrows(script: &Script) -> Vec<Arrow> {
    let requests: Vec<Vec<&Request>> = script
        .states
        .iter()
        .map(|state| requests(script, state))
        .collect();
    let mut arrows = Vec::new();
    for (from, own) in requests.iter().enumerate() {
        for request in own {
            let mut words = script.syntax.conditions(request);
            let targets = match &request.target {
                Target::Named(name) => std::vec![Some(script.ids[name])],
                Target::Computed => std::vec![None],
                Target::Previous => {
                    words.push("back");
                    let sources = sources(script, &requests, from);
                    sources.into_iter().map(Some).collect()
                }
            };
            for to in targets {
                add_arrow(&mut arrows, from, to, words.join(", "));
            }
        }
    }
    arrows
}

fn add_arrow(arrows: &mut Vec<Arrow>, from: usize, to: Option<usize>, label: String) {
    let mut parallel = arrows
        .iter_mut()
        .filter(|it| (it.from, it.to) == (from, to));
    match parallel.find(|arrow| to == Some(from) || arrow.labels.contains(&label)) {
        Some(arrow) if arrow.labels.contains(&label) => {}
        // Mermaid draws only one loop on a state, so the loops share it.
        Some(arrow) => arrow.labels.push(label),
        None => arrows.push(Arrow {
            from,
            to,
            labels: std::vec![label],
        }),
    }
}

/// The transitions that a state can ask for.
fn requests<'a>(script: &'a Script, state: &State) -> Vec<&'a Request> {
    let definition =
        |callback: Callback| script.definition(state, callback.name(), state.function(callback)?);
    let functions = [Callback::Enter, Callback::Execute]
        .into_iter()
        .filter_map(definition);
    functions
        .flat_map(|function| script.syntax.requests_from(function))
        .collect()
}

/// The other states that name `to` as a target.
fn sources(script: &Script, requests: &[Vec<&Request>], to: usize) -> Vec<usize> {
    let leads_here =
        |r: &&Request| matches!(&r.target, Target::Named(name) if script.ids[name] == to);
    (0..requests.len())
        .filter(|&from| from != to && requests[from].iter().any(leads_here))
        .collect()
}

fn node_id(name: &str, index: usize) -> String {
    let lower = name.to_ascii_lowercase();
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !KEYWORDS.split(' ').any(|word| word == lower)
        // After a line that ends in `direction`, these would turn the diagram.
        && !matches!(lower.get(..2), Some("tb" | "bt" | "lr" | "rl"));
    if is_plain {
        name.into()
    } else {
        format!("_{index}")
    }
}
