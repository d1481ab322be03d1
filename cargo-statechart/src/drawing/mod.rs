//! The diagram of a chart that was read from a trace, and the viewer that pages show it in.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, json};
pub use statechart_compiler::diagram::numbered_svg as svg;

/// The names and texts of files beside the caller.
macro_rules! with_texts {
    ($($file:literal),*) => { &[$(($file, include_str!($file))),*] };
}
pub(crate) use with_texts;

const MODULES: &[(&str, &str)] = with_texts!(
    "dom.js",
    "finder.js",
    "overview.js",
    "viewer.js",
    "viewport.js"
);

/// Fills in a page's `template`: the viewer, and its styles and modules with the page's own.
pub fn page(template: &str, style: &str, modules: &[(&str, &str)]) -> String {
    // An import map lets modules import each other within one file.
    let mut imports = Map::new();
    for (name, text) in MODULES.iter().chain(modules) {
        let url = format!(
            "data:text/javascript;base64,{}",
            BASE64_STANDARD.encode(text)
        );
        imports.insert(format!("#{name}"), url.into());
    }
    let head = format!(
        "<style>\n{}{}{style}</style>\n<script type=\"importmap\">{}</script>",
        include_str!("diagram.css"),
        include_str!("viewer.css"),
        json!({ "imports": imports })
    );
    template
        .replace("<!-- viewer -->", include_str!("viewer.html"))
        .replace("<!-- styles and modules -->", &head)
}
