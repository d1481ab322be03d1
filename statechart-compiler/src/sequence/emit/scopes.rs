//! Blocks and control flow, and what happens to each entry in scope on the way out of an arm.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::printed::{AfterArm, ArmExit, Printed};
use super::{Emitter, hidden_of_thread};
use crate::editor::unplaced;
use crate::sequence::graph::{
    BlockId, Choice, Code, EntryId, Jump, Local, Locals, PointId, ReprintedKind, Role, Statement,
};
use crate::sequence::{hidden, inert};

impl Emitter<'_> {
    /// The statements of `block` from `from` on, as far as they run in this arm.
    pub(super) fn block(&mut self, block: BlockId, from: usize) -> Printed {
        let block = &self.graph.blocks[block];
        let outer = (self.always_kept.len(), self.moved.clone());
        // Each entry, with the code between the entry before it and itself.
        let mut entries: Vec<(Printed, EntryId)> = Vec::new();
        let mut printed = Printed::default();
        let mut end = block.end;
        for statement in &block.statements[from..] {
            let goes_on = match statement {
                Statement::Plain(code, binds) => {
                    printed.append(self.code(code));
                    printed.tokens.extend(self.drop_replaced_values(code));
                    for id in self.bind(binds) {
                        entries.push((std::mem::take(&mut printed), id));
                    }
                    true
                }
                Statement::Reprinted(id) => {
                    entries.push((std::mem::take(&mut printed), *id));
                    true
                }
                Statement::Choice(choice) => {
                    let mut inner = self.choice(choice);
                    let goes_on = choice
                        .after
                        .is_some_and(|it| self.goes_on_after(&mut inner, it));
                    printed.append(inner);
                    goes_on
                }
                Statement::Loop { head, .. } if self.graph.points[*head].role == Role::Join => {
                    printed.append(self.exit_to(*head, AfterArm::Dispatch));
                    false
                }
                Statement::Loop { head, body, after } => {
                    let mut inner = self.inline_loop(*head, *body);
                    let goes_on = self.goes_on_after(&mut inner, *after);
                    printed.append(inner);
                    goes_on
                }
                Statement::Wait(wait) => {
                    printed.append(self.begin_wait(wait));
                    false
                }
            };
            if !goes_on {
                end = None;
                break;
            }
        }
        if let Some(end) = end {
            printed.append(self.jump(end));
        }
        for (mut before, id) in entries.into_iter().rev() {
            self.enclose(&mut printed, id);
            before.append(printed);
            printed = before;
        }
        self.always_kept.truncate(outer.0);
        self.moved = outer.1;
        printed
    }

    /// A loop whose head no wait leads to.
    fn inline_loop(&mut self, head: PointId, body: BlockId) -> Printed {
        let again = Jump::To(head);
        let mut inner = self.block(body, 0);
        // A local that one round gives a new value is not moved in the next.
        while let Some(moved) = inner
            .jumps
            .remove(&again)
            .filter(|it| !self.moved.is_subset(it))
        {
            self.moved = &self.moved & &moved;
            inner = self.block(body, 0);
        }
        inner.catch_macro_break();
        let label = again.label();
        let body = &inner.tokens;
        inner.tokens = quote!(loop { #label: { #body } });
        inner
    }

    /// Drops the old value of each `_name` that `code` assigns without taking it from its field.
    fn drop_replaced_values(&mut self, code: &Code) -> TokenStream {
        let assigned = &code.assigns & &self.maybe_stored[self.origin];
        let is_replaced = |it: &Local| it.is_always_kept && it.mutable && !it.is_optional;
        let graph = self.graph;
        self.clear_fields(
            assigned
                .iter()
                .filter(|&&id| graph.is_local(id, is_replaced)),
        )
    }

    fn clear_fields<'a>(&mut self, locals: impl Iterator<Item = &'a EntryId>) -> TokenStream {
        let existing = Vec::from_iter(locals.filter(|&&id| self.fields.exists(id)));
        let fields = existing.into_iter().map(|&id| self.fields.field(id));
        quote!(#(#fields = ::core::option::Option::None;)*)
    }

    /// Brings `binds` into scope, and returns those that need more than Rust does for them.
    fn bind(&mut self, binds: &[EntryId]) -> Vec<EntryId> {
        let mut special = Vec::new();
        for &id in binds {
            if self.graph.is_local(id, |it| it.is_always_kept) {
                self.always_kept.push(id);
            }
            let is_special = |it: &Local| it.has_late_value || it.tag.is_some();
            if self.fields.may_keep(id) || self.graph.is_local(id, is_special) {
                special.push(id);
            }
        }
        special
    }

    fn choice(&mut self, choice: &Choice) -> Printed {
        let mut printed = Printed::default();
        let scrutinee = choice.scrutinee.as_ref().map(|code| self.code(code));
        let scrutinee = scrutinee.map(|it| printed.absorb(it));
        let mut arms = TokenStream::new();
        for arm in &choice.arms {
            let head = self.code(&arm.head);
            let count = self.always_kept.len();
            let binds = self.bind(&arm.binds);
            let mut body = self.block(arm.body, 0);
            for &id in binds.iter().rev() {
                self.enclose(&mut body, id);
            }
            self.always_kept.truncate(count);
            let head = printed.absorb(head);
            let body = printed.absorb(body);
            let ties = &self.graph.blocks[arm.body].ties;
            arms.extend(quote!(#head { #ties #body }));
        }
        // Every arm jumps away. Left without a type, each such statement costs rustc a pass over the
        // whole body, for its lints on the fallback of `!`.
        printed.tokens = match scrutinee {
            Some(scrutinee) => quote!(let () = #scrutinee { #arms };),
            None => quote!(let () = #arms;),
        };
        printed
    }

    /// Lands the jumps of `printed` to `after`, and says whether this arm goes on from there.
    fn goes_on_after(&mut self, printed: &mut Printed, after: PointId) -> bool {
        let jump = Jump::To(after);
        if self.graph.points[after].role != Role::Inline {
            self.leave_by_jump(printed, jump);
            return false;
        }
        let Some(moved) = printed.jumps.remove(&jump) else {
            return false;
        };
        self.moved = moved;
        printed.on_break_to(&jump.label(), &TokenStream::new());
        true
    }

    /// Turns a jump that has left all its scopes into an exit.
    fn leave_by_jump(&mut self, printed: &mut Printed, jump: Jump) {
        let Some(moved) = printed.jumps.remove(&jump) else {
            return;
        };
        self.moved = moved;
        let graph = self.graph;
        let thread = &graph.threads[self.thread];
        let mut leave = |after: AfterArm, keep: Locals| {
            self.exit(ArmExit {
                after,
                keep,
                moved: self.moved.clone(),
                drops_unkept: false,
            })
        };
        let then = match (jump, thread.escapes.get(&jump)) {
            (_, Some(&escape)) => {
                let escape_point = &graph.points[escape];
                let mut then = leave(
                    AfterArm::Aborted,
                    &escape_point.live | &thread.live_at_escape,
                );
                let at = hidden_of_thread(escape_point.thread, "at");
                let number = self.number(escape);
                then.prepend(quote!(#at = #number;));
                then
            }
            (Jump::To(point), None) if graph.points[point].role == Role::Stop => {
                self.exit_to(point, AfterArm::Running)
            }
            (Jump::To(point), None) => self.exit_to(point, AfterArm::Dispatch),
            (Jump::End | Jump::Return, None) => leave(AfterArm::Ended, thread.live_at_end.clone()),
            (Jump::Abort, None) => leave(AfterArm::Aborted, Locals::new()),
            (Jump::Cancel, None) => leave(AfterArm::Cancelled, thread.live_at_wait.clone()),
        };
        let then = printed.absorb(then);
        printed.on_break_to(&jump.label(), &then);
    }

    /// Wraps `printed` in an entry that is declared just before it.
    fn enclose(&mut self, printed: &mut Printed, id: EntryId) {
        match self.graph.reprinted(id).map(|reprinted| &reprinted.kind) {
            Some(ReprintedKind::Items(items)) => {
                let body = std::mem::take(&mut printed.tokens);
                printed.tokens = quote!(#items let () = { #body };);
            }
            Some(ReprintedKind::Finally(code)) => {
                let cancelled = hidden("cancelled");
                let body = &code.tokens;
                for jump in printed.jumps.keys().copied().collect::<Vec<_>>() {
                    let label = jump.label();
                    let flag = matches!(jump, Jump::Abort | Jump::Cancel);
                    printed.named.extend(code.uses.union(&code.assigns));
                    let then = quote!(let #cancelled = #flag; #body; break #label;);
                    printed.on_break_to(&label, &then);
                }
                // An always kept local that the clean-up consumes cannot be stored afterwards.
                for moved in printed.jumps.values_mut() {
                    *moved = &(&*moved | &code.plain_moves) - &code.writes;
                }
            }
            None => {
                let is_declared_here = self.graph.is_local(id, |it| it.has_late_value);
                if is_declared_here && !printed.named.contains(&id) {
                    return;
                }
                self.store(printed, id);
                self.tie_tag(printed, id);
                if is_declared_here {
                    printed.prepend(self.declaration(id, None));
                }
            }
        }
    }

    /// Gives the tag of the local `id`, which is declared just before `printed`, its type.
    fn tie_tag(&self, printed: &mut Printed, id: EntryId) {
        if let Some(Local {
            name,
            tag: Some(tag),
            conditions,
            ..
        }) = self.graph.local(id)
        {
            let tie = inert::unreached(&quote!(#tag.tie(&#name);));
            printed.prepend(quote!(#conditions #tie));
        }
    }

    /// Saves the local `id`, which is in scope around `printed`, on each exit that keeps it.
    fn store(&mut self, printed: &mut Printed, id: EntryId) {
        let Some(declared) = self.graph.local(id) else {
            return;
        };
        let (listed, unlisted): (Vec<_>, Vec<_>) = std::mem::take(&mut printed.exits)
            .into_iter()
            .partition(|exit| exit.keep.contains(&id));
        // A listed exit may go on under an unlisted one's label, and must not be caught twice.
        for mut exit in unlisted.into_iter().chain(listed) {
            let label = self.exit_label(&exit);
            if exit.keep.remove(&id) || declared.is_always_kept && !exit.moved.contains(&id) {
                let field = self.fields.field(id);
                let name = &declared.name;
                let onward = self.exit_label(&exit);
                let span = Span::mixed_site().located_at(name.span());
                let save = if declared.is_optional {
                    quote_spanned!(span=> #field = #name;)
                } else {
                    quote_spanned!(span=> #field = ::core::option::Option::Some(#name);)
                };
                printed.on_break_to(&label, &quote!(#save break #onward;));
            }
            printed.exits.insert(exit);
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

    /// Makes a whole arm of `printed`, by wrapping it in all that was in scope where the arm began.
    pub(super) fn whole_arm(&mut self, mut printed: Printed) -> TokenStream {
        let graph = self.graph;
        let origin = &graph.points[self.origin];
        let maybe_stored = self.maybe_stored[self.origin].clone();
        let mut reprinted = origin.scope;
        // Untouched locals stay in their fields. A run of them is dropped in one place.
        let mut untouched = Vec::new();
        let mut below = origin.floor;
        loop {
            let last = |locals: &Locals| locals.range(..below).next_back().copied();
            let next = last(&printed.named).max(last(&maybe_stored)).max(reprinted);
            let leaving: Vec<Jump> = (printed.jumps.keys().copied())
                .filter(|&jump| next.is_none_or(|id| id < graph.floor(self.thread, jump)))
                .collect();
            let is_touched = |id: EntryId| printed.named.contains(&id) || reprinted == Some(id);
            if !leaving.is_empty() || next.is_none_or(is_touched) {
                self.drop_fields(&mut printed, &std::mem::take(&mut untouched));
            }
            for jump in leaving {
                self.leave_by_jump(&mut printed, jump);
            }
            let Some(id) = next else { break };
            below = id;
            if let Some(found) = graph.reprinted(id) {
                self.enclose(&mut printed, id);
                reprinted = found.outer;
            } else if !printed.named.contains(&id) {
                untouched.push(id);
            } else if origin.live.contains(&id) {
                self.store(&mut printed, id);
                let field = self.fields.field(id);
                let support = &self.support;
                printed.prepend(self.declaration(id, Some(quote!(#support::take(&mut #field)))));
            } else if graph.is_local(id, |it| it.is_optional) {
                self.store(&mut printed, id);
                let field = self.fields.exists(id).then(|| self.fields.field(id));
                printed.prepend(self.declaration(id, field.map(|field| quote!(#field.take()))));
            } else {
                // It gets a new value here, while its field may still hold an old one.
                self.enclose(&mut printed, id);
                untouched.extend(maybe_stored.get(&id));
            }
        }
        for exit in std::mem::take(&mut printed.exits) {
            let then = self.leave_arm(exit.after);
            printed.on_break_to(&self.exit_label(&exit), &then);
        }
        for &id in origin.offered.difference(&printed.named.clone()) {
            printed.prepend(unplaced(self.declaration(id, None)));
        }
        printed.tokens
    }

    /// Drops those of `locals`, all in their fields, that each exit of `printed` is the end of.
    fn drop_fields(&mut self, printed: &mut Printed, locals: &[EntryId]) {
        let graph = self.graph;
        let floor = graph.threads[self.thread].floor;
        let mut exits = Vec::new();
        exits.extend(printed.jumps.keys().map(|jump| (jump.label(), None)));
        for exit in printed.exits.iter().filter(|it| it.drops_unkept) {
            exits.push((self.exit_label(exit), Some(exit.keep.clone())));
        }
        for (label, keep) in exits {
            let stays = |id: EntryId| {
                let is_always_kept = graph.is_local(id, |it| it.is_always_kept);
                keep.as_ref()
                    .is_some_and(|keep| is_always_kept || keep.contains(&id))
            };
            let drops = self.clear_fields(locals.iter().filter(|&&id| id >= floor && !stays(id)));
            if !drops.is_empty() {
                printed.on_break_to(&label, &quote!(#drops break #label;));
            }
        }
    }
}
