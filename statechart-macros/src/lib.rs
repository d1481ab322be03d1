//! The compiler behind `state_machine!` and `sequence!`. Depend on `statechart-runtime`, which
//! re-exports both.

#![forbid(unsafe_code)]

#[cfg(feature = "diagrams")]
mod diagram;
mod errors;
mod input;
mod literal;
mod machine;
#[cfg(feature = "sequence")]
mod sequence;
#[cfg(all(test, feature = "sequence"))]
mod tests;

/// Expands `statechart_runtime::sequence!`.
#[cfg(feature = "sequence")]
#[doc(hidden)]
#[proc_macro]
pub fn expand_sequence(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    sequence::closure::expand(input.into()).into()
}

/// Expands `statechart_runtime::state_machine!`.
#[doc(hidden)]
#[proc_macro]
pub fn expand_state_machine(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    machine::expand(input.into()).into()
}
