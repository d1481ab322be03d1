//! What the syntax of a value says of its parts and its destructor.

use syn::{Block, Expr, ExprMacro, Stmt, UnOp};

use super::Temporaries;
use crate::sequence::build::names::{bare_name, is_capitalised, ungrouped};
use crate::sequence::build::syntax::{macro_as_expression, standard_name};

/// The standard macros that leave no temporary behind.
const PLAIN_MACROS: &str = "cfg concat env file format include_bytes include_str line option_env \
                            panic stringify todo unimplemented unreachable";

impl Temporaries<'_, '_> {
    pub(super) fn contents(&self, value: &mut Expr) -> Contents {
        match value {
            Expr::Lit(_) | Expr::Reference(_) => Contents::NoDestructor,
            // Wrapped, it would lose the types of its parameters.
            Expr::Closure(it) if it.capture.is_none() && !it.inputs.is_empty() => {
                Contents::NoDestructor
            }
            Expr::Const(_) => Contents::Constant,
            Expr::Path(path) if path.path.is_ident("None") => Contents::NoDestructor,
            Expr::Path(path) if self.is_item_name(path) => Contents::Constant,
            // Nothing can move out of a capture.
            Expr::Path(_) => match bare_name(value).and_then(|name| self.builder.names.of(name)) {
                Some(_) => Contents::Computed,
                None => Contents::NoDestructor,
            },
            _ => {
                let own = match value {
                    Expr::Call(call) if bare_name(&call.func).is_some_and(|it| it == "Some") => {
                        Contents::NoDestructor
                    }
                    Expr::Call(_) | Expr::Struct(_) => Contents::Constant,
                    _ => Contents::NoDestructor,
                };
                let each = |all: Vec<_>| {
                    all.into_iter()
                        .map(|it| self.contents(it))
                        .fold(own, Ord::max)
                };
                operands(value).map_or(Contents::Computed, each)
            }
        }
    }

    /// Whether `path` is written as a `const`, a `static`, a struct or a variant is.
    pub(super) fn is_item_name(&self, path: &syn::ExprPath) -> bool {
        let last = path.path.segments.last();
        last.is_some_and(|it| is_capitalised(&it.ident))
            && !path
                .path
                .get_ident()
                .is_some_and(|it| self.builder.names.is_variable(it))
    }

    /// Whether `operand` is written as a unit struct or a variant other than `None` is.
    pub(super) fn is_unit_value(&self, operand: &Expr) -> bool {
        matches!(ungrouped(operand), Expr::Path(path) if self.is_item_name(path)
            && path.path.segments.last().is_some_and(|it| it.ident != "None"
                && it.ident.to_string().contains(char::is_lowercase)))
    }

    fn standard_name(&self, call: &ExprMacro) -> Option<String> {
        standard_name(&call.mac).filter(|_| !self.builder.is_foreign(&call.mac))
    }

    pub(super) fn is_vec(&self, call: &ExprMacro) -> bool {
        self.standard_name(call).is_some_and(|name| name == "vec")
    }

    pub(super) fn is_plain_macro(&self, call: &ExprMacro) -> bool {
        match self.standard_name(call) {
            Some(name) => PLAIN_MACROS.split(' ').any(|it| it == name),
            // These are `sequence!` and `run!`.
            None => !self.builder.is_foreign(&call.mac) || call.mac.path.is_ident("run"),
        }
    }
}

/// What the syntax of a value says of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contents {
    NoDestructor,
    Constant,
    Computed,
}

/// What `place` is a part of.
pub(super) fn base(place: &mut Expr) -> Option<&mut Expr> {
    match place {
        Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary {
            op: UnOp::Deref(_),
            expr,
            ..
        }) => Some(expr),
        _ => None,
    }
}

/// What `value` is made of, if it is a constructor or an operator.
pub(super) fn operands(value: &mut Expr) -> Option<Vec<&mut Expr>> {
    let is_constructor = |function: &Expr| matches!(ungrouped(function), Expr::Path(it) if it.path.segments.last().is_some_and(|it| is_capitalised(&it.ident)));
    Some(match value {
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter_mut().collect()
        }
        Expr::Call(call) if is_constructor(&call.func) => call.args.iter_mut().collect(),
        Expr::Struct(value) => {
            let fields = value.fields.iter_mut().map(|it| &mut it.expr);
            fields.chain(value.rest.as_deref_mut()).collect()
        }
        Expr::Binary(both) => vec![&mut both.left, &mut both.right],
        Expr::Range(range) => range
            .start
            .iter_mut()
            .chain(&mut range.end)
            .map(|it| &mut **it)
            .collect(),
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => vec![expr],
        _ => return None,
    })
}

/// The expression that gives `block` its value.
pub(super) fn tail(block: &mut Block) -> Option<&mut Expr> {
    let last = block.stmts.last_mut()?;
    macro_as_expression(last);
    match last {
        Stmt::Expr(value, None) => Some(value),
        _ => None,
    }
}
