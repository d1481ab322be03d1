//! Blocks, `if`s, `match`es and loops that hold a wait or a `finally!`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, ExprForLoop, ExprIf, ExprMatch, ExprWhile, Label, Pat, Stmt};

use super::names::ungrouped;
use super::scan::CodeKind;
use super::syntax::{holds_construct, holds_wait, waits};
use super::{BreakTarget, Builder, OpenBlock, WaysOut};
use crate::sequence::graph::{
    Arm, BlockId, Choice, Code, Entry, EntryId, Jump, Local, PointId, Resume, Role, Statement,
};

#[derive(Clone, Copy, PartialEq)]
enum Loop {
    Endless { gives_result: bool },
    While,
    For,
}

/// The arms of a choice under construction.
struct Arms {
    arms: Vec<Arm>,
    ways_out: WaysOut,
    /// Where the end of each leads.
    end: Jump,
}

impl Arms {
    fn push(&mut self, head: Code, binds: Vec<EntryId>, (body, ways_out): (BlockId, WaysOut)) {
        self.ways_out.jumps.extend(head.jumps.keys().copied());
        self.ways_out.merge(ways_out);
        self.arms.push(Arm { head, binds, body });
    }
}

impl Builder<'_> {
    /// `end` is given for the last statement of a block.
    pub(super) fn construct(&mut self, open: &mut OpenBlock, expression: Expr, end: Option<Jump>) {
        match expression {
            Expr::Macro(call) => self.wait_or_finally(open, &call.mac),
            Expr::If(chain) => {
                self.add_choice(open, None, end, |it, arms| it.if_chain(arms, chain))
            }
            Expr::Match(choice) => self.match_arms(open, choice, end),
            Expr::Block(block) => {
                let gives_result = self.gives_result(end);
                let after = end.filter(|_| block.label.is_none());
                self.add_choice(open, None, after, |builder, arms| {
                    let depth = builder.break_targets.len();
                    if let (Some(label), Jump::To(after)) = (&block.label, arms.end) {
                        let target = BreakTarget::new(Some(label), None, after);
                        builder.break_targets.push(BreakTarget {
                            gives_result,
                            ..target
                        });
                    }
                    let end = if gives_result { Jump::Return } else { arms.end };
                    let body = builder.block(block.block.stmts, end);
                    arms.push(Code::default(), Vec::new(), body);
                    builder.break_targets.truncate(depth);
                });
            }
            Expr::Loop(it) => {
                let kind = Loop::Endless {
                    gives_result: self.gives_result(end),
                };
                self.add_loop(open, it.label.as_ref(), kind, |builder, again, _| {
                    builder.block(it.body.stmts, again)
                });
            }
            Expr::While(it) => self.while_loop(open, it),
            Expr::ForLoop(it) => self.for_loop(open, it, end),
            _ => {}
        }
    }

    /// Adds a statement with its `ways_out`, which control passes by a jump to `after`.
    fn add_compound(
        &mut self,
        open: &mut OpenBlock,
        statement: Statement,
        mut ways_out: WaysOut,
        after: Option<PointId>,
    ) {
        open.reachable = after.is_some_and(|after| ways_out.jumps.remove(&Jump::To(after)));
        let resumed = after.filter(|&after| ways_out.resumed.remove(&Jump::To(after)));
        open.leave(ways_out.jumps);
        open.ways_out.resumed.extend(ways_out.resumed);
        if let Some(after) = resumed {
            self.set_role(after, Role::Join);
            open.resumed = true;
        }
        open.statements.push(statement);
    }

    fn add_choice(
        &mut self,
        open: &mut OpenBlock,
        scrutinee: Option<Code>,
        end: Option<Jump>,
        fill: impl FnOnce(&mut Self, &mut Arms),
    ) {
        let (end, after) = match end {
            Some(end) => (end, None),
            None => {
                let after = self.point(open.following());
                (Jump::To(after), Some(after))
            }
        };
        let mut arms = Arms {
            arms: Vec::new(),
            ways_out: WaysOut::default(),
            end,
        };
        arms.ways_out
            .jumps
            .extend(scrutinee.iter().flat_map(|it| it.jumps.keys()).copied());
        fill(self, &mut arms);
        let choice = Choice {
            scrutinee,
            arms: arms.arms,
            after,
        };
        self.add_compound(open, Statement::Choice(choice), arms.ways_out, after);
    }

    fn if_chain(&mut self, arms: &mut Arms, mut chain: ExprIf) {
        let mut keywords = chain.if_token.to_token_stream();
        let otherwise = loop {
            let else_waits = chain
                .else_branch
                .as_ref()
                .is_some_and(|it| holds_wait(&it.1));
            self.conditional_arm(
                arms,
                &keywords,
                *chain.cond,
                chain.then_branch.stmts,
                else_waits,
            );
            match chain.else_branch.map(|(_, otherwise)| *otherwise) {
                Some(Expr::If(next)) => {
                    let keyword = next.if_token;
                    keywords = quote!(else #keyword);
                    chain = next;
                }
                otherwise => break otherwise.map(statements).unwrap_or_default(),
            }
        };
        let body = self.block(otherwise, arms.end);
        arms.push(generated(quote!(else)), Vec::new(), body);
    }

    fn conditional_arm(
        &mut self,
        arms: &mut Arms,
        keywords: &TokenStream,
        mut condition: Expr,
        body: Vec<Stmt>,
        else_waits: bool,
    ) {
        let body_waits = body.iter().any(waits);
        let mut temporaries = self.temporaries(&[], !body_waits);
        if body_waits || else_waits {
            temporaries.condition(&mut condition, else_waits);
        }
        let ties = temporaries.finish();
        let head = self.scan(CodeKind::Body, |scan| {
            scan.visit_expr_mut(&mut condition);
            quote!(#keywords #condition)
        });
        self.scoped(|builder| {
            let binds = builder.declare_tests(&mut condition, body_waits);
            let body = builder.block(body, arms.end);
            arms.push(head, binds, builder.opening_with(ties, body));
        });
    }

    /// Has `body` begin with the statement `ties`.
    fn opening_with(&mut self, ties: TokenStream, body: (BlockId, WaysOut)) -> (BlockId, WaysOut) {
        self.graph.blocks[body.0].ties = ties;
        body
    }

    /// Declares what the `let`s of a condition bind, for a block that `waits` or not.
    fn declare_tests(&mut self, condition: &mut Expr, waits: bool) -> Vec<EntryId> {
        match condition {
            Expr::Let(test) => self.declare_pattern(&mut test.pat, false, waits),
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let mut binds = self.declare_tests(&mut both.left, waits);
                binds.extend(self.declare_tests(&mut both.right, waits));
                binds
            }
            _ => Vec::new(),
        }
    }

    fn match_arms(&mut self, open: &mut OpenBlock, mut choice: ExprMatch, end: Option<Jump>) {
        let mut temporaries = self.temporaries(&[], false);
        let any_waits = choice.arms.iter().any(|arm| holds_wait(&arm.body));
        let tag = any_waits
            .then(|| temporaries.scrutinee(&mut choice.expr))
            .flatten();
        open.add_plain(generated(temporaries.finish()), Vec::new());
        let scrutinee = self.scan(CodeKind::Body, |scan| {
            scan.matched(&mut choice.expr);
            let operand = &choice.expr;
            quote!(match #operand)
        });
        self.add_choice(open, Some(scrutinee), end, |builder, arms| {
            for mut arm in choice.arms {
                if holds_construct(&arm.body) {
                    builder.refuse_condition(&arm.attrs);
                }
                let waits = holds_wait(&arm.body);
                let mut temporaries = builder.temporaries(&[], false);
                if waits {
                    temporaries.unbound(tag.as_ref(), &arm.pat);
                    if let Pat::Guard(guarded) = &mut arm.pat {
                        temporaries.condition(&mut guarded.guard, false);
                    }
                }
                let ties = temporaries.finish();
                let head = builder.scan(CodeKind::Body, |scan| {
                    scan.visit_pat_mut(&mut arm.pat);
                    let attributes = &arm.attrs;
                    let pattern = &arm.pat;
                    quote!(#(#attributes)* #pattern =>)
                });
                builder.scoped(|builder| {
                    let mut binds = builder.declare_pattern(&mut arm.pat, false, waits);
                    if let Pat::Guard(guarded) = &mut arm.pat {
                        binds.extend(builder.declare_tests(&mut guarded.guard, waits));
                    }
                    let body = builder.block(statements(*arm.body), arms.end);
                    arms.push(head, binds, builder.opening_with(ties, body));
                });
            }
        });
    }

    /// A loop whose `body` is given the jumps for `continue` and `break`.
    fn add_loop(
        &mut self,
        open: &mut OpenBlock,
        label: Option<&Label>,
        kind: Loop,
        body: impl FnOnce(&mut Self, Jump, Jump) -> (BlockId, WaysOut),
    ) {
        let head = self.point(Resume::Block(self.graph.blocks.len(), 0));
        let after = self.point(open.following());
        self.set_role(head, Role::Inline);
        self.break_targets.push(BreakTarget {
            is_unbounded: kind != Loop::For,
            gives_result: kind == Loop::Endless { gives_result: true },
            ..BreakTarget::new(label, Some(head), after)
        });
        let (body, mut ways_out) = body(self, Jump::To(head), Jump::To(after));
        self.break_targets.pop();
        ways_out.jumps.remove(&Jump::To(head));
        if ways_out.resumed.remove(&Jump::To(head)) {
            self.graph.points[head].role = Role::Join;
            ways_out.resumed.clone_from(&ways_out.jumps);
        }
        let statement = Statement::Loop { head, body, after };
        self.add_compound(open, statement, ways_out, Some(after));
    }

    /// A loop around a choice: `pass` adds the arm that goes round again, and `done` heads the other.
    fn add_tested_loop(
        &mut self,
        open: &mut OpenBlock,
        label: Option<&Label>,
        kind: Loop,
        scrutinee: Option<Code>,
        done: TokenStream,
        pass: impl FnOnce(&mut Self, &mut Arms),
    ) {
        self.add_loop(open, label, kind, |builder, again, exit| {
            builder.block_with(again, |builder, open| {
                builder.add_choice(open, scrutinee, Some(again), |builder, arms| {
                    pass(builder, arms);
                    arms.push(generated(done), Vec::new(), builder.block(Vec::new(), exit));
                });
            })
        });
    }

    fn while_loop(&mut self, open: &mut OpenBlock, it: ExprWhile) {
        let keyword = quote_spanned!(it.while_token.span=> if);
        self.add_tested_loop(
            open,
            it.label.as_ref(),
            Loop::While,
            None,
            quote!(else),
            |builder, arms| {
                builder.conditional_arm(arms, &keyword, *it.cond, it.body.stmts, false);
            },
        );
    }

    /// As rustc does it: a `match` that binds the iterator, around a loop that calls `next`.
    fn for_loop(&mut self, open: &mut OpenBlock, mut it: ExprForLoop, end: Option<Jump>) {
        let span = Span::mixed_site().located_at(it.expr.span());
        let integer = written_integer_type(&it.expr).filter(|integer| integer != "usize");
        let is_stored = self.form.is_stored();
        let is_counter = is_stored || matches!(ungrouped(&it.expr), Expr::Range(_));
        let waits = it.body.stmts.iter().any(waits);
        let mut temporaries = self.temporaries(&[], false);
        if waits {
            temporaries.visit_expr_mut(&mut it.expr);
        }
        open.add_plain(generated(temporaries.finish()), Vec::new());
        let mut source = self.expression(CodeKind::Body, *it.expr);
        let operand = &source.tokens;
        let support = self.support.clone();
        self.for_loops += 1;
        let number = self.for_loops;
        let name = |part: &str| Ident::new(&format!("for_{number}_{part}"), span);
        let mut ties = TokenStream::new();
        let (state, start, next) = if is_stored && integer.is_some() {
            let [next, last] = ["next", "last"].map(name);
            let step = quote!(match #support::next_integer(&mut #next, &mut #last));
            let start = quote_spanned!(span=> match #support::TypedRange::<::core::primitive::#integer>::next_and_last(#operand));
            (vec![next, last], start, step)
        } else if is_stored {
            let [next, left] = ["next", "left"].map(name);
            let step = quote!(match #support::next_index(&mut #next, &mut #left));
            let start = quote_spanned!(span=> match #support::index_range(#operand));
            (vec![next, left], start, step)
        } else {
            let iterator = name("iterator");
            let mut item = quote_spanned!(span=> ::core::iter::Iterator::next(&mut #iterator));
            if waits && !is_counter {
                (item, ties) = self.temporaries(&[], false).of_item(item, &it.pat);
            }
            let step = quote_spanned!(span=> match #item);
            let start =
                quote_spanned!(span=> match ::core::iter::IntoIterator::into_iter(#operand));
            (vec![iterator], start, step)
        };
        source.tokens = start;
        let integer = integer.map_or(quote!(usize), |it| quote!(#it));
        let index_type = is_stored.then(|| quote!(::core::primitive::#integer));
        self.add_choice(open, Some(source), end, |builder, arms| {
            let head = generated(quote!((#(mut #state),*) =>));
            let first = builder.graph.entries.len();
            builder.graph.entries.extend(state.into_iter().map(|name| {
                Entry::Local(Local {
                    ty: index_type.clone(),
                    is_counter,
                    ..Local::new(name, true)
                })
            }));
            let binds: Vec<EntryId> = (first..builder.graph.entries.len()).collect();
            let next = Code {
                uses: binds.iter().copied().collect(),
                ..generated(next)
            };
            let pass = |builder: &mut Self, arms: &mut Arms| {
                let pattern = &it.pat;
                let head = generated(quote!(::core::option::Option::Some(#pattern) =>));
                builder.scoped(|builder| {
                    let binds = match &*it.pat {
                        Pat::Ident(index) if is_counter => vec![builder.declare(Local {
                            ty: index_type,
                            is_counter,
                            ..Local::bound_by(index)
                        })],
                        _ => builder.declare_pattern(&mut it.pat, true, waits),
                    };
                    let body = builder.block(it.body.stmts, arms.end);
                    arms.push(head, binds, builder.opening_with(ties, body));
                });
            };
            let body = builder.block_with(arms.end, |builder, open| {
                let done = quote!(::core::option::Option::None =>);
                builder.add_tested_loop(open, it.label.as_ref(), Loop::For, Some(next), done, pass);
            });
            arms.push(head, binds, body);
        });
    }
}

/// The integer type that a suffix, a cast or a constant such as `u8::MAX` gives a bound of `range`.
fn written_integer_type(range: &Expr) -> Option<Ident> {
    const INTEGERS: [&str; 12] = [
        "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
    ];
    let name = match ungrouped(range) {
        Expr::Range(range) => {
            let mut bounds = range.start.iter().chain(&range.end);
            return bounds.find_map(|bound| written_integer_type(bound));
        }
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => {
            return written_integer_type(expr);
        }
        Expr::Lit(syn::ExprLit { lit, .. }) => lit.suffix().to_owned(),
        Expr::Cast(cast) => cast.ty.to_token_stream().to_string(),
        Expr::Path(constant) => match &constant.path.segments.iter().collect::<Vec<_>>()[..] {
            [ty, bound] if bound.ident == "MIN" || bound.ident == "MAX" => ty.ident.to_string(),
            _ => return None,
        },
        _ => return None,
    };
    INTEGERS
        .contains(&name.as_str())
        .then(|| Ident::new(&name, Span::call_site()))
}

/// Code that names no local, and has no jump.
pub(super) fn generated(tokens: TokenStream) -> Code {
    Code {
        tokens,
        ..Code::default()
    }
}

/// The statements of a plain block, or `expression` as the only one.
pub(super) fn statements(expression: Expr) -> Vec<Stmt> {
    match expression {
        Expr::Block(it) if it.label.is_none() && it.attrs.is_empty() => it.block.stmts,
        Expr::Group(group) if matches!(ungrouped(&group.expr), Expr::Block(_)) => {
            statements(*group.expr)
        }
        Expr::Tuple(unit) if unit.elems.is_empty() => Vec::new(),
        other => vec![Stmt::Expr(other, None)],
    }
}
