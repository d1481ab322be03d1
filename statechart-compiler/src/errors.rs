//! The one sink that every stage reports to, so that a run shows all errors at once.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

#[derive(Default)]
pub(crate) struct Errors {
    errors: Vec<syn::Error>,
    warnings: Vec<(Span, String)>,
}

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        self.errors.push(error);
    }

    /// Reports an error on one token.
    pub fn at(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    /// Reports an error that underlines all of `tokens`.
    pub fn over(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    /// Reports `what` as declared twice, at both places.
    pub fn duplicate(&mut self, first: Span, second: Span, what: impl Display, remedy: &str) {
        self.at(second, format!("{what} is declared twice; {remedy}"));
        self.at(first, format!("{what} is first declared here"));
    }

    /// The value of `result`, or `None` with its error reported.
    pub fn ok<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn warn(&mut self, span: Span, message: impl Display) {
        self.warnings.push((span, message.to_string()));
    }

    /// The latest error again, as an expression. rustc shows it once, and takes the value as being
    /// of any type, so that no error or warning follows from it.
    pub fn echo(&self) -> TokenStream {
        let error = self.errors.last().map(syn::Error::to_compile_error);
        quote!((#error))
    }

    #[cfg(feature = "extents")]
    pub fn into_errors(self) -> Vec<syn::Error> {
        self.errors
    }

    /// Forgets the errors after the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.errors.truncate(count);
    }

    /// How many errors have been reported.
    pub fn count(&self) -> usize {
        self.errors.len()
    }

    /// Whether no error has been reported. Warnings do not count.
    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }
}

/// Prints the diagnostics as items, which may also stand as statements.
impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.errors.iter().map(syn::Error::to_compile_error));
        // Stable Rust gives a macro no way to warn but the use of a deprecated item.
        tokens.extend(self.warnings.iter().map(|(span, message)| {
            quote_spanned! {*span=>
                const _: () = {
                    #[deprecated(note = #message)]
                    const UNUSED: () = ();
                    UNUSED
                };
            }
        }));
    }
}
