//! Which views can be methods.

use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::machine::chart::Header;
use crate::machine::parse;

const METHODS: [&str; 13] = [
    "unstarted",
    "default",
    "start_in",
    "update_each",
    "send",
    "stop",
    "is_in",
    "active",
    "is_finished",
    "data",
    "data_mut",
    "next_deadline",
    "fmt",
];

/// Whether a method or a block of this name would be taken for something else.
pub(crate) fn is_reserved_for_views(header: &Header, name: &Ident) -> bool {
    let asked = header.can_send.map(|_| "can_send");
    let driving = header.asyncness.into_iter().flat_map(|_| ["drive", "step"]);
    (parse::keywords().chain(METHODS).chain(asked).chain(driving))
        .any(|reserved| name.unraw() == reserved)
}

/// The indexes of the views whose names are neither reserved nor taken.
pub(crate) fn usable_views(header: &Header) -> Vec<usize> {
    let name = |view: usize| header.views[view].name.unraw();
    let is_first = |view: usize| (0..view).all(|earlier| name(earlier) != name(view));
    (0..header.views.len())
        .filter(|&view| !is_reserved_for_views(header, &name(view)) && is_first(view))
        .collect()
}
