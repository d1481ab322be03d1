//! Finding the macro calls and the modules of a file.
//!
//! It reads tokens and not syntax, so that it also sees into `macro_rules!` and `cfg_if!`, and works
//! on a file that has a mistake elsewhere.

use std::collections::HashMap;
use std::ops::Range;

use super::source::{Extent, Source, TokenKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Macro {
    StateMachine,
    Sequence,
}

pub struct Invocation {
    pub called: Macro,
    /// Where the macro's name begins.
    pub start: usize,
    /// Between its brackets.
    pub inside: Extent,
    /// The specifier of each `$fragment` that has been declared, such as `expr` for `$value`.
    pub fragments: HashMap<String, String>,
}

pub struct Module {
    pub name: String,
    /// What its `#[path]`s say.
    pub paths: Vec<String>,
    /// Whether it may also be where its name says, since each `path` is in a `cfg_attr`.
    pub has_default_path: bool,
    /// The modules that it declares, if it has braces and so no file.
    pub inline: Option<Vec<Module>>,
}

/// All but what `#[rustfmt::skip]` covers.
pub struct Contents {
    /// In the order of their starts.
    pub invocations: Vec<Invocation>,
    pub modules: Vec<Module>,
}

const SPECIFIERS: &str =
    "block expr expr_2021 ident item lifetime literal meta pat pat_param path stmt tt ty vis";
/// The compiler refuses brackets long before this depth, and the stack holds it.
const DEEPEST: usize = 1000;

impl Macro {
    pub fn named(name: &str) -> Option<Self> {
        [Self::StateMachine, Self::Sequence]
            .into_iter()
            .find(|known| known.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::StateMachine => "state_machine",
            Self::Sequence => "sequence",
        }
    }
}

pub fn contents(source: &Source) -> Contents {
    let mut scanner = Scanner {
        source,
        invocations: Vec::new(),
        fragments: HashMap::new(),
    };
    let modules = scanner.group(0..source.tokens.len(), Vec::new(), 0);
    Contents {
        invocations: scanner.invocations,
        modules,
    }
}

/// Whether an attribute is `#[rustfmt::skip]`, also within a `cfg_attr`.
pub fn is_skip(source: &Source, attribute: &Extent) -> bool {
    let words: Vec<_> = source.words_in(attribute).collect();
    let is_path = |it: &[&str]| matches!(it, ["rustfmt", ":", ":", "skip", "]" | ")" | ","]);
    words.windows(5).any(is_path) || words.contains(&"rustfmt_skip")
}

/// The macros that a `#[rustfmt::skip::macros(..)]` names.
fn skipped_macros(source: &Source, attribute: &Extent) -> Vec<Macro> {
    let words: Vec<_> = source.words_in(attribute).collect();
    let path = ["rustfmt", ":", ":", "skip", ":", ":", "macros"];
    let start = words.windows(path.len()).position(|words| words == path);
    let names = &words[start.unwrap_or(words.len())..];
    names.iter().copied().filter_map(Macro::named).collect()
}

struct Scanner<'a> {
    source: &'a Source,
    invocations: Vec<Invocation>,
    fragments: HashMap<String, String>,
}

impl Scanner<'_> {
    /// Scans what a pair of brackets holds, and gives the modules declared there.
    fn group(
        &mut self,
        inside: Range<usize>,
        mut skipped: Vec<Macro>,
        depth: usize,
    ) -> Vec<Module> {
        let source = self.source;
        let mut modules = Vec::new();
        // Those of the item or statement that is being read.
        let mut attributes: Vec<Extent> = Vec::new();
        for index in source.trees(inside) {
            let before = |count| index.checked_sub(count).map_or("", |at| source.word(at));
            let token = &source.tokens[index];
            let end = source.tree_end(index);
            let extent = token.extent.start..source.tokens[end].extent.end;
            let word = source.word(index);
            let is_skipped = || attributes.iter().any(|it| is_skip(source, it));
            if word == "[" && before(1) == "#" {
                attributes.push(extent);
            } else if word == "[" && before(1) == "!" && before(2) == "#" {
                if is_skip(source, &extent) {
                    break;
                }
                skipped.extend(skipped_macros(source, &extent));
            } else if token.kind == TokenKind::Fragment {
                self.note_fragment(index);
            } else if word == ";" && before(2) == "mod" && !is_skipped() {
                modules.push(self.module(before(1), &attributes, None));
            } else if end > index && depth < DEEPEST && !is_skipped() {
                let mut skipped = skipped.clone();
                skipped.extend(attributes.iter().flat_map(|it| skipped_macros(source, it)));
                match Macro::named(before(2)).filter(|_| before(1) == "!") {
                    Some(called) if skipped.contains(&called) => {}
                    called => {
                        self.invocations.extend(called.map(|called| Invocation {
                            called,
                            start: source.tokens[index - 2].extent.start,
                            inside: extent.start + 1..extent.end - 1,
                            fragments: self.fragments.clone(),
                        }));
                        let inner = self.group(index + 1..end, skipped, depth + 1);
                        if before(2) == "mod" {
                            modules.push(self.module(before(1), &attributes, Some(inner)));
                        } else {
                            modules.extend(inner);
                        }
                    }
                }
            }
            if word == ";" || word == "{" && source.word(end + 1) != "else" {
                attributes.clear();
            }
        }
        modules
    }

    fn note_fragment(&mut self, index: usize) {
        let specifier = self.source.word(index + 2);
        if self.source.word(index + 1) == ":" && SPECIFIERS.split(' ').any(|it| it == specifier) {
            let name = self.source.word(index);
            self.fragments.insert(name.into(), specifier.into());
        }
    }

    fn module(&self, name: &str, attributes: &[Extent], inline: Option<Vec<Module>>) -> Module {
        let mut paths = Vec::new();
        let mut has_default_path = true;
        for attribute in attributes {
            let words: Vec<_> = self.source.words_in(attribute).collect();
            has_default_path &= words[1] != "path";
            for words in words.windows(3) {
                if let ["path", "=", literal] = words
                    && let Ok(path) = syn::parse_str::<syn::LitStr>(literal)
                {
                    paths.push(path.value());
                }
            }
        }
        Module {
            name: name.trim_start_matches("r#").into(),
            paths,
            has_default_path,
            inline,
        }
    }
}
