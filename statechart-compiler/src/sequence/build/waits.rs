//! The macros of the sequence language: every wait, and `finally!`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Token};

use super::control::{generated, statements};
use super::names::ungrouped;
use super::scan::CodeKind;
use super::{Builder, OpenBlock};
use crate::input::is_punct;
use crate::literal::DurationLiteral;
use crate::sequence::graph::{
    Code, Entry, Jump, Locals, ROOT, ReprintedKind, Resume, Role, Statement, Wait, WaitKind,
};
use crate::sequence::stored::WaitSummary;
use crate::sequence::{hidden, label, recover};
use crate::sorted::SortedMap;

const MAX_WAITS: usize = 8192;
const MAX_BRANCHES: usize = 256;

/// A wait's kind, its `setup` and its `poll`.
pub(super) type WaitParts = (WaitKind, Code, Code);

impl Builder<'_> {
    pub(super) fn wait_or_finally(&mut self, open: &mut OpenBlock, call: &Macro) {
        let Some(name) = call.path.get_ident() else {
            return;
        };
        if name != "finally" {
            self.count_wait(call);
        }
        let built = match name.to_string().as_str() {
            "finally" => self.finally(open, call),
            "all" => self.fork(open, call, false),
            "race" => self.fork(open, call, true),
            "step" => self
                .step(call)
                .map(|parts| self.add_wait(open, call, parts)),
            "over" => self
                .over(call)
                .map(|parts| self.add_wait(open, call, parts)),
            "run" => self
                .run(call, None)
                .map(|parts| self.add_wait(open, call, parts)),
            _ => self.wait(open, call),
        };
        self.errors.ok(built);
    }

    pub(super) fn count_wait(&mut self, call: &Macro) {
        let span = call.path.span();
        self.graph.waits.push(WaitSummary {
            span,
            tokens: without_bodies(call),
            sequence: None,
        });
        if self.graph.waits.len() == MAX_WAITS + 1 {
            let message = format!(
                "a sequence holds at most {MAX_WAITS} waits; split it, and join the parts with \
                 `run!`"
            );
            self.errors.at(span, message);
            self.is_too_large = true;
        }
    }

    /// Marks each `_name` in scope as always kept, since a wait follows it.
    fn keep_underscored(&mut self) {
        for id in std::mem::take(&mut self.underscored_since_wait) {
            if let Entry::Local(local) = &mut self.graph.entries[id] {
                local.is_always_kept = true;
                let span = local.name.span();
                self.count_pending(span);
            }
        }
    }

    /// The wait that is to be the next statement of `open`.
    fn new_wait(&mut self, open: &OpenBlock, call: &Macro, parts: WaitParts) -> Box<Wait> {
        self.keep_underscored();
        let (kind, setup, poll) = parts;
        let stop = self.point(Resume::Wait(open.id, open.statements.len()));
        self.set_role(stop, Role::Stop);
        Box::new(Wait {
            kind,
            index: self.graph.waits.len() - 1,
            span: Span::mixed_site().located_at(call.path.span()),
            setup,
            poll,
            stop,
            next: self.point(open.following()),
        })
    }

    pub(super) fn add_wait(&mut self, open: &mut OpenBlock, call: &Macro, parts: WaitParts) {
        let wait = self.new_wait(open, call, parts);
        // In a chain of steps, one that is done hands straight over to the next. A saved `run`
        // needs the place between them, where a later version of it may have code.
        if matches!(wait.kind, WaitKind::Step)
            && !self.form.is_stored()
            && let Some(Statement::Wait(before)) = open.statements.last()
            && matches!(before.kind, WaitKind::Step)
        {
            self.graph.points[before.next].role = Role::Inline;
        }
        match wait.kind {
            WaitKind::Frames | WaitKind::Time | WaitKind::UntilLet => {}
            WaitKind::Step => self.set_role(wait.next, Role::Stop),
            _ => self.set_role(wait.next, Role::Join),
        }
        open.leave(wait.setup.jumps.keys().copied());
        open.resumed = true;
        open.leave(wait.poll.jumps.keys().copied());
        open.statements.push(Statement::Wait(wait));
    }

    fn finally(&mut self, open: &mut OpenBlock, call: &Macro) -> syn::Result<()> {
        let usage = "`finally!` takes one block: `finally!({ .. });`";
        let [body @ Expr::Block(_)] = &mut arguments(call)?[..] else {
            return Err(syn::Error::new_spanned(call, usage));
        };
        let code = self.scan(CodeKind::Finally, |scan| {
            scan.visit_expr_mut(body);
            let label = label("body");
            quote!(#label: { #body; })
        });
        self.check_statics(&code.tokens, CodeKind::Finally);
        self.count_pending(call.path.span());
        self.reprinted(open, ReprintedKind::Finally(code));
        Ok(())
    }

    fn wait(&mut self, open: &mut OpenBlock, call: &Macro) -> syn::Result<()> {
        let end = call.delimiter.span().close();
        let parse =
            |trees: &[TokenTree]| recover::parse(Expr::parse, trees.iter().cloned().collect(), end);
        let mut trees: Vec<TokenTree> = call.tokens.clone().into_iter().collect();
        trees.pop_if(|last| is_punct(Some(last), ','));
        match &trees[..] {
            [] => {
                let usage = "say what to wait for: `wait!(30 frames)`, `wait!(1.5s)` or \
                             `wait!(until condition)`";
                return Err(syn::Error::new_spanned(call, usage));
            }
            [TokenTree::Ident(until), condition @ ..] if until == "until" => match parse(condition)
            {
                Ok(condition) => {
                    self.until(open, call, condition);
                    return Ok(());
                }
                // Unless a local has that name, the condition is at fault.
                Err(error) if self.names.of(until).is_none() => return Err(error),
                Err(_) => {}
            },
            [count @ .., TokenTree::Ident(unit)] if unit == "frames" || unit == "frame" => {
                if let Ok(count) = parse(count) {
                    let setup = self.expression(CodeKind::Body, count);
                    self.add_wait(open, call, (WaitKind::Frames, setup, Code::default()));
                    return Ok(());
                }
            }
            _ => {}
        }
        let setup = self.duration(parse(&trees)?)?;
        self.add_wait(open, call, (WaitKind::Time, setup, Code::default()));
        Ok(())
    }

    fn until(&mut self, open: &mut OpenBlock, call: &Macro, condition: Expr) {
        let conjuncts = conjuncts(condition.clone());
        if !conjuncts.iter().any(|it| matches!(it, Expr::Let(_))) {
            let poll = self.expression(CodeKind::Until, condition);
            return self.add_wait(open, call, (WaitKind::Until, Code::default(), poll));
        }
        let stay = Jump::To(self.graph.points.len());
        self.add_wait(open, call, without_code(WaitKind::UntilLet));
        let label = stay.label();
        let leave = quote!({ break #label });
        for conjunct in conjuncts {
            if let Expr::Let(test) = conjunct {
                let mut local = match syn::parse_quote!(let _ = () else {};) {
                    syn::Stmt::Local(local) => local,
                    _ => continue,
                };
                local.let_token = test.let_token;
                local.pat = *test.pat;
                if let Some(init) = &mut local.init {
                    init.expr = test.expr;
                    init.diverge =
                        Some((Default::default(), Box::new(Expr::Verbatim(leave.clone()))));
                }
                self.local(open, local);
            } else {
                let mut test = self.expression(CodeKind::Until, conjunct);
                let holds = &test.tokens;
                test.tokens = quote!(if (#holds) {} else #leave);
                open.add_plain(test, Vec::new());
            }
            // The jump stays within this wait, so it is none of the block's ways out.
            if let Some(Statement::Plain(test, _)) = open.statements.last_mut() {
                test.jumps.insert(stay, Locals::new());
            }
        }
    }

    fn duration(&mut self, amount: Expr) -> syn::Result<Code> {
        let code = match ungrouped(&amount) {
            Expr::Lit(literal) => generated(DurationLiteral::parse(&literal.lit)?.expression()),
            _ => self.expression(CodeKind::Body, amount.clone()),
        };
        if self.form.host.dt.is_none() {
            let message = "a duration needs the time that has passed; declare \
                           `update(dt: Duration);` in the machine, or count in `frames`";
            self.errors.over(amount, message);
        }
        Ok(code)
    }

    /// The body of a one-parameter closure, to run in place with the hidden local `argument`.
    fn closure_body(&mut self, kind: CodeKind, closure: &mut Expr) -> Option<Code> {
        let Expr::Closure(closure) = closure else {
            return None;
        };
        if closure.inputs.len() != 1 || closure.asyncness.is_some() {
            return None;
        }
        Some(self.scan(kind, |scan| {
            scan.visit_pat_mut(&mut closure.inputs[0]);
            scan.visit_expr_mut(&mut closure.body);
            // As a statement, syn prints the parentheses that `match .. { .. } == 3` then needs.
            let body = syn::Stmt::Expr((*closure.body).clone(), None);
            let parameter = &closure.inputs[0];
            let label = label("body");
            let argument = hidden("argument");
            quote!(#label: { let #parameter = #argument; #body })
        }))
    }

    fn step(&mut self, call: &Macro) -> syn::Result<WaitParts> {
        let poll = match &mut arguments(call)?[..] {
            [body] => self.closure_body(CodeKind::Step, body),
            _ => None,
        };
        let usage = "`step!` takes a closure that says when it is done: `step!(|f| f == 10)`";
        let poll = poll.ok_or_else(|| syn::Error::new_spanned(call, usage))?;
        Ok((WaitKind::Step, Code::default(), poll))
    }

    fn over(&mut self, call: &Macro) -> syn::Result<WaitParts> {
        if let [amount, body] = &mut arguments(call)?[..]
            && let Some(poll) = self.closure_body(CodeKind::Over, body)
        {
            return Ok((WaitKind::Over, self.duration(amount.clone())?, poll));
        }
        let usage = "`over!` takes a time and a closure: `over!(0.5s, |t| ..)`";
        Err(syn::Error::new_spanned(call, usage))
    }

    fn fork(&mut self, open: &mut OpenBlock, call: &Macro, race: bool) -> syn::Result<()> {
        let bodies = arguments(call)?;
        let usage = "each branch is a block: `({ .. }, { .. })`";
        if let Some(stray) = bodies.iter().find(|it| !matches!(it, Expr::Block(_))) {
            return Err(syn::Error::new_spanned(stray, usage));
        }
        if !(1..=MAX_BRANCHES).contains(&bodies.len()) {
            let message = format!("expected 1 to {MAX_BRANCHES} branches: `({{ .. }}, {{ .. }})`");
            return Err(syn::Error::new_spanned(&call.path, message));
        }
        // Its points come before those of its branches, so its kind is filled in last.
        let mut wait = self.new_wait(open, call, without_code(WaitKind::Until));
        let mut branches = Vec::new();
        let mut escapes = SortedMap::new();
        let mut ending = 0;
        if self.thread == ROOT {
            self.in_branches.clear();
        }
        for body in bodies {
            let (branch, mut ways_out) = self.thread(statements(body), Jump::End);
            self.graph.threads[branch].races = race;
            ending += usize::from(ways_out.jumps.remove(&Jump::End));
            for jump in ways_out.jumps {
                let escape = *escapes.get_or_insert(jump, || {
                    let escape = self.point(Resume::Jump(jump));
                    self.set_role(escape, Role::Join);
                    escape
                });
                self.graph.threads[branch].escapes.insert(jump, escape);
            }
            branches.push(branch);
        }
        open.resumed = true;
        open.leave(escapes.keys().copied());
        open.reachable = ending >= if race { 1 } else { branches.len() };
        if open.reachable {
            self.set_role(wait.next, Role::Join);
        }
        wait.kind = WaitKind::Fork { race, branches };
        open.statements.push(Statement::Wait(wait));
        Ok(())
    }
}

fn without_code(kind: WaitKind) -> WaitParts {
    (kind, Code::default(), Code::default())
}

/// The operands of a chain of `&&`, in order.
fn conjuncts(condition: Expr) -> Vec<Expr> {
    match condition {
        Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_)) => {
            [conjuncts(*both.left), conjuncts(*both.right)].concat()
        }
        other => vec![other],
    }
}

/// `call` with `..` for its blocks and closures.
fn without_bodies(call: &Macro) -> TokenStream {
    let name = &call.path;
    if name.is_ident("wait") || name.is_ident("run") {
        return call.to_token_stream();
    }
    let first = |input: syn::parse::ParseStream| {
        let time: Expr = input.parse()?;
        input.parse::<TokenStream>().map(|_| time)
    };
    let time = name
        .is_ident("over")
        .then(|| syn::parse::Parser::parse2(first, call.tokens.clone()));
    let time = time.into_iter().flatten();
    quote!(#name!(#(#time,)* ..))
}

pub(super) fn arguments(call: &Macro) -> syn::Result<Vec<Expr>> {
    let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
    let list = recover::parse(parser, call.tokens.clone(), call.delimiter.span().close())?;
    Ok(list.iter().map(|it| ungrouped(it).clone()).collect())
}
