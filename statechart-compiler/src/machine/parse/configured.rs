//! Parsing an invocation once rustc has answered for each of its `cfg`s.

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;
use crate::input::Input;
use crate::machine::conditional::{Configuration, Inquiry};
use crate::machine::syntax::Definition;

/// An invocation whose conditions are all resolved.
pub(crate) struct Parsed {
    /// The runtime crate, under whatever name the user has it.
    pub runtime: TokenStream,
    /// `None` if there is not even a name to go on, or if a `cfg` leaves out the whole.
    pub definition: Option<Definition>,
    pub configuration: Configuration,
    pub errors: Errors,
}

/// `Err` is all that the invocation expands to: a question to rustc, or an error.
pub(crate) fn configured(input: TokenStream) -> Result<Parsed, TokenStream> {
    let mut trees = input.into_iter();
    let runtime: TokenStream = trees.next().into_iter().collect();
    let mut inquiry = Inquiry::read(trees.collect());
    if let Some(question) = inquiry.next_question(&runtime) {
        return Err(question);
    }
    let machine = &inquiry.machine;
    let input = Input::new(quote!(#runtime #machine)).map_err(syn::Error::into_compile_error)?;
    let mut configuration = inquiry.configuration();
    let mut errors = Errors::default();
    let definition = super::definition(input.tokens, &mut configuration, &mut errors);
    inquiry
        .extend(&configuration)
        .map_err(syn::Error::into_compile_error)?;
    match inquiry.next_question(&runtime) {
        Some(question) => Err(question),
        None => Ok(Parsed {
            runtime: input.runtime,
            definition,
            configuration,
            errors,
        }),
    }
}
