//! The temporaries whose life a `let` extends to the end of its block.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::Temporaries;
use super::values::{base, operands, tail};
use crate::sequence::build::names::pattern_names;
use crate::sequence::build::syntax::pattern_macros;
use crate::sequence::inert::tag_name;

impl Temporaries<'_, '_> {
    /// Tags the temporaries that `local` keeps to the end of its block, and gives the statements
    /// that go before it and after it.
    pub fn of_let(mut self, local: &mut syn::Local) -> (TokenStream, TokenStream) {
        let Some(syn::LocalInit { expr: value, .. }) = &mut local.init else {
            return Default::default();
        };
        let borrows = pattern_names(&mut local.pat)
            .iter()
            .any(|it| it.by_ref.is_some());
        let has_macro = if borrows || !pattern_macros(&mut local.pat).is_empty() {
            self.extended_place(value)
        } else {
            self.extended(value)
        };
        if !has_macro {
            return (self.finish(), TokenStream::new());
        }
        // A call extends no temporary. If the macro's value borrows one, rustc now refuses it.
        let tag = tag_name("value", 0, value.span());
        let mut call: syn::ExprMethodCall = syn::parse_quote_spanned!(tag.span()=> #tag.hold());
        call.args.push(std::mem::replace(value, Expr::PLACEHOLDER));
        **value = Expr::MethodCall(call);
        let (conditions, support) = (self.conditions.clone(), self.builder.support.clone());
        let ties = self.finish();
        (
            quote!(#ties #conditions let #tag = #support::Tag::NEW;),
            quote_spanned!(tag.span()=> #conditions #tag.release();),
        )
    }

    /// Tags what a `let` extends in `value`, and says whether a macro there may hide more.
    fn extended(&mut self, value: &mut Expr) -> bool {
        let inner = match value {
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => return self.extended_place(expr),
            Expr::Macro(call) => return !self.is_plain_macro(call) && !self.is_vec(call),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => Vec::from_iter(tail(block)),
            Expr::If(choice) => {
                let otherwise = choice.else_branch.as_mut().map(|it| &mut *it.1);
                Vec::from_iter(tail(&mut choice.then_branch).into_iter().chain(otherwise))
            }
            Expr::Match(choice) => choice.arms.iter_mut().map(|arm| &mut *arm.body).collect(),
            Expr::Binary(_) | Expr::Unary(_) => Vec::new(),
            other => operands(other).unwrap_or_default(),
        };
        let with_macro = inner.into_iter().map(|it| usize::from(self.extended(it)));
        with_macro.sum::<usize>() > 0
    }

    fn extended_place(&mut self, place: &mut Expr) -> bool {
        if let Some(base) = base(place) {
            return self.extended_place(base);
        }
        let has_macro = self.extended(place);
        match place {
            Expr::Macro(call) if has_macro => self.refuse(call),
            _ => self.borrowed(place, None),
        }
        has_macro
    }
}
