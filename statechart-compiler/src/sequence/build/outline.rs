//! The outline that a save holds of a body, from the user's own words. It is part of the saved
//! format, so that of a given body may never change.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, LitStr, Macro, Stmt};

use super::control::statements;
use super::names::ungrouped;
use super::syntax::{holds_construct, is_construct, split_saved_names, taken_run};
use crate::errors::Errors;
use crate::saving::{bare_text, hash, saved_names};

#[derive(Default)]
pub(in crate::sequence) struct Outline {
    /// Each token's kind, and what follows that in the text.
    tokens: Vec<(char, String)>,
    /// How many are no plain statements.
    numbered: u32,
    /// In source order.
    pub waits: Vec<OutlinedWait>,
}

#[derive(Default)]
pub(in crate::sequence) struct OutlinedWait {
    index: usize,
    /// The number of its token.
    pub number: u32,
    /// The number of the token that ends each of its branches.
    pub branch_ends: Vec<u32>,
    /// Its name and its aliases.
    pub names: Vec<LitStr>,
}

impl Outline {
    pub fn of(body: &[Stmt], errors: &mut Errors) -> Self {
        let mut outline = Self::default();
        outline.block(body, errors);
        outline
    }

    /// Only the lowering knows what a `wait!` waits for.
    pub fn set_kind(&mut self, wait: usize, kind: char) {
        if let Some(wait) = self.waits.get(wait) {
            self.tokens[wait.index].0 = kind;
        }
    }

    pub fn text(&self) -> String {
        self.tokens
            .iter()
            .map(|(kind, rest)| format!("{kind}{rest}"))
            .collect()
    }

    fn token(&mut self, kind: char, code: Option<&dyn ToTokens>) {
        const DIGITS: &[u8; 64] =
            b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
        let digits = code.map(|code| hash(&bare_text(code), 24)).into_iter();
        let digits = digits.flat_map(|hash| {
            [18, 12, 6, 0].map(|shift| char::from(DIGITS[hash as usize >> shift & 63]))
        });
        self.tokens.push((kind, digits.collect()));
        self.numbered += u32::from(kind != '.');
    }

    /// A construct that holds no wait leaves only its head and its statements.
    fn around(
        &mut self,
        kind: Option<char>,
        head: Option<&dyn ToTokens>,
        inside: impl FnOnce(&mut Self),
    ) {
        if kind.is_some() || head.is_some() {
            self.token(kind.unwrap_or('.'), head);
        }
        inside(self);
        if kind.is_some() {
            self.token(')', None);
        }
    }

    fn block(&mut self, body: &[Stmt], errors: &mut Errors) {
        for statement in body {
            let (attributes, rest) = split_saved_names(statement);
            let expression = match statement {
                Stmt::Expr(expression, _) => Some(ungrouped(expression)),
                _ => None,
            };
            let call = match (statement, expression) {
                (Stmt::Macro(call), _) => Some(&call.mac),
                (_, Some(Expr::Macro(call))) => Some(&call.mac),
                _ => taken_run(statement),
            };
            match (call.filter(|call| is_construct(call)), expression) {
                (Some(call), _) if !call.path.is_ident("finally") => {
                    self.wait(call, &rest, &attributes, errors);
                    continue;
                }
                (Some(call), _) => self.finally(call, &rest),
                (None, Some(expression)) => self.expression(expression, errors),
                (None, None) if matches!(statement, Stmt::Item(_)) => {}
                (None, None) => self.token('.', Some(&rest)),
            }
            for attribute in attributes {
                errors.over(
                    attribute,
                    "only a wait has a name in a save; move this to one",
                );
            }
        }
    }

    /// Its statements follow it, so that a load sees one that has moved in or out.
    fn finally(&mut self, call: &Macro, code: &TokenStream) {
        self.token('!', Some(code));
        self.plain_statements(super::waits::arguments(call).unwrap_or_default(), ',');
    }

    fn plain_statements(&mut self, bodies: impl IntoIterator<Item = Expr>, kind: char) {
        let mut inside = Self::default();
        for body in bodies {
            // The lowering reports what cannot stand there.
            inside.block(&statements(body), &mut Errors::default());
        }
        let statements = inside.tokens.into_iter().filter(|token| token.0 == '.');
        self.tokens.extend(statements.map(|(_, hash)| (kind, hash)));
    }

    fn wait(
        &mut self,
        call: &Macro,
        code: &TokenStream,
        attributes: &[syn::Meta],
        errors: &mut Errors,
    ) {
        let (mut name, mut aliases) = (None, Vec::new());
        for attribute in attributes {
            errors.ok(saved_names(attribute, true, &mut name, &mut aliases));
        }
        let is_fork = call.path.is_ident("all") || call.path.is_ident("race");
        let (index, own) = (self.tokens.len(), self.waits.len());
        self.token(if is_fork { 'A' } else { 'U' }, (!is_fork).then_some(code));
        self.tokens[index]
            .1
            .extend(name.as_ref().map(|name| format!("`{}`", name.value())));
        let names = name.into_iter().chain(aliases).collect();
        self.waits.push(OutlinedWait {
            index,
            number: self.numbered,
            branch_ends: Vec::new(),
            names,
        });
        if is_fork {
            for branch in super::waits::arguments(call).unwrap_or_default() {
                self.around(Some('/'), None, |it| it.block(&statements(branch), errors));
                self.waits[own].branch_ends.push(self.numbered);
            }
            self.token(')', None);
        } else if call.path.is_ident("step") || call.path.is_ident("over") {
            // Its statements follow it, as those of a `finally!` do.
            let last = super::waits::arguments(call).unwrap_or_default().pop();
            if let Some(Expr::Closure(closure)) = last {
                self.plain_statements([*closure.body], '.');
            }
        }
    }

    fn expression(&mut self, expression: &Expr, errors: &mut Errors) {
        let is_shape = holds_construct(expression);
        let kind = |kind| is_shape.then_some(kind);
        match expression {
            Expr::Block(it) => {
                self.around(kind('B'), None, |this| this.block(&it.block.stmts, errors))
            }
            Expr::Loop(it) => {
                self.around(kind('L'), None, |this| this.block(&it.body.stmts, errors))
            }
            Expr::While(it) => self.around(kind('W'), Some(&it.cond), |this| {
                this.block(&it.body.stmts, errors)
            }),
            Expr::ForLoop(syn::ExprForLoop {
                pat, expr, body, ..
            }) => {
                self.around(kind('N'), Some(&quote!(#pat in #expr)), |this| {
                    this.block(&body.stmts, errors)
                });
            }
            Expr::Match(syn::ExprMatch { expr, arms, .. }) => {
                self.around(kind('M'), Some(expr), |this| {
                    for syn::Arm { pat, body, .. } in arms {
                        this.around(kind('|'), Some(&quote!(#expr #pat)), |this| {
                            this.block(&statements((**body).clone()), errors)
                        });
                    }
                })
            }
            Expr::If(first) => self.around(kind('I'), None, |this| {
                let mut next = Some(expression);
                while let Some(Expr::If(arm)) = next {
                    this.around(kind('|'), Some(&arm.cond), |this| {
                        this.block(&arm.then_branch.stmts, errors)
                    });
                    next = arm.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
                }
                let condition = &first.cond;
                if let Some(otherwise) = next {
                    this.around(kind('|'), Some(&quote!(else #condition)), |this| {
                        this.block(&statements(otherwise.clone()), errors)
                    });
                }
            }),
            other
                if other
                    .to_token_stream()
                    .into_iter()
                    .all(|it| matches!(it, TokenTree::Punct(_))) => {}
            other => self.token('.', Some(other)),
        }
    }
}
