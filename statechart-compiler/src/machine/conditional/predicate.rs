//! What stands in a `cfg(..)`.

use crate::sorted::SortedMap;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, Token, parenthesized, token};

const EXPECTED: &str =
    "expected a condition: `name`, `name = \"value\"`, `not(..)`, `all(..)` or `any(..)`";

pub(super) enum Predicate {
    Constant(bool),
    Option(CfgOption),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
}

/// A question that only rustc can answer, such as `unix` or `feature = "debug"`.
#[derive(Clone)]
pub(super) struct CfgOption {
    pub tokens: TokenStream,
    /// The option's text, however it is spaced, quoted or passed through macros.
    pub text: String,
}

impl Predicate {
    /// The whole of `input`, which may end in a comma.
    pub fn parse_alone(input: ParseStream) -> Result<Self> {
        let predicate = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        if !input.is_empty() {
            return Err(input.error("expected one condition; join several with `all(..)`"));
        }
        Ok(predicate)
    }

    pub fn for_each_option(&self, visit: &mut dyn FnMut(&CfgOption)) {
        match self {
            Self::Constant(_) => {}
            Self::Option(option) => visit(option),
            Self::Not(inner) => inner.for_each_option(visit),
            Self::All(list) | Self::Any(list) => {
                list.iter().for_each(|inner| inner.for_each_option(visit));
            }
        }
    }

    /// `None` if it depends on an option without an answer.
    pub fn value(&self, answers: &SortedMap<String, bool>) -> Option<bool> {
        let decided_by = |list: &[Self], decisive: bool| {
            let values: Vec<_> = list.iter().map(|inner| inner.value(answers)).collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!values.contains(&None)).then_some(!decisive)
            }
        };
        match self {
            Self::Constant(value) => Some(*value),
            Self::Option(option) => answers.get(&option.text).copied(),
            Self::Not(inner) => inner.value(answers).map(|value| !value),
            Self::All(list) => decided_by(list, false),
            Self::Any(list) => decided_by(list, true),
        }
    }
}

impl Parse for Predicate {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = Ident::parse_any(input).map_err(|error| Error::new(error.span(), EXPECTED))?;
        let word = name.to_string();
        if input.parse::<Option<Token![=]>>()?.is_some() {
            let value: LitStr = input.parse()?;
            return Ok(Self::Option(CfgOption {
                text: format!("{} = {:?}", name.unraw(), value.value()),
                tokens: quote!(#name = #value),
            }));
        }
        if !input.peek(token::Paren) {
            return Ok(match word.parse() {
                Ok(value) => Self::Constant(value),
                Err(_) => Self::Option(CfgOption {
                    text: name.unraw().to_string(),
                    tokens: quote!(#name),
                }),
            });
        }
        let inside;
        parenthesized!(inside in input);
        let list = || inside.parse_terminated(Self::parse, Token![,]);
        Ok(match word.as_str() {
            "not" => Self::Not(Box::new(Self::parse_alone(&inside)?)),
            "all" => Self::All(list()?.into_iter().collect()),
            "any" => Self::Any(list()?.into_iter().collect()),
            // Nightly Rust has these.
            "version" | "target" => {
                let arguments: TokenStream = inside.parse()?;
                Self::Option(CfgOption {
                    text: format!("{name}({arguments})"),
                    tokens: quote!(#name(#arguments)),
                })
            }
            _ => return Err(Error::new(name.span(), EXPECTED)),
        })
    }
}
