//! Questions about a statement that its syntax alone answers.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, BinOp, Expr, Item, Macro, Pat, Stmt};

use super::names::{mentions, ungrouped};
use crate::input::is_punct;

/// Whether `statement` is an item that its whole block can see.
pub(super) fn is_unordered_item(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Item(item) if !matches!(item, Item::Macro(_)))
}

/// The `#[cfg]`s among `attributes`.
pub(super) fn conditions(attributes: &[Attribute]) -> TokenStream {
    let found = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    found.map(ToTokens::to_token_stream).collect()
}

pub(super) fn is_conditional(attributes: &[Attribute]) -> bool {
    !conditions(attributes).is_empty()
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

/// Has `statement` hold its macro call as an expression, which prints the same.
pub(super) fn macro_as_expression(statement: &mut Stmt) {
    if let Stmt::Macro(syn::StmtMacro {
        attrs,
        mac,
        semi_token,
    }) = statement
    {
        let call = syn::ExprMacro {
            attrs: std::mem::take(attrs),
            mac: mac.clone(),
        };
        *statement = Stmt::Expr(Expr::Macro(call), *semi_token);
    }
}

fn is_named(call: &Macro, names: &[&str]) -> bool {
    names.iter().any(|name| call.path.is_ident(name))
}

pub(super) const STANDARD_MACROS: &str = "assert assert_eq assert_ne assert_matches cfg concat dbg debug_assert \
    debug_assert_eq debug_assert_ne debug_assert_matches env eprint eprintln file format \
    format_args include_bytes include_str line matches option_env panic print println \
    stringify thread_local todo unimplemented unreachable vec write writeln";

/// The name of `call`, if it may be a macro of the standard library.
pub(super) fn standard_name(call: &Macro) -> Option<String> {
    let root = &call.path.segments.first()?.ident;
    let name = &call.path.segments.last()?.ident;
    let is_reached =
        call.path.segments.len() == 1 || ["std", "core", "alloc"].iter().any(|it| root == it);
    (is_reached && STANDARD_MACROS.split(' ').any(|it| name == it)).then(|| name.to_string())
}

pub(super) fn is_thread_local(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Macro(call) if standard_name(&call.mac).is_some_and(|it| it == "thread_local"))
}

/// The variable that `pattern` gives the whole value to.
pub(super) fn plain_name(pattern: &Pat) -> Option<&syn::PatIdent> {
    match pattern {
        Pat::Type(typed) => plain_name(&typed.pat),
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Some(name),
        _ => None,
    }
}

pub(super) fn pattern_macros(pattern: &mut Pat) -> Vec<Macro> {
    struct Collect(Vec<Macro>);
    impl VisitMut for Collect {
        fn visit_macro_mut(&mut self, call: &mut Macro) {
            self.0.push(call.clone());
        }

        fn visit_expr_mut(&mut self, _: &mut Expr) {}

        fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    }
    let mut collect = Collect(Vec::new());
    collect.visit_pat_mut(pattern);
    collect.0
}

/// Whether `expression` names a place, as against making a value.
pub(super) fn is_place(expression: &Expr) -> bool {
    match ungrouped(expression) {
        Expr::Field(_) | Expr::Index(_) | Expr::Path(_) => true,
        Expr::Paren(inner) => is_place(&inner.expr),
        Expr::Unary(operation) => matches!(operation.op, syn::UnOp::Deref(_)),
        _ => false,
    }
}

pub(super) const fn is_comparison(operator: &BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(operator, Eq(_) | Ge(_) | Gt(_) | Le(_) | Lt(_) | Ne(_))
}

/// Whether `tokens` name the variable `name` only on the left of plain assignments.
pub(super) fn only_assigns(tokens: TokenStream, name: &Ident) -> bool {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let is_absent = |tree: &TokenTree| {
        mentions(tree.clone().into())
            .iter()
            .all(|it| *name != it.name)
    };
    trees.iter().enumerate().all(|(index, tree)| {
        let before = index.checked_sub(1).map(|it| &trees[it]);
        let precedes = |ahead: usize, wanted: char| is_punct(trees.get(index + ahead), wanted);
        match tree {
            TokenTree::Group(group) if !is_punct(before, '!') => only_assigns(group.stream(), name),
            TokenTree::Ident(word) if word == name => {
                let starts = matches!(before, None | Some(TokenTree::Group(_)))
                    || is_punct(before, ';')
                    || is_punct(before, '>');
                starts && precedes(1, '=') && !precedes(2, '=') && !precedes(2, '>')
            }
            other => is_absent(other),
        }
    })
}

fn is_wait(call: &Macro) -> bool {
    is_named(call, &["wait", "step", "over", "run", "all", "race"])
}

/// Whether `call` is a wait or a `finally!`.
pub(super) fn is_construct(call: &Macro) -> bool {
    is_wait(call) || call.path.is_ident("finally")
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
    holds(expression, is_construct)
}

pub(super) fn holds_wait(expression: &Expr) -> bool {
    holds(expression, is_wait)
}

pub(super) fn waits(statement: &Stmt) -> bool {
    statement_holds(statement, is_wait)
}

fn statement_holds(statement: &Stmt, is_wanted: fn(&Macro) -> bool) -> bool {
    match statement {
        Stmt::Macro(call) => is_wanted(&call.mac),
        Stmt::Expr(expression, _) => holds(expression, is_wanted),
        Stmt::Local(_) | Stmt::Item(_) => taken_run(statement).is_some(),
    }
}

fn holds(expression: &Expr, is_wanted: fn(&Macro) -> bool) -> bool {
    let in_block = |block: &syn::Block| block.stmts.iter().any(|it| statement_holds(it, is_wanted));
    match ungrouped(expression) {
        Expr::Macro(call) => is_wanted(&call.mac),
        Expr::Block(it) => in_block(&it.block),
        Expr::ForLoop(it) => in_block(&it.body),
        Expr::Loop(it) => in_block(&it.body),
        Expr::While(it) => in_block(&it.body),
        Expr::Match(it) => it.arms.iter().any(|arm| holds(&arm.body, is_wanted)),
        Expr::If(it) => {
            let otherwise = it.else_branch.as_ref();
            in_block(&it.then_branch) || otherwise.is_some_and(|(_, it)| holds(it, is_wanted))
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
    !is_conditional(attributes(expression))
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

/// The `serde(..)` of each attribute before `statement`, also within a `cfg_attr`, and the statement without them.
pub(super) fn split_saved_names(statement: &Stmt) -> (Vec<syn::Meta>, TokenStream) {
    let split = |input: ParseStream| {
        Ok((
            Attribute::parse_outer(input)?,
            input.parse::<TokenStream>()?,
        ))
    };
    let (mut attributes, rest) = split
        .parse2(statement.to_token_stream())
        .unwrap_or_default();
    let mut names = Vec::new();
    attributes.retain(|attribute| {
        let inside = crate::saving::arguments(&attribute.meta)
            .ok()
            .filter(|_| attribute.path().is_ident("cfg_attr"));
        let all = inside
            .into_iter()
            .flatten()
            .skip(1)
            .chain([attribute.meta.clone()]);
        let count = names.len();
        names.extend(all.filter(|it| it.path().is_ident("serde")));
        names.len() == count
    });
    (names, quote::quote!(#(#attributes)* #rest))
}

/// Takes away the attributes that name a wait in a save.
pub(super) fn remove_saved_names(statement: &mut Stmt) {
    let is_wait = taken_run(statement).is_some()
        || matches!(statement, Stmt::Macro(_) | Stmt::Expr(Expr::Macro(_), _)) && waits(statement);
    if let Some((_, rest)) = is_wait
        .then(|| split_saved_names(statement))
        .filter(|(names, _)| !names.is_empty())
        && let Some(bare) = syn::Block::parse_within
            .parse2(rest)
            .ok()
            .and_then(|mut all| all.pop())
    {
        *statement = bare;
    }
}
