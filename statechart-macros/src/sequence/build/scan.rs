//! Reads Rust that holds no wait: which locals it names, and where it jumps.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMacro, Item, Lifetime, Macro, Pat, Stmt, Token};

use super::names::{Meaning, bare_name, bindings, format_captures, mentions, ungrouped};
use super::{Builder, Form, Target, is_construct};
use crate::sequence::graph::{Code, EntryId, Jump, ROOT};
use crate::sequence::{hidden, label};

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

    /// Reports an error, and gives an expression that causes no other.
    fn refuse(&mut self, tokens: impl ToTokens, message: &str) -> TokenStream {
        self.builder.errors.over(tokens, message);
        self.builder.placeholder()
    }

    fn jump(&mut self, jump: Jump, span: Span) -> TokenStream {
        self.code.jumps.insert(jump);
        let label = jump.label();
        quote_spanned!(Span::mixed_site().located_at(span)=> break #label)
    }

    /// Why no jump may leave this code, if none may.
    fn confinement(&self, keyword: &str) -> Option<String> {
        match self.place {
            Place::Body | Place::Until => None,
            Place::Step | Place::Over => Some(format!(
                "`{keyword}` cannot leave the body of `step!` or `over!`; set a local and test it \
                 after the wait"
            )),
            Place::Finally => Some(format!(
                "`{keyword}` cannot leave a `finally!`; put the rest of the clean-up in an `if`"
            )),
            Place::RunArguments => Some(format!(
                "`{keyword}` cannot stand in this argument of `run!`; move it before the `run!`"
            )),
        }
    }

    fn loop_jump(
        &mut self,
        expression: &Expr,
        keyword: Ident,
        name: Option<&Lifetime>,
        has_value: bool,
    ) -> Option<TokenStream> {
        if self.in_closure || Target::find(&self.targets, name).is_some() {
            return None;
        }
        if let Some(message) = self.confinement(&keyword.to_string()) {
            return Some(self.refuse(expression, &message));
        }
        let point = Target::find(&self.builder.targets, name).and_then(|target| {
            if keyword == "break" {
                Some(target.after)
            } else {
                target.head
            }
        });
        Some(match point {
            None => self.refuse(
                expression,
                &format!(
                    "this `{keyword}` has no loop in the sequence; `return` ends the sequence"
                ),
            ),
            Some(_) if has_value => self.refuse(
                expression,
                "a loop or block that waits has no value; assign to a local before `break`",
            ),
            Some(point) => self.jump(Jump::To(point), keyword.span()),
        })
    }

    fn leave(&mut self, exit: &syn::ExprReturn) -> TokenStream {
        match (&exit.expr, self.confinement("return")) {
            (Some(value), _) if self.place == Place::Step => {
                let body = label("body");
                quote!(break #body (#value))
            }
            (_, Some(message)) => self.refuse(exit, &message),
            (Some(_), None) => self.refuse(
                exit,
                "a sequence has no value; store the result in the context and write `return;`",
            ),
            (None, None) => self.jump(Jump::Return, exit.return_token.span),
        }
    }

    fn attempt(&mut self, attempt: &syn::ExprTry) -> TokenStream {
        let question = attempt.question_token;
        let (ty, first_error) = match self.builder.form {
            Form::Closure { .. } => {
                return self.refuse(
                    question,
                    "a sequence has nowhere to return an error; handle it here, as in \
                     `let Ok(value) = .. else { return };`",
                );
            }
            Form::Stored(host) => match &host.error {
                Some(error) => error,
                None => {
                    let message = "`?` needs an error type; declare `error: E;` in the machine";
                    return self.refuse(question, message);
                }
            },
        };
        let leave = match self.place {
            Place::Finally => {
                let body = label("body");
                quote!(break #body)
            }
            Place::RunArguments => {
                let message = self.confinement("?").unwrap_or_default();
                return self.refuse(question, &message);
            }
            _ => self.jump(Jump::Abort, question.span),
        };
        let (operand, value) = (&attempt.expr, hidden("value"));
        let support = &self.builder.support;
        quote_spanned! {Span::mixed_site().located_at(question.span)=>
            (match (#operand) {
                ::core::result::Result::Ok(#value) => #value,
                ::core::result::Result::Err(#value) => {
                    #support::keep_first::<#ty>(&mut *#first_error, ::core::convert::From::from(#value));
                    #leave
                }
            })
        }
    }

    /// The replacement for a macro of the sequence language. Any other is searched.
    fn invocation(&mut self, call: &mut Macro) -> Option<TokenStream> {
        let last = call.path.segments.last()?.ident.clone();
        let name = last.unraw().to_string();
        let is_ours = call.path.get_ident().is_some() && !self.in_sequence;
        if is_ours && is_construct(call) {
            let message = match self.place {
                Place::Finally => format!(
                    "`finally!` runs at once and cannot hold `{name}!`; move it out of the clean-up"
                ),
                _ if self.in_closure || matches!(self.place, Place::Step | Place::Over) => format!(
                    "`{name}!` cannot stand in a closure; write it in the sequence's own body, \
                     in a `for` or `while` if it repeats"
                ),
                _ => format!(
                    "`{name}!` cannot stand inside an expression; make it a statement of the body, \
                     or of an `if`, `match` or loop that is one"
                ),
            };
            self.mention_all(call.tokens.clone());
            return Some(self.refuse(call, &message));
        }
        match name.as_str() {
            "cancelled" if is_ours => {
                return Some(match self.place {
                    Place::Finally if call.tokens.is_empty() => {
                        hidden("cancelled").to_token_stream()
                    }
                    Place::Finally => self.refuse(call, "`cancelled!()` takes no arguments"),
                    _ => self.refuse(call, "`cancelled!()` has a value only inside `finally!`"),
                });
            }
            "__abort_run" => return Some(self.abort(last.span())),
            _ => {}
        }
        self.name(&format!("{name}!"), last.span());
        if name == "sequence" {
            let outer = std::mem::replace(&mut self.in_sequence, true);
            self.closed(|scan| scan.arguments(call, false));
            self.in_sequence = outer;
        } else if name != "stringify" {
            self.scoped(|scan| scan.arguments(call, name.ends_with("matches")));
        }
        None
    }

    fn abort(&mut self, span: Span) -> TokenStream {
        let message = match self.place {
            _ if self.in_closure => "`goto!` cannot stand in a closure; move it out",
            Place::Finally => "`finally!` cannot hold a `goto!`; move it out of the clean-up",
            Place::RunArguments => "`goto!` cannot stand in an argument of `run!`; move it out",
            _ => return self.jump(Jump::Abort, span),
        };
        self.builder.errors.at(span, message);
        self.builder.placeholder()
    }

    /// Reads a foreign macro's arguments as Rust where they are, and as bare tokens otherwise.
    fn arguments(&mut self, call: &mut Macro, takes_pattern: bool) {
        let rewrites = self.rewrites;
        let tokens = call.tokens.clone();
        let test = takes_pattern.then(|| parse_matches.parse2(tokens.clone()));
        let printed = if let Some(Ok((mut operand, mut pattern, mut guard))) = test {
            self.visit_expr_mut(&mut operand);
            self.visit_pat_mut(&mut pattern);
            guard.iter_mut().for_each(|it| self.visit_expr_mut(it));
            let guard = guard.iter();
            quote!(#operand, #pattern #(if #guard)*)
        } else if let Ok(mut list) = Punctuated::parse_terminated.parse2(tokens.clone()) {
            self.list(&mut list);
            list.into_token_stream()
        } else if let Ok(mut statements) = Block::parse_within.parse2(tokens.clone()) {
            statements.iter_mut().for_each(|it| self.visit_stmt_mut(it));
            quote!(#(#statements)*)
        } else {
            return self.mention_all(tokens);
        };
        if self.rewrites > rewrites {
            call.tokens = printed;
        }
    }

    fn list(&mut self, arguments: &mut Punctuated<Expr, Token![,]>) {
        let mut captures = Vec::new();
        for argument in arguments {
            if let Expr::Lit(literal) = ungrouped(argument) {
                captures.extend(format_captures(&literal.lit));
            } else if let Expr::Assign(named) = argument
                && let Some(name) = bare_name(&named.left).map(|name| name.unraw().to_string())
                && captures.iter().any(|(captured, _)| *captured == name)
            {
                captures.retain(|(captured, _)| *captured != name);
                self.visit_expr_mut(&mut named.right);
            } else {
                self.visit_expr_mut(argument);
            }
        }
        for (name, span) in captures {
            self.name(&name, span);
        }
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
                self.loop_jump(
                    expression,
                    keyword,
                    exit.label.as_ref(),
                    exit.expr.is_some(),
                )
            }
            Expr::Continue(exit) => {
                let keyword = Ident::new("continue", exit.continue_token.span);
                self.loop_jump(expression, keyword, exit.label.as_ref(), false)
            }
            Expr::Return(exit) if !self.in_closure => Some(self.leave(exit)),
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

fn parse_matches(input: ParseStream) -> syn::Result<(Expr, Pat, Option<Expr>)> {
    let operand = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse());
    input.parse::<Option<Token![,]>>()?;
    Ok((operand, pattern, guard.transpose()?))
}
