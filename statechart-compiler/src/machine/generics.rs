//! Which generic parameters and lifetimes a generated type or function needs.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{GenericParam, Generics, Lifetime, Type};

use crate::input::refill;
use crate::sorted::SortedSet;

/// A generated type, with those of the machine's generic parameters that it needs.
#[derive(Clone)]
pub(crate) struct Named {
    pub name: Ident,
    pub generics: Generics,
}

impl Named {
    pub fn new(generics: &Generics, name: Ident, contents: &dyn ToTokens) -> Self {
        Self {
            name,
            generics: used_by(generics, contents),
        }
    }

    /// What follows `struct` or `enum`.
    pub fn head(&self) -> TokenStream {
        let (name, generics, bounds) = (&self.name, &self.generics, &self.generics.where_clause);
        quote!(#name #generics #bounds)
    }

    /// `impl Trait for` this type; an inherent `impl` for no trait.
    pub fn implement(&self, trait_for: TokenStream) -> TokenStream {
        let (generics, _, bounds) = self.generics.split_for_impl();
        quote!(impl #generics #trait_for #self #bounds)
    }
}

/// Prints the type.
impl ToTokens for Named {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name.to_tokens(tokens);
        self.generics.split_for_impl().1.to_tokens(tokens);
    }
}

/// The parameters of `generics` that `tokens` name, with the bounds that concern only them. Rust
/// refuses a type that leaves a parameter unused.
pub(super) fn used_by(generics: &Generics, tokens: &dyn ToTokens) -> Generics {
    if generics.params.is_empty() {
        return Generics::default();
    }
    let named = names(tokens.to_token_stream());
    let (used, unused): (Vec<_>, Vec<_>) = generics
        .params
        .iter()
        .partition(|p| named.contains(&name_of(p)));
    let unused: SortedSet<String> = unused.into_iter().map(name_of).collect();
    let fits = |tokens: &dyn ToTokens| {
        names(tokens.to_token_stream())
            .iter()
            .all(|name| !unused.contains(name))
    };
    let mut subset = Generics {
        params: used.into_iter().cloned().collect(),
        ..Generics::default()
    };
    for parameter in &mut subset.params {
        match parameter {
            GenericParam::Lifetime(p) => {
                p.bounds = p.bounds.iter().filter(|b| fits(b)).cloned().collect()
            }
            GenericParam::Type(p) => {
                p.bounds = p.bounds.iter().filter(|b| fits(b)).cloned().collect();
                p.default = None;
            }
            GenericParam::Const(p) => p.default = None,
        }
    }
    let predicates = generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates);
    subset
        .make_where_clause()
        .predicates
        .extend(predicates.filter(|p| fits(p)).cloned());
    subset
}

/// Whether the type in `tokens` depends on `generics`, on `Self` or on an `impl Trait`.
pub(super) fn is_generic(generics: &Generics, tokens: &TokenStream) -> bool {
    let named = names(tokens.clone());
    let mut parameters = generics
        .params
        .iter()
        .map(name_of)
        .chain(["impl", "Self"].map(String::from));
    parameters.any(|name| named.contains(&name))
}

fn name_of(parameter: &GenericParam) -> String {
    match parameter {
        GenericParam::Lifetime(p) => p.lifetime.to_string(),
        GenericParam::Type(p) => p.ident.to_string(),
        GenericParam::Const(p) => p.ident.to_string(),
    }
}

/// The identifiers and lifetimes in `tokens`.
fn names(tokens: TokenStream) -> SortedSet<String> {
    let mut found = SortedSet::new();
    let mut prefix = "";
    for tree in tokens {
        match &tree {
            TokenTree::Ident(name) => drop(found.insert(format!("{prefix}{name}"))),
            TokenTree::Group(group) => found.extend(names(group.stream())),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
        prefix = if is_quote(&tree) { "'" } else { "" };
    }
    found
}

/// `tokens` with another name for each lifetime that `lifetimes` names.
pub(super) fn rename_lifetimes(tokens: TokenStream, lifetimes: &TokenStream) -> TokenStream {
    let renamed = names(lifetimes.clone());
    let mut follows_quote = false;
    let rename = |tree: TokenTree| {
        let is_lifetime = std::mem::replace(&mut follows_quote, is_quote(&tree));
        match tree {
            TokenTree::Ident(name) if is_lifetime && renamed.contains(&format!("'{name}")) => {
                quote::format_ident!("__any_{}", name, span = Span::call_site()).into()
            }
            TokenTree::Group(group) => {
                refill(&group, rename_lifetimes(group.stream(), lifetimes)).into()
            }
            tree => tree,
        }
    };
    tokens.into_iter().map(rename).collect()
}

fn is_quote(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == '\'')
}

/// The lifetimes that `types` name and the machine does not declare. They belong to each call.
pub(super) fn free_lifetimes<'a>(
    generics: &Generics,
    types: impl Iterator<Item = &'a Type>,
) -> Vec<Lifetime> {
    struct Free {
        bound: SortedSet<String>,
        found: Vec<Lifetime>,
    }
    impl VisitMut for Free {
        fn visit_lifetime_param_mut(&mut self, parameter: &mut syn::LifetimeParam) {
            self.bound.insert(parameter.lifetime.to_string());
        }
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if self.bound.insert(lifetime.to_string()) {
                self.found.push(lifetime.clone());
            }
        }
    }
    let bound = generics
        .params
        .iter()
        .map(name_of)
        .chain(["'static", "'_"].map(String::from))
        .collect();
    let mut free = Free {
        bound,
        found: Vec::new(),
    };
    types.for_each(|ty| free.visit_type_mut(&mut ty.clone()));
    free.found
}

/// `ty` with a name for each lifetime that it leaves out, so that a function can return it.
pub(super) fn name_elided_lifetimes(ty: &Type) -> Type {
    struct Namer(Lifetime);
    impl VisitMut for Namer {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| self.0.clone());
            visit_mut::visit_type_reference_mut(self, reference);
        }
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "_" {
                *lifetime = self.0.clone();
            }
        }
        // What a function's signature leaves out is that function's own.
        fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut syn::ParenthesizedGenericArguments,
        ) {
        }
    }
    let mut ty = ty.clone();
    Namer(Lifetime::new("'__event", Span::call_site())).visit_type_mut(&mut ty);
    ty
}

/// `ty` with `_` for each `impl Trait`, as a function pointer's type needs it.
pub(super) fn infer_impl_traits(ty: &Type) -> Type {
    struct Eraser;
    impl VisitMut for Eraser {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = Type::Verbatim(quote::quote!(_)),
                Type::Paren(inner) if matches!(*inner.elem, Type::ImplTrait(_)) => {
                    *ty = Type::Verbatim(quote::quote!(_));
                }
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut ty = ty.clone();
    Eraser.visit_type_mut(&mut ty);
    ty
}
