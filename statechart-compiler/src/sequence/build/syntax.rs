//! Questions about a statement that its syntax alone answers.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Item, Macro, Stmt};

use super::names::ungrouped;

/// Whether `statement` is an item that its whole block can see.
pub(super) fn is_unordered_item(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Item(item) if !matches!(item, Item::Macro(_)))
}

pub(super) fn condition(attributes: &[Attribute]) -> Option<Span> {
    let found = attributes.iter().find(|it| it.path().is_ident("cfg"));
    found.map(|attribute| attribute.path().span())
}

/// The attributes before `statement`, which syn files under its leftmost operand.
pub(super) fn leading_attributes(statement: &dyn ToTokens) -> Vec<Attribute> {
    let leading = |input: ParseStream| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    leading
        .parse2(statement.to_token_stream())
        .unwrap_or_default()
}

/// The attributes of the kinds of expression that the lowering takes apart or replaces.
pub(super) fn attributes(expression: &Expr) -> &[Attribute] {
    match expression {
        Expr::Block(it) => &it.attrs,
        Expr::Break(it) => &it.attrs,
        Expr::Continue(it) => &it.attrs,
        Expr::ForLoop(it) => &it.attrs,
        Expr::If(it) => &it.attrs,
        Expr::Loop(it) => &it.attrs,
        Expr::Macro(it) => &it.attrs,
        Expr::Match(it) => &it.attrs,
        Expr::Return(it) => &it.attrs,
        Expr::Try(it) => &it.attrs,
        Expr::While(it) => &it.attrs,
        _ => &[],
    }
}

fn is_named(call: &Macro, names: &[&str]) -> bool {
    names.iter().any(|name| call.path.is_ident(name))
}

/// Whether `call` is a wait or a `finally!`.
pub(super) fn is_construct(call: &Macro) -> bool {
    is_named(
        call,
        &["wait", "step", "over", "run", "all", "race", "finally"],
    )
}

/// The `run!` whose result `statement` takes: after `let x =`, `x =` or `return`, or before a `?`.
pub(super) fn taken_run(statement: &Stmt) -> Option<&Macro> {
    match statement {
        Stmt::Local(local) => run_as_value(&local.init.as_ref()?.expr),
        Stmt::Expr(expression, _) => run_taken_by(expression),
        Stmt::Item(_) | Stmt::Macro(_) => None,
    }
}

fn run_taken_by(expression: &Expr) -> Option<&Macro> {
    match ungrouped(expression) {
        Expr::Assign(assign) => run_as_value(&assign.right),
        Expr::Return(exit) => run_as_value(exit.expr.as_ref()?),
        attempt @ Expr::Try(_) => run_as_value(attempt),
        _ => None,
    }
}

fn run_as_value(value: &Expr) -> Option<&Macro> {
    match ungrouped(value) {
        Expr::Try(attempt) => run_as_value(&attempt.expr),
        Expr::Macro(call) if call.mac.path.is_ident("run") => Some(&call.mac),
        _ => None,
    }
}

/// Whether a wait or a `finally!` stands in `expression` as a statement.
pub(super) fn holds_construct(expression: &Expr) -> bool {
    let in_block = |block: &syn::Block| {
        block.stmts.iter().any(|statement| match statement {
            Stmt::Macro(call) => is_construct(&call.mac),
            Stmt::Expr(expression, _) => holds_construct(expression),
            Stmt::Local(_) | Stmt::Item(_) => taken_run(statement).is_some(),
        })
    };
    match ungrouped(expression) {
        Expr::Macro(call) => is_construct(&call.mac),
        Expr::Block(it) => in_block(&it.block),
        Expr::ForLoop(it) => in_block(&it.body),
        Expr::Loop(it) => in_block(&it.body),
        Expr::While(it) => in_block(&it.body),
        Expr::Match(it) => it.arms.iter().any(|arm| holds_construct(&arm.body)),
        Expr::If(it) => {
            let otherwise = it.else_branch.as_ref();
            in_block(&it.then_branch) || otherwise.is_some_and(|(_, it)| holds_construct(it))
        }
        other => run_taken_by(other).is_some(),
    }
}

/// Whether `expression` plainly never ends. A panic counts only as the `last` statement of its
/// block, so that the code after a `todo!()` is still compiled.
pub(super) fn diverges(expression: &Expr, last: bool) -> bool {
    let panics = |call: &Macro| last && is_named(call, &["panic", "unreachable", "todo"]);
    let ends = |call: &Macro| panics(call) || call.path.is_ident("__abort_run");
    let in_block = |block: &syn::Block| match block.stmts.last() {
        Some(Stmt::Expr(expression, _)) => diverges(expression, last),
        Some(Stmt::Macro(call)) => call.attrs.is_empty() && ends(&call.mac),
        _ => false,
    };
    let expression = ungrouped(expression);
    condition(attributes(expression)).is_none()
        && match expression {
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => true,
            Expr::Macro(call) => ends(&call.mac),
            Expr::Block(it) => it.label.is_none() && in_block(&it.block),
            Expr::Match(it) => it.arms.iter().all(|arm| diverges(&arm.body, last)),
            Expr::If(it) => {
                let otherwise = it.else_branch.as_ref();
                in_block(&it.then_branch) && otherwise.is_some_and(|(_, it)| diverges(it, last))
            }
            _ => false,
        }
}
