//! Which declaration a name means.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lit, Pat, PatIdent};

use crate::sequence::graph::{EntryId, Locals};

#[derive(Clone)]
pub(super) enum Meaning {
    Local(EntryId),
    /// `dt` or another argument of `update`, which `cancel` does not have.
    UpdateOnly,
    StateData,
    /// A `macro_rules!` of the body, filed under `name!`, with the locals that it names.
    Macro(Locals),
    /// Anything that no wait can come between.
    Other,
}

#[derive(Default)]
pub(super) struct Names {
    meanings: HashMap<String, Vec<(Span, Meaning)>>,
    declared: Vec<String>,
}

impl Names {
    pub fn declare(&mut self, name: &Ident, meaning: Meaning) {
        let suffix = if matches!(meaning, Meaning::Macro(_)) {
            "!"
        } else {
            ""
        };
        let text = format!("{}{suffix}", name.unraw());
        let meanings = self.meanings.entry(text.clone()).or_default();
        meanings.push((name.span(), meaning));
        self.declared.push(text);
    }

    pub fn mark(&self) -> usize {
        self.declared.len()
    }

    /// Ends the scope that began at `mark`.
    pub fn forget(&mut self, mark: usize) {
        for name in self.declared.drain(mark..) {
            self.meanings.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub fn find(&self, name: &str, span: Span) -> Option<&Meaning> {
        let mut candidates = self.meanings.get(name)?.iter().rev();
        let innermost = candidates.clone().next()?;
        let wanted = hygiene(span);
        let same = candidates.find(|(declared, _)| hygiene(*declared) == wanted);
        Some(&same.unwrap_or(innermost).1)
    }

    pub fn of(&self, name: &Ident) -> Option<&Meaning> {
        self.find(&name.unraw().to_string(), name.span())
    }
}

/// Tells the `x` written in a user's `macro_rules!` from the `x` passed to it. Stable Rust shows a
/// span's context only in its `Debug` text, `#4 bytes(..)`; without that, the innermost name wins.
fn hygiene(span: Span) -> Option<String> {
    let text = format!("{span:?}");
    Some(text.strip_prefix('#')?.split(' ').next()?.to_owned())
}

/// The variables that `pattern` binds, each once. A capitalised name is a constant or a variant.
pub(super) fn bindings(pattern: &mut Pat) -> Vec<PatIdent> {
    struct Collect(Vec<PatIdent>);
    impl VisitMut for Collect {
        fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
            let name = binding.ident.unraw().to_string();
            let is_variable = !name.starts_with(char::is_uppercase)
                || binding.mutability.is_some()
                || binding.by_ref.is_some()
                || binding.subpat.is_some();
            if is_variable && self.0.iter().all(|seen| seen.ident != binding.ident) {
                self.0.push(binding.clone());
            }
            visit_mut::visit_pat_ident_mut(self, binding);
        }

        fn visit_expr_mut(&mut self, _: &mut Expr) {}
    }
    let mut collect = Collect(Vec::new());
    collect.visit_pat_mut(pattern);
    collect.0
}

/// Everything in a macro's arguments that could be a variable or a macro of the body.
pub(super) fn mentions(tokens: TokenStream, found: &mut Vec<(String, Span)>) {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |index: usize, wanted: char| matches!(trees.get(index), Some(TokenTree::Punct(punct)) if punct.as_char() == wanted);
    for (index, tree) in trees.iter().enumerate() {
        let follows = |back: usize, wanted: char| index >= back && is(index - back, wanted);
        match tree {
            TokenTree::Group(group) => mentions(group.stream(), found),
            TokenTree::Literal(literal) => {
                found.extend(format_captures(&Lit::new(literal.clone())));
            }
            TokenTree::Ident(name) => {
                let is_member = follows(1, '.') && !follows(2, '.');
                let in_path = follows(1, ':') && follows(2, ':');
                if !(is_member || in_path || follows(1, '$') || follows(1, '\'')) {
                    let is_macro = is(index + 1, '!') && !is(index + 2, '=');
                    let suffix = if is_macro { "!" } else { "" };
                    found.push((format!("{}{suffix}", name.unraw()), name.span()));
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
}

/// The names that `literal` captures if it is a format string: `{name}` and `{:width$}`.
pub(super) fn format_captures(literal: &Lit) -> Vec<(String, Span)> {
    let Lit::Str(string) = literal else {
        return Vec::new();
    };
    let text = string.value().replace("{{", "");
    let mut names = Vec::new();
    for (placeholder, _) in text.split('{').skip(1).filter_map(|it| it.split_once('}')) {
        let (argument, format) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        names.push(argument.trim());
        for count in format.split_inclusive('$') {
            let word = count.strip_suffix('$').and_then(|count| {
                count
                    .rsplit(|c: char| c != '_' && !c.is_alphanumeric())
                    .next()
            });
            names.extend(word.map(|word| word.trim_start_matches('0')));
        }
    }
    let located = |name: &str| (name.to_owned(), string.span());
    names.into_iter().map(located).collect()
}

/// `expression` without the invisible groups that a user's `macro_rules!` puts around it.
pub(super) fn ungrouped(mut expression: &Expr) -> &Expr {
    while let Expr::Group(group) = expression {
        expression = &group.expr;
    }
    expression
}

pub(super) fn bare_name(expression: &Expr) -> Option<&Ident> {
    match ungrouped(expression) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}
