//! `run!`: where the inner sequence is held, and where its result goes.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, GenericArgument, Macro, Path, PathArguments};

use super::control::generated;
use super::names::{Meaning, bare_name, ungrouped};
use super::scan::CodeKind;
use super::waits::{WaitParts, arguments};
use super::{Builder, Kind, OpenBlock};
use crate::sequence::graph::{Code, Entry, EntryId, Local, Run, SequencePlace, WaitKind};
use crate::sequence::{hidden, located};

impl Builder<'_> {
    /// Adds the wait of a `run!` whose result the next statement takes.
    pub(super) fn run_for_result(&mut self, open: &mut OpenBlock, call: &Macro) {
        let taker = hidden(&format!("result_{}", self.graph.waits.len()));
        self.count_wait(call);
        let parts = self.run(call, Some(taker.clone()));
        self.taken_result = Some(match self.errors.ok(parts) {
            Some(parts) => {
                self.add_wait(open, call, parts);
                let support = &self.support;
                located(quote!(#support::take_result(&mut #taker)), call.path.span())
            }
            None => self.errors.echo(),
        });
    }

    pub(super) fn run(&mut self, call: &Macro, result: Option<Ident>) -> syn::Result<WaitParts> {
        let fail = |message: &str| Err(syn::Error::new_spanned(call, message));
        let mut arguments = arguments(call)?.into_iter();
        let (Some(inner), context, None) = (arguments.next(), arguments.next(), arguments.next())
        else {
            return fail("`run!` takes a sequence and perhaps its context: `run!(other, ctx)`");
        };
        let named = self.named_sequence(&inner)?;
        if let Some(summary) = self.graph.waits.last_mut() {
            summary.sequence.clone_from(&named);
        }
        let mut poll = match (context, self.form.host.only_context()) {
            (Some(context), _) => self.expression(CodeKind::RunArguments, context),
            (None, Some(context)) => {
                generated(located(context.to_token_stream(), call.path.span()))
            }
            (None, None) => {
                return fail(
                    "this machine does not have exactly one context, so `run!` must be given one: \
                     `run!(other, ctx)`",
                );
            }
        };
        let span = Span::mixed_site().located_at(inner.span());
        let mut setup = Code::default();
        let mut holder = None;
        let name = if let Expr::Reference(borrow) = &inner {
            &*borrow.expr
        } else {
            &inner
        };
        let name = bare_name(name)
            .cloned()
            .unwrap_or_else(|| hidden("inner_sequence"));
        let place = match self.names.of(&name) {
            Some(&Meaning::Local(id)) => SequencePlace::Kept(id),
            _ => SequencePlace::Outside(name),
        };
        if let (Some(path), Expr::Call(call)) = (&named, &inner) {
            setup = self.expression(CodeKind::Body, without_lifetimes(call.clone()));
            holder = Some(self.holder_of(path));
        } else if self.form.is_stored() || is_borrowed_name(&inner) {
            let borrow = self.borrowed_sequence(inner, span)?;
            if self.form.host.dt.is_none() {
                return fail(
                    "a sequence that is run by name may wait for a duration, and this machine has no time to give it; \
                 declare `update(dt: Duration);`, or call a named sequence",
                );
            }
            let sequence = borrow.tokens;
            let context = poll.tokens;
            poll.tokens = quote!(#sequence, #context);
            poll.uses.extend(borrow.uses);
        } else {
            setup = self.expression(CodeKind::Body, inner);
            holder = Some(self.hidden_local(Local::new(Ident::new("inner_sequence", span), true)));
        }
        self.check_statics(&poll.tokens, CodeKind::RunArguments);
        let unbounded = self
            .break_targets
            .iter()
            .filter(|target| target.is_unbounded);
        let loops: Vec<_> = unbounded.filter_map(|target| target.head).collect();
        self.graph.counted_loops.extend(&loops);
        let run = Run {
            holder,
            place: holder.map_or(place, SequencePlace::Kept),
            result,
            loops,
        };
        Ok((WaitKind::Run(run), setup, poll))
    }

    fn hidden_local(&mut self, local: Local) -> EntryId {
        self.graph.entries.push(Entry::Local(local));
        self.graph.entries.len() - 1
    }

    /// The path that `inner` calls, if that is to be stored inline. It is also the value's type.
    fn named_sequence(&self, inner: &Expr) -> syn::Result<Option<Path>> {
        let Expr::Call(call) = inner else {
            return Ok(None);
        };
        let path = match ungrouped(&call.func) {
            Expr::Path(function) if function.qself.is_none() && self.form.is_stored() => {
                &function.path
            }
            _ => return Ok(None),
        };
        if let Kind::Named(own) = self.form.kind
            && path.leading_colon.is_none()
            && path.segments.iter().map(|it| &it.ident).eq([own])
        {
            let message = "a named sequence holds those that it runs, so it cannot run itself; \
                           write a `loop`";
            return Err(syn::Error::new_spanned(path, message));
        }
        Ok(Some(path.clone()))
    }

    fn holder_of(&mut self, path: &Path) -> EntryId {
        let ty = path.to_token_stream();
        let key = (self.thread, ty.to_string());
        if let Some(&holder) = self.holders.get(&key) {
            return holder;
        }
        let name = path
            .segments
            .last()
            .map(|it| &it.ident)
            .filter(|&it| syn::parse2::<Ident>(quote!(#it)).is_ok());
        let name = name.cloned().unwrap_or_else(|| hidden("inner_sequence"));
        let holder = self.hidden_local(Local {
            ty: Some(ty),
            ..Local::new(name, true)
        });
        self.holders.insert(key, holder);
        holder
    }

    /// Borrows the local, the capture or the state data that `inner` names.
    fn borrowed_sequence(&mut self, inner: Expr, span: Span) -> syn::Result<Code> {
        let borrow: TokenStream = match bare_name(&inner).and_then(|name| self.names.of(name)) {
            _ if !self.form.is_stored() => inner.to_token_stream(),
            Some(Meaning::StateData) => quote_spanned!(span=> &mut *#inner),
            Some(&Meaning::Local(id)) => {
                if let Entry::Local(local) = &mut self.graph.entries[id] {
                    local.mutable = true;
                }
                quote_spanned!(span=> &mut #inner)
            }
            _ => {
                let message = "here `run!` takes a call of a named sequence, or the name of a local \
                               or of state data; write `let inner: Box<dyn Sequence<C>> = ..;` first";
                return Err(syn::Error::new_spanned(inner, message));
            }
        };
        Ok(Code {
            tokens: borrow,
            ..self.expression(CodeKind::RunArguments, inner)
        })
    }
}

/// Whether `inner` is `&mut name`, which is borrowed afresh on each update rather than kept.
fn is_borrowed_name(inner: &Expr) -> bool {
    matches!(inner, Expr::Reference(it) if it.mutability.is_some() && bare_name(&it.expr).is_some())
}

/// The type needs the lifetime arguments in a path, and the function may refuse them.
fn without_lifetimes(mut call: ExprCall) -> Expr {
    if let Expr::Path(function) = &mut *call.func
        && let Some(last) = function.path.segments.last_mut()
        && let PathArguments::AngleBracketed(list) = &mut last.arguments
    {
        let arguments = std::mem::take(&mut list.args).into_iter();
        list.args = arguments
            .filter(|it| !matches!(it, GenericArgument::Lifetime(_)))
            .collect();
    }
    Expr::Call(call)
}
