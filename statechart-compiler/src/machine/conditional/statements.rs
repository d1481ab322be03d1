//! The `cfg`s within users' blocks. They are rustc's, but a `goto!` under one may name a state that
//! the same condition has left out, and the macro looks for `goto!`s before rustc removes any.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, ExprMatch, Stmt};

use super::Configuration;
use super::predicate::Predicate;

impl Configuration {
    /// `statements` without the statements and `match` arms that the answers show to be off. `None`
    /// if there are none, or if no part of the machine was left out.
    pub fn without_statements_that_are_off(&self, statements: &TokenStream) -> Option<TokenStream> {
        if self.removed.is_empty() {
            return None;
        }
        let mut statements = Block::parse_within.parse2(statements.clone()).ok()?;
        let mut filter = Filter {
            configuration: self,
            has_removed: false,
        };
        filter.statements(&mut statements);
        filter.has_removed.then(|| quote!(#(#statements)*))
    }

    /// Whether `attribute` is no `cfg`, or one that the answers decide.
    pub fn decides(&self, attribute: &Attribute) -> bool {
        let predicate = attribute.parse_args_with(Predicate::parse_alone).ok();
        let predicate = predicate.filter(|_| attribute.path().is_ident("cfg"));
        predicate.is_none_or(|predicate| predicate.value(&self.answers).is_some())
    }

    /// Whether the answers show that one of these `attributes` is a `cfg` that does not hold.
    fn rules_out(&self, attributes: &[Attribute]) -> bool {
        let cfgs = attributes.iter().filter(|it| it.path().is_ident("cfg"));
        cfgs.filter_map(|cfg| cfg.parse_args_with(Predicate::parse_alone).ok())
            .any(|predicate| predicate.value(&self.answers) == Some(false))
    }
}

struct Filter<'a> {
    configuration: &'a Configuration,
    has_removed: bool,
}

impl Filter<'_> {
    fn keeps(&mut self, node: &impl ToTokens) -> bool {
        let leading = |input: ParseStream| {
            let attributes = Attribute::parse_outer(input)?;
            input.parse::<TokenStream>()?;
            Ok(attributes)
        };
        let attributes = leading.parse2(node.to_token_stream()).unwrap_or_default();
        let is_off = self.configuration.rules_out(&attributes);
        self.has_removed |= is_off;
        !is_off
    }

    fn statements(&mut self, statements: &mut Vec<Stmt>) {
        statements.retain(|statement| self.keeps(statement));
        for statement in statements {
            self.visit_stmt_mut(statement);
        }
    }
}

impl VisitMut for Filter<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.statements(&mut block.stmts);
    }

    fn visit_expr_match_mut(&mut self, choice: &mut ExprMatch) {
        choice.arms.retain(|arm| self.keeps(arm));
        visit_mut::visit_expr_match_mut(self, choice);
    }
}
