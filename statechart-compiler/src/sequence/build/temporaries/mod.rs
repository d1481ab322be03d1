//! The values without a name that are in scope at a wait, each of which must be inert.
//!
//! They are the temporaries in the head of a `match`, an `if let` or a `for`, what its patterns leave
//! unbound, and the temporaries whose life a `let` extends. Each gets a [`Tag`], before the code is
//! scanned.

mod extended;
mod unbound;
mod values;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, ExprMacro, ExprStruct, Pat};

use self::values::{Contents, base, tail};
use super::Builder;
use super::names::ungrouped;
use super::syntax::{conditions, is_comparison, is_place};
use crate::sequence::inert::{Check, Tag, tag_name, temporary_type, unreached};
use crate::sequence::label;

/// The standard methods that consume their receiver, under the filter that knows its type for one.
const CONSUMING_METHODS: [(&str, &str); 3] = [
    ("unless_iterable", "into_iter"),
    (
        "unless_iterator",
        "chain cloned collect copied count cycle enumerate filter filter_map flat_map flatten last \
         map map_while max max_by_key min min_by_key peekable rev skip skip_while step_by take \
         take_while zip",
    ),
    (
        "unless_option_or_result",
        "and and_then cloned copied err expect filter flatten map map_err map_or ok ok_or \
         ok_or_else or or_else transpose unwrap unwrap_or unwrap_or_default unwrap_or_else zip",
    ),
];

/// Tags the unnamed values of one head or one `let`.
pub(super) struct Temporaries<'a, 'b> {
    builder: &'a mut Builder<'b>,
    conditions: TokenStream,
    is_for_else: bool,
    /// The statements that tie tags apart from the user's code.
    ties: TokenStream,
}

impl<'b> Builder<'b> {
    /// `attributes` are those of the statement. An `if let` `is_for_else` if only that waits.
    pub(super) fn temporaries(
        &mut self,
        attributes: &[Attribute],
        is_for_else: bool,
    ) -> Temporaries<'_, 'b> {
        Temporaries {
            builder: self,
            conditions: conditions(attributes),
            is_for_else,
            ties: TokenStream::new(),
        }
    }
}

impl Temporaries<'_, '_> {
    /// A statement that must stand where the names in the patterns mean the same.
    pub fn finish(self) -> TokenStream {
        let conditions = (!self.ties.is_empty()).then_some(&self.conditions);
        let ties = unreached(&self.ties);
        quote!(#conditions #ties)
    }

    fn tag(&mut self, span: Span, filters: Option<Vec<&'static str>>) -> Ident {
        let tags = &mut self.builder.graph.tags;
        let name = tag_name("temporary", tags.len(), span);
        tags.push(Tag {
            name: name.clone(),
            conditions: self.conditions.clone(),
            check: filters.map(|filters| Check {
                filters,
                before_else: self.is_for_else.then_some(span),
            }),
        });
        name
    }

    /// Has `value` checked through a copy that never runs.
    fn check_copy(&mut self, value: &dyn ToTokens, span: Span, filters: Vec<&'static str>) {
        let tag = self.tag(span, Some(filters));
        self.ties.extend(quote!(#tag.tie(&(#value));));
    }

    /// Ties a new tag to `value`, which stays the temporary that it was.
    fn wrap(&mut self, value: &mut Expr, filters: Option<Vec<&'static str>>) -> Ident {
        let tag = self.tag(value.span(), filters);
        let (ty, label) = (temporary_type(), label("unreached"));
        let support = &self.builder.support;
        let mut wrapper: ExprStruct =
            syn::parse_quote_spanned!(tag.span()=> #ty { value: (), tag: () });
        wrapper.fields[0].expr = std::mem::replace(value, Expr::PLACEHOLDER);
        wrapper.fields[1].expr =
            Expr::Verbatim(quote!(#label: { break #label (#support::Tag::NEW); #tag }));
        *value = syn::parse_quote_spanned!(tag.span()=> (()).value);
        if let Expr::Field(field) = value
            && let Expr::Paren(parentheses) = &mut *field.base
        {
            *parentheses.expr = Expr::Struct(wrapper);
        }
        tag
    }

    /// Tags the temporaries of a head. Gives the tag of its value, unless that is a place.
    pub fn scrutinee(&mut self, operand: &mut Expr) -> Option<Ident> {
        self.visit_expr_mut(operand);
        if is_place(operand) && !self.is_unit_value(operand) {
            self.borrowed(operand, None);
            return None;
        }
        Some(self.wrap(operand, None))
    }

    /// Tags what the `let`s in `condition` hold.
    pub fn condition(&mut self, condition: &mut Expr, else_waits: bool) {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                self.condition(&mut both.left, else_waits);
                self.condition(&mut both.right, else_waits);
            }
            Expr::Let(test) => {
                let tag = self.scrutinee(&mut test.expr);
                if !self.is_for_else {
                    self.unbound(tag.as_ref(), &test.pat);
                }
                let fails_only_for_none = matches!(&*test.pat, Pat::TupleStruct(it)
                    if it.path.is_ident("Some") && matches!(it.elems.first(), Some(Pat::Ident(_) | Pat::Wild(_))));
                if let Some(tag) = tag.filter(|_| else_waits && !fails_only_for_none) {
                    let outer = std::mem::replace(&mut self.is_for_else, true);
                    self.check_copy(&quote!(#tag.value()), test.expr.span(), Vec::new());
                    self.is_for_else = outer;
                }
            }
            _ => {}
        }
    }

    /// Tags `operand`, if it is a value: it is used in place, or as the receiver of `method`.
    fn borrowed(&mut self, operand: &mut Expr, method: Option<&Ident>) {
        let consumes =
            |names: &str| method.is_some_and(|it| names.split(' ').any(|name| it == name));
        let filters = CONSUMING_METHODS.iter().filter(|it| consumes(it.1));
        let filters = filters.map(|it| it.0).collect();
        let span = operand.span();
        if self.is_unit_value(operand) {
            self.check_copy(operand, span, filters);
        } else if let Expr::Path(path) = ungrouped(operand) {
            // A `static` is a place, and a `const` a value, which this drops.
            if self.is_item_name(path) && filters.is_empty() {
                let span = Span::mixed_site().located_at(span);
                self.ties
                    .extend(quote_spanned!(span=> const { let _ = &#path; };));
            }
        } else if !is_place(operand) {
            match self.contents(operand) {
                Contents::NoDestructor => {}
                // Wrapped, it would no longer be promoted to a `&'static`.
                Contents::Constant => self.check_copy(operand, span, filters),
                Contents::Computed => drop(self.wrap(operand, Some(filters))),
            }
        }
    }

    fn refuse(&mut self, call: &ExprMacro) {
        let message = "this macro may hide a temporary, which a wait would drop early; take its \
                       value in a statement before this one: `let value = ..!(..);`";
        self.builder.errors.over(call, message);
    }
}

/// Tags the temporaries that outlast an expression.
impl VisitMut for Temporaries<'_, '_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Async(_) | Expr::Closure(_) | Expr::Const(_) => return,
            Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) => return,
            Expr::If(choice) if !matches!(*choice.cond, Expr::Let(_)) => return,
            Expr::If(syn::ExprIf { cond: head, .. })
            | Expr::Match(syn::ExprMatch { expr: head, .. }) => self.visit_expr_mut(head),
            Expr::Macro(call) if self.is_vec(call) => {
                let elements = &call.mac.tokens;
                let tags = self.builder.graph.tags.len();
                if let Ok(mut array) = syn::parse2::<Expr>(quote!([#elements])) {
                    self.visit_expr_mut(&mut array);
                    if self.builder.graph.tags.len() > tags
                        && let Some(proc_macro2::TokenTree::Group(brackets)) =
                            array.into_token_stream().into_iter().next()
                    {
                        call.mac.tokens = brackets.stream();
                    }
                }
            }
            Expr::Macro(call) if !self.is_plain_macro(call) => self.refuse(call),
            _ => visit_mut::visit_expr_mut(self, expression),
        }
        match expression {
            Expr::MethodCall(call) => self.borrowed(&mut call.receiver, Some(&call.method)),
            Expr::Call(call) if !matches!(ungrouped(&call.func), Expr::Path(_)) => {
                self.borrowed(&mut call.func, None);
            }
            Expr::Binary(syn::ExprBinary {
                left, op, right, ..
            }) if is_comparison(op) => {
                self.borrowed(left, None);
                self.borrowed(right, None);
            }
            Expr::Let(syn::ExprLet { expr, .. })
            | Expr::Match(syn::ExprMatch { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Struct(ExprStruct {
                rest: Some(expr), ..
            }) => self.borrowed(expr, None),
            Expr::Group(_) | Expr::Paren(_) => {}
            other => base(other)
                .into_iter()
                .for_each(|it| self.borrowed(it, None)),
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        tail(block)
            .into_iter()
            .for_each(|it| self.visit_expr_mut(it));
    }

    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}
