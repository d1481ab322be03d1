//! The machine's signature, and the declarations in its body.

use proc_macro2::{Delimiter, Group, Ident, Span};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, GenericParam, Generics, LitInt, Result, Type, Variant};

use super::attributes::{self, Place};
use super::boundary::rest_of_item;
use super::cursor::Cursor;
use super::{Parser, visibility};
use crate::errors::Errors;
use crate::machine::limits;
use crate::machine::syntax::{Attributes, Events, Header, Parameter, View};

pub(super) const DECLARATIONS: [&str; 7] =
    ["new", "update", "events", "error", "view", "stack", "queue"];

/// Reads up to the body. The second value is the attributes of the root state.
pub(super) fn signature(cursor: &mut Cursor, errors: &mut Errors) -> Option<(Header, Attributes)> {
    let written = attributes::read(cursor, errors);
    let visibility = errors.ok(visibility(cursor))?;
    if !cursor.eat_word("machine") {
        errors.push(cursor.error("expected `machine Name(context) { .. }`"));
        return None;
    }
    let name = errors.ok(cursor.new_name("the machine"))?;
    let mut generics = errors.ok(generics(cursor)).unwrap_or_default();
    let context = cursor.eat_group(Delimiter::Parenthesis);
    let context = context.map_or_else(Vec::new, |list| arguments(&list, errors));
    let bounds = cursor.until(|cursor| cursor.is_group(0, Delimiter::Brace));
    let bounds = cursor.parse(where_clause, bounds);
    generics.where_clause = errors.ok(bounds).flatten();

    let mut header = Header {
        attributes: Vec::new(),
        state_attributes: Vec::new(),
        snapshot: None,
        visibility,
        name,
        generics,
        context,
        new: None,
        update: Vec::new(),
        events: None,
        error: None,
        views: Vec::new(),
        stack: None,
        queue: None,
    };
    let mut root = Vec::new();
    for attribute in attributes::without_cfg(written, errors) {
        let path = attribute.path();
        if path.is_ident("states") {
            header
                .state_attributes
                .extend(errors.ok(attributes::list(&attribute)).unwrap_or_default());
        } else if path.is_ident("snapshot") {
            header.snapshot = errors
                .ok(attribute.meta.require_path_only())
                .map(Spanned::span);
        } else if path.is_ident("label") || attributes::is_lint(&attribute) {
            root.push(attribute);
        } else {
            header.attributes.push(attribute);
        }
    }
    Some((header, attributes::sort(root, Place::Rule, errors)))
}

fn where_clause(input: ParseStream) -> Result<Option<syn::WhereClause>> {
    let clause = input.parse()?;
    if !input.is_empty() {
        return Err(input.error("expected `(context)`, a `where` clause or the machine's body"));
    }
    Ok(clause)
}

/// syn would list the sixteen tokens that can begin a type.
pub(super) fn written_type(input: ParseStream) -> Result<Type> {
    input.parse().map_err(|error| {
        if error.to_string().contains("expected one of") {
            Error::new(error.span(), "expected a type here")
        } else {
            error
        }
    })
}

fn event(input: ParseStream) -> Result<Variant> {
    let variant = input.parse()?;
    if !input.is_empty() {
        return Err(input.error("expected `,` between events"));
    }
    Ok(variant)
}

fn generics(cursor: &mut Cursor) -> Result<Generics> {
    let mut depth = 0usize;
    let mut after_minus = false;
    let tokens = cursor.until(|cursor| {
        let is_outside = depth == 0 && !cursor.is_punct(0, '<');
        depth += usize::from(cursor.is_punct(0, '<'));
        depth = depth.saturating_sub(usize::from(cursor.is_punct(0, '>') && !after_minus));
        after_minus = cursor.is_punct(0, '-');
        is_outside
    });
    cursor.parse(Generics::parse, tokens)
}

/// A type that rustc takes as already reported, so that its uses are no further errors. rustc shows
/// the two equal errors once.
pub(super) fn broken_type(error: Error, errors: &mut Errors) -> Type {
    errors.push(error);
    // In the place of a type, rustc would take the error as `()`.
    let length = errors.echo();
    Type::Verbatim(quote::quote!([(); #length]))
}

/// The parameters of a state. A mistake costs only the parameter that it is in.
pub(super) fn parameters(list: &Group, errors: &mut Errors) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    let mut cursor = Cursor::inside(list);
    while !cursor.is_empty() {
        // The commas within a type's angle brackets are not followed by `name:`.
        let ends = |cursor: &Cursor| {
            let is_name = cursor.is_punct(2, ':') && !cursor.is_punct(3, ':');
            let has_prefix =
                cursor.is_punct(1, '#') || cursor.is_word(1, "pub") || cursor.is_word(1, "mut");
            let has_visibility = cursor.is_group(1, Delimiter::None) && cursor.word(2).is_some();
            cursor.is_punct(0, ',')
                && (is_name || has_prefix || has_visibility || cursor.peek(1).is_none())
        };
        let attributes = attributes::read(&mut cursor, errors);
        let attributes = attributes::of_datum(attributes, errors);
        let head = visibility(&mut cursor).and_then(|visibility| {
            if cursor.eat_word("mut") {
                errors.push(cursor.missing("a parameter needs no `mut`; remove it"));
            }
            Ok((
                visibility,
                cursor.new_name("a parameter, as in `name: Type`")?,
            ))
        });
        let has_type = cursor.eat_punct(':');
        let ty = cursor.until(ends);
        if let Some((visibility, name)) = errors.ok(head) {
            let ty = if has_type {
                cursor.parse(written_type, ty)
            } else {
                Err(Error::new(
                    name.span(),
                    format!("expected a type: `{name}: Type`"),
                ))
            };
            let ty = ty.unwrap_or_else(|error| broken_type(error, errors));
            parameters.push(Parameter {
                attributes,
                visibility,
                name,
                ty,
            });
        }
        cursor.eat_punct(',');
    }
    parameters
}

/// The parameters of a method.
fn arguments(list: &Group, errors: &mut Errors) -> Vec<Parameter> {
    let arguments = parameters(list, errors);
    for Parameter {
        attributes,
        visibility,
        ..
    } in &arguments
    {
        if !attributes.is_empty() || !matches!(visibility, syn::Visibility::Inherited) {
            let message = "only a state's data takes attributes or `pub`; write `name: Type`";
            errors.over(quote::quote!(#(#attributes)* #visibility), message);
        }
    }
    arguments
}

impl Parser<'_> {
    pub(super) fn declaration(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        keyword: Ident,
        depth: usize,
    ) -> Result<()> {
        let word = keyword.to_string();
        if depth > 0 {
            let message = format!(
                "`{word}` is declared for the whole machine; move it to the machine's body"
            );
            self.errors.at(keyword.span(), message);
        }
        if word != "view" {
            if let Some(first) = self.declared.iter().find(|first| **first == keyword) {
                self.errors.duplicate(
                    first.span(),
                    keyword.span(),
                    format!("`{word}`"),
                    "keep one",
                );
            }
            self.declared.push(keyword.clone());
        }
        if word == "events" && !cursor.is_punct(0, ':') {
            self.header.events = Some(self.declared_events(cursor, keyword.span(), attributes)?);
            return Ok(());
        }
        let Attributes { docs, .. } = attributes::sort(attributes, Place::Declaration, self.errors);
        let reported = self.errors.count();
        match word.as_str() {
            "new" => self.header.new = Some(self.arguments(cursor)?),
            "update" => self.header.update = self.arguments(cursor)?,
            "view" => {
                let name = cursor.new_name("the view, as in `view draw(canvas: &mut Canvas);`")?;
                let parameters = self.arguments(cursor)?;
                self.header.views.push(View {
                    attributes: docs,
                    name,
                    parameters,
                });
            }
            "events" => {
                self.header.events = Some(Events::Existing(Box::new(self.declared_type(cursor))))
            }
            "error" => self.header.error = Some(self.declared_type(cursor)),
            "stack" => self.header.stack = Some(self.capacity(cursor, &word)),
            _ => self.header.queue = Some(self.capacity(cursor, &word)),
        }
        if self.errors.count() == reported {
            self.end(cursor);
        }
        Ok(())
    }

    fn arguments(&mut self, cursor: &mut Cursor) -> Result<Vec<Parameter>> {
        let list = cursor.eat_group(Delimiter::Parenthesis);
        let list = list.ok_or_else(|| cursor.missing("expected `(name: Type, ..)` after this"))?;
        Ok(arguments(&list, self.errors))
    }

    fn declared_type(&mut self, cursor: &mut Cursor) -> Type {
        let colon = cursor.eat_punct(':').then_some(());
        let colon = colon.ok_or_else(|| cursor.missing("expected `: Type;` after this"));
        let tokens = rest_of_item(cursor);
        colon
            .and_then(|()| cursor.parse(written_type, tokens))
            .unwrap_or_else(|error| broken_type(error, self.errors))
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
        let expected = "expected `events { Name, Name(Payload) }` or `events: Type;`";
        let body = cursor
            .eat_group(Delimiter::Brace)
            .ok_or_else(|| cursor.missing(expected))?;
        let mut list = Cursor::inside(&body);
        let mut variants: Vec<Variant> = Vec::new();
        while !list.is_empty() {
            let tokens = list.until(|list| list.is_punct(0, ','));
            match self.errors.ok(list.parse(event, tokens.clone())) {
                Some(variant) => variants.push(variant),
                None => self.skip(tokens),
            }
            list.eat_punct(',');
        }
        let mut names = std::collections::HashMap::new();
        variants.retain_mut(|variant| {
            variant.attrs =
                attributes::without_cfg(std::mem::take(&mut variant.attrs), self.errors);
            let name = &variant.ident;
            let first = names.insert(name.unraw().to_string(), name.span());
            if let Some(first) = first {
                self.errors
                    .duplicate(first, name.span(), format!("event `{name}`"), "rename one");
            }
            first.is_none()
        });
        let attributes = attributes::without_cfg(attributes, self.errors);
        Ok(Events::Declared {
            keyword,
            attributes,
            lifetimes,
            variants,
        })
    }
}
