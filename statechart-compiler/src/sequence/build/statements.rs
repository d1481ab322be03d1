//! The statements of a block, one by one.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprMacro, Item, Pat, Stmt};

use super::names::{Meaning, mentions, starts_with_underscore, ungrouped};
use super::scan::CodeKind;
use super::syntax::{
    attributes, conditions, diverges, holds_construct, is_conditional, is_thread_local,
    is_unordered_item, leading_attributes, macro_as_expression, only_assigns, plain_name,
    remove_saved_names, taken_run, waits,
};
use super::{Builder, Kind, OpenBlock, WaysOut};
use crate::sequence::graph::{
    BlockId, Code, Entry, EntryId, Jump, Local, ReprintedKind, Statement,
};

impl Builder<'_> {
    /// Moves the items of the outermost block to the graph, and returns its other statements.
    pub(super) fn hoist_items(&mut self, statements: Vec<Stmt>) -> Vec<Stmt> {
        let is_item = |it: &Stmt| is_unordered_item(it) || is_thread_local(it);
        let (items, statements): (Vec<_>, Vec<_>) = statements.into_iter().partition(is_item);
        // A machine prints the update and the cancellation as two functions.
        let is_printed_twice = matches!(self.form.kind, Kind::Run);
        for item in items {
            let tokens = match item {
                Stmt::Item(_) if is_printed_twice => self.reprintable(&item),
                _ => item.into_token_stream(),
            };
            self.graph.items.extend(tokens);
        }
        if is_printed_twice {
            self.note_copied_items();
        }
        statements
    }

    pub(super) fn block(&mut self, statements: Vec<Stmt>, end: Jump) -> (BlockId, WaysOut) {
        self.block_with(end, |builder, open| {
            let (items, mut statements): (Vec<_>, Vec<_>) =
                statements.into_iter().partition(is_unordered_item);
            statements.retain(|it| !matches!(it, Stmt::Expr(Expr::Verbatim(e), _) if e.is_empty()));
            statements.iter_mut().for_each(remove_saved_names);
            if !items.is_empty() {
                let items = items.iter().map(|item| builder.reprintable(item)).collect();
                builder.check_statics(&items, CodeKind::Body);
                builder.reprinted(open, ReprintedKind::Items(items));
            }
            let from_last_wait = statements.iter().rev().position(waits);
            let mut rest = statements.into_iter();
            while let Some(statement) = rest.next() {
                if !open.reachable {
                    let message = "this statement is never reached, and is left out; remove it";
                    builder.errors.warn(statement.span(), message);
                    #[cfg(feature = "serde")]
                    {
                        let unreached = super::Outline::of(
                            &Vec::from_iter([statement].into_iter().chain(rest)),
                            &mut Default::default(),
                        );
                        builder
                            .graph
                            .unreached_waits
                            .push((builder.graph.waits.len(), unreached.waits.len()));
                    }
                    return;
                }
                open.wait_follows = from_last_wait.is_some_and(|it| rest.len() > it);
                if rest.len() > 0 {
                    builder.statement(open, statement, None);
                    builder.note_optional_locals(open, rest.as_slice());
                } else if builder.gives_result(Some(end)) {
                    builder.result_statement(open, statement);
                } else {
                    builder.statement(open, statement, Some(end));
                }
            }
            // The end of a block without a value, which rustc then compares with the result's type.
            if open.reachable && builder.gives_result(Some(end)) {
                let span = builder
                    .form
                    .result
                    .map_or_else(Span::call_site, Spanned::span);
                builder.statement(
                    open,
                    syn::parse_quote_spanned!(span=> return ();),
                    Some(end),
                );
            }
        })
    }

    /// Marks each `_name` that the latest statement declares without a value, if the `rest` of its
    /// block only assigns it.
    fn note_optional_locals(&mut self, open: &OpenBlock, rest: &[Stmt]) {
        let Some(Statement::Plain(_, binds)) = open.statements.last() else {
            return;
        };
        for &id in binds {
            if let Entry::Local(local) = &mut self.graph.entries[id]
                && local.has_late_value
                && starts_with_underscore(&local.name)
            {
                local.is_optional = only_assigns(quote!(#(#rest)*), &local.name);
            }
        }
    }

    /// Whether the value of a block that leads to `end` is the sequence's result.
    pub(super) fn gives_result(&self, end: Option<Jump>) -> bool {
        end == Some(Jump::Return) && self.form.result.is_some()
    }

    /// The last statement of a block whose value is the sequence's result.
    fn result_statement(&mut self, open: &mut OpenBlock, mut statement: Stmt) {
        macro_as_expression(&mut statement);
        let end = Some(Jump::Return);
        let Stmt::Expr(expression, semicolon) = statement.clone() else {
            return self.statement(open, statement, None);
        };
        let is_value = semicolon.is_none();
        let value = match ungrouped(&expression) {
            _ if diverges(&expression, true) && !holds_construct(&expression) => {
                return self.statement(open, statement, end);
            }
            Expr::Return(_) => return self.statement(open, statement, end),
            Expr::Macro(call) if is_value && call.mac.path.is_ident("run") => expression,
            Expr::Try(_) if is_value => expression,
            Expr::Block(_) | Expr::If(_) | Expr::Loop(_) | Expr::Match(_)
                if is_value && holds_construct(&expression) =>
            {
                return self.statement(open, statement, end);
            }
            _ if holds_construct(&expression) => return self.statement(open, statement, None),
            // As a block, a statement that never ends fits any type, and `#[cfg]` may remove it.
            _ if !is_value || is_conditional(attributes(&expression)) => {
                Expr::Block(syn::ExprBlock {
                    attrs: Vec::new(),
                    label: None,
                    block: syn::Block {
                        brace_token: syn::token::Brace(statement.span()),
                        stmts: vec![statement],
                    },
                })
            }
            _ => expression,
        };
        let exit = syn::ExprReturn {
            attrs: Vec::new(),
            return_token: syn::Token![return](value.span()),
            expr: Some(Box::new(value)),
        };
        self.statement(open, Stmt::Expr(Expr::Return(exit), None), end);
    }

    /// An item as it is printed at each place where its block resumes.
    fn reprintable(&mut self, item: &Stmt) -> TokenStream {
        if !matches!(
            item,
            Stmt::Item(
                Item::Use(_) | Item::Const(_) | Item::Fn(_) | Item::Type(_) | Item::Macro(_)
            )
        ) {
            self.errors.over(
                item,
                "only `use`, `const`, `fn`, `type` and `macro_rules!` items can stand in this \
                 block, since it waits; move the item out",
            );
        }
        quote!(#[allow(unused)] #item)
    }

    /// `end` is given for the last statement of a block.
    fn statement(&mut self, open: &mut OpenBlock, statement: Stmt, end: Option<Jump>) {
        let taken = taken_run(&statement).cloned();
        if let Some(call) = &taken {
            self.refuse_condition(&leading_attributes(&statement));
            self.run_for_result(open, call);
        }
        let mut expression = match statement {
            Stmt::Local(local) => return self.local(open, local),
            Stmt::Item(ref item) => {
                if let Item::Macro(definition) = item
                    && let Some(name) = &definition.ident
                {
                    let code = self.scan(CodeKind::Body, |scan| {
                        scan.mention_all(definition.mac.tokens.clone());
                        // A `#[cfg]` may leave an older macro of this name in force.
                        if is_conditional(&definition.attrs) {
                            scan.mention_all(quote!(#name!));
                        }
                        TokenStream::new()
                    });
                    let words = mentions(definition.mac.tokens.clone()).into_iter();
                    let macros = words
                        .map(|it| it.name)
                        .filter(|it| it.ends_with('!'))
                        .collect();
                    self.names.declare(name, Meaning::Macro(code.uses, macros));
                    self.note_statics(&definition.mac.tokens, vec![format!("{name}!")]);
                }
                let item = self.reprintable(&statement);
                self.count_pending(item.span());
                return self.reprinted(open, ReprintedKind::Items(item));
            }
            Stmt::Macro(call) => Expr::Macro(ExprMacro {
                attrs: call.attrs,
                mac: call.mac,
            }),
            Stmt::Expr(expression, _) => expression,
        };
        // The `$statement:stmt` of a user's macro.
        if let inner @ Expr::Let(_) = ungrouped(&expression)
            && let Ok(Stmt::Local(local)) = syn::parse2(quote!(#inner;))
        {
            return self.statement(open, Stmt::Local(local), end);
        }
        if taken.is_none() && holds_construct(&expression) {
            while let Expr::Group(group) = expression {
                expression = *group.expr;
            }
            self.refuse_condition(attributes(&expression));
            return self.construct(open, expression, end);
        }
        let diverges = diverges(&expression, end.is_some());
        let attributes = leading_attributes(&expression);
        let is_macro = matches!(ungrouped(&expression), Expr::Macro(_));
        let code = self.scan_statement(&attributes, |scan| {
            scan.visit_evaluated(&mut expression);
            match &mut expression {
                // In parentheses, it can declare nothing that the wait would drop.
                Expr::Macro(ExprMacro { mac, .. }) if open.wait_follows => {
                    one_expression(&attributes, mac)
                }
                Expr::Group(inner) if open.wait_follows && is_macro => one_expression(&[], inner),
                other => quote!(#other;),
            }
        });
        if let Expr::Macro(call) = ungrouped(&expression)
            && !open.wait_follows
            && self.is_foreign(&call.mac)
        {
            self.may_declare(call.mac.tokens.clone());
        }
        open.add_plain(Code { diverges, ..code }, Vec::new());
    }

    pub(super) fn refuse_condition(&mut self, attributes: &[Attribute]) {
        if is_conditional(attributes) {
            let message =
                "`#[cfg]` cannot remove a wait or a `finally!`; write `if cfg!(..) { .. }`";
            self.errors.over(conditions(attributes), message);
        }
    }

    pub(super) fn local(&mut self, open: &mut OpenBlock, mut local: syn::Local) {
        let ty = match &local.pat {
            Pat::Type(typed) => Some(typed.ty.to_token_stream()),
            _ => None,
        };
        let is_refutable = local.init.as_ref().is_some_and(|it| it.diverge.is_some());
        let plain = plain_name(&local.pat).filter(|_| !is_refutable).cloned();
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        if open.wait_follows {
            self.refuse_binding_macros(&mut local.pat);
            (before, after) = self.temporaries(&local.attrs, false).of_let(&mut local);
        }
        let attributes = local.attrs.clone();
        let code = self.scan_statement(&attributes, |scan| {
            // A local without a value is declared only in the arms that name it.
            let Some(init) = &mut local.init else {
                return TokenStream::new();
            };
            if plain.is_some() {
                scan.visit_evaluated(&mut init.expr);
            } else {
                scan.visit_local_init_mut(init);
            }
            quote!(#before #local #after)
        });
        let locals = match plain {
            Some(name) => vec![Local {
                ty,
                ..Local::bound_by(&name)
            }],
            None => self.locals_of(&mut local.pat, !is_refutable),
        };
        let has_late_value = local.init.is_none();
        let declare = |local| {
            self.declare(Local {
                has_late_value,
                conditions: conditions(&attributes),
                ..local
            })
        };
        let binds: Vec<EntryId> = locals.into_iter().map(declare).collect();
        open.add_plain(code, binds);
    }
}

fn one_expression(attributes: &[Attribute], call: &impl ToTokens) -> TokenStream {
    let span = Span::mixed_site().located_at(call.span());
    quote::quote_spanned!(span=> #(#attributes)* #[allow(semicolon_in_expressions_from_macros)] (#call);)
}
