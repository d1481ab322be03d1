//! Users' text, cleaned and cut into lines.

use unicode_width::UnicodeWidthChar;

/// The widest line, in the cells of a monospaced font.
const MAX_COLUMNS: usize = 32;
const MAX_LINES: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Text {
    whole: String,
    /// The code that a `#[label]` stands for.
    source: Option<String>,
    pub origin: Option<Origin>,
    /// The path of the item that it names, for rustdoc.
    pub link: Option<String>,
    /// Whether the SVG draws a border around it.
    pub is_boxed: bool,
}

/// The part of the chart that a text describes.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Rule(usize),
    Edge(usize),
}

impl Text {
    pub fn new(text: &str) -> Self {
        let lines: Vec<String> = text
            .trim()
            .lines()
            .map(|line| line.trim_end().chars().map(printable).collect())
            .collect();
        Self {
            whole: lines.join("\n"),
            ..Self::default()
        }
    }

    pub fn of(mut self, origin: Origin) -> Self {
        self.origin = Some(origin);
        self
    }

    pub fn linked(mut self, path: Option<&str>) -> Self {
        self.link = path.map(String::from);
        self
    }

    pub fn boxed(mut self) -> Self {
        self.is_boxed = true;
        self
    }

    /// The label if there is one, and otherwise the code.
    pub fn labelled(label: Option<&str>, code: &str) -> Self {
        match label {
            Some(label) => Self {
                source: Some(Self::new(code).whole),
                ..Self::new(label)
            },
            None => Self::new(code),
        }
    }

    pub fn whole(&self) -> &str {
        &self.whole
    }

    pub fn tooltip(&self) -> String {
        match &self.source {
            Some(source) => format!("{}\n{source}", self.whole),
            None => self.whole.clone(),
        }
    }

    /// All of the text.
    pub fn wrapped(&self) -> Vec<String> {
        self.whole.lines().flat_map(wrap).collect()
    }

    /// Its first few lines, for a format that has tooltips.
    pub fn shortened(&self) -> Vec<String> {
        let mut lines = self.wrapped();
        if lines.len() > MAX_LINES {
            lines.truncate(MAX_LINES);
            lines[MAX_LINES - 1].push('…');
        }
        lines
    }
}

/// XML cannot hold most control characters, even escaped.
fn printable(c: char) -> char {
    match c {
        _ if c.is_whitespace() && (c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')) => ' ',
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

fn wrap(mut rest: &str) -> Vec<String> {
    let mut lines = Vec::new();
    while let Some(end) = line_end(rest) {
        lines.push(rest[..end].trim_end().to_owned());
        rest = rest[end..].trim_start();
    }
    lines.push(rest.to_owned());
    lines
}

/// Where to break a text that is too wide: at the loosest joint in code, or else anywhere.
fn line_end(text: &str) -> Option<usize> {
    let mut width = 0;
    let (limit, overflow) = text.char_indices().find(|(_, c)| {
        width += c.width().unwrap_or(0);
        width > MAX_COLUMNS
    })?;
    if overflow == ' ' {
        return Some(limit);
    }
    let fits = &text[..limit];
    let breaks = [
        fits.rfind(" if "),
        fits.rfind(" && ").max(fits.rfind(" || ")),
        fits.rfind(").").map(|at| at + 1),
        fits.rfind(' '),
        fits.rfind('.'),
        fits.rfind('('),
    ];
    let late_enough = |&at: &usize| at > limit / 3;
    breaks
        .into_iter()
        .flatten()
        .find(late_enough)
        .or(Some(limit))
}
