//! `machine name: Type(context) { .. }`, in a state.

use proc_macro2::{Delimiter, Ident};
use syn::ext::IdentExt;
use syn::{Attribute, Error, Pat, Result};

use super::attributes::{self, Place};
use super::boundary::ends_rust;
use super::cursor::Cursor;
use super::extents::Kind;
use super::parameters::written_type;
use super::rule::ends_trigger;
use super::{Parser, expression};
use crate::machine::syntax::{Braces, EventArm, InnerCall, InnerEvents, InnerMachine, Rust};

const FORM: &str = "`machine name: Type(context);`";

impl Parser<'_> {
    pub(super) fn inner_machine(
        &mut self,
        cursor: &mut Cursor,
        attributes: Vec<Attribute>,
        keyword: Ident,
    ) -> Result<InnerMachine> {
        let attributes = attributes::sort(attributes, Place::Rule, self.errors);
        let name = cursor.new_name(&format!("the inner machine, as in {FORM}"))?;
        if !cursor.eat_punct(':') {
            let message = format!(
                "a machine is defined in a `state_machine!` of its own; hold it here with {FORM}"
            );
            return Err(Error::new(name.span(), message));
        }
        let start = cursor.position();
        let ty = cursor.part(Kind::Type, |cursor| {
            cursor.until_outside_angles(|cursor| {
                cursor.is_group(0, Delimiter::Parenthesis)
                    || cursor.is_group(0, Delimiter::Brace)
                    || ends_rust(cursor, start)
            })
        });
        let mut inner = InnerMachine {
            attributes,
            keyword,
            name,
            ty: cursor.parse(written_type, ty)?,
            context: self.arguments(cursor).transpose()?.unwrap_or_default(),
            new: None,
            update: None,
            events: None,
            views: Vec::new(),
        };
        let body = cursor.group(Delimiter::Brace, Kind::Items, |body| {
            while !body.is_empty() {
                if body.eat_punct(';') {
                    continue;
                }
                let start = body.position();
                let read = body.part(Kind::Declaration, |body| {
                    self.inner_declaration(body, &mut inner)
                });
                if let Err(error) = read {
                    self.recover(body, start, error);
                }
            }
        });
        if body.is_none() {
            self.end(cursor);
        }
        Ok(inner)
    }

    fn inner_declaration(&mut self, cursor: &mut Cursor, inner: &mut InnerMachine) -> Result<()> {
        let written = self.attributes(cursor);
        attributes::sort(written.attributes, Place::Declaration, self.errors);
        let expected = cursor.error(
            "expected `new(..);`, `update(..);`, `events;`, `events { .. }` or `view name(..);`; \
             rules and blocks go in the state, outside these braces",
        );
        let keyword = cursor.eat_ident().ok_or_else(|| expected.clone())?;
        let is_on = written.off.is_none();
        let (name, first) = match keyword.to_string().as_str() {
            "events" => {
                let arms = cursor.group(Delimiter::Brace, Kind::Events, |list| self.arms(list));
                if cursor.is_punct(0, ':') {
                    let message = "the inner machine declares its own events; write `events;` to offer it this machine's";
                    return Err(cursor.error(message));
                } else if arms.is_none() {
                    self.end(cursor);
                }
                let events = InnerEvents {
                    keyword: keyword.clone(),
                    arms,
                };
                let first = is_on.then(|| inner.events.replace(events)).flatten();
                (keyword, first.map(|first| first.keyword))
            }
            word @ ("new" | "update") => {
                let call = self.inner_call(cursor, keyword.clone())?;
                let slot = if word == "new" {
                    &mut inner.new
                } else {
                    &mut inner.update
                };
                let first = is_on.then(|| slot.replace(call)).flatten();
                (keyword, first.map(|first| first.name))
            }
            "view" => {
                let name = cursor.new_name("the view, as in `view draw(canvas);`")?;
                let call = self.inner_call(cursor, name.clone())?;
                let mut earlier = inner.views.iter().map(|view| &view.name);
                let first = earlier
                    .find(|first| is_on && first.unraw() == name.unraw())
                    .cloned();
                inner
                    .views
                    .extend((is_on && first.is_none()).then_some(call));
                (name, first)
            }
            _ => {
                self.other_words.push((keyword, Braces::InnerMachine));
                return Err(expected);
            }
        };
        if let Some(first) = first {
            self.errors
                .duplicate(first.span(), name.span(), format!("`{name}`"), "keep one");
        }
        Ok(())
    }

    fn inner_call(&mut self, cursor: &mut Cursor, name: Ident) -> Result<InnerCall> {
        let arguments = self.arguments(cursor);
        let arguments =
            arguments.ok_or_else(|| cursor.missing("expected `(arguments)` after this"))??;
        self.end(cursor);
        Ok(InnerCall { name, arguments })
    }

    fn arms(&mut self, list: &mut Cursor) -> Vec<EventArm> {
        let mut arms = Vec::new();
        while !list.is_empty() {
            match list.part(Kind::Arm, |list| self.arm(list)) {
                Ok(arm) => arms.extend(arm),
                Err(error) => {
                    self.errors.push(error);
                    list.until(|list| list.is_punct(0, ','));
                }
            }
            list.eat_punct(',');
        }
        arms
    }

    /// `None` if a `cfg` leaves it out.
    fn arm(&mut self, cursor: &mut Cursor) -> Result<Option<EventArm>> {
        let written = self.attributes(cursor);
        attributes::sort(written.attributes, Place::Declaration, self.errors);
        let expected = "expected `Pattern => InnerEvent,`";
        let pattern = cursor.part(Kind::Pattern, |cursor| {
            cursor.until(|cursor| ends_trigger(cursor) || cursor.is_punct(0, ','))
        });
        if pattern.is_empty() {
            return Err(cursor.error(expected));
        }
        let pattern = cursor.parse(Pat::parse_multi_with_leading_vert, pattern)?;
        let guard = cursor
            .eat_word("if")
            .then(|| expression::guard(cursor, self.errors))
            .transpose()?;
        // A pattern that is being typed stays, so that an editor can complete it.
        if cursor.is_empty() {
            self.errors.push(cursor.missing(expected));
            let (tokens, span) = (self.errors.echo(), syn::spanned::Spanned::span(&pattern));
            let event = Rust { tokens, span };
            return Ok(Some(EventArm {
                pattern,
                guard,
                event,
            }));
        }
        if !cursor.eat_arrow() {
            return Err(cursor.missing(expected));
        }
        // As in a `match`, a block needs no comma after it.
        let is_block = cursor.is_group(0, Delimiter::Brace)
            && !cursor.is_punct(1, '.')
            && !cursor.is_punct(1, '?');
        let event = if is_block {
            cursor
                .part(Kind::Expression, Cursor::advance)
                .map(|block| Rust {
                    span: block.span(),
                    tokens: block.into(),
                })
        } else {
            expression::listed(cursor)
        };
        let event = event.ok_or_else(|| cursor.missing(expected))?;
        Ok(written.off.is_none().then_some(EventArm {
            pattern,
            guard,
            event,
        }))
    }
}
