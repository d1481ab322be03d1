//! The lowering of a sequence body to a resumable function, for `sequence!` and for `run`.
//!
//! [`build`] turns the body into a [`graph::Graph`], [`liveness`] finds the locals that each wait
//! keeps, and [`emit`] prints one `match` arm for each place where the body can resume. [`closure`]
//! and [`stored`] differ only in where they put the fields.

mod build;
mod closure;
mod emit;
mod graph;
mod liveness;
pub(crate) mod recover;
pub(crate) mod stored;

use proc_macro2::{Ident, Span, TokenStream};
use syn::Lifetime;

use crate::Options;

/// `input` is the path of the runtime crate, as one token tree, and then the user's tokens.
pub fn expand(input: TokenStream, _options: &Options) -> TokenStream {
    closure::expand(input)
}

/// A local of the generated code, which the user's code cannot name.
fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

const LABEL_PREFIX: &str = "__sequence_";

/// A label of the generated code. It may be nested in itself.
fn label(name: &str) -> Lifetime {
    Lifetime::new(&format!("'{LABEL_PREFIX}{name}"), Span::mixed_site())
}
