//! What every printer needs: the context, names, types and signatures, and the hooks of traces.

pub mod context;
pub mod futures;
pub mod hooks;
pub mod names;
pub mod signature;
pub mod tables;
pub mod types;

use proc_macro2::{Literal, Span, TokenStream};

pub use context::{Context, Extra};
pub use signature::Signature;
pub use types::Types;

pub fn number(number: usize) -> Literal {
    Literal::usize_unsuffixed(number)
}

/// `tokens` if `condition` holds, and otherwise nothing.
pub fn only_if(condition: bool, tokens: impl FnOnce() -> TokenStream) -> TokenStream {
    condition.then(tokens).unwrap_or_default()
}

/// A span for generated tokens around the user's. Errors point at the user's line, and lints know
/// that the user did not write them.
pub fn around(span: Span) -> Span {
    Span::call_site().located_at(span)
}
