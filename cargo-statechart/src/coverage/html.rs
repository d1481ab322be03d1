//! The report as one page, which fetches nothing: a list of what was missed, beside the diagrams.

use std::path::Path;

use html_escape::{encode_double_quoted_attribute, encode_text};

use super::tally::{Build, Machine, Part, Tally};
use super::text::{machine_summary, summary};
use crate::drawing::{self, with_texts};
use crate::sources::Sources;

pub fn render(tally: &Tally, root: &Path, have_tests_passed: bool) -> String {
    let mut sources = Sources::default();
    let machines = tally.machines.iter().enumerate();
    let sections = machines.map(|(id, machine)| section(id, machine, root, &mut sources));
    let sections: String = sections.collect();
    let total = summary(tally.states(), tally.rules());
    let failure = match have_tests_passed {
        true => "",
        false => {
            "<p>The tests failed, so some may not have run. This report may lack what they reach.</p>"
        }
    };
    // The machines come last, so that nothing is replaced in users' text.
    drawing::page(
        include_str!("page.html"),
        include_str!("page.css"),
        with_texts!("coverage.js"),
    )
    .replace("<!-- total -->", &total)
    .replace("<!-- failure -->", failure)
    .replace("<!-- machines -->", &sections)
}

/// The script moves the diagram to the viewer.
fn section(id: usize, machine: &Machine, root: &Path, sources: &mut Sources) -> String {
    let chart = machine.chart();
    let name = encode_text(&chart.name);
    let module = encode_text(&chart.module);
    let place = encode_text(&format!("{}:{}", chart.file, chart.line)).into_owned();
    let summary = machine_summary(machine);
    let percent = if machine.has_started {
        machine.rules().percent()
    } else {
        0.0
    };
    let diagram = drawing::svg(chart)
        .unwrap_or_else(|cause| format!("<p>No diagram: {}</p>", encode_text(&cause)));
    let quotes = quotes(machine, root, sources);
    let rows = machine.unreached().into_iter().map(|(place, part)| {
        let marks = marks(&machine.builds[0], place);
        row(
            &format!("m{id}-{place}"),
            part,
            &marks,
            quotes[place].as_deref(),
        )
    });
    let rows: String = rows.collect();
    format!(
        "<section>\n<a class=\"machine\" id=\"m{id}\" href=\"#m{id}\"><strong>{name}</strong>\
         <progress max=\"100\" value=\"{percent:.1}\"></progress>\
         <small>in {module} · {place}</small><small>{summary}</small></a>\n\
         {rows}<div class=\"sheet\" hidden>{diagram}</div>\n</section>\n"
    )
}

fn row(id: &str, part: &Part, marks: &str, quote: Option<&str>) -> String {
    let quote = quote.map(|quote| format!("<code class=\"source\">{}</code>", encode_text(quote)));
    format!(
        "<a class=\"part\" id=\"{id}\" href=\"#{id}\" data-marks=\"{}\"><code>{}</code>\
         <small><span>{}</span> · {}:{}</small>{}</a>\n",
        encode_double_quoted_attribute(marks),
        encode_text(&part.text),
        part.verdict(),
        encode_text(&part.file),
        part.line,
        quote.unwrap_or_default()
    )
}

/// The source of each of the machine's parts.
fn quotes(machine: &Machine, root: &Path, sources: &mut Sources) -> Vec<Option<String>> {
    let mut quotes = vec![None; machine.parts.len()];
    for build in &machine.builds {
        let (found, _) = sources.quote(&build.chart, [root]);
        let states = build.states.iter().zip(found.states);
        let rules = build.rules.iter().zip(found.rules);
        for (place, quote) in states
            .chain(rules)
            .chain(build.edges.iter().zip(found.edges))
        {
            if let &Some(place) = place {
                quotes[place] = quote;
            }
        }
    }
    quotes
}

/// The CSS selector of what stands for a part in the diagram. It is empty if this build lacks the part.
fn marks(build: &Build, place: usize) -> String {
    let arrows = build.chart.edges.iter().zip(&build.edges);
    let arrows = Vec::from_iter(arrows.map(|(edge, goto)| goto.or(build.rules[edge.rule])));
    let lists = [
        ("state", &build.states),
        ("rule", &build.rules),
        ("edge", &arrows),
    ];
    let selectors = lists.into_iter().flat_map(|(kind, places)| {
        let numbers = (0..places.len()).filter(move |&number| places[number] == Some(place));
        numbers.map(move |number| format!("[data-{kind}='{number}']"))
    });
    Vec::from_iter(selectors).join(",")
}
