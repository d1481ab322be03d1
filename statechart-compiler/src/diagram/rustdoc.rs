//! The picture on a machine's page in rustdoc.

use proc_macro2::TokenStream;
use quote::quote;

use super::svg::{Link, Svg};

/// rustdoc's dark themes get the picture with light and dark swapped, and its hues kept.
const DARK_THEMES: &str = ":is([data-theme=dark],[data-theme=ayu]) .statechart svg\
                           {filter:invert(.88) hue-rotate(180deg)}";
/// A link fills its area, and shows only as a line under the picture's own text.
const LINKS: &str = ".statechart svg{display:block}\
                     .statechart .sc-link{position:absolute;overflow:hidden;font-size:0}\
                     .statechart .sc-link p{margin:0;height:100%}\
                     .statechart .sc-link a{display:block;height:100%;box-sizing:border-box;\
                     border-bottom:1px solid var(--link-color)}";
/// A picture wider than the page shrinks to this share of its size, and then scrolls.
const SMALLEST_SCALE: f64 = 0.6;

/// Attributes for the machine's struct.
pub(super) fn attributes(svg: &Svg) -> TokenStream {
    let section = section(svg);
    // An inner machine may be private, and rustdoc then leaves it without a link.
    let lints = (!svg.links.is_empty()).then(|| {
        quote! {
            #[allow(rustdoc::broken_intra_doc_links, rustdoc::private_intra_doc_links)]
        }
    });
    quote!(#[doc = #section] #lints)
}

/// The SVG stands in the page itself, since an `<img>` shows no tooltips.
fn section(svg: &Svg) -> String {
    let Svg { text, width, .. } = svg;
    let smallest = (width * SMALLEST_SCALE).round();
    let links: String = svg.links.iter().map(|it| link(it, svg)).collect();
    let link_style = if links.is_empty() { "" } else { LINKS };
    format!(
        "\n\n# State diagram\n\n\
         <div class=\"statechart\" style=\"overflow-x:auto\">\
         <style>.statechart svg{{width:100%;height:auto}}{DARK_THEMES}{link_style}</style>\
         <div style=\"position:relative;min-width:{smallest}px;max-width:{width}px\">\n\
         {text}{links}</div></div>\n"
    )
}

/// Only rustdoc knows where an item's page is, and it resolves only Markdown's links. So one of
/// those is laid over the picture.
fn link(Link { path, area }: &Link, svg: &Svg) -> String {
    let across = |x: f64| format!("{:.2}%", 100.0 * x / svg.width);
    let down = |y: f64| format!("{:.2}%", 100.0 * y / svg.height);
    format!(
        "<div class=\"sc-link\" style=\"left:{};top:{};width:{};height:{}\">\n\n\
         [`{path}`][type@{path}]\n\n\
         </div>\n",
        across(area.min.x),
        down(area.min.y),
        across(area.width()),
        down(area.height()),
    )
}
