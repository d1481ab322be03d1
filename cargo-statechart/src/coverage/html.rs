//! The report as one page, which needs no script and fetches nothing.

use html_escape::encode_text;

use super::tally::{Build, Machine, Tally};
use super::text::{machine_summary, summary};
use crate::drawing;

const STYLE: &str = include_str!("page.css");

pub fn render(tally: &Tally) -> String {
    let machines = || tally.machines.iter().enumerate();
    let marks: String = machines().map(|(id, machine)| marks(id, machine)).collect();
    let rows: String = machines().map(|(id, machine)| row(id, machine)).collect();
    let sections: String = machines()
        .map(|(id, machine)| section(id, machine))
        .collect();
    let total = summary(tally.states(), tally.rules());
    let diagram_style = drawing::STYLE;
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Statechart coverage</title>
<style>
{diagram_style}{STYLE}{marks}</style>
<h1>Statechart coverage</h1>
<p>{total}. What no test reaches is <span class="missed">red and dashed</span>.</p>
<table>
<tr><th>machine</th><th>states entered</th><th>rules taken</th><th></th><th></th></tr>
{rows}</table>
{sections}</html>
"#
    )
}

fn row(id: usize, machine: &Machine) -> String {
    let name = encode_text(&machine.chart().name);
    let states = machine.states();
    let rules = machine.rules();
    let percent = rules.percent();
    let percent_text = rules.percent_text();
    format!(
        "<tr><td><a href=\"#m{id}\">{name}</a></td><td>{states}</td><td>{rules}</td>\
         <td><progress max=\"100\" value=\"{percent:.1}\"></progress></td><td>{percent_text}</td></tr>\n"
    )
}

fn section(id: usize, machine: &Machine) -> String {
    let chart = machine.chart();
    let name = encode_text(&chart.name);
    let file = encode_text(&chart.file);
    let line = chart.line;
    let summary = machine_summary(machine);
    let diagram = drawing::svg(chart)
        .unwrap_or_else(|error| format!("<p>No diagram: {}</p>", encode_text(&error.to_string())));
    let unreached = machine.unreached().into_iter().map(|part| {
        format!(
            "<tr><td>{}:{}</td><td class=\"missed\">{}</td><td><code>{}</code></td></tr>\n",
            encode_text(&part.file),
            part.line,
            part.verdict(),
            encode_text(&part.text)
        )
    });
    let unreached: String = unreached.collect();
    format!(
        "<section id=\"m{id}\">\n<h2>{name} <small>{file}:{line}</small></h2>\n<p>{summary}</p>\n\
         <div class=\"diagram\">{diagram}</div>\n<table>\n{unreached}</table>\n</section>\n"
    )
}

/// The CSS that marks what was not reached in a machine's diagram.
fn marks(id: usize, machine: &Machine) -> String {
    let Build {
        chart,
        states,
        rules,
        edges,
    } = &machine.builds[0];
    let arrows = chart.edges.iter().zip(edges);
    let arrows = Vec::from_iter(arrows.map(|(edge, goto)| goto.or(rules[edge.rule])));
    let mark = |kind: &str, places: &[Option<usize>]| {
        let is_missed = |place: usize| machine.parts[place].1 == 0;
        let missed = (0..places.len()).filter(|&number| places[number].is_some_and(is_missed));
        let selectors = missed.map(|number| format!("[data-{kind}=\"{number}\"]"));
        selectors.collect::<Vec<_>>().join(",")
    };
    format!(
        "#m{id} :is({}) {{ --fill: var(--missed-fill); --stroke: var(--missed); --dashes: 5 3; }}\n\
         #m{id} :is({}) {{ --line: var(--missed); --words: var(--missed); --dashes: 5 3; }}\n\
         #m{id} :is({}) {{ --words: var(--missed); text-decoration: underline dashed; }}\n",
        mark("state", states),
        mark("edge", &arrows),
        mark("rule", rules)
    )
}
