//! Completion of the names that are no Rust.
//!
//! The real expansion begins with a statement for each kind of name, which has a blank where Rust
//! completes just such names. The one with a cursor has the marker at the offset of the right blank.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::editor::{is_cursor, unplaced};
use crate::machine::chart::{Among, Chart, Events, Node, StateId};
use crate::machine::parse;
use crate::machine::syntax::Braces;
use crate::sorted::SortedSet;

/// Must come first in the real expansion.
pub fn lists(chart: &Chart) -> TokenStream {
    blanks(chart, None)
}

/// The whole expansion, if the cursor is at such a name.
pub fn at_cursor(chart: &Chart) -> Option<TokenStream> {
    let cursor = chart.references.iter().find(|it| is_cursor(&it.name))?;
    Some(blanks(chart, Some((cursor.among, &cursor.name))))
}

fn blanks(chart: &Chart, cursor: Option<(Among, &Ident)>) -> TokenStream {
    let items = [Braces::Machine, Braces::State, Braces::InnerMachine].map(Among::Items);
    let patterns = [false, true].map(|is_qualified| {
        [
            Among::Events { is_qualified },
            Among::Errors { is_qualified },
        ]
    });
    let states = chart
        .all_scopes()
        .flat_map(|scope| [Among::Visible(scope), Among::Within(scope)]);
    let kinds = items.into_iter().chain(patterns.concat()).chain(states);
    // What has been typed must end within it.
    let blank = format_ident!("{}", "_".repeat(80));
    let [mut matches, mut statements, mut enums] = [(); 3].map(|()| TokenStream::new());
    for (index, among) in kinds.enumerate() {
        let marker = cursor.filter(|cursor| cursor.0 == among).map(|it| it.1);
        let owner = match choices(chart, among) {
            Choices::Names(variants) => {
                let name = format_ident!("NamesOfKind{index}");
                enums.extend(quote!(enum #name { #(#variants),* }));
                quote!(#name)
            }
            Choices::VariantsOf(path) => path,
            Choices::PatternsOf(ty) => {
                let name = marker.unwrap_or(&blank);
                matches.extend(quote!(match __value::<#ty>() { #name => {} }));
                continue;
            }
        };
        // A pattern completes only variants, and only in a type is the unknown blank no error. The
        // path has the same offset in both, since an expansion's text has no spaces.
        statements.extend(match marker {
            Some(marker) => quote!(if let (#owner::#marker) = () {}),
            None => quote!(let _: (#owner::#blank);),
        });
    }
    quote! {
        #[allow(warnings)]
        const _: () = {
            // The enums are out of the sight of a bare pattern, which completes all that it sees.
            fn __blanks() { #matches { #statements #enums } }
            fn __value<T>() -> T { loop {} }
        };
    }
}

enum Choices {
    /// The variants of an enum that is made for them.
    Names(Vec<TokenStream>),
    VariantsOf(TokenStream),
    PatternsOf(TokenStream),
}

fn choices(chart: &Chart, among: Among) -> Choices {
    let header = &chart.header;
    let (ty, is_qualified) = match (among, &header.events) {
        (Among::Items(braces), _) => {
            let views = header.views.iter().map(|view| unplaced(&view.name));
            let blocks = views.filter(|_| braces != Braces::InnerMachine);
            return Choices::Names(words(parse::keywords_in(braces)).chain(blocks).collect());
        }
        (Among::Visible(scope), _) => {
            let nodes = nodes(chart, chart.scopes(scope));
            return Choices::Names(nodes.chain(words(parse::TARGET_WORDS)).collect());
        }
        (Among::Within(scope), _) => {
            return Choices::Names(nodes(chart, [scope].into_iter()).collect());
        }
        (Among::Events { .. }, Some(Events::Declared { .. })) => {
            return Choices::VariantsOf(unplaced(header.item_name("Event")));
        }
        (Among::Events { is_qualified }, Some(Events::Existing(ty))) => (Some(&**ty), is_qualified),
        (Among::Events { is_qualified }, None) => (None, is_qualified),
        (Among::Errors { is_qualified }, _) => (header.error.as_ref(), is_qualified),
    };
    let Some(syn::Type::Path(syn::TypePath { path, .. })) = ty else {
        return Choices::Names(Vec::new());
    };
    // Its arguments may be the machine's generic parameters.
    let (root, names) = (path.leading_colon, path.segments.iter().map(|it| &it.ident));
    match is_qualified {
        true => Choices::VariantsOf(unplaced(quote!(#root #(#names)::*))),
        false => Choices::PatternsOf(unplaced(quote!(#root #(#names)::*))),
    }
}

/// Leaves out Rust's own keywords, which the editor would complete as `r#final`.
fn words(words: impl IntoIterator<Item = &'static str>) -> impl Iterator<Item = TokenStream> {
    let names = words.into_iter().flat_map(syn::parse_str::<Ident>);
    names.map(unplaced)
}

/// The names in `scopes` with their docs, but for those that an earlier one hides.
fn nodes(
    chart: &Chart,
    scopes: impl Iterator<Item = StateId>,
) -> impl Iterator<Item = TokenStream> {
    let mut seen = SortedSet::new();
    let nodes = scopes.flat_map(|scope| chart.nodes_in(scope));
    nodes
        .filter(move |&node| seen.insert(chart.node_name(node).to_string()))
        .map(|node| {
            let docs = match node {
                Node::State(state) => &chart.states[state].attributes.docs,
                Node::History(history) => &chart.histories[history].attributes.docs,
            };
            let name = chart.node_name(node);
            unplaced(quote!(#(#docs)* #name))
        })
}
