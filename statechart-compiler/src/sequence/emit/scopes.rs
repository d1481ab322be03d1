//! Blocks and control flow, and what happens to each entry in scope on the way out of an arm.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::piece::{Outcome, Piece, Transfer};
use super::{Emitter, local};
use crate::sequence::graph::{
    BlockId, Choice, Code, EntryId, Jump, Local, Locals, PointId, ReprintedKind, Role, Statement,
};
use crate::sequence::{hidden, inert};

impl Emitter<'_> {
    /// The statements of `block` from `from` on, as far as they run in this arm.
    pub(super) fn block(&mut self, block: BlockId, from: usize) -> Piece {
        let block = &self.graph.blocks[block];
        let outer = (self.pinned.len(), self.spent.clone());
        // Each entry, with the code between the entry before it and itself.
        let mut entries: Vec<(Piece, EntryId)> = Vec::new();
        let mut piece = Piece::default();
        let mut end = block.end;
        for statement in &block.statements[from..] {
            let goes_on = match statement {
                Statement::Plain(code, binds) => {
                    piece.append(self.code(code));
                    piece.tokens.extend(self.drop_replaced_guards(code));
                    for id in self.bind(binds) {
                        entries.push((std::mem::take(&mut piece), id));
                    }
                    true
                }
                Statement::Reprinted(id) => {
                    entries.push((std::mem::take(&mut piece), *id));
                    true
                }
                Statement::Choice(choice) => {
                    let mut inner = self.choice(choice);
                    let goes_on = choice.after.is_some_and(|it| self.rejoin(&mut inner, it));
                    piece.append(inner);
                    goes_on
                }
                Statement::Loop { head, .. } if self.graph.points[*head].role == Role::Join => {
                    piece.append(self.go(*head, Outcome::Dispatch));
                    false
                }
                Statement::Loop { head, body, after } => {
                    let mut inner = self.inline_loop(*head, *body);
                    let goes_on = self.rejoin(&mut inner, *after);
                    piece.append(inner);
                    goes_on
                }
                Statement::Wait(wait) => {
                    piece.append(self.arrive(wait));
                    false
                }
            };
            if !goes_on {
                end = None;
                break;
            }
        }
        if let Some(end) = end {
            piece.append(self.jump(end));
        }
        for (mut before, id) in entries.into_iter().rev() {
            self.enclose(&mut piece, id);
            before.append(piece);
            piece = before;
        }
        self.pinned.truncate(outer.0);
        self.spent = outer.1;
        piece
    }

    /// A loop whose head no wait leads to.
    fn inline_loop(&mut self, head: PointId, body: BlockId) -> Piece {
        let again = Jump::To(head);
        let mut inner = self.block(body, 0);
        // A guard that one round gives a new value is not spent in the next.
        while let Some(spent) = inner
            .jumps
            .remove(&again)
            .filter(|it| !self.spent.is_subset(it))
        {
            self.spent = &self.spent & &spent;
            inner = self.block(body, 0);
        }
        inner.catch_macro_break();
        let label = again.label();
        let body = &inner.tokens;
        inner.tokens = quote!(loop { #label: { #body } });
        inner
    }

    /// A deferred guard that `code` assigns is declared anew, while its field has the old value.
    fn drop_replaced_guards(&mut self, code: &Code) -> TokenStream {
        let mut drops = TokenStream::new();
        for &id in code.assigns.intersection(&self.occupied[self.origin]) {
            let is_replaced = |local: &Local| local.pinned && local.mutable && !local.is_optional;
            if self.graph.local(id).is_some_and(is_replaced) && self.fields.is_filled(id) {
                let field = self.fields.fill(id);
                drops.extend(quote!(#field = ::core::option::Option::None;));
            }
        }
        drops
    }

    /// Brings `binds` into scope, and returns those that need more than Rust does for them.
    fn bind(&mut self, binds: &[EntryId]) -> Vec<EntryId> {
        let mut special = Vec::new();
        for &id in binds {
            let local = self.graph.local(id);
            if local.is_some_and(|local| local.pinned) {
                self.pinned.push(id);
            }
            if self.fields.may_keep(id) || local.is_some_and(|it| it.deferred || it.tag.is_some()) {
                special.push(id);
            }
        }
        special
    }

    fn choice(&mut self, choice: &Choice) -> Piece {
        let mut piece = Piece::default();
        let scrutinee = choice.scrutinee.as_ref().map(|code| self.code(code));
        let scrutinee = scrutinee.map(|it| piece.absorb(it));
        let mut arms = TokenStream::new();
        for arm in &choice.arms {
            let head = self.code(&arm.head);
            let pinned = self.pinned.len();
            let binds = self.bind(&arm.binds);
            let mut body = self.block(arm.body, 0);
            for &id in binds.iter().rev() {
                self.enclose(&mut body, id);
            }
            self.pinned.truncate(pinned);
            let head = piece.absorb(head);
            let body = piece.absorb(body);
            let ties = &self.graph.blocks[arm.body].ties;
            arms.extend(quote!(#head { #ties #body }));
        }
        // Every arm jumps away. Left without a type, each such statement costs rustc a pass over the
        // whole body, for its lints on the fallback of `!`.
        piece.tokens = match scrutinee {
            Some(scrutinee) => quote!(let () = #scrutinee { #arms };),
            None => quote!(let () = #arms;),
        };
        piece
    }

    /// Lands the jumps of `piece` to `after`, and says whether this arm goes on from there.
    fn rejoin(&mut self, piece: &mut Piece, after: PointId) -> bool {
        let jump = Jump::To(after);
        if self.graph.points[after].role != Role::Inline {
            self.land(piece, jump);
            return false;
        }
        let Some(spent) = piece.jumps.remove(&jump) else {
            return false;
        };
        self.spent = spent;
        piece.catch(&jump.label(), &TokenStream::new());
        true
    }

    /// Turns a jump that has left all its scopes into a transfer.
    fn land(&mut self, piece: &mut Piece, jump: Jump) {
        let Some(spent) = piece.jumps.remove(&jump) else {
            return;
        };
        self.spent = spent;
        let graph = self.graph;
        let thread = &graph.threads[self.thread];
        let mut leave = |outcome: Outcome, keep: Locals| {
            self.transfer(Transfer {
                outcome,
                keep,
                spent: self.spent.clone(),
                tidy: false,
            })
        };
        let then = match (jump, thread.escapes.get(&jump)) {
            (_, Some(&escape)) => {
                let escape_point = &graph.points[escape];
                let mut then = leave(
                    Outcome::Aborted,
                    &escape_point.live | &thread.live_at_escape,
                );
                let at = local(escape_point.thread, "at");
                let number = self.number(escape);
                then.prepend(quote!(#at = #number;));
                then
            }
            (Jump::To(point), None) if graph.points[point].role == Role::Stop => {
                self.go(point, Outcome::Running)
            }
            (Jump::To(point), None) => self.go(point, Outcome::Dispatch),
            (Jump::End | Jump::Return, None) => leave(Outcome::Ended, thread.live_at_end.clone()),
            (Jump::Abort, None) => leave(Outcome::Aborted, Locals::new()),
            (Jump::Cancel, None) => leave(Outcome::Cancelled, thread.live_at_wait.clone()),
        };
        let then = piece.absorb(then);
        piece.catch(&jump.label(), &then);
    }

    /// Wraps `piece` in an entry that is declared just before it.
    fn enclose(&mut self, piece: &mut Piece, id: EntryId) {
        match self.graph.reprinted(id).map(|reprinted| &reprinted.kind) {
            Some(ReprintedKind::Items(items)) => {
                let body = std::mem::take(&mut piece.tokens);
                piece.tokens = quote!(#items let () = { #body };);
            }
            Some(ReprintedKind::Finally(code)) => {
                let cancelled = hidden("cancelled");
                let body = &code.tokens;
                for jump in piece.jumps.keys().copied().collect::<Vec<_>>() {
                    let label = jump.label();
                    let flag = matches!(jump, Jump::Abort | Jump::Cancel);
                    piece.named.extend(code.uses.union(&code.assigns));
                    let then = quote!(let #cancelled = #flag; #body; break #label;);
                    piece.catch(&label, &then);
                }
                // A pinned local that the clean-up consumes cannot be put away afterwards.
                for spent in piece.jumps.values_mut() {
                    *spent = &(&*spent | &code.spends) - &code.writes;
                }
            }
            None if !self.graph.local(id).is_some_and(|local| local.deferred) => {
                self.put_away(piece, id);
                self.tie_tag(piece, id);
            }
            None if piece.named.contains(&id) => {
                self.put_away(piece, id);
                self.tie_tag(piece, id);
                piece.prepend(self.declaration(id, None));
            }
            None => {}
        }
    }

    /// Gives the tag of the local `id`, which is declared just before `piece`, its type.
    fn tie_tag(&self, piece: &mut Piece, id: EntryId) {
        if let Some(Local {
            name,
            tag: Some(tag),
            conditions,
            ..
        }) = self.graph.local(id)
        {
            let tie = inert::unreached(&quote!(#tag.tie(&#name);));
            piece.prepend(quote!(#conditions #tie));
        }
    }

    /// Saves the local `id`, which is in scope around `piece`, on each transfer that keeps it.
    fn put_away(&mut self, piece: &mut Piece, id: EntryId) {
        let Some(declared) = self.graph.local(id) else {
            return;
        };
        let (listed, unlisted): (Vec<_>, Vec<_>) = std::mem::take(&mut piece.transfers)
            .into_iter()
            .partition(|transfer| transfer.keep.contains(&id));
        // A listed transfer may go on under an unlisted one's label, and must not be caught twice.
        for mut transfer in unlisted.into_iter().chain(listed) {
            let label = self.transfer_label(&transfer);
            if transfer.keep.remove(&id) || declared.pinned && !transfer.spent.contains(&id) {
                let field = self.fields.fill(id);
                let name = &declared.name;
                let onward = self.transfer_label(&transfer);
                let span = Span::mixed_site().located_at(name.span());
                let save = if declared.is_optional {
                    quote_spanned!(span=> #field = #name;)
                } else {
                    quote_spanned!(span=> #field = ::core::option::Option::Some(#name);)
                };
                piece.catch(&label, &quote!(#save break #onward;));
            }
            piece.transfers.insert(transfer);
        }
    }

    fn declaration(&self, id: EntryId, value: Option<TokenStream>) -> TokenStream {
        let Some(local) = self.graph.local(id) else {
            return TokenStream::new();
        };
        let name = &local.name;
        let ty = local.ty.iter().filter(|_| value.is_none());
        if local.is_optional {
            let value = value
                .clone()
                .unwrap_or(quote!(::core::option::Option::None));
            return quote!(#[allow(unused_variables)] let mut #name #(: ::core::option::Option<#ty>)* = #value;);
        }
        let mutability = local.mutable.then(|| quote!(mut));
        let value = value.iter();
        quote!(#[allow(unused_variables)] let #mutability #name #(: #ty)* #(= #value)*;)
    }

    /// Makes a whole arm of `piece`, by wrapping it in all that was in scope where the arm began.
    pub(super) fn complete(&mut self, mut piece: Piece) -> TokenStream {
        let graph = self.graph;
        let origin = &graph.points[self.origin];
        let occupied = self.occupied[self.origin].clone();
        let mut reprinted = origin.scope;
        // Untouched locals stay in their fields. A run of them is dropped in one place.
        let mut untouched = Vec::new();
        let mut below = origin.floor;
        loop {
            let last = |locals: &Locals| locals.range(..below).next_back().copied();
            let next = last(&piece.named).max(last(&occupied)).max(reprinted);
            let landing: Vec<Jump> = (piece.jumps.keys().copied())
                .filter(|&jump| next.is_none_or(|id| id < graph.floor(self.thread, jump)))
                .collect();
            let is_touched = |id: EntryId| piece.named.contains(&id) || reprinted == Some(id);
            if !landing.is_empty() || next.is_none_or(is_touched) {
                self.drop_fields(&mut piece, &std::mem::take(&mut untouched));
            }
            for jump in landing {
                self.land(&mut piece, jump);
            }
            let Some(id) = next else { break };
            below = id;
            if let Some(found) = graph.reprinted(id) {
                self.enclose(&mut piece, id);
                reprinted = found.outer;
            } else if !piece.named.contains(&id) {
                untouched.push(id);
            } else if origin.live.contains(&id) {
                self.put_away(&mut piece, id);
                let field = self.fields.fill(id);
                let support = &self.support;
                piece.prepend(self.declaration(id, Some(quote!(#support::take(&mut #field)))));
            } else if graph.local(id).is_some_and(|local| local.is_optional) {
                self.put_away(&mut piece, id);
                let field = self.fields.is_filled(id).then(|| self.fields.fill(id));
                piece.prepend(self.declaration(id, field.map(|field| quote!(#field.take()))));
            } else {
                // It gets a new value here, while its field may still hold an old one.
                self.enclose(&mut piece, id);
                untouched.extend(occupied.get(&id));
            }
        }
        for transfer in std::mem::take(&mut piece.transfers) {
            let then = self.conclude(transfer.outcome);
            piece.catch(&self.transfer_label(&transfer), &then);
        }
        piece.tokens
    }

    /// Drops those of `locals`, all in their fields, that each exit of `piece` is the end of.
    fn drop_fields(&mut self, piece: &mut Piece, locals: &[EntryId]) {
        let graph = self.graph;
        let floor = graph.threads[self.thread].floor;
        let mut exits = Vec::new();
        exits.extend(piece.jumps.keys().map(|jump| (jump.label(), None)));
        for transfer in piece.transfers.iter().filter(|it| it.tidy) {
            exits.push((self.transfer_label(transfer), Some(transfer.keep.clone())));
        }
        for (label, keep) in exits {
            let mut drops = TokenStream::new();
            for &id in locals.iter().filter(|&&id| id >= floor) {
                let is_pinned = graph.local(id).is_some_and(|local| local.pinned);
                let stays = keep
                    .as_ref()
                    .is_some_and(|keep| is_pinned || keep.contains(&id));
                if !stays && self.fields.is_filled(id) {
                    let field = self.fields.fill(id);
                    drops.extend(quote!(#field = ::core::option::Option::None;));
                }
            }
            if !drops.is_empty() {
                piece.catch(&label, &quote!(#drops break #label;));
            }
        }
    }
}
