//! What a pattern leaves unbound of the value that it matches.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Pat};

use super::Temporaries;
use crate::sequence::hidden;

impl Temporaries<'_, '_> {
    /// Tags what `pattern` leaves of each item of a `for`. Gives the call of `next`, and the ties.
    pub fn of_item(mut self, next: TokenStream, pattern: &Pat) -> (TokenStream, TokenStream) {
        let mut next = Expr::Verbatim(next);
        let tag = self.wrap(&mut next, None);
        self.unbound_in(&quote!(#tag.value().unwrap()), pattern);
        (next.into_token_stream(), self.finish())
    }

    /// Tags what `pattern` leaves of the value that `tag` stands for.
    pub fn unbound(&mut self, tag: Option<&Ident>, pattern: &Pat) {
        if let Some(tag) = tag {
            self.unbound_in(&quote!(#tag.value()), pattern);
        }
    }

    fn unbound_in(&mut self, value: &TokenStream, pattern: &Pat) {
        let span = pattern.span();
        let mut outer = pattern.clone();
        let (parts, has_rest): (Vec<&mut Pat>, bool) = match &mut outer {
            Pat::Guard(syn::PatGuard { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                return self.unbound_in(value, pat);
            }
            Pat::Or(or) => return or.cases.iter().for_each(|it| self.unbound_in(value, it)),
            Pat::Lit(_) | Pat::Range(_) | Pat::Reference(_) => return,
            Pat::Ident(name) if self.builder.names.is_constant(name) => {
                // rustc refuses this if the name is a variable's after all.
                let span = Span::mixed_site().located_at(span);
                self.ties
                    .extend(quote_spanned!(span=> match #value { #name | _ => {} }));
                (Vec::new(), false)
            }
            Pat::Ident(name) if name.by_ref.is_none() => return,
            Pat::Path(_) => (Vec::new(), false),
            Pat::Slice(syn::PatSlice { elems, .. })
            | Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                let is_rest = |it: &Pat| match it {
                    Pat::Ident(name) => name.subpat.iter().any(|it| matches!(*it.1, Pat::Rest(_))),
                    other => matches!(other, Pat::Rest(_)),
                };
                let has_rest = elems.iter().any(is_rest);
                (elems.iter_mut().collect(), has_rest)
            }
            Pat::Struct(syn::PatStruct { fields, rest, .. }) => {
                let parts = fields.iter_mut().map(|field| {
                    field.colon_token.get_or_insert_default();
                    &mut *field.pat
                });
                (parts.collect(), rest.is_some())
            }
            _ => (Vec::new(), true),
        };
        if has_rest {
            return self.check_copy(value, span, Vec::new());
        }
        // No field can move out of a type that implements `Drop`.
        self.check_copy(value, span, vec!["if_it_implements_drop"]);
        let before = std::mem::take(&mut self.ties);
        for (index, part) in parts.into_iter().enumerate() {
            let name = hidden(&format!("__part_{index}"));
            let inner = std::mem::replace(part, Pat::Verbatim(name.to_token_stream()));
            self.unbound_in(&name.into_token_stream(), &inner);
        }
        let inside = std::mem::replace(&mut self.ties, before);
        if !inside.is_empty() {
            self.ties
                .extend(quote!(match #value { #outer => { #inside } _ => {} }));
        }
    }
}
