//! The macros of the sequence language: every wait, and `finally!`.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Token};

use super::control::statements;
use super::names::{Meaning, bare_name, ungrouped};
use super::scan::Place;
use super::{Builder, Draft, Form};
use crate::input::parse_within;
use crate::literal::DurationLiteral;
use crate::sequence::graph::{
    Code, Entry, FixtureKind, Jump, Local, Resume, Role, Statement, Wait, WaitKind,
};
use crate::sequence::{hidden, label, recover};

const MAX_WAITS: usize = 8192;
const MAX_BRANCHES: usize = 256;

/// A wait's kind, its `setup` and its `poll`.
type Parts = (WaitKind, Code, Code);

impl Builder<'_> {
    pub(super) fn wait_or_finally(&mut self, draft: &mut Draft, call: &Macro) {
        let Some(name) = call.path.get_ident() else {
            return;
        };
        if name != "finally" {
            self.waits += 1;
            if self.waits == MAX_WAITS + 1 {
                let message = format!(
                    "a sequence holds at most {MAX_WAITS} waits; split it, and join the parts with \
                     `run!`"
                );
                self.errors.at(name.span(), message);
                self.is_too_large = true;
            }
        }
        let built = match name.to_string().as_str() {
            "finally" => self.finally(draft, call),
            "all" => self.fork(draft, call, false),
            "race" => self.fork(draft, call, true),
            "step" => self.step(call).map(|parts| self.add(draft, call, parts)),
            "over" => self.over(call).map(|parts| self.add(draft, call, parts)),
            "run" => self.run(call).map(|parts| self.add(draft, call, parts)),
            _ => self.wait(call).map(|parts| self.add(draft, call, parts)),
        };
        self.errors.ok(built);
    }

    fn pin(&mut self) {
        for id in std::mem::take(&mut self.unpinned) {
            if let Entry::Local(local) = &mut self.graph.entries[id] {
                local.pinned = true;
                let span = local.name.span();
                self.hold(span);
            }
        }
    }

    fn add(&mut self, draft: &mut Draft, call: &Macro, (kind, setup, poll): Parts) {
        self.pin();
        // In a chain of steps, one that is done hands straight over to the next. A saved `run`
        // needs the place between them, where a later version of it may have code.
        if let (WaitKind::Step, Form::Closure { .. }) = (&kind, self.form)
            && let Some(Statement::Wait(before)) = draft.statements.last()
            && matches!(before.kind, WaitKind::Step)
        {
            self.graph.points[before.next].role = Role::Inline;
        }
        let stop = self.point(Resume::Wait(draft.id, draft.statements.len()));
        let next = self.point(draft.following());
        self.place(stop, Role::Stop);
        match kind {
            WaitKind::Frames | WaitKind::Time => {}
            WaitKind::Step => self.place(next, Role::Stop),
            _ => self.place(next, Role::Join),
        }
        draft.leave(setup.jumps.iter().copied());
        draft.resumed = true;
        draft.leave(poll.jumps.iter().copied());
        draft.statements.push(Statement::Wait(Wait {
            kind,
            span: Span::mixed_site().located_at(call.path.span()),
            setup,
            poll,
            stop,
            next,
        }));
    }

    fn finally(&mut self, draft: &mut Draft, call: &Macro) -> syn::Result<()> {
        let usage = "`finally!` takes one block: `finally!({ .. });`";
        let [body @ Expr::Block(_)] = &mut self.arguments(call)?[..] else {
            return Err(syn::Error::new_spanned(call, usage));
        };
        let code = self.scan(Place::Finally, |scan| {
            scan.visit_expr_mut(body);
            let label = label("body");
            quote!(#label: { #body; })
        });
        self.hold(call.path.span());
        self.fixture(draft, FixtureKind::Finally(code));
        Ok(())
    }

    fn arguments(&mut self, call: &Macro) -> syn::Result<Vec<Expr>> {
        let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
        let list = recover::parse(parser, call.tokens.clone(), call.delimiter.span().close())?;
        Ok(list.iter().map(|it| ungrouped(it).clone()).collect())
    }

    fn wait(&mut self, call: &Macro) -> syn::Result<Parts> {
        let end = call.delimiter.span().close();
        let parse =
            |trees: &[TokenTree]| parse_within(Expr::parse, trees.iter().cloned().collect(), end);
        let mut trees: Vec<TokenTree> = call.tokens.clone().into_iter().collect();
        trees.pop_if(|last| matches!(last, TokenTree::Punct(comma) if comma.as_char() == ','));
        match &trees[..] {
            [] => {
                let usage = "say what to wait for: `wait!(30 frames)`, `wait!(1.5s)` or \
                             `wait!(until condition)`";
                return Err(syn::Error::new_spanned(call, usage));
            }
            [TokenTree::Ident(until), condition @ ..] if until == "until" => match parse(condition)
            {
                Ok(condition) => {
                    let poll = self.expression(Place::Until, condition);
                    return Ok((WaitKind::Until, Code::default(), poll));
                }
                // Unless a local has that name, the condition is at fault.
                Err(error) if self.names.of(until).is_none() => return Err(error),
                Err(_) => {}
            },
            [count @ .., TokenTree::Ident(unit)] if unit == "frames" || unit == "frame" => {
                if let Ok(count) = parse(count) {
                    let setup = self.expression(Place::Body, count);
                    return Ok((WaitKind::Frames, setup, Code::default()));
                }
            }
            _ => {}
        }
        let setup = self.duration(parse(&trees)?)?;
        Ok((WaitKind::Time, setup, Code::default()))
    }

    fn duration(&mut self, amount: Expr) -> syn::Result<Code> {
        let code = match ungrouped(&amount) {
            Expr::Lit(literal) => Code {
                tokens: DurationLiteral::parse(&literal.lit)?.expression(),
                ..Code::default()
            },
            _ => self.expression(Place::Body, amount.clone()),
        };
        if matches!(self.form, Form::Stored(host) if host.dt.is_none()) {
            let message = "a duration needs the time that has passed; declare \
                           `update(dt: Duration);` in the machine, or count in `frames`";
            self.errors.over(amount, message);
        }
        Ok(code)
    }

    /// The body of a one-parameter closure, to run in place with the hidden local `argument`.
    fn inlined(&mut self, place: Place, closure: &mut Expr) -> Option<Code> {
        let Expr::Closure(closure) = closure else {
            return None;
        };
        if closure.inputs.len() != 1 || closure.asyncness.is_some() {
            return None;
        }
        Some(self.scan(place, |scan| {
            scan.visit_pat_mut(&mut closure.inputs[0]);
            scan.visit_expr_mut(&mut closure.body);
            // As a statement, syn prints the parentheses that `match .. { .. } == 3` then needs.
            let body = syn::Stmt::Expr((*closure.body).clone(), None);
            let parameter = &closure.inputs[0];
            let (label, argument) = (label("body"), hidden("argument"));
            quote!(#label: { let #parameter = #argument; #body })
        }))
    }

    fn step(&mut self, call: &Macro) -> syn::Result<Parts> {
        let poll = match &mut self.arguments(call)?[..] {
            [body] => self.inlined(Place::Step, body),
            _ => None,
        };
        let usage = "`step!` takes a closure that says when it is done: `step!(|f| f == 10)`";
        let poll = poll.ok_or_else(|| syn::Error::new_spanned(call, usage))?;
        Ok((WaitKind::Step, Code::default(), poll))
    }

    fn over(&mut self, call: &Macro) -> syn::Result<Parts> {
        if let [amount, body] = &mut self.arguments(call)?[..]
            && let Some(poll) = self.inlined(Place::Over, body)
        {
            return Ok((WaitKind::Over, self.duration(amount.clone())?, poll));
        }
        let usage = "`over!` takes a time and a closure: `over!(0.5s, |t| ..)`";
        Err(syn::Error::new_spanned(call, usage))
    }

    fn run(&mut self, call: &Macro) -> syn::Result<Parts> {
        let fail = |message: &str| Err(syn::Error::new_spanned(call, message));
        let mut arguments = self.arguments(call)?.into_iter();
        let (Some(inner), context, None) = (arguments.next(), arguments.next(), arguments.next())
        else {
            return fail("`run!` takes a sequence and perhaps its context: `run!(other, ctx)`");
        };
        let context = match (context, self.form) {
            (Some(context), _) => self.expression(Place::RunArguments, context),
            (None, Form::Closure { context, .. }) => Code {
                tokens: context.to_token_stream(),
                ..Code::default()
            },
            (None, Form::Stored(_)) => {
                return fail("in a state, `run!` must be given the context: `run!(name, ctx)`");
            }
        };
        let span = Span::mixed_site().located_at(inner.span());
        let mut poll = match self.form {
            Form::Stored(_) => self.stored_sequence(&inner, span)?,
            Form::Closure { .. } if is_borrowed_name(&inner) => {
                self.expression(Place::RunArguments, inner)
            }
            Form::Closure { .. } => {
                let setup = self.expression(Place::Body, inner);
                let holder = Local::new(Ident::new("inner_sequence", span), true);
                self.graph.entries.push(Entry::Local(holder));
                let kind = WaitKind::Run(Some(self.graph.entries.len() - 1));
                return Ok((kind, setup, context));
            }
        };
        let tokens = context.tokens;
        poll.tokens.extend(quote!(, #tokens));
        poll.uses.extend(context.uses);
        Ok((WaitKind::Run(None), Code::default(), poll))
    }

    /// Borrows the kept local or the state data that `inner` names.
    fn stored_sequence(&mut self, inner: &Expr, span: Span) -> syn::Result<Code> {
        let borrow: TokenStream = match bare_name(inner).and_then(|name| self.names.of(name)) {
            Some(Meaning::StateData) => quote_spanned!(span=> &mut *#inner),
            Some(&Meaning::Local(id)) => {
                if let Entry::Local(local) = &mut self.graph.entries[id] {
                    local.mutable = true;
                }
                quote_spanned!(span=> &mut #inner)
            }
            _ => {
                let message = "in a state, `run!` takes the name of a local or of state data; \
                               write `let inner: Box<dyn Sequence<C>> = ..;` first";
                return Err(syn::Error::new_spanned(inner, message));
            }
        };
        Ok(Code {
            tokens: borrow,
            ..self.expression(Place::RunArguments, inner.clone())
        })
    }

    fn fork(&mut self, draft: &mut Draft, call: &Macro, race: bool) -> syn::Result<()> {
        let bodies = self.arguments(call)?;
        let usage = "each branch is a block: `({ .. }, { .. })`";
        if let Some(stray) = bodies.iter().find(|it| !matches!(it, Expr::Block(_))) {
            return Err(syn::Error::new_spanned(stray, usage));
        }
        if !(1..=MAX_BRANCHES).contains(&bodies.len()) {
            let message = format!("expected 1 to {MAX_BRANCHES} branches: `({{ .. }}, {{ .. }})`");
            return Err(syn::Error::new_spanned(&call.path, message));
        }
        self.pin();
        let stop = self.point(Resume::Wait(draft.id, draft.statements.len()));
        let next = self.point(draft.following());
        self.place(stop, Role::Stop);
        let (mut branches, mut escapes, mut ending) = (Vec::new(), BTreeMap::new(), 0);
        for body in bodies {
            let (branch, mut flow) = self.thread(statements(body), Jump::End);
            ending += usize::from(flow.jumps.remove(&Jump::End));
            for jump in flow.jumps {
                let escape = *escapes.entry(jump).or_insert_with(|| {
                    let escape = self.point(Resume::Jump(jump));
                    self.place(escape, Role::Join);
                    escape
                });
                self.graph.threads[branch].escapes.insert(jump, escape);
            }
            branches.push(branch);
        }
        draft.resumed = true;
        draft.leave(escapes.into_keys());
        draft.reachable = ending >= if race { 1 } else { branches.len() };
        if draft.reachable {
            self.place(next, Role::Join);
        }
        draft.statements.push(Statement::Wait(Wait {
            kind: WaitKind::Fork { race, branches },
            span: Span::mixed_site().located_at(call.path.span()),
            setup: Code::default(),
            poll: Code::default(),
            stop,
            next,
        }));
        Ok(())
    }
}

/// Whether `inner` is `&mut name`, which is borrowed afresh on each update rather than kept.
fn is_borrowed_name(inner: &Expr) -> bool {
    matches!(inner, Expr::Reference(it) if it.mutability.is_some() && bare_name(&it.expr).is_some())
}
