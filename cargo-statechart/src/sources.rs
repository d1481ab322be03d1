//! The source lines of a chart's parts. A line is given only if it has the words and the digest that the
//! chart has, since a file of the same name may be of another program, or edited since.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde::Serialize;

use crate::trace_file::{Chart, Edge, Place, Rule, State};

/// The text of each of a chart's parts, where it was found.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Quotes {
    pub states: Vec<Option<String>>,
    pub rules: Vec<Option<String>>,
    /// Of each state, by their keywords.
    pub blocks: Vec<BTreeMap<String, Option<String>>>,
    /// Only of the `goto!`s.
    pub edges: Vec<Option<String>>,
}

#[derive(Default)]
pub struct Sources {
    files: HashMap<PathBuf, Option<Rc<File>>>,
}

struct File {
    lines: Vec<String>,
    tokens: Vec<Token>,
    modified: SystemTime,
}

/// The first and the last line of a part.
type Lines = (u32, u32);

struct Token {
    line: u32,
    text: String,
}

impl Quotes {
    fn missing(&self) -> usize {
        let parts = self.states.iter().chain(&self.rules);
        parts.filter(|quote| quote.is_none()).count()
    }
}

impl Sources {
    /// Takes the first of `roots` at which the most parts match. It gives that root too, if all do.
    pub fn quote<'a>(
        &mut self,
        chart: &Chart,
        roots: impl IntoIterator<Item = &'a Path>,
    ) -> (Quotes, Option<PathBuf>) {
        let found =
            (roots.into_iter()).filter_map(|root| Some((self.quote_at(chart, root)?, root)));
        let Some((quotes, root)) = found.min_by_key(|(quotes, _)| quotes.missing()) else {
            return Default::default();
        };
        let root = (quotes.missing() == 0).then(|| root.to_owned());
        (quotes, root)
    }

    /// Of a wait, a trace without digests only tells that its line calls a macro.
    pub fn wait(&mut self, chart: &Chart, root: &Path, file: &str, line: u32) -> Option<String> {
        let place = Place {
            file: Some(file.to_owned()),
            line,
        };
        self.part(chart, root, &place, |file| file.line_with(line, "!"))
    }

    /// A line of which nothing is known, unless its file was changed after `time`.
    pub fn line_as_of(&mut self, path: &Path, line: u32, time: SystemTime) -> Option<String> {
        let file = self.file(path).filter(|file| file.modified <= time)?;
        Some(file.text(line, line)).filter(|text| !text.is_empty())
    }

    /// `None` if the machine is not there.
    fn quote_at(&mut self, chart: &Chart, root: &Path) -> Option<Quotes> {
        let machine = chart.states.first()?;
        self.file(&root.join(chart.file_of(&machine.place)))?
            .state(machine)?;
        let mut part =
            |place, find: &dyn Fn(&File) -> Option<Lines>| self.part(chart, root, place, find);
        let arrows = chart.edges.iter().filter(|edge| !edge.goto);
        let arrows: HashMap<_, _> = arrows.map(|edge| (edge.rule, edge)).collect();
        let mut quotes = Quotes::default();
        for state in &chart.states {
            quotes
                .states
                .push(part(&state.place, &|file| file.state(state)));
            let blocks = state.blocks.iter().map(|(word, place)| {
                (
                    word.clone(),
                    part(place, &|file| file.line_with(place.line, word)),
                )
            });
            quotes.blocks.push(blocks.collect());
        }
        for (id, rule) in chart.rules.iter().enumerate() {
            quotes.rules.push(part(&rule.place, &|file| {
                file.rule(rule, arrows.get(&id).copied())
            }));
        }
        for edge in &chart.edges {
            quotes
                .edges
                .push(part(&edge.place, &|file| file.goto(edge)));
        }
        Some(quotes)
    }

    /// The lines that `find` gives in the file of `place`, unless one has another digest than in the chart.
    fn part(
        &mut self,
        chart: &Chart,
        root: &Path,
        place: &Place,
        find: impl Fn(&File) -> Option<Lines>,
    ) -> Option<String> {
        let name = chart.file_of(place);
        let file = self.file(&root.join(name))?;
        let (first, last) = find(&file)?;
        let mut digests =
            (chart.source.iter()).filter(|digests| chart.file_of(&digests.first) == name);
        let is_edited = digests.any(|digests| {
            (first..=last).any(|line| digests.matches(line, &file.text(line, line)) == Some(false))
        });
        (!is_edited).then(|| file.text(first, last))
    }

    fn file(&mut self, path: &Path) -> Option<Rc<File>> {
        let file = self.files.entry(path.to_owned());
        file.or_insert_with(|| File::read(path).map(Rc::new))
            .clone()
    }
}

impl File {
    /// Someone else's trace may name any path, and what is read can end up in a page that is passed on.
    /// So only Rust files are read.
    fn read(path: &Path) -> Option<Self> {
        let path = fs::canonicalize(path).ok()?;
        if path.extension()? != "rs" || !path.is_file() {
            return None;
        }
        let text = fs::read_to_string(&path).ok()?;
        let text = text.trim_start_matches('\u{feff}');
        Some(Self {
            lines: text.lines().map(String::from).collect(),
            tokens: tokens(text)?,
            modified: fs::metadata(path).ok()?.modified().ok()?,
        })
    }

    fn line_with(&self, line: u32, word: &str) -> Option<Lines> {
        self.has_word(line, line, word).then_some((line, line))
    }

    fn state(&self, state: &State) -> Option<Lines> {
        let line = state.place.line;
        let has_name = words(&state.name).all(|word| self.has_word(line, line, word));
        has_name.then_some((line, line))
    }

    /// From the keyword to the target or the start of the block, which may be on a later line.
    fn rule(&self, rule: &Rule, arrow: Option<&Edge>) -> Option<Lines> {
        // A chart gives a `defer`'s guard and its limit in another order than the source.
        let sorted = |tokens: &[Token]| {
            let mut texts = Vec::from_iter(tokens.iter().map(|token| token.text.clone()));
            texts.sort_unstable();
            texts
        };
        let expected = sorted(&tokens(&rule.text)?);
        let mut starts = self.places(rule.place.line, rule.place.line);
        let last = starts.find_map(|start| {
            let (head, rest) = self.tokens[start..].split_at_checked(expected.len())?;
            let end = (rest.iter()).position(|token| matches!(&*token.text, ";" | "{"))?;
            let has = |word: &str| rest[..end].iter().any(|token| token.text == word);
            let has_same_end = match arrow {
                Some(edge) => rest[0].text == "=" && words(&edge.target).all(has),
                None => end == 0 || rule.keyword == "run",
            };
            (has_same_end && sorted(head) == expected).then_some(rest[end].line)
        })?;
        Some((rule.place.line, last))
    }

    fn goto(&self, edge: &Edge) -> Option<Lines> {
        let line = edge.place.line;
        let has_target = words(&edge.target).all(|word| self.has_word(line, line, word));
        let is_goto = edge.goto && self.has_word(line.saturating_sub(1), line, "goto");
        (is_goto && has_target).then_some((line, line))
    }

    /// Those of the tokens on these lines.
    fn places(&self, first: u32, last: u32) -> std::ops::Range<usize> {
        let start = self.tokens.partition_point(|token| token.line < first);
        start..self.tokens.partition_point(|token| token.line <= last)
    }

    fn has_word(&self, first: u32, last: u32, word: &str) -> bool {
        (self.places(first, last)).any(|place| self.tokens[place].text == word)
    }

    /// Without the indentation of the first line.
    fn text(&self, first: u32, last: u32) -> String {
        let range = (first as usize).saturating_sub(1)..last as usize;
        let lines = self.lines.get(range).unwrap_or_default();
        let indent = lines
            .first()
            .map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        let lines = lines
            .iter()
            .map(|line| line.strip_prefix(indent).unwrap_or(line).trim_end());
        Vec::from_iter(lines).join("\n")
    }
}

/// The words of a name or a target, without the scopes, which the source need not have.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let paths = text
        .split([' ', ',', '(', ')'])
        .filter(|path| !path.is_empty());
    paths.filter_map(|path| path.rsplit("::").next())
}

/// `None` if the text is not Rust.
fn tokens(text: &str) -> Option<Vec<Token>> {
    fn add(stream: TokenStream, tokens: &mut Vec<Token>) {
        let token = |span: proc_macro2::Span, text: &str| Token {
            line: span.start().line as u32,
            text: text.trim_start_matches("r#").to_owned(),
        };
        for tree in stream {
            let TokenTree::Group(group) = tree else {
                tokens.push(token(tree.span(), &tree.to_string()));
                continue;
            };
            let [open, close] = match group.delimiter() {
                Delimiter::Brace => ["{", "}"],
                Delimiter::Bracket => ["[", "]"],
                Delimiter::Parenthesis | Delimiter::None => ["(", ")"],
            };
            tokens.push(token(group.span_open(), open));
            add(group.stream(), tokens);
            tokens.push(token(group.span_close(), close));
        }
    }
    let mut tokens = Vec::new();
    add(text.parse().ok()?, &mut tokens);
    Some(tokens)
}
