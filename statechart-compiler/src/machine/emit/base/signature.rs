//! The parameters that a family of generated functions has in common.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Generics, Type};

use super::{around, only_if};
use crate::machine::chart::Parameter;
use crate::machine::generics;

/// Each list ends in a comma.
#[derive(Clone)]
pub struct Signature {
    /// `<'a>` for lifetimes that the parameters name.
    pub lifetimes: TokenStream,
    /// The user's parameters alone, for a public method.
    pub public: TokenStream,
    pub parameters: TokenStream,
    /// `parameters` for a function around users' code, where their own unused variables should show.
    pub user_parameters: TokenStream,
    pub arguments: TokenStream,
    types: TokenStream,
}

impl Signature {
    /// `own` are the names and types of the generated parameters, which come first. A parameter of
    /// the type `later` may follow.
    pub fn new(
        generics: &Generics,
        own: &[(TokenStream, TokenStream)],
        lists: &[&[Parameter]],
        later: Option<&Type>,
    ) -> Self {
        let (own_names, own_types): (Vec<_>, Vec<_>) = own.iter().cloned().unzip();
        let parameters = lists.iter().copied().flatten();
        let (names, types): (Vec<_>, Vec<_>) =
            parameters.clone().map(|it| (&it.name, &it.ty)).unzip();
        let passed = parameters.map(lent);
        let lifetimes = generics::free_lifetimes(generics, types.iter().copied().chain(later));
        let inferred = types.iter().map(|ty| generics::infer_impl_traits(ty));
        Self {
            lifetimes: only_if(!lifetimes.is_empty(), || quote!(<#(#lifetimes),*>)),
            public: quote!(#(#names: #types,)*),
            parameters: quote!(#(#own_names: #own_types,)* #(#names: #types,)*),
            user_parameters: quote!(#(#own_names: #own_types,)* #(#[allow(unused_variables)] #names: #types,)*),
            arguments: quote!(#(#own_names,)* #(#passed,)*),
            types: quote!(#(#own_types,)* #(#inferred,)*),
        }
    }

    /// The type of a pointer to such a function, with `more` parameter types and an `output`.
    pub fn pointer(&self, more: &TokenStream, output: &TokenStream) -> TokenStream {
        let Self {
            lifetimes, types, ..
        } = self;
        if lifetimes.is_empty() {
            return quote!(fn(#types #more) #output);
        }
        // The function that holds the table declares the same lifetimes, and they may not be hidden.
        generics::rename_lifetimes(quote!(for #lifetimes fn(#types #more) #output), lifetimes)
    }
}

/// A parameter as an argument for one of several calls. A reference is borrowed again. For anything
/// else, this gives one error where moving it would give one for each call.
pub fn lent(parameter: &Parameter) -> TokenStream {
    let name = &parameter.name;
    match parameter.bare_type() {
        Type::Reference(_) => quote!(#name),
        _ => quote_spanned!(around(name.span())=> __rt::copied(&#name)),
    }
}
