//! Which attributes may stand where, and what they say.

use proc_macro2::Delimiter;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Lit, LitStr, Meta, Result, Token};

use super::cursor::Cursor;
use crate::errors::Errors;
use crate::machine::syntax::Attributes;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    State,
    History,
    /// A rule or a block.
    Rule,
    Declaration,
}

pub(super) fn read(cursor: &mut Cursor, errors: &mut Errors) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    while cursor.is_punct(0, '#') && cursor.is_group(1, Delimiter::Bracket) {
        let start = cursor.position();
        cursor.advance();
        cursor.advance();
        let parsed = cursor.parse(Attribute::parse_outer, cursor.since(start));
        attributes.extend(errors.ok(parsed).unwrap_or_default());
    }
    attributes
}

pub(super) fn is_lint(attribute: &Attribute) -> bool {
    ["allow", "warn", "deny", "forbid"]
        .iter()
        .any(|level| attribute.path().is_ident(level))
}

pub(super) fn sort(attributes: Vec<Attribute>, place: Place, errors: &mut Errors) -> Attributes {
    let mut sorted = Attributes::default();
    for attribute in without_cfg(attributes, errors) {
        let name = attribute
            .path()
            .get_ident()
            .map(ToString::to_string)
            .unwrap_or_default();
        match (name.as_str(), place) {
            ("doc", _) => sorted.docs.push(attribute),
            _ if is_lint(&attribute) => sorted.lints.push(attribute),
            ("label", Place::State | Place::History | Place::Rule) => {
                sorted.label = errors.ok(label(&attribute));
            }
            ("overlay", Place::State) if matches!(attribute.meta, Meta::Path(_)) => {
                sorted.overlay = Some(attribute.path().span());
            }
            ("serde", Place::State | Place::History) => {
                sorted
                    .aliases
                    .extend(errors.ok(aliases(&attribute)).unwrap_or_default());
            }
            _ => {
                let allowed = match place {
                    Place::State => {
                        "`#[label = \"..\"]`, `#[overlay]`, `#[serde(alias = \"..\")]`, "
                    }
                    Place::History => "`#[label = \"..\"]`, `#[serde(alias = \"..\")]`, ",
                    Place::Rule => "`#[label = \"..\"]`, ",
                    Place::Declaration => "",
                };
                let message = format!(
                    "this attribute has no meaning here; use {allowed}`#[allow(..)]` or a doc comment"
                );
                errors.over(&attribute, message);
            }
        }
    }
    sorted
}

/// Those of a `let` or a parameter go to its field.
pub(super) fn of_datum(attributes: Vec<Attribute>, errors: &mut Errors) -> Vec<Attribute> {
    without_cfg(attributes, errors)
}

/// The macro cannot know whether a `cfg` holds, and numbers states and events before rustc does.
pub(super) fn without_cfg(mut attributes: Vec<Attribute>, errors: &mut Errors) -> Vec<Attribute> {
    for cfg in attributes.extract_if(.., |attribute| attribute.path().is_ident("cfg")) {
        let message = "`#[cfg]` cannot leave out a part of a machine; put it on the whole \
                       `state_machine!` or on a statement, or guard a rule with `if cfg!(..)`";
        errors.over(cfg, message);
    }
    attributes
}

fn label(attribute: &Attribute) -> Result<LitStr> {
    string_value(&attribute.meta)
        .ok_or_else(|| Error::new_spanned(attribute, "expected `#[label = \"text\"]`"))
}

fn aliases(attribute: &Attribute) -> Result<Vec<LitStr>> {
    let expected = || {
        Error::new_spanned(
            attribute,
            "a state takes only `#[serde(alias = \"OldName\")]`",
        )
    };
    list(attribute)
        .map_err(|_| expected())?
        .iter()
        .map(|meta| {
            string_value(meta)
                .filter(|_| meta.path().is_ident("alias"))
                .ok_or_else(expected)
        })
        .collect()
}

pub(super) fn list(attribute: &Attribute) -> Result<Punctuated<Meta, Token![,]>> {
    attribute.parse_args_with(Punctuated::parse_terminated)
}

fn string_value(meta: &Meta) -> Option<LitStr> {
    let mut value = &meta.require_name_value().ok()?.value;
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    match value {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.clone()),
        _ => None,
    }
}
