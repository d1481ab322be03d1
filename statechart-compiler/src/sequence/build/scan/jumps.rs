//! `break`, `continue`, `return`, `?` and `goto!`, as breaks to the labels of the generated code.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Lifetime};

use super::{CodeKind, Scan};
use crate::jumps::{GOTO_IN_CLOSURE, GOTO_IN_FINALLY, QUESTION_MARK_WITHOUT_ERROR_TYPE};
use crate::sequence::build::{BreakTarget, Kind};
use crate::sequence::graph::{Jump, MacroBreak};
use crate::sequence::{hidden, label, located};

impl Scan<'_, '_> {
    /// Reports an error, and gives an expression that causes no other.
    pub(super) fn refuse(&mut self, tokens: impl ToTokens, message: &str) -> TokenStream {
        self.builder.errors.over(tokens, message);
        self.builder.errors.echo()
    }

    fn note_jump(&mut self, jump: Jump) {
        let moves = &self.code.moves;
        let moved_before = self.code.jumps.get_or_insert(jump, || moves.clone());
        moved_before.retain(|id| moves.contains(id));
    }

    fn jump(&mut self, jump: Jump, span: Span) -> TokenStream {
        self.note_jump(jump);
        let label = jump.label();
        quote_spanned!(Span::mixed_site().located_at(span)=> break #label)
    }

    /// Why no jump may leave this code, if none may.
    fn why_no_jump(&self, keyword: &str) -> Option<String> {
        match self.kind {
            CodeKind::Body | CodeKind::Until => None,
            CodeKind::Step | CodeKind::Over => Some(format!(
                "`{keyword}` cannot leave the body of `step!` or `over!`; set a local and test it \
                 after the wait"
            )),
            CodeKind::Finally => Some(format!(
                "`{keyword}` cannot leave a `finally!`; put the rest of the clean-up in an `if`"
            )),
            CodeKind::RunArguments => Some(format!(
                "`{keyword}` cannot stand in this argument of `run!`; move it before the `run!`"
            )),
        }
    }

    pub(super) fn loop_jump(
        &mut self,
        keyword: Ident,
        name: Option<&Lifetime>,
        value: Option<&Expr>,
    ) -> Option<TokenStream> {
        if self.in_closure || BreakTarget::find(&self.break_targets, name).is_some() {
            return None;
        }
        if self.in_macro
            && name.is_none()
            && let Some(replacement) = self.jump_in_macro(&keyword, value)
        {
            return replacement;
        }
        if let Some(message) = self.why_no_jump(&keyword.to_string()) {
            return Some(self.refuse(&keyword, &message));
        }
        let target = BreakTarget::find(&self.builder.break_targets, name);
        if keyword == "break" && target.is_some_and(|it| it.gives_result) {
            return Some(self.give_result(value, keyword.span()));
        }
        let point = target.and_then(|target| {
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
            Some(_) if value.is_some() => self.refuse(
                &keyword,
                "a loop or block that waits has no value; assign to a local before `break`",
            ),
            Some(point) => self.jump(Jump::To(point), keyword.span()),
        })
    }

    /// A `break` or `continue` without a label in a macro's arguments belongs to the macro's loop if
    /// it has one, and only rustc knows that. Gives `None` to treat it as any other.
    fn jump_in_macro(
        &mut self,
        keyword: &Ident,
        value: Option<&Expr>,
    ) -> Option<Option<TokenStream>> {
        let target = BreakTarget::find(&self.builder.break_targets, None);
        let Some(target) = target.filter(|_| self.why_no_jump("").is_none()) else {
            return Some(None);
        };
        if keyword == "break" {
            if value.is_some() || target.gives_result {
                // No loop that waits takes a value, unless as the result.
                return (!target.gives_result).then_some(None);
            }
            let after = Jump::To(target.after);
            self.note_jump(after);
            self.code.macro_break = Some(MacroBreak::Takes(after));
            return Some(None);
        }
        // A real `continue` would let rustc think that moved values are used again. If the macro has
        // a loop, this `break` leads to a second assignment after the statement, which rustc refuses.
        let head = target.head.filter(|_| self.is_statement)?;
        let again = self.jump(Jump::To(head), keyword.span());
        // rustc's message shows the name only if it has the user's span.
        let remedy = "a_continue_for_the_loop_of_a_macro_must_move_to_a_function";
        let check = self
            .continue_check
            .get_or_insert(Ident::new(remedy, keyword.span()));
        self.code.macro_break.get_or_insert(MacroBreak::Unreached);
        let never = located(quote!(#check = (); break), keyword.span());
        Some(Some(quote!({ if false { #never } #again })))
    }

    pub(super) fn return_jump(&mut self, exit: &syn::ExprReturn) -> TokenStream {
        match (&exit.expr, self.why_no_jump("return")) {
            (Some(value), _) if self.kind == CodeKind::Step => {
                let body = label("body");
                quote!(break #body (#value))
            }
            (_, Some(message)) => self.refuse(exit.return_token, &message),
            (value, None) if self.builder.form.result.is_some() => {
                self.give_result(value.as_deref(), exit.return_token.span)
            }
            (Some(_), None) => self.refuse(
                exit.return_token,
                match self.builder.form.kind {
                    Kind::Run => {
                        "a `run` has no value; store the result in data and write `return;`"
                    }
                    _ => "this sequence has no result; declare `-> Type` before its body",
                },
            ),
            (None, None) => self.jump(Jump::Return, exit.return_token.span),
        }
    }

    /// Ends the sequence with `value`, or `()`, as its result.
    fn give_result(&mut self, value: Option<impl ToTokens>, span: Span) -> TokenStream {
        let result = hidden("result");
        let value = value.map_or(quote_spanned!(span=> ()), |it| quote!(#it));
        let leave = self.jump(Jump::Return, span);
        let some = Span::mixed_site().located_at(span);
        quote_spanned!(some=> ({ #result = ::core::option::Option::Some(#value); #leave }))
    }

    pub(super) fn question_mark(&mut self, attempt: &syn::ExprTry) -> TokenStream {
        let question = attempt.question_token;
        let span = Span::mixed_site().located_at(question.span);
        let form = self.builder.form;
        let support = self.builder.support.clone();
        let value = hidden("value");
        let mut operand = attempt.expr.to_token_stream();
        let is_confined = self.kind == CodeKind::RunArguments
            || self.kind == CodeKind::Finally && form.result.is_some();
        let failure = if let Some(message) = self.why_no_jump("?").filter(|_| is_confined) {
            return self.refuse(question, &message);
        } else if let Some(result) = form.result {
            operand =
                quote_spanned!(span=> #support::QuestionMark::<#result>::value_or_result(#operand));
            self.give_result(Some(&value), question.span)
        } else if let Some((ty, first_error)) = &form.host.error {
            let body = label("body");
            let leave = match self.kind {
                CodeKind::Finally => {
                    self.may_stop_short = true;
                    quote!(break #body)
                }
                _ => self.jump(Jump::Abort, question.span),
            };
            quote_spanned! {span=>
                #support::keep_first::<#ty>(&mut *#first_error, ::core::convert::From::from(#value));
                #leave
            }
        } else {
            let message = match form.kind {
                Kind::Run => QUESTION_MARK_WITHOUT_ERROR_TYPE,
                _ => {
                    "`?` needs a result to leave with; declare `-> Result<T, E>` or `-> Option<T>` \
                     before the body"
                }
            };
            return self.refuse(question, message);
        };
        quote_spanned! {span=>
            (match (#operand) {
                ::core::result::Result::Ok(#value) => #value,
                ::core::result::Result::Err(#value) => { #failure }
            })
        }
    }

    pub(super) fn abort(&mut self, span: Span) -> TokenStream {
        let message = match self.kind {
            _ if self.in_closure => GOTO_IN_CLOSURE,
            CodeKind::Finally => GOTO_IN_FINALLY,
            CodeKind::RunArguments => "`goto!` cannot stand in an argument of `run!`; move it out",
            _ => return self.jump(Jump::Abort, span),
        };
        self.builder.errors.at(span, message);
        self.builder.errors.echo()
    }
}
