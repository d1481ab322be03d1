//! Asking rustc whether each option is set. The macro is invoked again under `#[cfg(option)]` and
//! under `#[cfg(not(option))]`, and rustc expands the one that holds, which asks the next option.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;

use super::Configuration;
use super::predicate::Predicate;
use crate::machine::limits;

/// It is passed on as `@[(option) (option)] [true] { machine }`. Until the last answer, the machine
/// is one token that is not looked into.
pub(crate) struct Inquiry {
    options: Vec<TokenTree>,
    /// To the first of `options`.
    answers: Vec<bool>,
    pub machine: TokenStream,
}

impl Inquiry {
    /// The inquiry that `tokens` continue, or for a user's own invocation one with no options.
    pub fn read(tokens: TokenStream) -> Self {
        let trees: Vec<_> = tokens.clone().into_iter().collect();
        match &trees[..] {
            [
                TokenTree::Punct(mark),
                TokenTree::Group(options),
                TokenTree::Group(answers),
                TokenTree::Group(machine),
            ] if mark.as_char() == '@' && machine.delimiter() == Delimiter::Brace => Self {
                options: options.stream().into_iter().collect(),
                answers: (answers.stream().into_iter())
                    .map(|answer| answer.to_string() == "true")
                    .collect(),
                machine: machine.stream(),
            },
            _ => Self {
                options: Vec::new(),
                answers: Vec::new(),
                machine: tokens,
            },
        }
    }

    /// Adds the options that a parse met without an answer.
    pub fn extend(&mut self, configuration: &Configuration) -> syn::Result<()> {
        for option in &configuration.unanswered {
            let option = &option.tokens;
            if self.options.len() == limits::CFG_OPTIONS {
                let message = format!(
                    "the `cfg`s of a machine test at most {} different options; split it",
                    limits::CFG_OPTIONS
                );
                return Err(syn::Error::new(option.span(), message));
            }
            self.options.extend(quote!((#option)));
        }
        Ok(())
    }

    /// The two invocations that answer the next option, unless all are answered.
    pub fn next_question(&self, runtime: &TokenStream) -> Option<TokenStream> {
        let Self {
            options,
            answers,
            machine,
        } = self;
        let option = options.get(answers.len())?;
        let expand = quote!(#runtime::for_macros::expand_state_machine!);
        Some(quote! {
            #[cfg #option]
            #expand { #runtime @[#(#options)*] [#(#answers)* true] { #machine } }
            #[cfg(not #option)]
            #expand { #runtime @[#(#options)*] [#(#answers)* false] { #machine } }
        })
    }

    pub fn configuration(&self) -> Configuration {
        let text = |option: &TokenTree| match option {
            TokenTree::Group(option) => match syn::parse2(option.stream()) {
                Ok(Predicate::Option(option)) => Some(option.text),
                _ => None,
            },
            _ => None,
        };
        let answered = self.options.iter().zip(&self.answers);
        Configuration {
            answers: answered
                .filter_map(|(option, answer)| Some((text(option)?, *answer)))
                .collect(),
            ..Configuration::default()
        }
    }
}
