//! The lowering of a sequence body to a resumable function, for `sequence!` and for `run`.
//!
//! 1. `build` turns the body into a `graph::Graph`.
//! 2. `liveness` finds the locals that each wait keeps, and `early_drops` those that must be inert.
//! 3. `emit` prints one `match` arm for each place where the body can resume.
//!
//! What a wait keeps is in fields: the captures of a `closure`, or those `stored` in the struct of a
//! `run` or of a `named` sequence.

mod build;
mod closure;
mod early_drops;
mod emit;
#[cfg(feature = "extents")]
pub mod extents;
mod graph;
mod header;
mod inert;
mod liveness;
pub(crate) mod named;
pub(crate) mod recover;
pub(crate) mod stored;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Lifetime;

use crate::Options;
use crate::input::{Input, restore_macro_arguments};

/// `input` is the path of the runtime crate, as one token tree, and then the user's tokens.
pub fn expand(input: TokenStream, options: &Options) -> TokenStream {
    let (Ok(tokens) | Err(tokens)) = match options.editor {
        true => crate::editor::expand(input, |input| Ok(compile(input, options))),
        false => Ok(compile(input, options)),
    };
    tokens
}

fn compile(input: TokenStream, options: &Options) -> TokenStream {
    let declares_items = named::starts_item(input.clone().into_iter().skip(1).collect());
    let expanded = Input::new(input.clone()).and_then(|Input { runtime, tokens }| {
        let end = tokens.clone().into_iter().last();
        let end = end.map_or_else(Span::call_site, |tree| tree.span());
        Ok(if declares_items {
            let items = recover::parse(named::parse_items, tokens, end)?.into_iter();
            items.map(|it| it.expand(&runtime, options)).collect()
        } else {
            recover::parse(closure::parse, tokens, end)?.expand(&runtime, options)
        })
    });
    match expanded.map_err(syn::Error::into_compile_error) {
        Ok(tokens) => restore_macro_arguments(input, tokens),
        Err(error) if declares_items => error,
        Err(error) => quote!({ #error }),
    }
}

/// A local of the generated code, which the user's code cannot name.
fn hidden(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// `tokens`, shown at `span` in messages. Their names still mean what they did.
fn located(tokens: TokenStream, span: Span) -> TokenStream {
    let locate = |mut tree: proc_macro2::TokenTree| {
        tree.set_span(tree.span().located_at(span));
        tree
    };
    tokens.into_iter().map(locate).collect()
}

const LABEL_PREFIX: &str = "__sequence_";

/// A label of the generated code. It may be nested in itself.
fn label(name: &str) -> Lifetime {
    Lifetime::new(&format!("'{LABEL_PREFIX}{name}"), Span::mixed_site())
}
