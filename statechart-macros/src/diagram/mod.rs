//! Diagrams of a machine: chart -> picture -> SVG, Mermaid and DOT -> files, rustdoc and constants.

mod compilation;
mod dot;
mod files;
mod flow;
mod mermaid;
mod picture;
mod sketch;
mod style;
mod svg;
mod text;
mod typed;
mod wording;

use std::panic;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::parse_quote;

use self::compilation::{Build, FOLDER_VARIABLE};
use self::picture::Picture;
use self::svg::Svg;
use crate::machine::chart::Chart;

/// rustdoc's dark themes get the picture with light and dark swapped, and its hues kept.
const DARK_THEMES: &str = ":is([data-theme=dark],[data-theme=ayu]) .statechart svg\
                           {filter:invert(.88) hue-rotate(180deg)}";
/// A picture wider than the page shrinks to this share of its size, and then scrolls.
const SMALLEST_SCALE: f64 = 0.6;

/// Writes the machine's files, adds its picture to its documentation, and gives its constants. A
/// machine with errors gets the constants alone, and its last good files stay.
pub(crate) fn draw(mut chart: Chart, is_valid: bool) -> (Chart, TokenStream) {
    let picture = sketch::sketch(&chart);
    let (mermaid, dot) = (mermaid::render(&picture), dot::render(&picture));
    let header = &mut chart.header;
    let build = Build::current();
    if is_valid && !matches!(build, Build::Preview) {
        let svg = lay_out(&picture, &header.name);
        if let Build::Own(target) = build {
            let mut texts = vec![("mmd", &*mermaid), ("dot", &*dot)];
            texts.extend(svg.as_ref().map(|svg| ("svg", &*svg.text)));
            files::write(target, &header.name, &texts);
        }
        let section = svg.as_ref().map(doc_section);
        header
            .attributes
            .extend(section.map(|section| parse_quote!(#[doc = #section])));
    }
    let (name, visibility) = (&header.name, &header.visibility);
    let (parameters, arguments, bounds) = header.generics.split_for_impl();
    let constants = quote! {
        impl #parameters #name #arguments #bounds {
            /// The machine's diagram, as the source of a Mermaid state diagram.
            #visibility const MERMAID: &'static ::core::primitive::str = #mermaid;
            /// The machine's diagram, as the source of a Graphviz graph.
            #visibility const DOT: &'static ::core::primitive::str = #dot;
        }
        // Makes Cargo build again when the variable changes.
        const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#FOLDER_VARIABLE);
    };
    (chart, constants)
}

/// A picture is never worth a failed build, whatever the layout library makes of it.
fn lay_out(picture: &Picture, name: &Ident) -> Option<Svg> {
    let cause = match panic::catch_unwind(|| svg::render(picture)) {
        Ok(Ok(svg)) => return Some(svg),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "the layout panicked".to_owned(),
    };
    files::warn(&format!(
        "cannot draw `{name}` as SVG: {cause}; use its Mermaid or DOT diagram"
    ));
    None
}

/// The SVG stands in the page itself, since an `<img>` shows no tooltips.
fn doc_section(svg: &Svg) -> String {
    let smallest = (svg.width * SMALLEST_SCALE).round();
    let width = svg.width;
    format!(
        "\n\n# State diagram\n\n\
         <div class=\"statechart\" style=\"overflow-x:auto\">\
         <style>.statechart svg{{width:100%;height:auto}}{DARK_THEMES}</style>\
         <div style=\"min-width:{smallest}px;max-width:{width}px\">\n{}</div></div>\n",
        svg.text
    )
}
