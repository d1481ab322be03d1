//! States, histories, data and blocks.

use proc_macro2::{Delimiter, Ident};
use syn::{Attribute, Error, Pat, Result, Visibility};

use super::attributes::{self, Place};
use super::boundary::{ends_rust, is_keyword, rest_of_item, surely_begins_item};
use super::cursor::Cursor;
use super::extents::Kind;
use super::parameters::{broken_type, written_type};
use super::{HOOKS, Parser, keywords, statements, target};
use crate::machine::syntax::{Block, History, Item, Parameter, Rust, State, StateKind};
use crate::machine::{limits, suggest};

impl Parser<'_> {
    pub(super) fn state(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        kind: StateKind,
        depth: usize,
    ) -> Result<Item> {
        let attributes = attributes::sort(attributes, Place::State, self.errors);
        let name = declared_name(cursor, "a state")?;
        if depth == limits::DEPTH {
            let message = format!(
                "states nest at most {} deep; flatten this part",
                limits::DEPTH
            );
            return Err(Error::new(name.span(), message));
        }
        let parameters = self.parameters(cursor).unwrap_or_default();
        let is_numbered = cursor.is_lone_equals(0);
        if is_numbered {
            let message = "a state has no number of its own; remove this, and give states their \
                           numbers in a function that matches on the enum of states";
            let start = cursor.position();
            let number = cursor
                .until(|cursor| cursor.is_group(0, Delimiter::Brace) || ends_rust(cursor, start));
            self.errors.over(number, message);
        }
        let items = cursor.group(Delimiter::Brace, Kind::Items, |body| {
            self.items(body, depth + 1)
        });
        if items.is_none() && !is_numbered {
            self.end(cursor);
        }
        let items = items.unwrap_or_default();
        Ok(Item::State(State {
            attributes,
            kind,
            name,
            parameters,
            items,
        }))
    }

    pub(super) fn history(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        deep: bool,
    ) -> Result<Item> {
        let attributes = attributes::sort(attributes, Place::History, self.errors);
        if deep && !cursor.eat_word("history") {
            return Err(cursor.missing("expected `deep history Name;`"));
        }
        let name = declared_name(cursor, "a history")?;
        let default = cursor
            .eat_arrow()
            .then(|| cursor.part(Kind::Target, |cursor| self.destination(cursor)));
        let default = default.and_then(|default| self.errors.ok(default));
        self.end(cursor);
        Ok(Item::History(History {
            attributes,
            name,
            deep,
            default,
        }))
    }

    pub(super) fn datum(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        visibility: Visibility,
    ) -> Result<Item> {
        if cursor.eat_word("mut") {
            self.errors
                .push(cursor.missing("a state's data is always mutable; remove `mut`"));
        }
        let name = cursor.new_name("the data")?;
        let parsed = typed_value(cursor, &name);
        let is_whole = parsed.is_ok();
        // The name is declared all the same, so that its uses are no further errors.
        let (ty, value) = parsed.unwrap_or_else(|error| {
            let value = Rust {
                tokens: error.to_compile_error(),
                span: name.span(),
            };
            (broken_type(error, self.errors), value)
        });
        if is_whole {
            self.end(cursor);
        }
        Ok(Item::Let {
            datum: Box::new(Parameter {
                attributes,
                visibility,
                name,
                ty,
            }),
            value,
        })
    }

    pub(super) fn block(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        name: Ident,
    ) -> Result<Block> {
        let word = name.to_string();
        let bindings = if HOOKS.contains(&word.as_str()) {
            hook_bindings(cursor, &name)?
        } else {
            Vec::new()
        };
        let Some(body) = statements(cursor) else {
            let message = if is_keyword(&word) || word == "async" {
                format!("expected a block: `{word} {{ .. }}`")
            } else {
                let otherwise = "Rust statements go in a block such as `enter { .. }`";
                let remedy = suggest::remedy(&word, keywords(), otherwise);
                format!("`{word}` does not begin a state, a rule or a block; {remedy}")
            };
            return Err(Error::new(name.span(), message));
        };
        let attributes = attributes::sort(attributes, Place::Rule, self.errors);
        Ok(Block {
            attributes,
            name,
            bindings,
            body,
        })
    }
}

/// `: Type = value`, after the name of a `let`.
fn typed_value(cursor: &mut Cursor, name: &Ident) -> Result<(syn::Type, Rust)> {
    let has_type = cursor.eat_punct(':');
    let start = cursor.position();
    let ty = cursor.part(Kind::Type, |cursor| {
        cursor.until_outside_angles(|cursor| cursor.is_punct(0, '=') || ends_rust(cursor, start))
    });
    let ty = cursor.parse(written_type, ty);
    let span = cursor.span();
    let has_equals = cursor.eat_punct('=');
    let tokens = cursor.part(Kind::Expression, |cursor| {
        has_equals.then(|| rest_of_item(cursor))
    });
    if !has_type {
        let message =
            format!("data is stored, so its type must be written: `let {name}: Type = ..;`");
        return Err(Error::new(name.span(), message));
    }
    let ty = ty?;
    let message = "a `let` needs its first value: `let name: Type = value;`";
    match tokens {
        None => Err(Error::new(name.span(), message)),
        Some(tokens) if tokens.is_empty() => Err(Error::new(span, message)),
        Some(tokens) => Ok((ty, Rust { tokens, span })),
    }
}

/// The patterns after `on_transition` or `on_fault`.
fn hook_bindings(cursor: &mut Cursor, hook: &Ident) -> Result<Vec<Pat>> {
    let (count, form) = if hook == "on_fault" {
        (1, "(fault)")
    } else {
        (2, "(from, to)")
    };
    let bindings = cursor.group(Delimiter::Parenthesis, Kind::List, |list| {
        let mut bindings = Vec::new();
        while !list.is_empty() {
            let pattern = list.part(Kind::Pattern, |list| {
                list.until(|list| list.is_punct(0, ','))
            });
            bindings.push(list.parse(Pat::parse_single, pattern).ok()?);
            list.eat_punct(',');
        }
        Some(bindings)
    });
    let bindings = bindings
        .flatten()
        .filter(|bindings| bindings.len() == count);
    bindings.ok_or_else(|| Error::new(hook.span(), format!("expected `{hook}{form} {{ .. }}`")))
}

/// The name of a state or history, which a target must be able to say.
fn declared_name(cursor: &mut Cursor, of: &str) -> Result<Ident> {
    if surely_begins_item(cursor) && cursor.word(1).is_some_and(|next| !is_keyword(&next)) {
        return Err(cursor.missing(format!("expected the name of {of} after this")));
    }
    let name = cursor.new_name(of)?;
    if target::WORDS
        .iter()
        .chain(&["ALL"])
        .any(|word| name == word)
    {
        return Err(Error::new(
            name.span(),
            format!("`{name}` is reserved; choose another name"),
        ));
    }
    Ok(name)
}
