//! A script as a Mermaid state diagram.

use std::format;
use std::string::String;
use std::vec::Vec;

use super::hook::Hook;
use super::outline::{Request, Target};
use super::script::Script;
use super::state::State;

/// Words that Mermaid reads as syntax, in any case, where a state's name should stand.
const KEYWORDS: [&str; 18] = [
    "accdescr",
    "acctitle",
    "as",
    "class",
    "classdef",
    "click",
    "default",
    "end",
    "hide",
    "href",
    "note",
    "root",
    "root_end",
    "root_start",
    "scale",
    "state",
    "statediagram",
    "style",
];

/// The node that stands for every computed target. No state's id starts like it.
const COMPUTED: &str = "_computed";

pub(super) fn draw(script: &Script, initial: Option<usize>) -> String {
    let mut lines = std::vec![String::from("stateDiagram-v2")];
    let id = |index: usize| node_id(&script.states[index].name, index);

    for (index, state) in script.states.iter().enumerate() {
        if script.uses_as_state(state) || initial == Some(index) {
            let label = script.outline.label_of(&state.name).unwrap_or(&state.name);
            lines.push(format!("state \"{}\" as {}", escape(label), id(index)));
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
    /// One, but for a loop. It is empty for a request without a condition.
    labels: Vec<String>,
}

impl Arrow {
    fn caption(&self) -> String {
        if self.labels == [""] {
            return String::new();
        }
        let line = |label: &String| escape(if label.is_empty() { "always" } else { label });
        let lines: Vec<String> = self.labels.iter().map(line).collect();
        format!(" : {}", lines.join("<br>"))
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
            let mut words = script.outline.conditions(request);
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
    let is_parallel = |arrow: &Arrow| arrow.from == from && arrow.to == to;
    if arrows
        .iter()
        .any(|it| is_parallel(it) && it.labels.contains(&label))
    {
        return;
    }
    match arrows.iter_mut().find(|arrow| is_parallel(arrow)) {
        // Mermaid draws only one loop on a state, so the loops share it.
        Some(arrow) if to == Some(from) => arrow.labels.push(label),
        _ => arrows.push(Arrow {
            from,
            to,
            labels: std::vec![label],
        }),
    }
}

/// The transitions that a state can ask for.
fn requests<'a>(script: &'a Script, state: &State) -> Vec<&'a Request> {
    let definition = |hook: Hook| script.definition(state, hook.name(), state.function(hook)?);
    let functions = [Hook::Enter, Hook::Execute]
        .into_iter()
        .filter_map(definition);
    functions
        .flat_map(|function| script.outline.requests_from(function))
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
        && !KEYWORDS.contains(&lower.as_str())
        && !ends_in_direction(name);
    if is_plain {
        name.into()
    } else {
        format!("_{index}")
    }
}

fn ends_in_direction(text: &str) -> bool {
    text.to_ascii_lowercase().ends_with("direction")
}

/// Writes as an entity whatever Mermaid, Markdown or HTML could read as more than text.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let before = &text[..at];
        let is_last = at + c.len_utf8() == text.len();
        let is_text = match c {
            // Mermaid takes `direction LR` for a statement wherever it stands, even across two lines.
            _ if c.is_whitespace() => c == ' ' && !ends_in_direction(before),
            _ if is_last && ends_in_direction(text) => false,
            // Inside a word it cannot start emphasis.
            '_' => before.ends_with(char::is_alphanumeric),
            // `www.` starts a link.
            '.' if before.ends_with("www") => false,
            // At the start, or after a number there, these would open a list.
            '-' | '+' | '.' | ')' => !before.chars().all(|c| c.is_ascii_digit()),
            // On a line of its own it makes a heading of the one above.
            '=' => at > 0,
            _ if c.is_ascii_punctuation() => "(,'?!/".contains(c),
            _ => !c.is_control(),
        };
        if is_text {
            escaped.push(c);
        } else {
            escaped += &format!("#{};", u32::from(c));
        }
    }
    escaped
}
