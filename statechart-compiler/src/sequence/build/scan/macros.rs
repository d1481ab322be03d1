//! Macro calls inside plain code.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Macro, Pat, Token};

use super::{CodeKind, Scan};
use crate::sequence::build::names::{Meaning, MentionKind, bare_name, mentions, ungrouped};
use crate::sequence::build::syntax::{is_construct, standard_name};
use crate::sequence::build::{Builder, format_strings};
use crate::sequence::hidden;

#[derive(Clone, Copy, PartialEq)]
enum Arguments {
    ValueAndPattern,
    /// Expressions, of which one may be a format string with named arguments after it.
    Format,
    Unknown,
}

impl Builder<'_> {
    /// Whether nothing is known of what `call` does with its arguments.
    pub(in crate::sequence::build) fn is_foreign(&self, call: &Macro) -> bool {
        let is_own = |name: &Ident| {
            matches!(
                self.names.find(&format!("{name}!"), name.span()),
                Some(Meaning::Macro(..))
            )
        };
        let is_nested = call
            .path
            .segments
            .last()
            .is_some_and(|it| it.ident == "sequence");
        call.path.get_ident().is_some_and(is_own) || standard_name(call).is_none() && !is_nested
    }
}

impl Scan<'_, '_> {
    /// The replacement for a macro of the sequence language. Any other is searched.
    pub(super) fn macro_call(&mut self, call: &mut Macro) -> Option<TokenStream> {
        let last = call.path.segments.last()?.ident.clone();
        let name = last.unraw().to_string();
        let is_ours = call.path.get_ident().is_some() && !self.in_sequence;
        if let Some(result) = self.builder.taken_result.take_if(|_| name == "run") {
            return Some(result);
        }
        if is_ours && is_construct(call) {
            let message = match self.kind {
                CodeKind::Finally => format!(
                    "`finally!` runs at once and cannot hold `{name}!`; move it out of the clean-up"
                ),
                _ if self.in_closure || matches!(self.kind, CodeKind::Step | CodeKind::Over) => {
                    format!(
                        "`{name}!` cannot stand in a closure; write it in the sequence's own body, \
                     in a `for` or `while` if it repeats"
                    )
                }
                _ if name == "run" => "`run!` cannot stand inside an expression; take its result \
                                       first: `let result = run!(..);`"
                    .to_owned(),
                _ => format!(
                    "`{name}!` cannot stand inside an expression; make it a statement of the body, \
                     or of an `if`, `match` or loop that is one"
                ),
            };
            self.mention_all(call.tokens.clone());
            return Some(self.refuse(call, &message));
        }
        match name.as_str() {
            "cancelled" if is_ours => {
                return Some(match self.kind {
                    CodeKind::Finally if call.tokens.is_empty() => {
                        hidden("cancelled").to_token_stream()
                    }
                    CodeKind::Finally => self.refuse(call, "`cancelled!()` takes no arguments"),
                    _ => self.refuse(call, "`cancelled!()` has a value only inside `finally!`"),
                });
            }
            "__abort_run" => return Some(self.abort(last.span())),
            _ => {}
        }
        self.name(&format!("{name}!"), last.span());
        self.conditionally(|scan| scan.call(call, &name));
        match name.as_str() {
            _ if self.builder.is_foreign(call) => {}
            "vec" => {
                let list =
                    Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone());
                list.iter().flatten().for_each(|it| self.by_value(it));
            }
            "panic" | "todo" | "unimplemented" | "unreachable" => self.diverge(),
            _ => {}
        }
        None
    }

    /// Searches the arguments of a macro that is none of ours.
    fn call(&mut self, call: &mut Macro, name: &str) {
        if self.builder.is_foreign(call) {
            let outer = std::mem::replace(&mut self.in_macro, true);
            self.scoped(|scan| scan.arguments(call, Arguments::Unknown));
            self.in_macro = outer;
        } else if name == "sequence" {
            let outer = std::mem::replace(&mut self.in_sequence, true);
            self.in_own_function(|scan| scan.arguments(call, Arguments::Unknown));
            self.in_sequence = outer;
        } else if name.ends_with("matches") {
            self.scoped(|scan| scan.arguments(call, Arguments::ValueAndPattern));
        } else if name != "stringify" {
            self.scoped(|scan| scan.arguments(call, Arguments::Format));
        }
    }

    /// Reads a macro's arguments as Rust where they are, and as bare tokens otherwise.
    fn arguments(&mut self, call: &mut Macro, kind: Arguments) {
        let rewrites = self.rewrites;
        let tokens = call.tokens.clone();
        let test =
            (kind == Arguments::ValueAndPattern).then(|| parse_matches.parse2(tokens.clone()));
        let printed = if let Some(Ok((mut operand, mut pattern, mut guard))) = test {
            self.visit_expr_mut(&mut operand);
            self.visit_pat_mut(&mut pattern);
            guard.iter_mut().for_each(|it| self.visit_expr_mut(it));
            let guard = guard.iter();
            quote!(#operand, #pattern #(if #guard)*)
        } else if let Ok(mut list) = Punctuated::parse_terminated.parse2(tokens.clone()) {
            self.list(&mut list, kind);
            list.into_token_stream()
        } else if let Ok(mut statements) = Block::parse_within.parse2(tokens.clone()) {
            statements.iter_mut().for_each(|it| self.visit_stmt_mut(it));
            if self.in_macro {
                self.note_names_in_strings(tokens);
            }
            quote!(#(#statements)*)
        } else {
            return self.mention_all(tokens);
        };
        if self.rewrites > rewrites {
            call.tokens = printed;
        }
    }

    /// Notes the names in the strings of `tokens`, any of which a foreign macro may format.
    fn note_names_in_strings(&mut self, tokens: TokenStream) {
        for mention in mentions(tokens)
            .iter()
            .filter(|it| it.kind == MentionKind::InString)
        {
            self.name(&mention.name, mention.span);
        }
    }

    fn list(&mut self, arguments: &mut Punctuated<Expr, Token![,]>, kind: Arguments) {
        let mut captures = Vec::new();
        for (index, argument) in arguments.iter_mut().enumerate() {
            if let Expr::Lit(literal) = ungrouped(argument) {
                captures.extend(format_strings::captures(&literal.lit));
                continue;
            }
            if self.in_macro && kind == Arguments::Unknown {
                self.note_names_in_strings(argument.to_token_stream());
            }
            if let Expr::Assign(named) = argument
                && let Some(label) = bare_name(&named.left)
                && let name = label.unraw().to_string()
                && (kind == Arguments::Format && index > 0
                    || bare_name(&named.right) == Some(label)
                    || captures.iter().any(|(captured, _)| *captured == name))
            {
                captures.retain(|(captured, _)| *captured != name);
                self.visit_expr_mut(&mut named.right);
            } else {
                self.visit_expr_mut(argument);
            }
        }
        for (name, span) in captures {
            self.name(&name, span);
        }
    }
}

fn parse_matches(input: ParseStream) -> syn::Result<(Expr, Pat, Option<Expr>)> {
    let operand = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse());
    input.parse::<Option<Token![,]>>()?;
    Ok((operand, pattern, guard.transpose()?))
}
