//! Refuses a `static` in code that is printed more than once, since each copy would have its own.

use proc_macro2::{TokenStream, TokenTree};
use syn::Error;

use super::Builder;
use super::names::{Meaning, mentions};
use super::scan::CodeKind;
use super::syntax::STANDARD_MACROS;
use crate::input::is_punct;

/// The macros of sequences and machines, and those of the logging crates, whose `static`s only
/// describe the call. A keyword can stand before a `!` too.
const HARMLESS: &str = "all cancelled finally over race run sequence step wait __abort_run \
    compile_error debug error info log trace warn break if in match return until while";

impl Builder<'_> {
    /// The refusal of the first `static` in `tokens`, or macro that may hide one.
    fn find_static(&self, tokens: &TokenStream) -> Option<Error> {
        let trees = Vec::from_iter(tokens.clone());
        (0..trees.len()).find_map(|at| {
            let is_after = |mark| is_punct(trees[..at].last(), mark);
            let (name, cause) = match &trees[at..] {
                [TokenTree::Group(group), ..] => return self.find_static(&group.stream()),
                [TokenTree::Ident(word), ..] if word == "static" && !is_after('\'') => {
                    (word, "`static` is compiled more than once, and each copy would have its own; \
                            move the `static` out of the macro")
                }
                [TokenTree::Ident(name), bang, TokenTree::Group(_), ..] if is_punct(Some(bang), '!') => {
                    let own = self.names.find(&format!("{name}!"), name.span());
                    let mut known = HARMLESS.split(' ').chain(STANDARD_MACROS.split(' '));
                    // One of the body's own macros has had its definition searched.
                    if matches!(own, Some(Meaning::Macro(..))) && !is_after(':') || known.any(|it| name == it) {
                        return None;
                    }
                    (name, "macro is compiled more than once, and so would be a `static` that it hides; \
                            call it from a function outside the sequence")
                }
                _ => return None,
            };
            Some(Error::new(name.span(), format!("the code around this {cause}")))
        })
    }

    /// Notes what copied code reaches in `tokens` if it has one of `names`.
    pub(super) fn note_statics(&mut self, tokens: &TokenStream, names: Vec<String>) {
        let words = mentions(tokens.clone());
        for (_, reaching) in &mut self.static_owners {
            if words.iter().any(|it| reaching.contains(&it.name)) {
                reaching.extend(names.iter().cloned());
            }
        }
        let refusal = self.find_static(tokens);
        self.static_owners.extend(refusal.map(|it| (it, names)));
    }

    /// For when clean-up has its own copy of the outermost items.
    pub(super) fn note_copied_items(&mut self) {
        let items = self.graph.items.clone();
        let words = Vec::from_iter(mentions(items.clone()).into_iter().map(|it| it.name));
        let declared = words
            .windows(2)
            .filter(|it| ["fn", "const", "static"].contains(&&*it[0]));
        self.note_statics(&items, declared.map(|it| it[1].clone()).collect());
    }

    pub(super) fn check_statics(&mut self, copied: &TokenStream, kind: CodeKind) {
        let words = mentions(copied.clone());
        // Each copy of an inner block's item calls the same outer item, but expands a macro anew.
        let is_copied = |name: &String| kind != CodeKind::Body || name.ends_with('!');
        let is_reached = |(_, names): &mut (Error, Vec<String>)| {
            (words.iter()).any(|it| is_copied(&it.name) && names.contains(&it.name))
        };
        let own = self.find_static(copied);
        let reached = self.static_owners.extract_if(.., is_reached).map(|it| it.0);
        for refusal in own.into_iter().chain(reached) {
            self.errors.at(refusal.span(), refusal.to_string());
        }
    }
}
