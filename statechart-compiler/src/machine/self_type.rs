//! `Self` in users' code and types is the machine. Left alone, it would be whichever generated
//! struct the tokens end up in.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Path, Type};

use super::syntax::{Events, Header};
use crate::input::refill;

/// The words that begin an item with a `Self` of its own.
const ITEMS: [&str; 5] = ["impl", "trait", "struct", "enum", "union"];

pub(super) fn in_code(tokens: TokenStream, header: &Header) -> TokenStream {
    let mut replaced = TokenStream::new();
    let mut is_in_item = false;
    let mut trees = tokens.into_iter().peekable();
    while let Some(tree) = trees.next() {
        match &tree {
            TokenTree::Punct(punct) if punct.as_char() == ';' => is_in_item = false,
            TokenTree::Group(body) if is_in_item => {
                is_in_item = body.delimiter() != Delimiter::Brace;
            }
            TokenTree::Group(group) => {
                let rebuilt = refill(group, in_code(group.stream(), header));
                replaced.extend([TokenTree::Group(rebuilt)]);
                continue;
            }
            TokenTree::Ident(word) if word == "Self" && !is_in_item => {
                replaced.extend(Machine(&header.name, &header.generics).in_place_of(word));
                continue;
            }
            // Without a name after it, `union` is a method or a variable.
            TokenTree::Ident(word) if ITEMS.iter().any(|item| word == item) => {
                is_in_item |= word != "union" || matches!(trees.peek(), Some(TokenTree::Ident(_)));
            }
            _ => {}
        }
        replaced.extend([tree]);
    }
    replaced
}

pub(super) fn in_type(ty: &mut Type, header: &Header) {
    Machine(&header.name, &header.generics).visit_type_mut(ty);
}

/// A declared enum of events keeps its own `Self`, as any enum does.
pub(super) fn in_declarations(header: &mut Header) {
    let mut machine = Machine(&header.name, &header.generics);
    let parameters = (header.context.iter_mut())
        .chain(header.new.iter_mut().flatten())
        .chain(&mut header.update)
        .chain(
            header
                .views
                .iter_mut()
                .flat_map(|view| &mut view.parameters),
        );
    let event = match &mut header.events {
        Some(Events::Existing(ty)) => Some(&mut **ty),
        _ => None,
    };
    let types = parameters.map(|parameter| &mut parameter.ty);
    for ty in types.chain(event).chain(&mut header.error) {
        machine.visit_type_mut(ty);
    }
}

struct Machine<'a>(&'a Ident, &'a Generics);

impl Machine<'_> {
    /// A path that is right both as a type and in an expression.
    fn in_place_of(&self, word: &Ident) -> TokenStream {
        let mut name = self.0.clone();
        name.set_span(word.span());
        let (_, arguments, _) = self.1.split_for_impl();
        let arguments = arguments.as_turbofish();
        quote!(#name #arguments)
    }
}

impl VisitMut for Machine<'_> {
    fn visit_path_mut(&mut self, path: &mut Path) {
        visit_mut::visit_path_mut(self, path);
        if let Some(first) = path.segments.first_mut()
            && first.ident == "Self"
            && let Ok(machine) = syn::parse2(self.in_place_of(&first.ident))
        {
            *first = machine;
        }
    }
}
