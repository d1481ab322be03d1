//! Uses of a variable that rustc would refuse in words that lead nowhere. What is not sure to be such
//! a use is left to rustc.

use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Token};

use super::build::Builder;
use super::place::Place;
use super::{Code, RuleId};

/// The macros whose arguments are known to be expressions, with the placeholders of a format string.
const MACROS_OF_VALUES: &str = "assert assert_eq assert_ne dbg debug_assert eprintln format goto \
                                panic print println raise vec write writeln";

impl Builder<'_> {
    /// Reports each argument of `update` that `code` names and is not given.
    pub(super) fn refuse_update_arguments(&mut self, code: &mut Code, place: Place) {
        // The block around a `goto!` has been looked at.
        if matches!(place, Place::GotoArgument | Place::InnerArgument) {
            return;
        }
        let chart = &self.chart;
        for name in chart.header.update.iter().map(|it| &it.name) {
            let data = chart
                .ancestry(code.state)
                .flat_map(|it| &chart.states[it].data);
            let mut given = data.map(|datum| &datum.field.name).chain(&self.given);
            if given.any(|other| other.unraw() == name.unraw()) {
                continue;
            }
            let Some(span) = uses(code, name).and_then(|uses| uses.first) else {
                continue;
            };
            let remedy = match place {
                Place::InnerSetup => {
                    "make it part of this machine's context, or pass it in `update(..);`"
                }
                _ if name == "dt" => {
                    "use `elapsed!()`, or keep it in the state's data from an `execute`"
                }
                _ => {
                    "move it to the machine's context, or keep it in the state's data from an `execute`"
                }
            };
            let message = format!(
                "`{name}` is an argument of `update`, and this code runs without one too; {remedy}"
            );
            self.errors.at(span, message);
            let (error, tokens) = (self.errors.echo(), &code.tokens);
            code.tokens = quote!({ let #name = #error; #tokens });
        }
    }

    /// Reports an assignment or a `&mut` in a read-only condition. Only rustc knows what a method needs.
    pub(super) fn refuse_changes_in_condition(&mut self, id: RuleId) {
        let chart = &mut self.chart;
        if !chart.has_read_only_condition(id) {
            return;
        }
        let rule = &chart.rules[id];
        let data = chart
            .ancestry(rule.state)
            .flat_map(|it| &chart.states[it].data);
        let context = chart
            .header
            .context
            .iter()
            .filter(|it| it.is_exclusive_reference());
        let names = data
            .map(|datum| &datum.field)
            .chain(context)
            .map(|it| it.name.clone());
        let names = Vec::from_iter(names.filter(|name| !self.given.contains(name)));
        let rule = &mut chart.rules[id];
        let whole = rule.guard.as_mut().filter(|_| rule.chain.is_empty());
        for code in rule.chain.iter_mut().map(|it| &mut it.value).chain(whole) {
            let change = |name| Some((name, uses(code, name)?.change?));
            if let Some((name, span)) = names.iter().find_map(change) {
                let message = format!(
                    "the answer of this condition may be thrown away, so it cannot change `{name}`; do that in the rule's block"
                );
                self.errors.at(span, message);
                // rustc checks no borrow in a function that has an error.
                let (error, tokens) = (self.errors.echo(), &code.tokens);
                code.tokens = quote!({ let _ = #error; #tokens });
            }
        }
    }
}

/// The uses of `name` in `code`, unless that may declare it or call it.
fn uses(code: &Code, name: &Ident) -> Option<Uses> {
    let tokens = code.mentions(name).then_some(&code.written)?;
    let mut uses = Uses {
        name: name.unraw().to_string(),
        ..Uses::default()
    };
    uses.visit_block_mut(&mut syn::parse2(quote!({ #tokens })).ok()?);
    (!uses.may_be_another).then_some(uses)
}

#[derive(Default)]
struct Uses {
    name: String,
    first: Option<Span>,
    change: Option<Span>,
    may_be_another: bool,
}

impl Uses {
    fn span_of_name(&self, expression: &Expr) -> Option<Span> {
        let Expr::Path(path) = expression else {
            return None;
        };
        let name = path.path.get_ident()?;
        (name.unraw() == self.name).then(|| name.span())
    }

    /// The name in `*name`, `name.field` or `name[index]`.
    fn span_of_owner(&self, place: &Expr) -> Option<Span> {
        match place {
            Expr::Field(syn::ExprField { base: part, .. })
            | Expr::Index(syn::ExprIndex { expr: part, .. }) => {
                self.span_of_name(part).or_else(|| self.span_of_owner(part))
            }
            Expr::Unary(syn::ExprUnary {
                op: syn::UnOp::Deref(_),
                expr,
                ..
            }) => self.span_of_name(expr),
            _ => None,
        }
    }

    fn note_unknown(&mut self, tokens: impl ToTokens) {
        let words = super::code::words_in(tokens.into_token_stream());
        self.may_be_another |= words.contains(&self.name);
    }
}

impl VisitMut for Uses {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        self.first = self.first.or(self.span_of_name(expression));
        // A function of that name, or a named argument of a format string.
        if let Expr::Call(syn::ExprCall { func: head, .. })
        | Expr::Assign(syn::ExprAssign { left: head, .. }) = expression
        {
            self.may_be_another |= self.span_of_name(head).is_some();
        }
        let changed = match &*expression {
            Expr::Assign(assignment) => Some(&assignment.left),
            Expr::Binary(binary) if is_assignment(binary.op) => Some(&binary.left),
            Expr::Reference(reference) => reference.mutability.map(|_| &reference.expr),
            _ => None,
        };
        self.change = self
            .change
            .or(changed.and_then(|place| self.span_of_owner(place)));
        visit_mut::visit_expr_mut(self, expression);
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.note_unknown(pattern);
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        self.note_unknown(item);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let is_known = MACROS_OF_VALUES.split(' ').any(|it| call.path.is_ident(it));
        let arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(call.tokens.clone());
        let (true, Ok(arguments)) = (is_known, arguments) else {
            return self.note_unknown(&call.tokens);
        };
        let format_at = match call.path.to_token_stream().to_string().as_str() {
            "eprintln" | "format" | "panic" | "print" | "println" => Some(0),
            "write" | "writeln" => Some(1),
            _ => None,
        };
        for (at, mut argument) in arguments.into_iter().enumerate() {
            if let Expr::Lit(text) = &argument
                && Some(at) == format_at
                && super::variables::placeholders(&text.to_token_stream().to_string())
                    .contains(&self.name)
            {
                self.first.get_or_insert(text.lit.span());
            }
            self.visit_expr_mut(&mut argument);
        }
    }
}

fn is_assignment(operator: syn::BinOp) -> bool {
    let text = operator.to_token_stream().to_string();
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text.as_str())
}
