//! The jumps in a piece of Rust, which only its syntax tree shows: what encloses each `goto!`, and
//! which `return`s, `?`s and `.await`s belong to the block rather than to a closure in it.

use proc_macro2::{Group, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Local, Macro};

use super::place::Place;
use super::{Chart, Condition, Intrinsic, replace_intrinsics};
use crate::errors::Errors;
use crate::input::refill;
use crate::jumps;

#[derive(Default)]
pub(super) struct Flow {
    /// What encloses each `goto!` that the syntax tree shows. Each has been given `@index` before
    /// its target, and is `None` here if it was refused.
    gotos: Vec<Option<Option<Condition>>>,
    pub can_fail: bool,
}

impl Flow {
    /// The condition and the target of a `goto!` with these arguments, unless it was refused.
    pub fn around_goto(&self, arguments: &Group) -> Option<(Option<Condition>, Group)> {
        let mut tokens = arguments.stream().into_iter();
        let noted = match (tokens.next(), tokens.next()) {
            (Some(TokenTree::Punct(mark)), Some(index)) if mark.as_char() == '@' => index
                .to_string()
                .parse()
                .ok()
                .and_then(|index: usize| self.gotos.get(index)),
            _ => None,
        };
        let Some(noted) = noted else {
            return Some((None, arguments.clone()));
        };
        Some((noted.clone()?, refill(arguments, tokens.collect())))
    }
}

/// Checks and rewrites `tokens`. Rust that does not parse is left for rustc to report.
pub(super) fn follow(
    tokens: &mut TokenStream,
    place: Place,
    chart: &Chart,
    errors: &mut Errors,
) -> Flow {
    let Ok(mut statements) = Block::parse_within.parse2(tokens.clone()) else {
        return Flow::default();
    };
    let mut walk = Walk {
        place,
        chart,
        errors,
        flow: Flow::default(),
        condition: None,
        is_nested: false,
    };
    statements
        .iter_mut()
        .for_each(|statement| walk.visit_stmt_mut(statement));
    *tokens = quote!(#(#statements)*);
    walk.flow
}

struct Walk<'a> {
    place: Place,
    chart: &'a Chart,
    errors: &'a mut Errors,
    flow: Flow,
    condition: Option<Condition>,
    /// Inside a closure, an `async` block or an item.
    is_nested: bool,
}

impl Walk<'_> {
    fn under(&mut self, condition: Condition, visit: impl FnOnce(&mut Self)) {
        let outer = self.condition.replace(condition);
        visit(self);
        self.condition = outer;
    }

    fn nested(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_nested, true);
        visit(self);
        self.is_nested = outer;
    }

    /// Reports an error, and puts it in place of `expression` so that no other follows. rustc
    /// shows the two once.
    fn refuse(&mut self, expression: &mut Expr, error: syn::Error) {
        self.errors.push(error);
        *expression = Expr::Verbatim(self.errors.echo());
    }

    fn leave(&mut self, expression: &mut Expr) {
        let has_error_type = self.chart.header.error.is_some();
        match expression {
            Expr::Try(attempt) => {
                self.flow.can_fail = true;
                if let Some(message) = self.place.why_no_question_mark(self.chart) {
                    let error = syn::Error::new(attempt.question_token.span, message);
                    self.refuse(expression, error);
                }
            }
            Expr::Await(wait) => {
                if let Some(message) = self.place.why_no_await(self.chart) {
                    let error = syn::Error::new(wait.await_token.span, message);
                    self.refuse(expression, error);
                }
            }
            Expr::Return(leave) if !self.place.allows_return() => {
                let message = "`return` ends a block, and this is a value; use `if` or `match`";
                let error = syn::Error::new(leave.return_token.span, message);
                self.refuse(expression, error);
            }
            // With an error type, a block gives a `Result`. A `run` has its own lowering.
            Expr::Return(leave @ syn::ExprReturn { expr: None, .. })
                if has_error_type && !matches!(self.place, Place::Run | Place::View) =>
            {
                let span = Span::mixed_site().located_at(leave.return_token.span);
                leave.expr = Some(Box::new(Expr::Verbatim(
                    quote_spanned!(span=> ::core::result::Result::Ok(())),
                )));
            }
            Expr::Return(syn::ExprReturn {
                expr: Some(value),
                return_token,
                ..
            }) if self.place == Place::Action && !has_error_type => {
                let span = Span::call_site().located_at(return_token.span);
                **value = Expr::Verbatim(quote_spanned!(span=> __rt::action_value(#value)));
            }
            Expr::Return(syn::ExprReturn {
                expr: Some(value), ..
            }) => {
                self.flow.can_fail |= !matches!(&**value, Expr::Call(call) if call.func.to_token_stream().to_string() == "Ok");
            }

            _ => {}
        }
    }
}

impl VisitMut for Walk<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {
                self.nested(|walk| visit_mut::visit_expr_mut(walk, expression));
            }
            Expr::If(branch) => {
                let condition = branch.cond.to_token_stream();
                self.visit_expr_mut(&mut branch.cond);
                self.under(Condition::True(condition.clone()), |walk| {
                    walk.visit_block_mut(&mut branch.then_branch)
                });
                if let Some((_, otherwise)) = &mut branch.else_branch {
                    self.under(Condition::False(condition), |walk| {
                        walk.visit_expr_mut(otherwise)
                    });
                }
            }
            Expr::While(repeat) => {
                let condition = Condition::True(repeat.cond.to_token_stream());
                self.visit_expr_mut(&mut repeat.cond);
                self.under(condition, |walk| walk.visit_block_mut(&mut repeat.body));
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
        if !self.is_nested {
            self.leave(expression);
        }
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.under(Condition::True(arm.pat.to_token_stream()), |walk| {
            visit_mut::visit_arm_mut(walk, arm)
        });
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        let Some(syn::LocalInit {
            expr,
            diverge: Some((_, otherwise)),
            eq_token,
        }) = &mut local.init
        else {
            return visit_mut::visit_local_mut(self, local);
        };
        let (keyword, pattern) = (&local.let_token, &local.pat);
        let condition = Condition::False(quote!(#keyword #pattern #eq_token #expr));
        self.visit_expr_mut(expr);
        self.under(condition, |walk| walk.visit_expr_mut(otherwise));
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        self.nested(|walk| visit_mut::visit_item_mut(walk, item));
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.flow.can_fail |= !self.is_nested && has_question_mark(call.tokens.clone());
        // The code of a `goto!` names variables that the clean-up of a `run` does not have.
        if self.place == Place::Run && call.path.is_ident("finally") {
            call.tokens = replace_intrinsics(call.tokens.clone(), &mut |intrinsic, name, rest| {
                if intrinsic != Intrinsic::Goto {
                    return quote!(#name! #rest);
                }
                self.errors.at(name.span(), jumps::GOTO_IN_FINALLY);
                self.errors.echo()
            });
        }
        let Some(name) = call.path.get_ident().filter(|name| *name == "goto") else {
            return;
        };
        // In a `run` the lowering of sequences decides, and elsewhere no `goto!` may stand at all.
        let is_refused = self.is_nested && self.place == Place::Block;
        if is_refused {
            self.errors.at(name.span(), jumps::GOTO_IN_CLOSURE);
        }
        let index = Literal::usize_unsuffixed(self.flow.gotos.len());
        let target = &call.tokens;
        call.tokens = quote!(@#index #target);
        self.flow
            .gotos
            .push((!is_refused).then(|| self.condition.clone()));
    }
}

/// Whether a macro's arguments have a `?` after a value, and not only as a mark before one.
fn has_question_mark(arguments: TokenStream) -> bool {
    let mut follows_value = false;
    arguments.into_iter().any(|tree| {
        let is_after_value =
            std::mem::replace(&mut follows_value, !matches!(tree, TokenTree::Punct(_)));
        match tree {
            TokenTree::Group(group) => has_question_mark(group.stream()),
            TokenTree::Punct(punct) => is_after_value && punct.as_char() == '?',
            _ => false,
        }
    })
}
