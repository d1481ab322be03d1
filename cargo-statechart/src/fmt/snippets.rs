//! Having rustfmt format the Rust within machines.
//!
//! Each piece of Rust is wrapped in a statement that puts it at the depth and column where it will
//! stand. The statements of a whole file go to rustfmt together, and the pieces are cut from its
//! output as they are, so no line is moved afterwards.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::bail;

use super::disguise::Disguise;
use super::rustfmt::{LATEST_EDITION, Rustfmt};
use super::source::{Extent, Problem, Source};

/// What a piece of Rust is. A number is how many columns stand before the piece on its line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// The inside of a block.
    Statements,
    /// An expression or a `let` chain that a block could follow.
    Condition(usize),
    /// `PATTERN = VALUE`
    Binding,
    /// `: Type = value`
    Datum(usize),
    /// With their parentheses.
    Arguments(usize),
    Type(usize),
    Generics(usize),
    WhereClause,
    Pattern,
    Arm,
    Variant,
    /// An attribute or a visibility.
    Modifier,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Request {
    form: Form,
    depth: usize,
    start: usize,
    end: usize,
}

/// The pieces of one invocation.
pub struct Snippets<'a> {
    source: &'a Source,
    disguise: Disguise<'a>,
    formatted: RefCell<BTreeMap<Request, String>>,
    wanted: RefCell<BTreeSet<Request>>,
}

/// The code around a piece.
struct Wrapper {
    before: String,
    after: &'static str,
}

impl Form {
    fn wrapper(self) -> Wrapper {
        // A name that makes `columns` with the `taken` columns of the words around it.
        let name = |columns: usize, taken: usize| "x".repeat(columns.saturating_sub(taken).max(1));
        let (before, after) = match self {
            Self::Statements => (String::new(), ""),
            Self::Condition(..=3) => ("if ".into(), " {}"),
            Self::Condition(..=6) => ("while ".into(), " {}"),
            Self::Condition(columns) => (format!("'{}: while ", name(columns, 9)), " {}"),
            Self::Binding => ("while let ".into(), " {}"),
            Self::Datum(columns) => (format!("let {}", name(columns, 4)), ";"),
            Self::Arguments(columns) => (name(columns, 0), ";"),
            Self::Type(columns) => (format!("let {}: ", name(columns, 6)), ";"),
            Self::Generics(columns) => (format!("struct {}", name(columns, 7)), ";"),
            Self::WhereClause => ("fn x() ".into(), " {}"),
            Self::Pattern => ("match x {".into(), " => {} }"),
            Self::Arm => ("match x {".into(), "}"),
            Self::Variant => ("enum X {".into(), "}"),
            Self::Modifier => (String::new(), " struct X;"),
        };
        Wrapper { before, after }
    }

    /// Whether the piece is within braces of its wrapper, and so a level deeper.
    fn is_in_braces(self) -> bool {
        matches!(self, Self::Pattern | Self::Arm | Self::Variant)
    }

    /// Takes the piece out of its wrapper, which rustfmt may have laid out in any way.
    fn unwrap(self, statement: &str) -> Option<&str> {
        let Wrapper { before, after } = self.wrapper();
        let mut piece = statement;
        for letter in before.chars().filter(|letter| *letter != ' ') {
            piece = piece.trim_start().strip_prefix(letter)?;
        }
        for (index, letter) in after.chars().rev().filter(|it| *it != ' ').enumerate() {
            piece = piece.trim_end().strip_suffix(letter)?.trim_end();
            if index == 0 && self.is_in_braces() {
                piece = piece.strip_suffix(',').unwrap_or(piece);
            }
        }
        if before.is_empty() || self.is_in_braces() {
            piece = piece.trim_start();
        }
        // A line break that rustfmt has put before the piece is kept.
        let piece = piece.trim_start_matches(' ').trim_end();
        (!piece.is_empty() || self == Self::Statements).then_some(piece)
    }
}

impl Request {
    fn extent(&self) -> Extent {
        self.start..self.end
    }

    /// The depth of the function that holds the wrapper.
    fn function_depth(&self) -> usize {
        (self.depth).saturating_sub(1 + usize::from(self.form.is_in_braces()))
    }
}

impl<'a> Snippets<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            disguise: Disguise::new(source),
            formatted: RefCell::default(),
            wanted: RefCell::default(),
        }
    }

    /// The piece at `extent` formatted, for a first line that is `depth` levels in. If rustfmt has
    /// not seen it yet, it is noted for [`format_wanted`], and the answer is a stand-in.
    pub fn get(&self, form: Form, depth: usize, extent: &Extent) -> String {
        let written = self.source.slice(extent).trim();
        if self.source.tokens_in(extent).len() <= 1 && !self.source.has_comments(extent) {
            return written.into();
        }
        let request = Request {
            form,
            depth,
            start: extent.start,
            end: extent.end,
        };
        let formatted = self.formatted.borrow().get(&request).cloned();
        formatted.unwrap_or_else(|| {
            self.wanted.borrow_mut().insert(request);
            "x".into()
        })
    }

    /// Whether every answer since the last [`format_wanted`] was rustfmt's.
    pub fn is_complete(&self) -> bool {
        self.wanted.borrow().is_empty()
    }

    fn statement(&self, request: &Request) -> String {
        let Wrapper { before, after } = request.form.wrapper();
        before + &self.disguise.put_on(&request.extent()) + after
    }

    /// A condition may be a `let` chain in any edition, but rustfmt reads one only from 2024 on.
    fn edition<'r>(&self, request: &Request, rustfmt: &'r Rustfmt) -> &'r str {
        let has_let = || (self.source.words_in(&request.extent())).any(|word| word == "let");
        if matches!(request.form, Form::Condition(_)) && has_let() {
            rustfmt.edition.as_str().max(LATEST_EDITION)
        } else {
            &rustfmt.edition
        }
    }

    /// rustfmt drops a comment in some places, doubles a comma that stands between two, and can
    /// shift the lines of a string in a macro call.
    fn is_intact(&self, piece: &str, extent: &Extent) -> bool {
        let old = self.source;
        let is_faithful = |new: Source| {
            let words: Vec<_> = new.words_in(&new.whole()).collect();
            !words.windows(2).any(|pair| pair == [",", ","])
                && new.comment_letters(&new.whole()) == old.comment_letters(extent)
                && new
                    .tall_literals(&new.whole())
                    .eq(old.tall_literals(extent))
        };
        let is_at_risk = old.has_comments(extent) || old.tall_literals(extent).next().is_some();
        !is_at_risk || Source::new(piece.into()).is_ok_and(is_faithful)
    }

    /// Keeps the piece as written if rustfmt has dropped or damaged it.
    fn accept(&self, request: Request, statement: Option<&str>) {
        let extent = request.extent();
        let piece = statement.and_then(|statement| request.form.unwrap(statement));
        let piece = piece.map(|piece| self.disguise.take_off(piece));
        let piece = piece
            .filter(|piece| self.is_intact(piece, &extent))
            .unwrap_or_else(|| self.source.slice(&extent).trim().into());
        self.wanted.borrow_mut().remove(&request);
        self.formatted.borrow_mut().insert(request, piece);
    }
}

/// Formats what each of `all` wants. If a piece does not parse, it stops, and gives the place in
/// `all` of that piece's invocation.
pub fn format_wanted(
    all: &[&Snippets],
    rustfmt: &Rustfmt,
) -> anyhow::Result<Option<(usize, Problem)>> {
    let mut batches: BTreeMap<&str, Vec<(usize, Request)>> = BTreeMap::new();
    for (owner, snippets) in all.iter().enumerate() {
        for request in snippets.wanted.borrow().iter() {
            let batch = batches.entry(snippets.edition(request, rustfmt));
            batch.or_default().push((owner, *request));
        }
    }
    let mut marker = String::from("snippet_");
    while all.iter().any(|it| it.source.text.contains(&marker)) {
        marker.push('_');
    }
    for (edition, mut batch) in batches {
        batch.sort_by_key(|(_, request)| request.function_depth());
        let functions = batch.iter().map(|(owner, request)| {
            let statement = all[*owner].statement(request);
            (request.function_depth(), statement)
        });
        let (program, first_lines) = program(functions, &marker);
        let output = match rustfmt.format(&program, edition)? {
            Ok(output) => output,
            Err(messages) => {
                let Some((line, cause)) = first_error(&messages) else {
                    bail!("rustfmt failed: {}", messages.trim());
                };
                let index = first_lines.partition_point(|first| *first <= line).max(1) - 1;
                let (owner, request) = batch[index];
                let source = all[owner].source;
                let line = source.line_of(request.start) + line.saturating_sub(first_lines[index]);
                let line = line.min(source.line_of(request.end));
                return Ok(Some((owner, Problem { line, cause })));
            }
        };
        let functions: Vec<_> = output.split(&marker).skip(1).collect();
        if functions.len() != batch.len() + 1 {
            bail!("rustfmt did not print all that it was given");
        }
        for ((owner, request), function) in batch.into_iter().zip(functions) {
            let body = function
                .split_once('{')
                .and_then(|it| it.1.rsplit_once('}'));
            all[owner].accept(request, body.map(|body| body.0));
        }
    }
    Ok(None)
}

/// A function named `marker` for each statement, within modules that give it its depth, and the
/// line on which each begins. The depths never fall, so no module closes before the last marker.
fn program(functions: impl Iterator<Item = (usize, String)>, marker: &str) -> (String, Vec<usize>) {
    let mut program = String::new();
    let mut first_lines = Vec::new();
    let mut line = 1;
    let mut modules = 0;
    for (depth, statement) in functions {
        program += &"mod x { ".repeat(depth - modules);
        modules = depth;
        program += &format!("fn {marker}() {{{statement}}}\n");
        first_lines.push(line);
        line += 1 + statement.matches('\n').count();
    }
    program += &format!("struct {marker}; {}\n", "}".repeat(modules));
    (program, first_lines)
}

/// The line and the text of the first error among rustfmt's messages.
fn first_error(messages: &str) -> Option<(usize, String)> {
    let mut lines = messages.lines();
    let error = lines.find(|line| line.starts_with("error"))?;
    let (_, place) = lines.find_map(|line| line.split_once("<stdin>:"))?;
    let line = place.split(':').next()?.parse().ok()?;
    Some((line, error.split_once(": ")?.1.into()))
}
