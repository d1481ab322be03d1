//! Reads Rust that holds no wait: which locals it names, and where it jumps.

mod jumps;
mod macros;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMacro, Item, Pat, Stmt};

use super::names::{Meaning, bare_name, bindings, mentions, ungrouped};
use super::{Builder, Target};
use crate::sequence::graph::{Code, EntryId, ROOT};

/// What a piece of code is part of, which decides where it may jump.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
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
    place: Place,
    /// The loops and labelled blocks of this code that are open.
    targets: Vec<Target<()>>,
    in_closure: bool,
    /// Inside another `sequence!`, whose waits are its own.
    in_sequence: bool,
    rewrites: usize,
}

impl<'b> Builder<'b> {
    /// Reads the code that `visit` walks and prints.
    pub(super) fn scan(
        &mut self,
        place: Place,
        visit: impl FnOnce(&mut Scan<'_, 'b>) -> TokenStream,
    ) -> Code {
        let mark = self.names.mark();
        let mut scan = Scan {
            builder: self,
            code: Code::default(),
            place,
            targets: Vec::new(),
            in_closure: false,
            in_sequence: false,
            rewrites: 0,
        };
        let tokens = visit(&mut scan);
        let code = Code {
            tokens,
            ..scan.code
        };
        self.names.forget(mark);
        self.note_uses(&code, place);
        code
    }

    pub(super) fn expression(&mut self, place: Place, mut expression: Expr) -> Code {
        self.scan(place, |scan| {
            scan.whole(&mut expression);
            expression.into_token_stream()
        })
    }
}

impl Scan<'_, '_> {
    /// Visits an expression that is sure to be evaluated.
    pub fn whole(&mut self, expression: &mut Expr) {
        self.spend(expression);
        // An assignment that is a whole statement needs no earlier value.
        if let Expr::Assign(assign) = expression
            && let Some(id) = self.local(&assign.left).filter(|&id| self.is_deferred(id))
            && self.place == Place::Body
            && self.builder.thread == ROOT
        {
            self.visit_expr_mut(&mut assign.right);
            if !self.code.uses.contains(&id) {
                self.code.assigns.insert(id);
            }
        } else {
            self.visit_expr_mut(expression);
        }
    }

    fn local(&self, expression: &Expr) -> Option<EntryId> {
        match self.builder.names.of(bare_name(expression)?)? {
            Meaning::Local(id) => Some(*id),
            _ => None,
        }
    }

    fn is_deferred(&self, id: EntryId) -> bool {
        let local = self.builder.graph.local(id);
        local.is_some_and(|local| local.deferred)
    }

    fn spend(&mut self, expression: &Expr) {
        match ungrouped(expression) {
            Expr::Call(call) => call.args.iter().for_each(|it| self.spend(it)),
            Expr::MethodCall(call) => call.args.iter().for_each(|it| self.spend(it)),
            Expr::Tuple(tuple) => tuple.elems.iter().for_each(|it| self.spend(it)),
            Expr::Struct(value) => value.fields.iter().for_each(|it| self.spend(&it.expr)),
            Expr::Assign(assign) => self.spend(&assign.right),
            Expr::Try(attempt) => self.spend(&attempt.expr),
            other => self.code.spends.extend(self.local(other)),
        }
    }

    /// Visits the left side of `=`.
    fn assign(&mut self, target: &mut Expr) {
        if let Expr::Tuple(tuple) = target {
            return tuple.elems.iter_mut().for_each(|it| self.assign(it));
        }
        let first_value = self.local(target).filter(|&id| {
            let once = self.builder.graph.local(id).is_some_and(|it| !it.mutable);
            let unseen = self.builder.thread == ROOT && !self.builder.seen.contains(&id);
            self.place == Place::Body && self.is_deferred(id) && (once || unseen)
        });
        match first_value {
            Some(id) => self.code.assigns.extend([id]),
            None => self.visit_expr_mut(target),
        }
    }

    /// Notes a use of `name`, and says whether it may be used here.
    fn name(&mut self, name: &str, span: Span) -> bool {
        match self.builder.names.find(name, span) {
            Some(Meaning::Local(id)) => self.code.uses.extend([*id]),
            Some(Meaning::Macro(locals)) => self.code.uses.extend(locals),
            Some(Meaning::UpdateOnly) => {
                let user = match self.place {
                    Place::Finally => "`finally!`",
                    Place::RunArguments => "this argument of `run!`",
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

    pub fn mention_all(&mut self, tokens: TokenStream) {
        let mut found = Vec::new();
        mentions(tokens, &mut found);
        for (name, span) in found {
            self.name(&name, span);
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let mark = self.builder.names.mark();
        visit(self);
        self.builder.names.forget(mark);
    }

    fn closed(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.in_closure, true);
        self.scoped(visit);
        self.in_closure = outer;
    }

    fn breakable(&mut self, target: Target<()>, visit: impl FnOnce(&mut Self)) {
        self.targets.push(target);
        self.scoped(visit);
        self.targets.pop();
    }

    /// Visits `expression`, and gives what must stand in its place, if anything.
    fn rewritten(&mut self, expression: &mut Expr) -> Option<TokenStream> {
        if let Some(name) = bare_name(expression) {
            let allowed = self.name(&name.unraw().to_string(), name.span());
            return (!allowed).then(|| self.builder.placeholder());
        }
        match expression {
            Expr::Macro(call) => return self.invocation(&mut call.mac),
            Expr::Assign(assign) => {
                self.visit_expr_mut(&mut assign.right);
                self.assign(&mut assign.left);
            }
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.visit_pat_mut(&mut test.pat);
            }
            Expr::If(choice) => {
                self.scoped(|scan| {
                    scan.visit_expr_mut(&mut choice.cond);
                    scan.visit_block_mut(&mut choice.then_branch);
                });
                if let Some((_, otherwise)) = &mut choice.else_branch {
                    self.visit_expr_mut(otherwise);
                }
            }
            Expr::ForLoop(each) => {
                self.visit_expr_mut(&mut each.expr);
                self.breakable(Target::new(each.label.as_ref(), Some(()), ()), |scan| {
                    scan.visit_pat_mut(&mut each.pat);
                    scan.visit_block_mut(&mut each.body);
                });
            }
            Expr::While(syn::ExprWhile { label, .. }) | Expr::Loop(syn::ExprLoop { label, .. }) => {
                let target = Target::new(label.as_ref(), Some(()), ());
                self.breakable(target, |scan| visit_mut::visit_expr_mut(scan, expression));
            }
            Expr::Block(block) => {
                let target = Target::new(block.label.as_ref(), None, ());
                self.breakable(target, |scan| scan.visit_block_mut(&mut block.block));
            }
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {
                self.closed(|scan| visit_mut::visit_expr_mut(scan, expression));
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
        match &*expression {
            Expr::Break(exit) => {
                let keyword = Ident::new("break", exit.break_token.span);
                self.loop_jump(keyword, exit.label.as_ref(), exit.expr.as_deref())
            }
            Expr::Continue(exit) => {
                let keyword = Ident::new("continue", exit.continue_token.span);
                self.loop_jump(keyword, exit.label.as_ref(), None)
            }
            Expr::Return(exit) if !self.in_closure => Some(self.leave(exit)),
            Expr::Await(wait) if !self.in_closure => Some(self.refuse(
                wait.await_token,
                "a sequence cannot `.await`; in an `async machine`, move it to an `async` block or \
                 an `await` rule, or else poll with `wait!(until ..)`",
            )),
            Expr::Try(attempt) if !self.in_closure => Some(self.attempt(attempt)),
            _ => None,
        }
    }
}

impl VisitMut for Scan<'_, '_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        if let Some(tokens) = self.rewritten(expression) {
            let attributes = super::attributes(expression);
            *expression = Expr::Verbatim(quote!(#(#attributes)* #tokens));
            self.rewrites += 1;
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Macro(call) => {
                let mut expression = Expr::Macro(ExprMacro {
                    attrs: call.attrs.clone(),
                    mac: call.mac.clone(),
                });
                self.visit_expr_mut(&mut expression);
                *statement = Stmt::Expr(expression, call.semi_token);
            }
            Stmt::Local(local) => {
                if let Some(init) = &mut local.init {
                    self.visit_local_init_mut(init);
                }
                self.visit_pat_mut(&mut local.pat);
            }
            Stmt::Item(Item::Macro(definition)) => self.mention_all(definition.mac.tokens.clone()),
            Stmt::Item(_) => {}
            Stmt::Expr(expression, _) => self.visit_expr_mut(expression),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|scan| visit_mut::visit_block_mut(scan, block));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|scan| visit_mut::visit_arm_mut(scan, arm));
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        for binding in bindings(pattern) {
            self.builder.names.declare(&binding.ident, Meaning::Other);
        }
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
