//! Which names in a pattern of plain Rust are variables.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, PatIdent};

/// Rust's convention, by which a name in a script without case, such as Japanese, is a binding.
pub(super) fn is_binding(name: &Ident) -> bool {
    !name.unraw().to_string().starts_with(char::is_uppercase)
}

/// Rust would take a misspelt constant as a catch-all, but reports `NAME::<>` with the nearest name.
pub(super) fn as_path(name: &Ident) -> TokenStream {
    quote_spanned!(Span::call_site().located_at(name.span())=> #name::<>)
}

/// The names that a pattern of plain Rust binds, by the convention for their case.
pub(super) fn bound_by(pattern: &Pat) -> Vec<Ident> {
    let mut names = Vec::new();
    Names(&mut names).visit_pat_mut(&mut pattern.clone());
    names
}

/// The names that any pattern within some statements binds.
pub(super) fn declared_in(statements: TokenStream) -> Vec<Ident> {
    let mut names = Vec::new();
    for mut statement in syn::Block::parse_within
        .parse2(statements)
        .unwrap_or_default()
    {
        Names(&mut names).visit_stmt_mut(&mut statement);
    }
    names
}

/// Collects a pattern's bindings, and makes a path of each capitalised bare name.
pub(super) struct Names<'a>(pub &'a mut Vec<Ident>);

impl VisitMut for Names<'_> {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match pattern {
            Pat::Ident(PatIdent {
                ident,
                by_ref: None,
                mutability: None,
                subpat: None,
                ..
            }) if !is_binding(ident) => {
                *pattern = Pat::Verbatim(as_path(ident));
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        match &mut *field.pat {
            Pat::Ident(name) if field.colon_token.is_none() => self.visit_pat_ident_mut(name),
            pattern => self.visit_pat_mut(pattern),
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut PatIdent) {
        if !self.0.contains(&pattern.ident) {
            self.0.push(pattern.ident.clone());
        }
        visit_mut::visit_pat_ident_mut(self, pattern);
    }
}
