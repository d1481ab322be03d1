//! Has rustc check whether a foreign macro declared a name anew, where a wait would then keep the
//! wrong variable.
//!
//! A `macro_rules!` from before the macro names the older variable. A closure that borrows both is
//! larger than one that borrows only that, exactly if they are two.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::Emitter;
use super::piece::Piece;
use crate::sequence::graph::{EntryId, Watch};

impl<'a> Emitter<'a> {
    /// The entry `id`, if it is a watch that a wait must heed.
    pub(super) fn active_watch(&self, id: EntryId) -> Option<&'a Watch> {
        self.graph
            .watch(id)
            .filter(|watch| watch.is_needed || self.watches_guard(watch))
    }

    fn watches_guard(&self, watch: &Watch) -> bool {
        watch
            .local
            .and_then(|id| self.graph.local(id))
            .is_some_and(|local| local.pinned)
    }

    /// What goes before the macro that `binds` belong to.
    pub(super) fn older_names(&self, binds: &[EntryId]) -> TokenStream {
        let watches = binds.iter().filter_map(|&id| self.active_watch(id));
        let define = |watch: &Watch| {
            let older = older(watch);
            let name = &watch.name;
            quote!(#[allow(unused_macros)] macro_rules! #older { () => { &#name } })
        };
        watches.map(define).collect()
    }

    /// Wraps `piece`, which follows the macro, in the check or in the saving of the new variable.
    pub(super) fn heed(&mut self, piece: &mut Piece, watch: &Watch) {
        let is_guard = self.watches_guard(watch);
        if let Some(id) = watch.local.filter(|_| watch.replaces && !is_guard) {
            return self.put_away(piece, id);
        }
        let older = older(watch);
        let name = &watch.name;
        let support = &self.support;
        let span = Span::mixed_site().located_at(name.span());
        let check = crate::sequence::located(quote!(#support::same_variable), span);
        let check = quote_spanned!(span=> #check(|| { let _ = #older!(); }, || { let _ = (#older!(), &#name); }););
        for transfer in piece.transfers.clone() {
            let is_kept =
                |id| transfer.keep.contains(&id) || is_guard && !transfer.spent.contains(&id);
            if watch.local.is_none_or(is_kept) {
                let label = self.transfer_label(&transfer);
                piece.catch(&label, &quote!(#check break #label;));
            }
        }
    }
}

/// If the name meant nothing before, rustc's error shows this macro's name, so that says the remedy.
fn older(watch: &Watch) -> Ident {
    let name = watch.name.unraw();
    let text = format!("a_wait_keeps_only_what_a_let_declares_so_rebind_{name}_after_the_macro");
    Ident::new(&text, Span::mixed_site().located_at(name.span()))
}
