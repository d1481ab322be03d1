//! `#[cfg]` and `#[cfg_attr]` on a machine and its parts.
//!
//! rustc resolves neither in a macro's input. So a first parse lists the options that they test,
//! such as `feature = "debug"`, [`Inquiry`] has rustc answer each, and the parse that counts leaves
//! out what is off. No later stage sees a condition.

mod inquiry;
mod predicate;
mod statements;

use proc_macro2::{Ident, TokenStream};

use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use crate::errors::Errors;

use crate::sorted::SortedMap;
pub(super) use inquiry::Inquiry;
use predicate::{CfgOption, Predicate};

#[derive(Default)]
pub(crate) struct Configuration {
    /// By [`CfgOption::text`].
    answers: SortedMap<String, bool>,
    /// The options that were met without an answer, each once.
    unanswered: Vec<CfgOption>,
    /// The condition that left out each part.
    removed: SortedMap<(Part, String), String>,
    /// Whether a `cfg_attr` holds `snapshot`.
    pub may_be_saved: bool,
}

/// A part of a machine that other parts can name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    /// A state or a history.
    State,
    Event,
    View,
    /// A datum, or a parameter of a method.
    Datum,
    /// Named by its keyword.
    Declaration,
}

/// The attributes of a part, with each `cfg` and `cfg_attr` resolved.
#[derive(Default)]
pub(crate) struct Resolved {
    pub attributes: Vec<Attribute>,
    /// The condition that leaves the part out, if one does. One without an answer does.
    pub off: Option<String>,
}

impl Configuration {
    /// Adds `attribute` to `resolved`: itself, what its `cfg_attr` holds, or the verdict of its `cfg`.
    pub fn resolve(&mut self, attribute: Attribute, resolved: &mut Resolved, errors: &mut Errors) {
        if attribute.path().is_ident("cfg") {
            let predicate = errors.ok(attribute.parse_args_with(Predicate::parse_alone));
            if predicate.is_some_and(|predicate| !self.ask(&predicate)) {
                let condition = attribute.meta.require_list().map(|list| &list.tokens);
                resolved.off = condition.ok().map(TokenStream::to_string);
            }
        } else if attribute.path().is_ident("cfg_attr") {
            let Some((predicate, metas)) = errors.ok(attribute.parse_args_with(cfg_attr)) else {
                return;
            };
            // One that does not hold is read all the same, for the options that it tests.
            let mut unused = Resolved::default();
            let holds = self.ask(&predicate);
            self.may_be_saved |= metas.iter().any(|it| it.path().is_ident("snapshot"));
            let resolved = if holds { resolved } else { &mut unused };
            for meta in metas {
                let inner = Attribute { meta, ..attribute };
                self.resolve(inner, resolved, errors);
            }
        } else {
            resolved.attributes.push(attribute);
        }
    }

    /// Whether `predicate` is known to hold. Notes its options that have no answer.
    fn ask(&mut self, predicate: &Predicate) -> bool {
        predicate.for_each_option(&mut |option| {
            let is_noted = self.unanswered.iter().any(|it| it.text == option.text);
            if !is_noted && !self.answers.contains_key(&option.text) {
                self.unanswered.push(option.clone());
            }
        });
        predicate.value(&self.answers) == Some(true)
    }

    /// Whether a condition has asked for `option`, and it is set.
    #[cfg(feature = "diagrams")]
    pub fn depends_on(&self, option: &str) -> bool {
        self.answers.get(option) == Some(&true)
    }

    pub fn note_removed(&mut self, part: Part, name: &Ident, condition: &str) {
        let key = (part, name.unraw().to_string());
        self.removed.insert(key, condition.to_owned());
    }

    pub fn has_removed(&self, part: Part) -> bool {
        self.removed.keys().any(|(removed, _)| *removed == part)
    }

    /// The end of a message about an unknown name, if a `cfg` left out a part of that name.
    pub fn why_removed(&self, part: Part, name: &str) -> Option<String> {
        let condition = self.removed.get(&(part, name.to_owned()))?;
        Some(format!(
            "`#[cfg({condition})]` leaves it out of this build, so put the same here"
        ))
    }
}

fn cfg_attr(
    input: syn::parse::ParseStream,
) -> syn::Result<(Predicate, Punctuated<Meta, Token![,]>)> {
    let predicate: Predicate = input.parse()?;
    input.parse::<Token![,]>()?;
    Ok((predicate, Punctuated::parse_terminated(input)?))
}
