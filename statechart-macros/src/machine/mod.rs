//! `state_machine!`: parse, chart, check, plan, emit.

pub(crate) mod chart;
mod check;
mod conditional;
mod derives;
mod emit;
mod generics;
mod limits;
mod parse;
mod plan;
mod self_type;
mod suggest;
mod syntax;

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;
use crate::input::Input;

/// A machine with mistakes is still emitted, as far as it could be understood. So its items exist
/// for the code that uses them, and rustc checks its blocks in the same run.
pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let input = match Input::new(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    if let Some(invocations) = conditional::fork(&input) {
        return invocations;
    }
    let mut errors = Errors::default();
    let machine = parse::machine(input.tokens, &mut errors);
    let is_parsed_whole = errors.is_empty();
    let chart = machine.and_then(|machine| chart::build(machine, &mut errors));
    let items = chart.and_then(|chart| {
        let layers = check::all(&chart, &mut errors)?;
        #[cfg(feature = "diagrams")]
        let (chart, constants) = crate::diagram::draw(chart, errors.is_empty());
        let plan = plan::Plan::new(&chart, layers);
        let items = emit::machine(&chart, &plan, &input.runtime, &mut errors);
        #[cfg(feature = "diagrams")]
        let items = quote!(#items #constants);
        Some(items)
    });
    // Errors come last: an editor completes by expanding again with a word typed in, and expects
    // the code before that word to stay in its place.
    if errors.is_empty() || !is_parsed_whole || items.is_none() {
        return quote!(#items #errors);
    }
    // An error that stands as an item stops rustc from reporting the module's unknown names, which
    // is right only where a declaration may have been lost.
    quote!(#items const _: () = { #errors };)
}
