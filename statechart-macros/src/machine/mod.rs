//! `state_machine!`: parse, chart, check, plan, emit.

pub(crate) mod chart;
mod check;
mod derives;
mod emit;
mod generics;
mod limits;
mod parse;
mod plan;
mod suggest;
mod syntax;

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;
use crate::input::Input;

/// A machine with mistakes is still emitted, as far as it could be understood. So its items exist
/// for the code that uses them, and rustc checks its blocks in the same run.
pub(crate) fn expand(input: Input) -> TokenStream {
    let mut errors = Errors::default();
    let chart = parse::machine(input.tokens, &mut errors)
        .and_then(|machine| chart::build(machine, &mut errors));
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
    quote!(#errors #items)
}
