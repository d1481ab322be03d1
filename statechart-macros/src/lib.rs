//! The entry points of `state_machine!` and `sequence!`, and all that touches rustc's environment or
//! files. Depend on `statechart-runtime`, which re-exports both.

#![forbid(unsafe_code)]

#[cfg(feature = "diagrams")]
mod diagrams;

use proc_macro::TokenStream;
use statechart_compiler::{Diagrams, Options};

fn options() -> Options {
    // The program that runs macros for the editor is `rust-analyzer-proc-macro-srv`.
    let program = std::env::current_exe().unwrap_or_default();
    let program = program.file_name().unwrap_or_default().to_string_lossy();
    Options {
        sequence: cfg!(feature = "sequence"),
        serde: cfg!(feature = "serde"),
        r#async: cfg!(feature = "async"),
        trace: cfg!(feature = "trace"),
        log: cfg!(feature = "log"),
        defmt: cfg!(feature = "defmt"),
        diagrams: Diagrams::None,
        editor: program.starts_with("rust-analyzer"),
    }
}

/// Expands `statechart_runtime::sequence!`.
#[cfg(feature = "sequence")]
#[doc(hidden)]
#[proc_macro]
pub fn expand_sequence(input: TokenStream) -> TokenStream {
    statechart_compiler::sequence::expand(input.into(), &options()).into()
}

/// Expands `statechart_runtime::state_machine!`.
#[doc(hidden)]
#[proc_macro]
pub fn expand_state_machine(input: TokenStream) -> TokenStream {
    #[cfg(feature = "diagrams")]
    let tokens = diagrams::expand_and_write(input.into(), options());
    #[cfg(not(feature = "diagrams"))]
    let tokens = statechart_compiler::machine::expand(input.into(), &options()).tokens;
    tokens.into()
}
