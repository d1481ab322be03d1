//! The declarations in the body of a machine or a trait, such as `update(..);`.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Ident, Span};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, GenericParam, LitInt, Result, Type, Variant};

use super::Parser;
use super::attributes::{self, Place};
use super::boundary::rest_of_item;
use super::cursor::Cursor;
use super::extents::Kind;
use super::parameters::{broken_type, written_type};
use super::signature::generics;
use crate::errors::Errors;
use crate::machine::conditional::Part;
use crate::machine::limits;
use crate::machine::syntax::{Events, Header, Parameter, View};

pub(super) const DECLARATIONS: [&str; 7] =
    ["new", "update", "events", "error", "view", "stack", "queue"];

pub(super) struct Declaration {
    pub keyword: Ident,
    pub value: Declared,
}

pub(super) enum Declared {
    New(Vec<Parameter>),
    Update(Vec<Parameter>),
    Clock(Ident),
    Events(Events),
    Error(Box<Type>),
    View(View),
    Stack(usize),
    Queue(usize),
}

impl Header {
    pub(super) fn declare(&mut self, declared: Declared) {
        match declared {
            Declared::New(parameters) => self.new = Some(parameters),
            Declared::Update(parameters) => (self.update, self.clock) = (parameters, None),
            Declared::Clock(name) => {
                self.update = vec![Parameter {
                    attributes: Vec::new(),
                    visibility: syn::Visibility::Inherited,
                    name: Ident::new("dt", name.span()),
                    ty: syn::parse_quote!(::core::time::Duration),
                }];
                self.clock = Some(name);
            }
            Declared::Events(events) => self.events = Some(events),
            Declared::Error(ty) => self.error = Some(*ty),
            Declared::View(view) => self.views.push(view),
            Declared::Stack(capacity) => self.stack = Some(capacity),
            Declared::Queue(capacity) => self.queue = Some(capacity),
        }
    }
}

impl Parser<'_> {
    pub(super) fn declaration(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        keyword: Ident,
    ) -> Result<Declaration> {
        let word = keyword.to_string();
        if word == "events" && !cursor.is_punct(0, ':') {
            let value =
                Declared::Events(self.declared_events(cursor, keyword.span(), attributes)?);
            return Ok(Declaration { keyword, value });
        }
        let docs = attributes::sort(attributes, Place::Declaration, self.errors).docs;
        let reported = self.errors.count();
        let value = match word.as_str() {
            "new" => Declared::New(self.required_parameters(cursor)?),
            "update" => Declared::Update(self.required_parameters(cursor)?),
            "clock" => Declared::Clock(
                cursor.new_name("the parameter that brings the instant, as in `clock now;`")?,
            ),
            "view" => Declared::View(View {
                attributes: docs,
                name: cursor.new_name("the view, as in `view draw(canvas: &mut Canvas);`")?,
                parameters: self.required_parameters(cursor)?,
            }),
            "events" => Declared::Events(Events::Existing(self.declared_type(cursor))),
            "error" => Declared::Error(self.declared_type(cursor)),
            "stack" => Declared::Stack(self.capacity(cursor, &word)),
            _ => Declared::Queue(self.capacity(cursor, &word)),
        };
        if self.errors.count() == reported {
            self.end(cursor);
        }
        Ok(Declaration { keyword, value })
    }

    /// Keeps a declaration that no `cfg` has left out.
    pub(super) fn add_declaration(&mut self, declaration: Declaration, depth: usize) {
        let keyword = &declaration.keyword;
        if depth > 0 {
            let message = format!(
                "`{keyword}` is declared for the whole machine; move it to the machine's body"
            );
            self.errors.at(keyword.span(), message);
        }
        let mut earlier = self.declarations.iter().map(|it| &it.keyword);
        if let Some(first) = earlier.find(|first| *first == keyword && keyword != "view") {
            let what = format!("`{keyword}`");
            self.errors
                .duplicate(first.span(), keyword.span(), what, "keep one");
        }
        let mut earlier = self.declarations.iter().map(|it| &it.keyword);
        if earlier.any(|first| {
            first == "clock" && keyword == "update" || first == "update" && keyword == "clock"
        }) {
            let message = "with `clock` a `send` updates too, so there is no `update(..)`; remove it, and move any argument \
                   but `dt` to the context";
            self.errors.at(keyword.span(), message);
        }
        self.declarations.push(declaration);
    }

    fn required_parameters(&mut self, cursor: &mut Cursor) -> Result<Vec<Parameter>> {
        self.method_parameters(cursor)
            .ok_or_else(|| cursor.missing("expected `(name: Type, ..)` after this"))
    }

    fn declared_type(&mut self, cursor: &mut Cursor) -> Box<Type> {
        let colon = cursor.eat_punct(':').then_some(());
        let colon = colon.ok_or_else(|| cursor.missing("expected `: Type;` after this"));
        let tokens = cursor.part(Kind::Type, rest_of_item);
        let ty = colon.and_then(|()| cursor.parse(written_type, tokens));
        Box::new(ty.unwrap_or_else(|error| broken_type(error, self.errors)))
    }

    fn capacity(&mut self, cursor: &mut Cursor, of: &str) -> usize {
        let tokens = rest_of_item(cursor);
        let number = syn::parse2::<LitInt>(tokens).and_then(|number| number.base10_parse());
        number
            .ok()
            .filter(|number| (1..=limits::CAPACITY).contains(number))
            .unwrap_or_else(|| {
                let message = format!(
                    "expected a number from 1 to {}, as in `{of} 8;`",
                    limits::CAPACITY
                );
                self.errors.push(cursor.missing(message));
                1
            })
    }

    fn declared_events(
        &mut self,
        cursor: &mut Cursor,
        keyword: Span,
        attributes: Vec<Attribute>,
    ) -> Result<Events> {
        let mut lifetimes = Vec::new();
        for parameter in generics(cursor)?.params {
            match parameter {
                GenericParam::Lifetime(parameter) => lifetimes.push(parameter.lifetime),
                other => self.errors.over(
                    other,
                    "events take only lifetimes; declare this on the machine",
                ),
            }
        }
        let variants = cursor.group(Delimiter::Brace, Kind::Events, |list| {
            let mut variants = Vec::new();
            while !list.is_empty() {
                variants.extend(list.part(Kind::Event, |list| self.event(list)));
                list.eat_punct(',');
            }
            variants
        });
        let expected = "expected `events { Name, Name(Payload) }` or `events: Type;`";
        let variants = variants.ok_or_else(|| cursor.missing(expected))?;
        Ok(Events::Declared {
            keyword,
            attributes,
            lifetimes,
            variants: without_duplicates(variants, self.errors),
        })
    }

    fn event(&mut self, list: &mut Cursor) -> Option<Variant> {
        let written = self.attributes(list);
        let tokens = list.part(Kind::Variant, |list| {
            list.until(|list| list.is_punct(0, ','))
        });
        let Some(mut variant) = self.errors.ok(list.parse(variant, tokens.clone())) else {
            self.skip(tokens);
            return None;
        };
        if let Some(condition) = written.off {
            self.configuration
                .note_removed(Part::Event, &variant.ident, &condition);
            return None;
        }
        variant.attrs.splice(..0, written.attributes);
        Some(variant)
    }
}

fn variant(input: ParseStream) -> Result<Variant> {
    let variant = input.parse()?;
    if !input.is_empty() {
        return Err(input.error("expected `,` between events"));
    }
    Ok(variant)
}

fn without_duplicates(mut variants: Vec<Variant>, errors: &mut Errors) -> Vec<Variant> {
    let mut names = HashMap::new();
    variants.retain(|variant| {
        let name = &variant.ident;
        let first = names.insert(name.unraw().to_string(), name.span());
        if let Some(first) = first {
            errors.duplicate(first, name.span(), format!("event `{name}`"), "rename one");
        }
        first.is_none()
    });
    variants
}
