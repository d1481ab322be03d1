//! Diagrams of a machine: chart -> picture -> SVG, Mermaid and DOT, for rustdoc, constants and files.

mod dot;
mod flow;
mod mermaid;
mod picture;
mod rustdoc;
mod sketch;
mod style;
mod svg;
mod text;

use std::panic;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use self::outline::Outline;
use self::picture::Picture;
use self::svg::{Numbers, Svg};
use crate::machine::chart::{Chart, Header};
pub use crate::outline;

/// A machine's diagrams in each format.
pub struct Drawing {
    pub machine: Ident,
    /// Whether the machine has a condition on `test`, and this is a build of tests.
    pub is_test_variant: bool,
    pub mermaid: String,
    pub dot: String,
    /// `None` if no layout was asked for. The error is why the layout failed.
    svg: Option<Result<Svg, String>>,
}

impl Drawing {
    pub(crate) fn new(chart: &Chart, with_svg: bool) -> Self {
        let picture = sketch::sketch(&Outline::new(chart));
        Self {
            machine: chart.header.name.clone(),
            is_test_variant: chart.configuration.depends_on("test"),
            mermaid: mermaid::render(&picture),
            dot: dot::render(&picture),
            svg: with_svg.then(|| lay_out(&picture, Numbers::Without)),
        }
    }

    /// The SVG's text, or why there is none. `None` if no layout was asked for.
    pub fn svg(&self) -> Option<Result<&str, &str>> {
        Some(match self.svg.as_ref()? {
            Ok(svg) => Ok(&svg.text),
            Err(cause) => Err(cause),
        })
    }

    /// The attributes that put the picture on the machine's page in rustdoc.
    pub(crate) fn doc_attribute(&self) -> Option<TokenStream> {
        Some(rustdoc::attributes(self.svg.as_ref()?.as_ref().ok()?))
    }

    pub(crate) fn constants(&self, header: &Header) -> TokenStream {
        let Self { mermaid, dot, .. } = self;
        let Header {
            name, visibility, ..
        } = header;
        let (parameters, arguments, bounds) = header.generics.split_for_impl();
        quote! {
            impl #parameters #name #arguments #bounds {
                /// The machine's diagram, as the source of a Mermaid state diagram.
                #visibility const MERMAID: &'static ::core::primitive::str = #mermaid;
                /// The machine's diagram, as the source of a Graphviz graph.
                #visibility const DOT: &'static ::core::primitive::str = #dot;
            }
        }
    }
}

/// The SVG for a tool, or why there is none. Its parts have `data-state`, `data-rule` or `data-edge`,
/// with their numbers in the outline, and each arrow has `data-kind`.
pub fn numbered_svg(outline: &Outline) -> Result<String, String> {
    lay_out(&sketch::sketch(outline), Numbers::With).map(|svg| svg.text)
}

/// A picture is never worth a failed build, whatever the layout library makes of it.
fn lay_out(picture: &Picture, numbers: Numbers) -> Result<Svg, String> {
    match panic::catch_unwind(|| svg::render(picture, numbers)) {
        Ok(svg) => svg.map_err(|error| error.to_string()),
        Err(_) => Err("the layout panicked".to_owned()),
    }
}
