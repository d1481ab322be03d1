//! The jumps in a piece of Rust, which only its syntax tree shows: what encloses each `goto!`, and
//! which `return`s and `?`s leave the block rather than a closure in it.

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Local, Macro};

use super::Condition;
use super::code::{Intrinsic, Place, replace_intrinsics};
use crate::errors::Errors;
use crate::input::refill;

/// What encloses each `goto!` that the syntax tree shows. Each has been given `@index` before its
/// target, and is `None` here if it was refused.
#[derive(Default)]
pub(super) struct Flow(Vec<Option<Option<Condition>>>);

impl Flow {
    /// The condition and the target of a `goto!` with these arguments, unless it was refused.
    pub fn around_goto(&self, arguments: &Group) -> Option<(Option<Condition>, Group)> {
        let mut tokens = arguments.stream().into_iter();
        let noted = match (tokens.next(), tokens.next()) {
            (Some(TokenTree::Punct(mark)), Some(index)) if mark.as_char() == '@' => index
                .to_string()
                .parse()
                .ok()
                .and_then(|index: usize| self.0.get(index)),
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
    is_block: bool,
    has_error_type: bool,
    errors: &mut Errors,
) -> Flow {
    let Ok(mut statements) = Block::parse_within.parse2(tokens.clone()) else {
        return Flow::default();
    };
    let mut walk = Walk {
        place,
        is_block,
        has_error_type,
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
    is_block: bool,
    has_error_type: bool,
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

    fn why_no_question_mark(&self) -> Option<&'static str> {
        match self.place {
            Place::Let | Place::ArrowArgument | Place::EntryValue => Some(
                "`?` cannot stand here, since a state is always entered whole; do the fallible work \
                 in a plain block, then `goto!`",
            ),
            Place::View => {
                Some("a view cannot fail, so `?` cannot stand in it; handle the error here")
            }
            _ if !self.has_error_type => {
                Some("`?` needs an error type; declare `error: MyError;` in the machine")
            }
            _ => None,
        }
    }

    /// Reports an error, and puts it in place of `expression` so that no other follows. rustc
    /// shows the two once.
    fn refuse(&mut self, expression: &mut Expr, error: syn::Error) {
        self.errors.push(error);
        *expression = Expr::Verbatim(self.errors.echo());
    }

    fn leave(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Try(attempt) => {
                if let Some(message) = self.why_no_question_mark() {
                    let error = syn::Error::new(attempt.question_token.span, message);
                    self.refuse(expression, error);
                }
            }
            Expr::Return(leave) if !self.is_block && self.place != Place::Guard => {
                let message = "`return` ends a block, and this is a value; use `if` or `match`";
                let error = syn::Error::new(leave.return_token.span, message);
                self.refuse(expression, error);
            }
            // With an error type, a block gives a `Result`. A `run` has its own lowering.
            Expr::Return(leave @ syn::ExprReturn { expr: None, .. })
                if self.has_error_type && !matches!(self.place, Place::Run | Place::View) =>
            {
                let span = proc_macro2::Span::mixed_site().located_at(leave.return_token.span);
                leave.expr = Some(Box::new(Expr::Verbatim(
                    quote_spanned!(span=> ::core::result::Result::Ok(())),
                )));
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
        if self.place == Place::Run && call.path.is_ident("finally") {
            call.tokens = replace_intrinsics(call.tokens.clone(), &mut |intrinsic, name, rest| {
                if intrinsic != Intrinsic::Goto {
                    return quote!(#name! #rest);
                }
                let message = "`finally!` cannot hold a `goto!`; move it out of the clean-up";
                self.errors.at(name.span(), message);
                self.errors.echo()
            });
        }
        let Some(name) = call.path.get_ident().filter(|name| *name == "goto") else {
            return;
        };
        let is_refused = self.is_nested && matches!(self.place, Place::Block | Place::Run);
        if is_refused {
            let message = "`goto!` cannot leave a closure, an `async` block or an inner function; \
                           give back a value, and `goto!` outside";
            self.errors.at(name.span(), message);
        }
        let (index, target) = (Literal::usize_unsuffixed(self.flow.0.len()), &call.tokens);
        call.tokens = quote!(@#index #target);
        self.flow
            .0
            .push((!is_refused).then(|| self.condition.clone()));
    }
}
