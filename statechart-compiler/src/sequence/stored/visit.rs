//! For the feature `explore`: a visit of the waits that a stored body stands at.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::{Host, Stored};
use crate::sequence::build::names::mentions;
use crate::sequence::emit::{Emitter, Register};
use crate::sequence::graph::{ROOT, ThreadId, WaitKind};
use crate::sequence::hidden;

impl Stored {
    /// For a named sequence: a statement to begin each update with, and a method of the runtime's `Timed`.
    pub(in crate::sequence) fn explored(&self, host: &Host, body: &syn::Block) -> [TokenStream; 2] {
        let (runtime, this, visit) = (&host.runtime, &host.this, &self.visit);
        let explore = quote!(#runtime::__private::explore);
        let names = mentions(quote!(#body));
        let is_dt = |name: &str| host.update_only.iter().any(|dt| dt.unraw() == name);
        let reads_dt = names.iter().any(|it| is_dt(&it.name));
        let note = reads_dt.then(|| quote!(#explore::note_time_shown();));
        let method = quote! {
            #[inline] fn __visit(&mut self, __visit: #explore::Visitor<'_>) { let #this = self; #visit }
        };
        [quote!(#note), method]
    }
}

impl Emitter<'_> {
    /// Statements that show each wait to `__visit`, and zero the registers that no wait uses.
    pub(super) fn visit(&mut self) -> TokenStream {
        let registers = Vec::from_iter(
            self.fields
                .in_use()
                .filter(|&it| it != (ROOT, Register::Position)),
        );
        let taken = TokenStream::from_iter(registers.into_iter().map(|(thread, register)| {
            let (local, field) = (
                aside(thread, register),
                self.fields.register(thread, register),
            );
            quote!(let #local = ::core::mem::take(&mut #field);)
        }));
        let body = self.visit_thread(ROOT);
        quote!(#taken #body)
    }

    fn put_back(&mut self, thread: ThreadId, registers: &[Register]) -> TokenStream {
        let each = registers.iter().map(|&register| {
            let (local, field) = (
                aside(thread, register),
                self.fields.register(thread, register),
            );
            quote!(#field = #local;)
        });
        each.collect()
    }

    fn visit_thread(&mut self, thread: ThreadId) -> TokenStream {
        let (runtime, this) = (&self.form.host.runtime, &self.form.host.this);
        let part = quote!(#runtime::__private::explore::Part);
        let body = quote!(::core::any::type_name_of_val(#this).as_ptr().addr());
        let (support, inner) = (self.support.clone(), hidden("inner"));
        let polled = quote!(__visit(#part::POLLED););
        let position = self.fields.register(thread, Register::Position);
        let ended = self.fields.ended(thread);
        // A `step!` that is done rests for a frame at no wait.
        let others = quote!(0 | #ended => {} _ => { #polled });
        let waits = self.match_waits(thread, &others, |emitter, wait| {
            let code = match &wait.kind {
                WaitKind::Time => {
                    let back = emitter.put_back(thread, &[Register::TimeLeft]);
                    let left = emitter.fields.register(thread, Register::TimeLeft);
                    quote!(#back __visit(#part::Left(&mut #left, 0));)
                }
                WaitKind::Run(run) => {
                    let place = emitter.inner_sequence(run, true);
                    let visitor = quote!(__visit);
                    let visit =
                        quote_spanned!(wait.span=> #support::Timed::__visit(#inner, #visitor));
                    quote!(if let ::core::option::Option::Some(#inner) = #place { #visit; })
                }
                WaitKind::Fork { branches, .. } => {
                    let each = branches.iter().flat_map(|&it| {
                        [
                            emitter.put_back(it, &[Register::Position]),
                            emitter.visit_thread(it),
                        ]
                    });
                    each.collect()
                }
                kind => {
                    let back = emitter.put_back(
                        thread,
                        match kind {
                            WaitKind::Over => &[Register::TimeLeft, Register::TimeTotal],
                            WaitKind::Step if ignores_argument(&wait.poll.tokens) => &[],
                            WaitKind::Step | WaitKind::Frames => &[Register::Frames],
                            _ => &[],
                        },
                    );
                    quote!(#back #polled)
                }
            };
            Some(code)
        });
        quote!(__visit(#part::Wait(#body, #thread << 16 | #position as ::core::primitive::usize)); #waits)
    }
}

/// The local that holds a register's value during the visit.
fn aside(thread: ThreadId, register: Register) -> proc_macro2::Ident {
    format_ident!("__register_{thread}_{}", register as usize)
}

/// Whether the block that a closure has become begins with `let _ =`.
fn ignores_argument(poll: &TokenStream) -> bool {
    let Some(proc_macro2::TokenTree::Group(block)) = poll.clone().into_iter().last() else {
        return false;
    };
    block
        .stream()
        .into_iter()
        .nth(1)
        .is_some_and(|parameter| parameter.to_string() == "_")
}
