//! Which attributes may stand where, and what they say.

use proc_macro2::Delimiter;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, LitStr, Meta, Result, Token};

use super::Parser;
use super::cursor::Cursor;
use super::extents::Kind;
use crate::errors::Errors;
use crate::machine::conditional::Resolved;
use crate::machine::syntax::Attributes;
use crate::saving::{saved_names, string_value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    State,
    History,
    Machine,
    /// An `after` or an `every`.
    Timer,
    /// Another rule, or a block.
    Rule,
    Declaration,
}

impl Parser<'_> {
    /// The attributes that come next, with their conditions resolved.
    pub(super) fn attributes(&mut self, cursor: &mut Cursor) -> Resolved {
        let mut resolved = Resolved::default();
        while cursor.is_punct(0, '#') && cursor.is_group(1, Delimiter::Bracket) {
            let start = cursor.position();
            cursor.advance();
            cursor.advance();
            cursor.note(Kind::Attribute, start);
            let parsed = cursor.parse(Attribute::parse_outer, cursor.since(start));
            for attribute in self.errors.ok(parsed).unwrap_or_default() {
                if self.is_in_block && !self.configuration.decides(&attribute) {
                    let message = "within a `goto!`, a `cfg` can test only options that one on a \
                                   part of the machine tests; put it on the whole statement";
                    self.errors.over(&attribute, message);
                    continue;
                }
                self.configuration
                    .resolve(attribute, &mut resolved, self.errors);
            }
        }
        resolved
    }
}

pub(super) fn is_lint(attribute: &Attribute) -> bool {
    ["allow", "warn", "deny", "forbid"]
        .iter()
        .any(|level| attribute.path().is_ident(level))
}

pub(super) fn sort(attributes: Vec<Attribute>, place: Place, errors: &mut Errors) -> Attributes {
    let mut sorted = Attributes::default();
    for attribute in attributes {
        let name = attribute
            .path()
            .get_ident()
            .map(ToString::to_string)
            .unwrap_or_default();
        match (name.as_str(), place) {
            ("doc", _) => sorted.docs.push(attribute),
            _ if is_for_formatter(&attribute) => {}
            _ if is_lint(&attribute) => sorted.lints.push(attribute),
            ("label", _) if place != Place::Declaration => {
                sorted.label = errors.ok(label(&attribute));
            }
            ("overlay", Place::State) if matches!(attribute.meta, Meta::Path(_)) => {
                sorted.overlay = Some(attribute.path().span());
            }
            ("scope", Place::State) if matches!(attribute.meta, Meta::Path(_)) => {
                sorted.scope = Some(attribute.path().span());
            }
            ("derive", Place::State) => sorted.derives.push(attribute),
            ("serde", Place::State | Place::History | Place::Machine | Place::Timer) => {
                errors.ok(saved_names(
                    &attribute.meta,
                    place == Place::Timer,
                    &mut sorted.rename,
                    &mut sorted.aliases,
                ));
            }
            _ => {
                let allowed = match place {
                    Place::State => {
                        "`#[label = \"..\"]`, `#[overlay]`, `#[scope]`, `#[derive(..)]`, `#[serde(alias = \"..\")]`, "
                    }
                    Place::History => "`#[label = \"..\"]`, `#[serde(alias = \"..\")]`, ",
                    Place::Timer => "`#[label = \"..\"]`, `#[serde(rename = \"..\")]`, ",
                    Place::Machine | Place::Rule => "`#[label = \"..\"]`, ",
                    Place::Declaration => "",
                };
                let message = format!(
                    "this attribute has no meaning here; use {allowed}`#[cfg(..)]`, `#[allow(..)]` or a doc comment"
                );
                errors.over(&attribute, message);
            }
        }
    }
    sorted
}

/// `#[rustfmt::skip]`
fn is_for_formatter(attribute: &Attribute) -> bool {
    let segments = attribute.path().segments.iter();
    segments
        .map(|segment| &segment.ident)
        .eq(["rustfmt", "skip"])
}

fn label(attribute: &Attribute) -> Result<LitStr> {
    string_value(&attribute.meta)
        .ok_or_else(|| Error::new_spanned(attribute, "expected `#[label = \"text\"]`"))
}

pub(super) fn list(attribute: &Attribute) -> Result<Punctuated<Meta, Token![,]>> {
    attribute.parse_args_with(Punctuated::parse_terminated)
}
