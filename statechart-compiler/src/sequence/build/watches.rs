//! Foreign macros that stand as statements, and so may declare a name that they are given.
//!
//! Only rustc sees what a macro expands to. So each such name gets a [`Watch`], and where the answer
//! matters the generated code has rustc check that the name still means what it did before.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::Macro;

use super::names::{Meaning, is_guard_name, is_punct};
use super::{Builder, Draft};
use crate::sequence::graph::{Code, Entry, EntryId, Local, Watch};

impl Builder<'_> {
    /// The entries for what `call`, whose `code` has been read, may declare.
    pub(super) fn declared_by_macro(
        &mut self,
        draft: &Draft,
        call: &Macro,
        code: &mut Code,
    ) -> Vec<EntryId> {
        let trees: Vec<TokenTree> = call.tokens.clone().into_iter().collect();
        let mut binds = Vec::new();
        for name in bindable_names(call.tokens.clone()) {
            let follows = |word: &str| {
                let is = |tree: &TokenTree, text: &str| matches!(tree, TokenTree::Ident(it) if it == text);
                trees
                    .windows(2)
                    .any(|pair| is(&pair[0], word) && is(&pair[1], &name.to_string()))
            };
            let is_declared = follows("let") || follows("mut");
            let meaning = self.names.of(&name).cloned();
            let local = match meaning {
                Some(Meaning::Local(id)) if is_declared || code.uses.contains(&id) => Some(id),
                Some(Meaning::Local(_)) => continue,
                None if is_guard_name(&name) && trees.len() == 1 && !self.form.is_stored() => {
                    binds.push(self.declare(Local::new(name, true)));
                    continue;
                }
                None if is_guard_name(&name) && (is_declared || leads(&trees, &name)) => {
                    let message = format!(
                        "if this macro declares `{name}`, the next wait drops it; keep it with \
                         `let {name}: Type = {name};` after the macro"
                    );
                    self.doubt(&name, message);
                    continue;
                }
                _ => None,
            };
            code.uses.extend(local);
            let id = self.graph.entries.len();
            self.graph.entries.push(Entry::Watch(Watch {
                replaces: local.is_some_and(|id| draft.latest.contains(&id)),
                name: name.clone(),
                local,
                is_needed: false,
            }));
            self.names.declare(&name, Meaning::Watch(id));
            binds.push(id);
        }
        self.note_uses(code, super::Place::Body);
        binds
    }
}

/// Whether `trees` start with `name`, as a whole argument or before `=` or `:`.
fn leads(trees: &[TokenTree], name: &Ident) -> bool {
    matches!(&trees[0], TokenTree::Ident(first) if first == name)
        && (trees.len() == 1 || [',', '=', ':'].iter().any(|&it| is_punct(trees.get(1), it)))
}

/// The names in `tokens` that stand as a variable does in a pattern, each once.
pub(super) fn bindable_names(tokens: TokenStream) -> Vec<Ident> {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let mut names: Vec<Ident> = Vec::new();
    for (index, tree) in trees.iter().enumerate() {
        let before = |back: usize| index.checked_sub(back).map(|it| &trees[it]);
        let after = |ahead: usize| trees.get(index + ahead);
        let is_operand = ['.', '$', '\'', '*']
            .iter()
            .any(|&it| is_punct(before(1), it))
            || ['.', '!'].iter().any(|&it| is_punct(after(1), it))
            || is_punct(before(1), ':') && is_punct(before(2), ':')
            || is_punct(after(1), ':') && is_punct(after(2), ':')
            || matches!(after(1), Some(TokenTree::Group(it)) if matches!(it.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket));
        let found = match tree {
            TokenTree::Group(group) => bindable_names(group.stream()),
            TokenTree::Ident(_) if !is_operand => {
                syn::parse2(tree.clone().into()).into_iter().collect()
            }
            _ => continue,
        };
        for name in found {
            if !name.to_string().starts_with(char::is_uppercase) && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}
