//! What plain code does with each name: reads it or assigns it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Expr;
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;

use super::{CodeKind, Scan};
use crate::sequence::build::Builder;
use crate::sequence::build::names::{Meaning, MentionKind, bare_name, mentions};
use crate::sequence::graph::{EntryId, Local, ROOT};

impl Scan<'_, '_> {
    /// Visits an expression that is sure to be evaluated.
    pub fn visit_evaluated(&mut self, expression: &mut Expr) {
        self.note_plain_moves(expression);
        // An assignment that is a whole statement needs no earlier value.
        if let Expr::Assign(assign) = expression
            && let Some(id) = self.local_if(&assign.left, |it| it.has_late_value && !it.is_optional)
            && self.kind == CodeKind::Body
            && self.builder.thread == ROOT
        {
            self.visit_expr_mut(&mut assign.right);
            self.by_value(&assign.right);
            self.code.writes.insert(id);
            if !self.code.uses.contains(&id) {
                self.code.assigns.insert(id);
            }
        } else {
            self.visit_expr_mut(expression);
            self.by_value(expression);
        }
    }

    pub(super) fn local(&self, expression: &Expr) -> Option<EntryId> {
        match self.builder.names.of(bare_name(expression)?)? {
            Meaning::Local(id) => Some(*id),
            _ => None,
        }
    }

    /// The local that `expression` names, if it passes `test`.
    pub(super) fn local_if(&self, expression: &Expr, test: fn(&Local) -> bool) -> Option<EntryId> {
        let id = self.local(expression)?;
        self.builder.graph.is_local(id, test).then_some(id)
    }

    /// Visits the left side of `=`.
    pub(super) fn assign(&mut self, target: &mut Expr) {
        match target {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }) => {
                return elems.iter_mut().for_each(|it| self.assign(it));
            }
            Expr::Struct(value) => {
                return value
                    .fields
                    .iter_mut()
                    .for_each(|it| self.assign(&mut it.expr));
            }
            Expr::Paren(inner) => return self.assign(&mut inner.expr),
            _ => {}
        }
        self.code.writes.extend(self.local(target));
        let first_value = self.local(target).filter(|&id| {
            let unseen = self.builder.thread == ROOT && !self.builder.named_so_far.contains(&id);
            self.builder.graph.local(id).is_some_and(|it| {
                let is_first = it.has_late_value && (!it.mutable || unseen);
                it.is_optional || self.kind == CodeKind::Body && is_first
            })
        });
        match first_value {
            Some(id) => self.code.assigns.extend([id]),
            None => self.visit_expr_mut(target),
        }
    }

    /// Notes a use of `name`, and says whether it may be used here.
    pub(super) fn name(&mut self, name: &str, span: Span) -> bool {
        let Builder { names, graph, .. } = &*self.builder;
        match names.find(name, span) {
            Some(&Meaning::Local(id)) => {
                let meant = std::iter::successors(Some(id), |&id| graph.local(id)?.alternative);
                self.code.uses.extend(meant.clone());
                if self.is_nested {
                    self.nested_uses.extend(meant);
                }
                if self.in_macro && graph.is_local(id, |it| it.mutable) {
                    self.code.writes.insert(id);
                }
            }
            Some(Meaning::Macro(..)) => {
                // A macro may call one that is defined after it.
                let mut called = vec![name];
                let mut next = 0;
                while let Some(name) = called.get(next) {
                    if let Some(Meaning::Macro(locals, macros)) = names.find(name, span) {
                        self.code.uses.extend(locals);
                        self.nested_uses.extend(locals);
                        let is_mutable = |id: &&EntryId| graph.is_local(**id, |it| it.mutable);
                        self.code.writes.extend(locals.iter().filter(is_mutable));
                        for name in macros {
                            if !called.contains(&name.as_str()) {
                                called.push(name);
                            }
                        }
                    }
                    next += 1;
                }
            }
            Some(Meaning::UpdateOnly) => {
                let user = match self.kind {
                    CodeKind::Finally => "`finally!`",
                    CodeKind::RunArguments => "this argument of `run!`",
                    _ => return true,
                };
                let message = format!(
                    "{user} cannot see `{name}`, since cancellation runs it outside any update; \
                     copy what it needs into a local first"
                );
                self.builder.errors.at(span, message);
                return false;
            }
            _ => {}
        }
        true
    }

    /// Visits the variable or constant `name`, and gives what must stand in its place, if anything.
    pub(super) fn value(&mut self, name: &Ident) -> Option<TokenStream> {
        if !self.name(&name.unraw().to_string(), name.span()) {
            return Some(self.builder.errors.echo());
        }
        // Had the pattern bound a variable, the name would now mean a capture, which this refuses.
        let is_after_wait = |waits: usize| waits < self.builder.graph.waits.len() && !self.in_macro;
        matches!(self.builder.names.of(name), Some(&Meaning::Constant(waits)) if is_after_wait(waits))
            .then(|| quote!((const { #name })))
    }

    pub fn mention_all(&mut self, tokens: TokenStream) {
        for mention in mentions(tokens) {
            let meaning = self.builder.names.find(&mention.name, mention.span);
            let is_moved =
                matches!(meaning, Some(Meaning::Local(id)) if self.builder.moved.contains(id));
            if !(is_moved && mention.kind == MentionKind::Field) {
                self.name(&mention.name, mention.span);
            }
        }
    }
}
