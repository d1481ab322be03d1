//! `break`, `continue`, `return`, `?` and `goto!`, as breaks to the labels of the generated code.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Lifetime;

use super::{Place, Scan};
use crate::sequence::build::{Form, Target};
use crate::sequence::graph::Jump;
use crate::sequence::{hidden, label};

impl Scan<'_, '_> {
    /// Reports an error, and gives an expression that causes no other.
    pub(super) fn refuse(&mut self, tokens: impl ToTokens, message: &str) -> TokenStream {
        self.builder.errors.over(tokens, message);
        self.builder.placeholder()
    }

    fn jump(&mut self, jump: Jump, span: Span) -> TokenStream {
        self.code.jumps.insert(jump);
        let label = jump.label();
        quote_spanned!(Span::mixed_site().located_at(span)=> break #label)
    }

    /// Why no jump may leave this code, if none may.
    fn confinement(&self, keyword: &str) -> Option<String> {
        match self.place {
            Place::Body | Place::Until => None,
            Place::Step | Place::Over => Some(format!(
                "`{keyword}` cannot leave the body of `step!` or `over!`; set a local and test it \
                 after the wait"
            )),
            Place::Finally => Some(format!(
                "`{keyword}` cannot leave a `finally!`; put the rest of the clean-up in an `if`"
            )),
            Place::RunArguments => Some(format!(
                "`{keyword}` cannot stand in this argument of `run!`; move it before the `run!`"
            )),
        }
    }

    pub(super) fn loop_jump(
        &mut self,
        keyword: Ident,
        name: Option<&Lifetime>,
        has_value: bool,
    ) -> Option<TokenStream> {
        if self.in_closure || Target::find(&self.targets, name).is_some() {
            return None;
        }
        if let Some(message) = self.confinement(&keyword.to_string()) {
            return Some(self.refuse(&keyword, &message));
        }
        let point = Target::find(&self.builder.targets, name).and_then(|target| {
            if keyword == "break" {
                Some(target.after)
            } else {
                target.head
            }
        });
        Some(match point {
            None => self.refuse(
                &keyword,
                &format!(
                    "this `{keyword}` has no loop in the sequence; `return` ends the sequence"
                ),
            ),
            Some(_) if has_value => self.refuse(
                &keyword,
                "a loop or block that waits has no value; assign to a local before `break`",
            ),
            Some(point) => self.jump(Jump::To(point), keyword.span()),
        })
    }

    pub(super) fn leave(&mut self, exit: &syn::ExprReturn) -> TokenStream {
        match (&exit.expr, self.confinement("return")) {
            (Some(value), _) if self.place == Place::Step => {
                let body = label("body");
                quote!(break #body (#value))
            }
            (_, Some(message)) => self.refuse(exit.return_token, &message),
            (Some(_), None) => self.refuse(
                exit.return_token,
                "a sequence has no value; store the result in the context and write `return;`",
            ),
            (None, None) => self.jump(Jump::Return, exit.return_token.span),
        }
    }

    pub(super) fn attempt(&mut self, attempt: &syn::ExprTry) -> TokenStream {
        let question = attempt.question_token;
        let (ty, first_error) = match self.builder.form {
            Form::Closure { .. } => {
                return self.refuse(
                    question,
                    "a sequence has nowhere to return an error; handle it here, as in \
                     `let Ok(value) = .. else { return };`",
                );
            }
            Form::Stored(host) => match &host.error {
                Some(error) => error,
                None => {
                    let message = "`?` needs an error type; declare `error: E;` in the machine";
                    return self.refuse(question, message);
                }
            },
        };
        let leave = match self.place {
            Place::Finally => {
                let body = label("body");
                quote!(break #body)
            }
            Place::RunArguments => {
                let message = self.confinement("?").unwrap_or_default();
                return self.refuse(question, &message);
            }
            _ => self.jump(Jump::Abort, question.span),
        };
        let (operand, value) = (&attempt.expr, hidden("value"));
        let support = &self.builder.support;
        quote_spanned! {Span::mixed_site().located_at(question.span)=>
            (match (#operand) {
                ::core::result::Result::Ok(#value) => #value,
                ::core::result::Result::Err(#value) => {
                    #support::keep_first::<#ty>(&mut *#first_error, ::core::convert::From::from(#value));
                    #leave
                }
            })
        }
    }

    pub(super) fn abort(&mut self, span: Span) -> TokenStream {
        let message = match self.place {
            _ if self.in_closure => "`goto!` cannot stand in a closure; move it out",
            Place::Finally => "`finally!` cannot hold a `goto!`; move it out of the clean-up",
            Place::RunArguments => "`goto!` cannot stand in an argument of `run!`; move it out",
            _ => return self.jump(Jump::Abort, span),
        };
        self.builder.errors.at(span, message);
        self.builder.placeholder()
    }
}
