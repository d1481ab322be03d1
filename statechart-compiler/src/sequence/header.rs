//! What both forms of `sequence!` write before the body: `|ctx: &mut Context, dt: Duration| -> T`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Attribute, Meta, Pat, ReturnType, Type, TypeParamBound};

use super::hidden;
use super::stored::Host;

pub(super) const USAGE: &str = "a sequence is a closure over one `&mut` context, and perhaps the \
                                time: `|ctx: &mut Context, dt: Duration| { .. }`";

pub(crate) struct Header {
    pub context: Ident,
    /// The type behind the context's `&mut`.
    pub context_type: Type,
    pub dt: Option<Pat>,
    pub result: Option<Type>,
}

impl Header {
    /// `bar` is the `|` before the `parameters`.
    pub fn new(bar: Span, parameters: Vec<Pat>, output: ReturnType) -> syn::Result<Self> {
        let Some(first) = parameters.first() else {
            return Err(syn::Error::new(bar, USAGE));
        };
        if let Some(second) = parameters[1..].iter().find(|it| is_reference(it)) {
            let message = "a sequence has one context; put both in a struct, or in a tuple: \
                           `|both: &mut (A, B)|`";
            return Err(syn::Error::new_spanned(second, message));
        }
        if let Some(extra) = parameters.get(2) {
            return Err(syn::Error::new_spanned(extra, USAGE));
        }
        let (context, context_type) =
            context(first).ok_or_else(|| syn::Error::new_spanned(first, USAGE))?;
        Ok(Self {
            context,
            context_type,
            dt: parameters.into_iter().nth(1),
            result: match output {
                ReturnType::Type(_, result) => Some(*result),
                ReturnType::Default => None,
            },
        })
    }

    pub(super) fn host(&self, runtime: &TokenStream, options: &crate::Options) -> Host {
        let named_dt = self.dt.iter().filter_map(|pattern| match pattern {
            Pat::Type(typed) => name(&typed.pat),
            untyped => name(untyped),
        });
        let update_only: Vec<Ident> = named_dt.cloned().collect();
        Host {
            lent: [vec![self.context.clone()], update_only.clone()].concat(),
            update_only,
            dt: Some(hidden("dt")),
            is_for_editor: options.editor,
            ..Host::new(runtime.clone(), hidden("this"))
        }
    }

    pub(super) fn result_type(&self) -> TokenStream {
        self.result.as_ref().map_or(quote!(()), |it| quote!(#it))
    }

    /// Serves the hidden local `call` by `advance` or by `cancel`, and gives a `Step`.
    pub(super) fn serve(
        &self,
        support: &TokenStream,
        advance: &TokenStream,
        cancel: &TokenStream,
    ) -> TokenStream {
        let [call, dt, piece, progress, result] =
            ["call", "dt", "piece", "progress", "result"].map(hidden);
        let named_dt = self.dt.iter();
        let result_type = self.result_type();
        let start = match self.result {
            Some(_) => quote!(None),
            None => quote!(Some(())),
        };
        quote! {
            if let #support::Call::Update(#dt, #piece) = #call {
                #(let #named_dt = #dt;)*
                let mut #result: ::core::option::Option<#result_type> = ::core::option::Option::#start;
                let #progress: #support::Progress = #advance;
                #progress.with(#result)
            } else {
                #cancel
                #support::Resumed::AlreadyEnded
            }
        }
    }
}

/// Whether `attribute` is `#[word]`.
pub(super) fn is_word(attribute: &Attribute, word: &str) -> bool {
    matches!(&attribute.meta, Meta::Path(path) if path.is_ident(word))
}

fn is_reference(parameter: &Pat) -> bool {
    matches!(parameter, Pat::Type(typed) if matches!(bare(&typed.ty), Type::Reference(_)))
}

/// The context's name, and the type behind its `&mut`.
fn context(parameter: &Pat) -> Option<(Ident, Type)> {
    let Pat::Type(typed) = parameter else {
        return None;
    };
    let name = match &*typed.pat {
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => name.ident.clone(),
        Pat::Wild(_) => hidden("context"),
        _ => return None,
    };
    let Type::Reference(reference) = bare(&typed.ty) else {
        return None;
    };
    reference.mutability?;
    let mut target = bare(&reference.elem).clone();
    // Otherwise the object's lifetime would be that of each single loan.
    if let Type::TraitObject(object) = &mut target
        && !(object.bounds.iter()).any(|it| matches!(it, TypeParamBound::Lifetime(_)))
    {
        object.bounds.push(syn::parse_quote!('_));
    }
    Some((name, target))
}

fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(inner) => bare(&inner.elem),
        Type::Paren(inner) => bare(&inner.elem),
        _ => ty,
    }
}

fn name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(name) => Some(&name.ident),
        _ => None,
    }
}
