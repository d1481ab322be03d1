//! Formatting the invocations in the text of one file.

use super::job::{self, Job};
use super::rustfmt::Rustfmt;
use super::scan::{self, Invocation};
use super::source::{Extent, Problem, Source};

pub struct Formatted {
    pub text: String,
    pub warnings: Vec<Warning>,
}

/// Says that an invocation is left as it is.
pub struct Warning {
    pub line_before: usize,
    /// The same line in the formatted text.
    pub line_after: usize,
    pub message: String,
}

/// `invocations` are those that [`scan`] has found in `file`.
pub fn format(
    file: &Source,
    invocations: &[Invocation],
    rustfmt: &Rustfmt,
) -> anyhow::Result<Formatted> {
    let mut warnings = Vec::new();
    let mut text = format_level(file, &at_level(invocations, 0), rustfmt, &mut warnings)?;
    // An invocation within a block of another gets its depth from that one's layout.
    for level in (1..).take_while(|level| !at_level(invocations, *level).is_empty()) {
        let Ok(file) = Source::new(text.clone()) else {
            break;
        };
        let moved = scan::contents(&file).invocations;
        text = format_level(&file, &at_level(&moved, level), rustfmt, &mut warnings)?;
    }
    warnings.sort_by_key(|warning| warning.line_after);
    Ok(Formatted { text, warnings })
}

/// The invocations that are inside exactly `level` others.
fn at_level(invocations: &[Invocation], level: usize) -> Vec<&Invocation> {
    let mut ends = Vec::new();
    let is_at_level = |invocation: &&Invocation| {
        ends.retain(|end| *end > invocation.start);
        ends.push(invocation.inside.end);
        ends.len() == level + 1
    };
    invocations.iter().filter(is_at_level).collect()
}

fn format_level(
    file: &Source,
    invocations: &[&Invocation],
    rustfmt: &Rustfmt,
    warnings: &mut Vec<Warning>,
) -> anyhow::Result<String> {
    let settings = &rustfmt.settings;
    let mut jobs: Vec<Job> = Vec::new();
    for &invocation in invocations {
        let is_named = |name: &String| name == "*" || name == invocation.called.name();
        if settings.disable_all_formatting || settings.skip_macro_invocations.iter().any(is_named) {
            continue;
        }
        let line_start = file.line_start(invocation.start);
        let depth = match jobs.last() {
            // The indentation of this line is about to change.
            Some(last) if last.invocation.inside.end >= line_start => last.depth,
            _ => (settings.margin_width(&file.text[line_start..])).div_ceil(settings.tab_spaces),
        };
        match Job::new(invocation, file.slice(&invocation.inside), depth) {
            Ok(job) if job.is_skipped() => {}
            Ok(job) => jobs.push(job),
            Err(problem) => warnings.push(Warning::new(file, invocation, problem)),
        }
    }
    let mut edits = Vec::new();
    for (job, text) in jobs.iter().zip(job::format_all(&jobs, rustfmt)?) {
        edits.extend(space_before_bracket(file, job.invocation).filter(|_| text.is_ok()));
        match text {
            Ok(text) if text == job.source.text => {}
            Ok(text) => {
                let inside = job.invocation.inside.clone();
                let ending = line_ending(&file.text, inside.start);
                edits.push((inside, text.replace('\n', ending)));
            }
            Err(problem) => warnings.push(Warning::new(file, job.invocation, problem)),
        }
    }
    Ok(apply(file, &edits, warnings))
}

/// rustfmt does not put the space in `state_machine! {`, since it cannot read the rest.
fn space_before_bracket(file: &Source, invocation: &Invocation) -> Option<(Extent, String)> {
    let bracket = invocation.inside.start - 1;
    let is_missing = file.text[bracket..].starts_with('{') && file.text[..bracket].ends_with('!');
    is_missing.then(|| (bracket..bracket, " ".into()))
}

/// That of the line that holds `at`. The last line goes by the one before it.
pub fn line_ending(text: &str, at: usize) -> &'static str {
    let end = text[at..].find('\n').map(|found| at + found);
    match end.or_else(|| text.rfind('\n')) {
        Some(end) if text[..end].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// The text with `edits` made. Each warning's `line_after` moves with its line.
fn apply(file: &Source, edits: &[(Extent, String)], warnings: &mut [Warning]) -> String {
    for warning in warnings {
        let line = warning.line_after;
        for (extent, new) in edits.iter().filter(|it| file.line_of(it.0.end) <= line) {
            warning.line_after += new.matches('\n').count();
            warning.line_after -= file.slice(extent).matches('\n').count();
        }
    }
    let mut text = String::new();
    let mut at = 0;
    for (extent, new) in edits {
        text += &file.text[at..extent.start];
        text += new;
        at = extent.end;
    }
    text + &file.text[at..]
}

impl Warning {
    /// The problem's line is counted from the start of the invocation's inside.
    fn new(file: &Source, invocation: &Invocation, problem: Problem) -> Self {
        let line = file.line_of(invocation.inside.start) + problem.line.max(1) - 1;
        let has_fragment = (file.tokens_in(&invocation.inside).iter()).any(|token| {
            file.slice(&token.extent).starts_with('$') && file.line_of(token.extent.start) == line
        });
        let cause = if has_fragment {
            "a `$fragment` here cannot be placed. `#[rustfmt::skip]` on the call or its macro silences this"
        } else {
            &problem.cause
        };
        Self {
            line_before: line,
            line_after: line,
            message: format!(
                "this `{}!` is left as it is: {cause}",
                invocation.called.name()
            ),
        }
    }
}
