//! A script as a Mermaid state diagram.

use std::format;
use std::string::String;
use std::vec::Vec;

use super::hook::Hook;
use super::outline::{Request, Target};
use super::script::{Script, State};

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
    let mut add = |line: String| {
        if !lines.contains(&line) {
            lines.push(line);
        }
    };
    let id = |index: usize| node_id(&script.states[index].name, index);

    for (index, state) in script.states.iter().enumerate() {
        if script.uses_as_state(state) || initial == Some(index) {
            let label = script.outline.label_of(&state.name).unwrap_or(&state.name);
            add(format!("state \"{}\" as {}", escape(label), id(index)));
        }
    }
    if let Some(initial) = initial {
        add(format!("[*] --> {}", id(initial)));
    }

    let requests: Vec<Vec<&Request>> = script
        .states
        .iter()
        .map(|state| requests(script, state))
        .collect();
    for (from, request) in requests
        .iter()
        .enumerate()
        .flat_map(|(i, all)| all.iter().map(move |r| (i, r)))
    {
        let mut words = script.outline.conditions(request);
        let targets: Vec<String> = match &request.target {
            Target::Named(name) => std::vec![id(script.ids[name])],
            Target::Computed => {
                add(format!("state \"?\" as {COMPUTED}"));
                std::vec![COMPUTED.into()]
            }
            Target::Previous => {
                words.push("back");
                sources(script, &requests, from)
                    .into_iter()
                    .map(id)
                    .collect()
            }
        };
        let label = if words.is_empty() {
            String::new()
        } else {
            format!(" : {}", escape(&words.join(", ")))
        };
        for to in targets {
            add(format!("{} --> {to}{label}", id(from)));
        }
    }
    lines.join("\n    ") + "\n"
}

/// The transitions that a state can ask for.
fn requests<'a>(script: &'a Script, state: &State) -> Vec<&'a Request> {
    let definition =
        |hook: Hook| script.definition(state, hook.name(), state.hook(hook).as_function()?);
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
        && !lower.ends_with("direction");
    if is_plain {
        name.into()
    } else {
        format!("_{index}")
    }
}

/// Writes as an entity whatever Mermaid, Markdown or HTML could read as more than text.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let before = &text[..at];
        let is_text = match c {
            // Mermaid takes `direction LR` for a statement wherever it stands.
            _ if c.is_whitespace() && before.to_ascii_lowercase().ends_with("direction") => false,
            // Inside a word it cannot start emphasis.
            '_' => before.ends_with(char::is_alphanumeric),
            // At the start, or after a number there, these would open a list.
            '-' | '+' | '.' | ')' => !before.chars().all(|c| c.is_ascii_digit()),
            _ if c.is_ascii_punctuation() => "(,'?!/=".contains(c),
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
