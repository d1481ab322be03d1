//! Reads Rust that holds no wait: which locals it names, and where it jumps.

mod jumps;
mod locals;
mod macros;
mod moves;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, Item, Pat, Stmt};

use super::names::{Meaning, bare_name};
use super::syntax::{
    attributes, is_conditional, leading_attributes, macro_as_expression, pattern_macros, plain_name,
};
use super::{BreakTarget, Builder};
use crate::sequence::graph::{Code, Locals};

/// What some code is part of, which decides where it may jump.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum CodeKind {
    Body,
    Until,
    Step,
    Over,
    Finally,
    /// The arguments of `run!` that cancellation evaluates too.
    RunArguments,
}

pub(super) struct Scan<'a, 'b> {
    builder: &'a mut Builder<'b>,
    code: Code,
    kind: CodeKind,
    /// The loops and labelled blocks of this code that are open.
    break_targets: Vec<BreakTarget<()>>,
    in_closure: bool,
    in_move_closure: bool,
    /// Inside another `sequence!`, whose waits are its own.
    in_sequence: bool,
    /// Inside the arguments of a foreign macro, which may mean anything by them.
    in_macro: bool,
    is_statement: bool,
    /// Inside a block, or a part that may not run. The locals named there are `nested_uses`.
    is_nested: bool,
    nested_uses: Locals,
    /// A `?` may end this `finally!` before any of its moves.
    may_stop_short: bool,
    /// The local by which rustc checks each `continue` in a macro of a statement.
    continue_check: Option<Ident>,
    rewrites: usize,
}

impl<'b> Builder<'b> {
    /// Reads the code that `visit` walks and prints.
    pub(super) fn scan(
        &mut self,
        kind: CodeKind,
        visit: impl FnOnce(&mut Scan<'_, 'b>) -> TokenStream,
    ) -> Code {
        let mark = self.names.mark();
        let mut scan = Scan {
            builder: self,
            code: Code::default(),
            kind,
            break_targets: Vec::new(),
            in_closure: false,
            in_sequence: false,
            in_macro: false,
            is_statement: false,
            in_move_closure: false,
            is_nested: false,
            nested_uses: Locals::new(),
            may_stop_short: false,
            continue_check: None,
            rewrites: 0,
        };
        let tokens = visit(&mut scan);
        let Scan {
            mut code,
            nested_uses,
            may_stop_short,
            ..
        } = scan;
        code.tokens = tokens;
        let is_moved = |id: &_| {
            // What is run on each update moves nothing.
            matches!(kind, CodeKind::Body | CodeKind::Finally)
                && !may_stop_short
                && code.uses.contains(id)
                && !code.writes.contains(id)
                && !self.never_moved.contains(id)
        };
        for moved in code.jumps.values_mut().chain([&mut code.moves]) {
            moved.retain(is_moved);
        }
        let consumable = &mut self.graph.consumable;
        consumable.extend(&code.writes);
        if kind == CodeKind::Finally || !code.jumps.is_empty() {
            // Liveness cannot tell that these are used for the last time on some way out.
            consumable.extend(nested_uses);
        }
        self.names.forget(mark);
        self.note_uses(&code, kind);
        if !self.form.is_stored() {
            code.plain_moves.clone_from(&code.moves);
        }
        code
    }

    /// Reads the statement with `attributes` that `visit` walks and prints.
    pub(super) fn scan_statement(
        &mut self,
        attributes: &[Attribute],
        visit: impl FnOnce(&mut Scan<'_, 'b>) -> TokenStream,
    ) -> Code {
        self.scan(CodeKind::Body, |scan| {
            scan.is_statement = true;
            let statement = visit(scan);
            if is_conditional(attributes) {
                scan.code.moves.clear();
            }
            match &scan.continue_check {
                Some(check) => {
                    quote!(#[allow(unused_variables)] let #check; #statement #check = ();)
                }
                None => statement,
            }
        })
    }

    pub(super) fn expression(&mut self, kind: CodeKind, mut expression: Expr) -> Code {
        self.scan(kind, |scan| {
            scan.visit_evaluated(&mut expression);
            expression.into_token_stream()
        })
    }
}

impl Scan<'_, '_> {
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let mark = self.builder.names.mark();
        visit(self);
        self.builder.names.forget(mark);
    }

    fn in_own_function(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.in_closure, true);
        self.scoped(visit);
        self.in_closure = outer;
    }

    fn breakable(&mut self, target: BreakTarget<()>, visit: impl FnOnce(&mut Self)) {
        let is_plain = target.label.is_none() && target.head.is_none();
        self.break_targets.push(target);
        // A label or a loop lets some path skip a part.
        if is_plain {
            self.scoped(visit);
        } else {
            self.conditionally(|scan| scan.scoped(visit));
        }
        self.break_targets.pop();
    }

    /// Visits `expression`, and gives what must stand in its place, if anything.
    fn rewritten(&mut self, expression: &mut Expr) -> Option<TokenStream> {
        if let Some(name) = bare_name(expression) {
            return self.value(name);
        }
        match expression {
            Expr::Macro(call) => return self.macro_call(&mut call.mac),
            Expr::Assign(assign) => {
                self.visit_expr_mut(&mut assign.right);
                self.assign(&mut assign.left);
                if self.local_if(&assign.left, |it| it.is_optional).is_some() {
                    let value = &assign.right;
                    *assign.right = Expr::Verbatim(quote!(::core::option::Option::Some(#value)));
                }
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_expr_mut(&mut both.left);
                self.conditionally(|scan| scan.visit_expr_mut(&mut both.right));
            }
            Expr::Let(test) => {
                self.matched(&mut test.expr);
                self.visit_pat_mut(&mut test.pat);
            }
            Expr::If(choice) => {
                let mut then = Locals::new();
                self.scoped(|scan| {
                    scan.visit_expr_mut(&mut choice.cond);
                    then = scan.conditionally(|scan| scan.visit_block_mut(&mut choice.then_branch));
                });
                if let Some((_, otherwise)) = &mut choice.else_branch {
                    self.code.moves =
                        &then & &self.conditionally(|scan| scan.visit_expr_mut(otherwise));
                }
            }
            Expr::Match(choice) => {
                self.matched(&mut choice.expr);
                let arms = choice.arms.iter_mut();
                let each = arms.map(|arm| self.conditionally(|scan| scan.visit_arm_mut(arm)));
                if let Some(moves) = each.reduce(|a, b| &a & &b) {
                    self.code.moves = moves;
                }
            }
            Expr::ForLoop(each) => {
                self.visit_expr_mut(&mut each.expr);
                self.by_value(&each.expr);
                self.breakable(
                    BreakTarget::new(each.label.as_ref(), Some(()), ()),
                    |scan| {
                        scan.visit_pat_mut(&mut each.pat);
                        scan.visit_block_mut(&mut each.body);
                    },
                );
            }
            Expr::While(syn::ExprWhile { label, .. }) | Expr::Loop(syn::ExprLoop { label, .. }) => {
                let target = BreakTarget::new(label.as_ref(), Some(()), ());
                self.breakable(target, |scan| visit_mut::visit_expr_mut(scan, expression));
            }
            Expr::Block(block) => {
                let target = BreakTarget::new(block.label.as_ref(), None, ());
                self.breakable(target, |scan| scan.visit_block_mut(&mut block.block));
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {
                let moves = matches!(expression, Expr::Closure(it) if it.capture.is_some());
                let outer = self.in_move_closure;
                self.in_move_closure |= moves;
                self.in_own_function(|scan| visit_mut::visit_expr_mut(scan, expression));
                self.in_move_closure = outer;
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
        self.operands_by_value(expression);
        let replacement = match &*expression {
            Expr::Break(exit) => {
                let keyword = Ident::new("break", exit.break_token.span);
                self.loop_jump(keyword, exit.label.as_ref(), exit.expr.as_deref())
            }
            Expr::Continue(exit) => {
                let keyword = Ident::new("continue", exit.continue_token.span);
                self.loop_jump(keyword, exit.label.as_ref(), None)
            }
            Expr::Return(exit) if !self.in_closure => Some(self.return_jump(exit)),
            Expr::Await(wait) if !self.in_closure => Some(self.refuse(
                wait.await_token,
                "a sequence cannot `.await`; in an `async machine`, move it to an `async` block or \
                 an `await` rule, or else poll with `wait!(until ..)`",
            )),
            Expr::Try(attempt) if !self.in_closure => Some(self.question_mark(attempt)),
            _ => None,
        };
        if matches!(
            expression,
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_)
        ) {
            self.diverge();
        }
        replacement
    }
}

impl VisitMut for Scan<'_, '_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if let Some(tokens) = self.rewritten(expression) {
            let attributes = attributes(expression);
            *expression = Expr::Verbatim(quote!(#(#attributes)* #tokens));
            self.rewrites += 1;
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let moves = is_conditional(&leading_attributes(statement)).then(|| self.code.moves.clone());
        match statement {
            Stmt::Macro(call) => {
                if self.builder.is_foreign(&call.mac) {
                    self.builder.may_declare(call.mac.tokens.clone());
                }
                macro_as_expression(statement);
                self.visit_stmt_mut(statement);
            }
            Stmt::Local(local) => {
                if let Some(init) = &mut local.init {
                    self.visit_local_init_mut(init);
                    if init.diverge.is_none() && plain_name(&local.pat).is_some() {
                        self.by_value(&init.expr);
                    }
                }
                // If `#[cfg]` removes it, its names mean what they did.
                if moves.is_none() {
                    self.visit_pat_mut(&mut local.pat);
                } else {
                    self.builder.may_declare(local.pat.to_token_stream());
                }
            }
            Stmt::Item(Item::Macro(definition)) => self.mention_all(definition.mac.tokens.clone()),
            Stmt::Item(_) => {}
            Stmt::Expr(expression, _) => {
                self.visit_expr_mut(expression);
                self.by_value(expression);
            }
        }
        if let Some(moves) = moves {
            self.code.moves = moves;
        }
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        self.matched(&mut init.expr);
        if let Some((_, otherwise)) = &mut init.diverge {
            self.conditionally(|scan| scan.visit_expr_mut(otherwise));
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.code.moves =
            self.conditionally(|scan| scan.scoped(|scan| visit_mut::visit_block_mut(scan, block)));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|scan| {
            visit_mut::visit_arm_mut(scan, arm);
            scan.by_value(&arm.body);
        });
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        for binding in self.builder.names.bindings(pattern, false).0 {
            self.builder.names.declare(&binding.ident, Meaning::Other);
        }
        for call in pattern_macros(pattern) {
            self.builder.may_declare(call.tokens);
        }
        if let Pat::Guard(guarded) = pattern {
            self.conditionally(|scan| scan.visit_expr_mut(&mut guarded.guard));
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
