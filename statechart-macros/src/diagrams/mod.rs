//! Writing a machine's diagrams to files while it is compiled.

mod compilation;
mod files;

use proc_macro2::TokenStream;
use quote::quote;
use statechart_compiler::diagram::Drawing;
use statechart_compiler::{Diagrams, Options, machine};

use self::compilation::{Build, FOLDER_VARIABLE};

pub(crate) fn expand_and_write(input: TokenStream, options: Options) -> TokenStream {
    let build = Build::current();
    let diagrams = match build {
        Build::Preview => Diagrams::Text,
        Build::Foreign | Build::Own(_) => Diagrams::TextAndPicture,
    };
    let machine::Expansion { tokens, drawing } = machine::expand(
        input,
        &Options {
            diagrams,
            ..options
        },
    );
    if let Some(drawing) = drawing {
        write(&drawing, build);
    }
    quote! {
        #tokens
        // Makes Cargo build again when the variable changes.
        const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#FOLDER_VARIABLE);
    }
}

fn write(drawing: &Drawing, build: &Build) {
    let name = &drawing.machine;
    let mut texts = vec![("mmd", &*drawing.mermaid), ("dot", &*drawing.dot)];
    match drawing.svg() {
        Some(Ok(svg)) => texts.push(("svg", svg)),
        Some(Err(cause)) => files::warn(&format!(
            "cannot draw `{name}` as SVG: {cause}; use its Mermaid or DOT diagram"
        )),
        None => {}
    }
    // The unit tests of a library or a program would replace its files with their variant.
    if let Build::Own(target) = build
        && (target.is_only_tests || !drawing.is_test_variant)
    {
        files::write(target, name, &texts);
    }
}
