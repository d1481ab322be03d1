//! Which declaration a name means.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lit, Pat, PatIdent};

use super::format_strings;
use crate::input::is_punct;
use crate::sequence::graph::{EntryId, Locals};

#[derive(Clone)]
pub(super) enum Meaning {
    Local(EntryId),
    /// `dt` or another argument of `update`, which `cancel` does not have.
    UpdateOnly,
    StateData,
    /// A `macro_rules!` of the body, filed under `name!`, with the locals and the macros that it names.
    Macro(Locals, Vec<String>),
    /// A capitalised name in a refutable pattern, taken for a constant, with the waits before it.
    Constant(usize),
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
        let suffix = if matches!(meaning, Meaning::Macro(..)) {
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

    /// The locals that are in scope, and not hidden.
    pub fn locals(&self) -> Locals {
        let innermost = self.meanings.values().filter_map(|all| all.last());
        let locals = innermost.filter_map(|(_, meaning)| match meaning {
            Meaning::Local(id) => Some(*id),
            _ => None,
        });
        locals.collect()
    }

    pub fn find(&self, name: &str, span: Span) -> Option<&Meaning> {
        let mut candidates = self.meanings.get(name)?.iter().rev();
        let innermost = candidates.clone().next()?;
        let wanted = hygiene(span);
        let same = candidates.find(|(declared, _)| hygiene(*declared) == wanted);
        Some(&same.unwrap_or(innermost).1)
    }

    /// The variables that `pattern` binds, and the names that are taken for constants. An
    /// `irrefutable` pattern has none of those.
    pub fn bindings(&self, pattern: &mut Pat, irrefutable: bool) -> (Vec<PatIdent>, Vec<PatIdent>) {
        let names = pattern_names(pattern).into_iter();
        names.partition(|name| irrefutable || !self.is_constant(name))
    }

    /// Whether `name` in a refutable pattern is taken for a constant. A variable's name cannot be one.
    pub fn is_constant(&self, name: &PatIdent) -> bool {
        let is_bare = name.mutability.is_none() && name.by_ref.is_none() && name.subpat.is_none();
        is_bare && is_capitalised(&name.ident) && !self.is_variable(&name.ident)
    }

    pub fn is_variable(&self, name: &Ident) -> bool {
        !matches!(self.of(name), None | Some(Meaning::Constant(_)))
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

/// The bare names in `pattern`, each once.
pub(super) fn pattern_names(pattern: &mut Pat) -> Vec<PatIdent> {
    struct Collect(Vec<PatIdent>);
    impl VisitMut for Collect {
        fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
            if self.0.iter().all(|known| known.ident != binding.ident) {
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

/// A name in a macro's arguments that could be a variable, or with its `!` a macro of the body.
pub(in crate::sequence) struct Mention {
    pub name: String,
    pub span: Span,
    pub kind: MentionKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::sequence) enum MentionKind {
    Word,
    InString,
    /// Before the `:` in what looks like a struct literal.
    Field,
    /// Before a `.`.
    Receiver,
}

pub(in crate::sequence) fn mentions(tokens: TokenStream) -> Vec<Mention> {
    let mut found = Vec::new();
    collect_mentions(tokens, false, &mut found);
    found
}

fn collect_mentions(tokens: TokenStream, in_struct: bool, found: &mut Vec<Mention>) {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    for (index, tree) in trees.iter().enumerate() {
        let before = |back: usize| index.checked_sub(back).map(|it| &trees[it]);
        let follows = |back: usize, wanted: char| is_punct(before(back), wanted);
        let precedes = |ahead: usize, wanted: char| is_punct(trees.get(index + ahead), wanted);
        match tree {
            TokenTree::Group(group) => {
                let is_struct = group.delimiter() == Delimiter::Brace
                    && matches!(before(1), Some(TokenTree::Ident(it)) if is_capitalised(it));
                collect_mentions(group.stream(), is_struct, found);
            }
            TokenTree::Literal(literal) => {
                let captures = format_strings::captures(&Lit::new(literal.clone())).into_iter();
                found.extend(captures.map(|(name, span)| Mention {
                    name,
                    span,
                    kind: MentionKind::InString,
                }));
            }
            TokenTree::Ident(name) => {
                let is_member = follows(1, '.') && !follows(2, '.');
                let in_path = follows(1, ':') && follows(2, ':');
                if !(is_member || in_path || follows(1, '$') || follows(1, '\'')) {
                    let suffix = if precedes(1, '!') && !precedes(2, '=') {
                        "!"
                    } else {
                        ""
                    };
                    found.push(Mention {
                        name: format!("{}{suffix}", name.unraw()),
                        span: name.span(),
                        kind: if in_struct && precedes(1, ':') {
                            MentionKind::Field
                        } else if precedes(1, '.') && !precedes(2, '.') {
                            MentionKind::Receiver
                        } else {
                            MentionKind::Word
                        },
                    });
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
}

pub(super) fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// Such a local lasts to the end of its block, named again or not.
pub(super) fn starts_with_underscore(name: &Ident) -> bool {
    name.unraw().to_string().starts_with('_')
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
