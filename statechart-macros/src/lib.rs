//! The entry points of `state_machine!` and `sequence!`, and all that touches rustc's environment or
//! files. Depend on `statechart-runtime`, which re-exports both.

#![forbid(unsafe_code)]

#[cfg(feature = "diagrams")]
mod diagrams;

use proc_macro::TokenStream;
use statechart_compiler::{Diagrams, Options};

const OPTIONS: Options = Options {
    sequence: cfg!(feature = "sequence"),
    serde: cfg!(feature = "serde"),
    r#async: cfg!(feature = "async"),
    trace: cfg!(feature = "trace"),
    log: cfg!(feature = "log"),
    defmt: cfg!(feature = "defmt"),
    diagrams: Diagrams::None,
};

/// Expands `statechart_runtime::sequence!`.
#[cfg(feature = "sequence")]
#[doc(hidden)]
#[proc_macro]
pub fn expand_sequence(input: TokenStream) -> TokenStream {
    statechart_compiler::sequence::expand(input.into(), &OPTIONS).into()
}

/// Expands `statechart_runtime::state_machine!`.
#[doc(hidden)]
#[proc_macro]
pub fn expand_state_machine(input: TokenStream) -> TokenStream {
    #[cfg(feature = "diagrams")]
    let tokens = diagrams::expand_and_write(input.into(), OPTIONS);
    #[cfg(not(feature = "diagrams"))]
    let tokens = statechart_compiler::machine::expand(input.into(), &OPTIONS).tokens;
    tokens.into()
}
