//! The locals that plain code passes on whole, by value, and so takes out of scope.

use proc_macro2::TokenStream;
use syn::{BinOp, Expr};

use super::Scan;
use crate::sequence::build::Builder;
use crate::sequence::build::names::{Meaning, MentionKind, bare_name, mentions, ungrouped};
use crate::sequence::build::syntax::is_comparison;
use crate::sequence::graph::Locals;

impl Builder<'_> {
    /// Notes that `tokens` may declare each name in them anew, so that a later move may be another's.
    pub(in crate::sequence::build) fn may_declare(&mut self, tokens: TokenStream) {
        for mention in mentions(tokens) {
            if let Some(&Meaning::Local(id)) = self.names.find(&mention.name, mention.span)
                && matches!(mention.kind, MentionKind::Word | MentionKind::Field)
                && !mention.name.starts_with('_')
            {
                self.never_moved.insert(id);
            }
        }
    }
}

impl Scan<'_, '_> {
    /// Notes that `operand`, which has been visited, is used by value.
    pub fn by_value(&mut self, operand: &Expr) {
        match ungrouped(operand) {
            Expr::Paren(inner) => self.by_value(&inner.expr),
            Expr::Path(path) if path.attrs.is_empty() && !self.in_macro => {
                self.code.moves.extend(self.local(operand));
            }
            _ => {}
        }
    }

    /// Notes the operands that `expression`, which has been visited, uses by value.
    pub(super) fn operands_by_value(&mut self, expression: &Expr) {
        match expression {
            Expr::MethodCall(call) if self.in_move_closure => self.by_value(&call.receiver),
            Expr::Struct(value) => {
                let fields = value.fields.iter().filter(|it| it.attrs.is_empty());
                fields.for_each(|it| self.by_value(&it.expr));
            }
            Expr::Assign(assign) if !is_destructuring(&assign.left) => self.by_value(&assign.right),
            Expr::Binary(both) if !is_comparison(&both.op) => {
                if matches!(both.op, BinOp::Add(_)) {
                    self.by_value(&both.left);
                }
                self.by_value(&both.right);
            }
            Expr::Try(attempt) => self.by_value(&attempt.expr),
            _ => {}
        }
        if let Expr::Array(syn::ExprArray { elems, .. })
        | Expr::Call(syn::ExprCall { args: elems, .. })
        | Expr::MethodCall(syn::ExprMethodCall { args: elems, .. })
        | Expr::Tuple(syn::ExprTuple { elems, .. }) = expression
        {
            elems.iter().for_each(|it| self.by_value(it));
        }
    }

    /// Visits code that may not run, and gives what has been moved if it does.
    pub(super) fn conditionally(&mut self, visit: impl FnOnce(&mut Self)) -> Locals {
        let before = self.code.moves.clone();
        let outer = std::mem::replace(&mut self.is_nested, true);
        visit(self);
        self.is_nested = outer;
        std::mem::replace(&mut self.code.moves, before)
    }

    /// Notes that no path goes on from here, so that all the locals count as moved on it.
    pub(super) fn diverge(&mut self) {
        if !self.in_closure {
            self.code.moves.extend(0..self.builder.graph.entries.len());
        }
    }

    /// Visits the operand of a `match` or a `let`, whose patterns may move a part of it.
    pub fn matched(&mut self, operand: &mut Expr) {
        let mut root = ungrouped(operand);
        while let Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) = root
        {
            root = ungrouped(expr);
        }
        let local = self.local(root);
        self.builder.graph.consumable.extend(local);
        syn::visit_mut::VisitMut::visit_expr_mut(self, operand);
    }

    /// Notes the locals in the outermost operands of a statement. See [`Code::plain_moves`].
    ///
    /// [`Code::plain_moves`]: crate::sequence::graph::Code::plain_moves
    pub(super) fn note_plain_moves(&mut self, expression: &Expr) {
        match ungrouped(expression) {
            Expr::Call(syn::ExprCall { args: elems, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args: elems, .. })
            | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                elems.iter().for_each(|it| self.note_plain_moves(it));
            }
            Expr::Struct(value) => {
                let fields = value.fields.iter().filter(|it| it.attrs.is_empty());
                fields.for_each(|it| self.note_plain_moves(&it.expr));
            }
            Expr::Assign(assign)
                if is_destructuring(&assign.left) && bare_name(&assign.right).is_some() => {}
            Expr::Assign(assign) => self.note_plain_moves(&assign.right),
            Expr::Try(attempt) => self.note_plain_moves(&attempt.expr),
            Expr::Path(path) if path.attrs.is_empty() => {
                self.code.plain_moves.extend(self.local(expression));
            }
            _ => {}
        }
    }
}

/// `_ = name` moves nothing, and any other destructuring may move only a part.
fn is_destructuring(target: &Expr) -> bool {
    use Expr::{Array, Call, Infer, Paren, Struct, Tuple};
    matches!(
        ungrouped(target),
        Array(_) | Call(_) | Infer(_) | Paren(_) | Struct(_) | Tuple(_)
    )
}
