//! The report for the terminal.

use super::tally::{Machine, Share, Tally};

pub fn render(tally: &Tally) -> String {
    let machines: String = tally.machines.iter().map(machine).collect();
    format!(
        "{machines}\ntotal: {}\n",
        summary(tally.states(), tally.rules())
    )
}

pub fn summary(states: Share, rules: Share) -> String {
    let percent = rules.percent_text();
    format!("{states} states entered, {rules} rules taken ({percent})")
}

pub fn machine_summary(machine: &Machine) -> String {
    let summary = summary(machine.states(), machine.rules());
    if machine.has_started {
        summary
    } else {
        format!("no test starts it; {summary}")
    }
}

fn machine(machine: &Machine) -> String {
    let chart = machine.chart();
    let summary = machine_summary(machine);
    let mut text = format!(
        "\n{} ({}:{}): {summary}\n",
        chart.name, chart.file, chart.line
    );
    for (_, part) in machine.unreached() {
        // A rule's text may hold a string of several lines.
        let words = part.text.replace(char::is_control, " ");
        text += &format!(
            "  {}:{}: {}: {words}\n",
            part.file,
            part.line,
            part.verdict()
        );
    }
    text
}
