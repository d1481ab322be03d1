//! What machines and sequences share for saves: the names that `#[serde(..)]` gives, and the hash of code.

#[cfg(feature = "serde")]
mod format;
#[cfg(feature = "serde")]
mod types;

use syn::punctuated::Punctuated;
use syn::{Error, Expr, Lit, LitStr, Meta, Result, Token};

#[cfg(feature = "serde")]
pub(crate) use self::{format::*, types::*};
use crate::errors::Errors;
use crate::sorted::SortedMap;

pub(crate) fn string_value(meta: &Meta) -> Option<LitStr> {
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

/// What stands between the parentheses of an attribute.
pub(crate) fn arguments(meta: &Meta) -> Result<Punctuated<Meta, Token![,]>> {
    meta.require_list()?
        .parse_args_with(Punctuated::parse_terminated)
}

/// Reads `serde(alias = "..")`, and for a timer or a wait also `rename`.
pub(crate) fn saved_names(
    attribute: &Meta,
    takes_rename: bool,
    rename: &mut Option<LitStr>,
    aliases: &mut Vec<LitStr>,
) -> Result<()> {
    let expected = || {
        let message = match takes_rename {
            true => {
                "a timer or a wait takes one `#[serde(rename = \"name\")]`, and `alias = \"old name\"`"
            }
            false => {
                "only `#[serde(alias = \"OldName\")]` can stand here; serde's other attributes go on data and events"
            }
        };
        Error::new_spanned(attribute, message)
    };
    for meta in arguments(attribute).map_err(|_| expected())? {
        let name = string_value(&meta).ok_or_else(expected)?;
        if meta.path().is_ident("alias") {
            aliases.push(name);
        } else if !(takes_rename && rename.is_none() && meta.path().is_ident("rename")) {
            return Err(expected());
        } else if name.value().is_empty()
            || name.value().starts_with('#')
            || name.value().contains('`')
        {
            let message =
                "a name cannot be empty, begin with `#` or hold a backtick; choose another";
            return Err(Error::new(name.span(), message));
        } else {
            *rename = Some(name);
        }
    }
    Ok(())
}

/// Reports a name or an alias that two timers of a state, or two waits of a body, have.
pub(crate) fn check_distinct<'a>(
    names: impl Iterator<Item = &'a LitStr>,
    what: &str,
    errors: &mut Errors,
) {
    let mut taken = SortedMap::new();
    for name in names {
        if let Some(first) = taken.insert(name.value(), name.span()) {
            let remedy = format!("a name in a save must mean one {what}, so change one");
            errors.duplicate(first, name.span(), format!("`{}`", name.value()), &remedy);
        }
    }
}
