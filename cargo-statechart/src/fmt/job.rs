//! Formatting the insides of invocations.

use super::layout::Layout;
use super::outline::{self, Kind, Part};
use super::rustfmt::{Rustfmt, Settings};
use super::scan::{self, Invocation};
use super::snippets::{self, Snippets};
use super::source::{Problem, Source};

/// How often a machine is formatted again while its comments still move.
const EXTRA_ROUNDS: usize = 5;

/// An invocation that has been parsed.
pub struct Job<'a> {
    pub invocation: &'a Invocation,
    /// Its inside, with `\n` for line endings.
    pub source: Source,
    parts: Vec<Part>,
    pub depth: usize,
}

/// The new inside of each job.
pub fn format_all(jobs: &[Job], rustfmt: &Rustfmt) -> anyhow::Result<Vec<Result<String, Problem>>> {
    settle(jobs, rustfmt, EXTRA_ROUNDS)
}

/// rustfmt may need several runs to place a comment within a statement, so a job that has one is
/// formatted until it stays the same, at most `rounds` more times.
fn settle(
    jobs: &[Job],
    rustfmt: &Rustfmt,
    rounds: usize,
) -> anyhow::Result<Vec<Result<String, Problem>>> {
    let mut texts = Vec::new();
    let mut places = Vec::new();
    let mut unsettled = Vec::new();
    for (job, text) in jobs.iter().zip(lay_out(jobs, rustfmt)?) {
        let text = text.and_then(|text| job.finish(text, &rustfmt.settings));
        if let Ok(text) = &text
            && rounds > 0
            && *text != job.source.text
            && job.has_inner_comment()
            && let Ok(job) = Job::new(job.invocation, text, job.depth)
        {
            places.push(texts.len());
            unsettled.push(job);
        }
        texts.push(text);
    }
    if !unsettled.is_empty() {
        let settled = settle(&unsettled, rustfmt, rounds - 1)?;
        for (place, text) in places.into_iter().zip(settled) {
            if text.is_ok() {
                texts[place] = text;
            }
        }
    }
    Ok(texts)
}

/// One round. A layout that asks for Rust which rustfmt has not seen is made again once it has,
/// so as a rule each is made twice and rustfmt runs once.
fn lay_out(jobs: &[Job], rustfmt: &Rustfmt) -> anyhow::Result<Vec<Result<String, Problem>>> {
    let snippets: Vec<_> = jobs.iter().map(|job| Snippets::new(&job.source)).collect();
    let mut texts: Vec<_> = jobs.iter().map(|_| Ok(String::new())).collect();
    let mut unfinished: Vec<_> = (0..jobs.len()).collect();
    while !unfinished.is_empty() {
        for &index in &unfinished {
            let job = &jobs[index];
            let layout = Layout {
                source: &job.source,
                settings: &rustfmt.settings,
                snippets: &snippets[index],
            };
            texts[index] = Ok(layout.invocation(&job.parts, job.depth));
        }
        unfinished.retain(|&index| !snippets[index].is_complete());
        let wanting: Vec<_> = unfinished.iter().map(|&index| &snippets[index]).collect();
        if let Some((place, problem)) = snippets::format_wanted(&wanting, rustfmt)? {
            texts[unfinished.remove(place)] = Err(problem);
        }
    }
    Ok(texts)
}

impl<'a> Job<'a> {
    pub fn new(invocation: &'a Invocation, inside: &str, depth: usize) -> Result<Self, Problem> {
        let source = Source::new(inside.replace("\r\n", "\n"))?;
        Ok(Self {
            invocation,
            parts: outline::read(&source, invocation)?,
            source,
            depth,
        })
    }

    /// Whether it holds no machine or named sequence that is to be formatted.
    pub fn is_skipped(&self) -> bool {
        let is_skip =
            |part: &Part| part.kind == Kind::Attribute && scan::is_skip(&self.source, &part.extent);
        (self.parts.iter()).all(|definition| definition.parts.iter().any(is_skip))
    }

    /// Whether it has a comment other than a `//` between items or statements.
    fn has_inner_comment(&self) -> bool {
        let source = &self.source;
        source.comments(&source.whole()).any(|comment| {
            let next = source.indexes(&comment.extent).start;
            let last = next.checked_sub(1).map_or(";", |last| source.word(last));
            let goes_on = matches!(
                source.word(next),
                "," | ";" | "." | "?" | ")" | "]" | "else"
            );
            !comment.ends_line || !matches!(last, ";" | "{" | "}") || goes_on
        })
    }

    /// Tidies the margins of the new inside, and makes sure that it says what the old one did.
    fn finish(&self, text: String, settings: &Settings) -> Result<String, Problem> {
        let is_faithful = |new: &Source| {
            let old = &self.source;
            old.text == new.text
                || old.comment_letters(&old.whole()) == new.comment_letters(&new.whole())
                    && outline::read(new, self.invocation)
                        .is_ok_and(|parts| outline::are_alike(&parts, &self.parts))
        };
        let new = Source::new(text)
            .ok()
            .filter(is_faithful)
            .ok_or_else(|| Problem {
                line: 1,
                cause: "it would be read differently once formatted".into(),
            })?;
        Ok(tidy_margins(&new, self.depth, settings))
    }
}

/// Gives what was kept as written the margins that rustfmt leaves alone. It trims the lines of a
/// macro call, and shifts all of them if one begins further left than the call.
fn tidy_margins(source: &Source, depth: usize, settings: &Settings) -> String {
    let mut text = String::new();
    let mut start = 0;
    for mut line in source.text.split('\n') {
        let end = start + line.len();
        if end < source.text.len() && !source.is_quoted(end.max(start + 1) - 1) {
            line = line.trim_end();
        }
        if start > 0 {
            text.push('\n');
            if !line.is_empty() && !source.is_quoted(start - 1) {
                let columns = settings.margin_width(line);
                text += &settings.margin(columns.max(depth * settings.tab_spaces));
                line = line.trim_start_matches([' ', '\t']);
            }
        }
        text += line;
        start = end + 1;
    }
    text
}
