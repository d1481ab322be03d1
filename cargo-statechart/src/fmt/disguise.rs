//! Making Rust of what is nearly Rust, so that rustfmt formats it.
//!
//! A `$fragment`, and the words in `wait!(until ready)`, `wait!(n frames)` and `goto!(push Menu)`,
//! are swapped for code that is as wide and that the invocation does not hold, and swapped back.

use std::collections::BTreeSet;

use super::source::{Extent, Source, TokenKind};

/// A macro, a word that may begin its argument, and the unary operators that stand for that word
/// and a space. No run of operators is part of another.
const PREFIXES: [(&str, &str, &str); 4] = [
    ("wait", "until", "-*!*!-"),
    ("goto", "push", "-!*!-"),
    ("goto", "reenter", "-!!**!!-"),
    ("goto", "clear_to", "-**!!!**-"),
];

/// For `let ` in the condition of a wait, which makes that clause an assignment.
const LET: &str = "-**-";

pub struct Disguise<'a> {
    source: &'a Source,
    /// What to put in the place of what, in the order written.
    swaps: Vec<(Extent, String)>,
    /// Each substitute, with the text that it stands for.
    meanings: BTreeSet<(String, String)>,
}

impl<'a> Disguise<'a> {
    pub fn new(source: &'a Source) -> Self {
        let mut disguise = Self {
            source,
            swaps: Vec::new(),
            meanings: BTreeSet::new(),
        };
        // rustfmt may close any gap, so a substitute must not be there even without the gaps.
        let written: String = source.text.split_whitespace().collect();
        let sigil = sigil(source, &written);
        for (index, token) in source.tokens.iter().enumerate() {
            let word = source.word(index);
            if token.kind == TokenKind::Fragment {
                disguise.swap(token.extent.clone(), word, format!("{sigil}{}", &word[1..]));
            } else if source.word(index + 1) == "!" && source.word(index + 2) == "(" {
                disguise.swap_words(word, index + 2, sigil, &written);
            }
        }
        disguise.swaps.sort_by_key(|(extent, _)| extent.start);
        disguise
    }

    /// Swaps the words of a call of the macro `name`, whose parenthesis is the token `open`.
    fn swap_words(&mut self, name: &str, open: usize, sigil: char, written: &str) {
        let source = self.source;
        let last = source.tree_end(open) - 1;
        if last <= open + 1 {
            return;
        }
        let start = |index: usize| source.tokens[index].extent.start;
        let end = |index: usize| source.tokens[index].extent.end;
        let is_space_before = |index: usize| {
            let gap = &source.text[end(index - 1)..start(index)];
            !gap.is_empty() && gap.trim().is_empty()
        };
        let is_called = |it: &&(_, _, _)| (it.0, it.1) == (name, source.word(open + 1));
        if let Some((_, _, operators)) = PREFIXES.iter().find(is_called) {
            let is_let = |&index: &usize| {
                source.word(index) == "let" && matches!(source.word(index - 1), "until" | "&")
            };
            let lets = source.trees(open + 2..last).filter(is_let);
            for (index, operators) in lets
                .map(|index| (index, LET))
                .chain([(open + 1, *operators)])
            {
                if is_space_before(index + 1) && !written.contains(operators) {
                    let meaning = format!("{} ", source.word(index));
                    self.swap(start(index)..start(index + 1), &meaning, operators.into());
                }
            }
        } else if let ("wait", unit @ ("frame" | "frames")) = (name, source.word(last))
            && !source
                .word(last - 1)
                .ends_with(|it| "+-*/%.:&|^<>=!".contains(it))
            && is_space_before(last)
        {
            let field = format!(".{sigil}{}", &unit[1..]);
            self.swap(end(last - 1)..end(last), &format!(" {unit}"), field);
        }
    }

    fn swap(&mut self, extent: Extent, meaning: &str, substitute: String) {
        self.meanings.insert((substitute.clone(), meaning.into()));
        self.swaps.push((extent, substitute));
    }

    /// The text at `extent`, for rustfmt.
    pub fn put_on(&self, extent: &Extent) -> String {
        let first = (self.swaps).partition_point(|(swapped, _)| swapped.start < extent.start);
        let mut text = String::new();
        let mut at = extent.start;
        for (swapped, substitute) in &self.swaps[first..] {
            if swapped.end > extent.end {
                break;
            }
            text += &self.source.text[at..swapped.start];
            text += substitute;
            at = swapped.end;
        }
        text + &self.source.text[at..extent.end]
    }

    pub fn take_off(&self, formatted: &str) -> String {
        let mut text = formatted.to_owned();
        for (substitute, meaning) in &self.meanings {
            // A field that begins a line needs no space in the place of its dot.
            if let Some(unit) = meaning.strip_prefix(' ') {
                for blank in [' ', '\t'] {
                    text = text.replace(&format!("{blank}{substitute}"), &format!("{blank}{unit}"));
                }
            }
            text = text.replace(substitute, meaning);
        }
        text
    }
}

/// A letter for the `$` of each fragment and the `f` of `frames` that makes names which are new.
fn sigil(source: &Source, written: &str) -> char {
    let fragments = (source.tokens.iter()).filter(|token| token.kind == TokenKind::Fragment);
    let endings: BTreeSet<_> = fragments
        .map(|token| &source.slice(&token.extent)[1..])
        .chain(["rame"])
        .collect();
    let is_free =
        |sigil: &char| (endings.iter()).all(|it| !written.contains(&format!("{sigil}{it}")));
    ('A'..='Z').rev().find(is_free).unwrap_or('Ω')
}
