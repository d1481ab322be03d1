//! `sequence!`: the body as one `move` closure, whose captures are the fields. rustc infers their
//! types, and makes the closure `Clone` and `Send` when they are.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Expr, Meta, Pat, ReturnType, Stmt, Token, Type, TypeParamBound};

use super::build::{Form, build, is_unordered_item};
use super::emit::{Emitter, allowances};
use super::{hidden, recover};
use crate::errors::Errors;
use crate::input::Input;

const USAGE: &str = "a sequence is a closure over one `&mut` context, and perhaps the time: \
                     `|ctx: &mut Context, dt: Duration| { .. }`";

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let expanded = Input::new(input).and_then(|Input { runtime, tokens }| {
        let end = tokens.clone().into_iter().last();
        let end = end.map_or_else(Span::call_site, |tree| tree.span());
        Ok(recover::parse(Invocation::parse, tokens, end)?.expand(&runtime))
    });
    expanded.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!({ #error })
    })
}

struct Invocation {
    carry_time: bool,
    moved: Vec<Ident>,
    context: Ident,
    context_type: Type,
    dt: Option<Pat>,
    body: Vec<Stmt>,
}

impl Parse for Invocation {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        let mut moved: Vec<Ident> = Vec::new();
        if input.peek(Token![move]) && input.peek2(syn::token::Paren) {
            input.parse::<Token![move]>()?;
            let names;
            syn::parenthesized!(names in input);
            for name in Punctuated::<Ident, Token![,]>::parse_terminated(&names)? {
                if moved.contains(&name) {
                    let message = format!("`{name}` is already in this list; remove one");
                    return Err(syn::Error::new(name.span(), message));
                }
                moved.push(name);
            }
        }
        let mut expression = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        while let Expr::Group(group) = expression {
            expression = *group.expr;
        }
        let Expr::Closure(closure) = expression else {
            return Err(syn::Error::new_spanned(expression, USAGE));
        };
        attributes.extend(closure.attrs);
        let is_carry =
            |it: &&Attribute| matches!(&it.meta, Meta::Path(path) if path.is_ident("carry_time"));
        if let Some(other) = attributes.iter().find(|it| !is_carry(it)) {
            let message = "the only attribute of a sequence is `#[carry_time]`";
            return Err(syn::Error::new_spanned(other, message));
        }
        if closure.asyncness.is_some()
            || closure.constness.is_some()
            || closure.lifetimes.is_some()
            || closure.inputs.is_empty()
        {
            return Err(syn::Error::new(closure.inputs_begin.span, USAGE));
        }
        if let ReturnType::Type(..) = closure.output {
            let message = "a sequence has no value; remove the return type";
            return Err(syn::Error::new_spanned(closure.output, message));
        }
        let mut parameters = closure.inputs.into_iter();
        let (first, dt) = (parameters.next(), parameters.next());
        if let Some(extra) = parameters.next() {
            return Err(syn::Error::new_spanned(extra, USAGE));
        }
        let (context, context_type) = (first.as_ref().and_then(context))
            .ok_or_else(|| syn::Error::new_spanned(&first, USAGE))?;
        if let Some(clash) = moved.iter().find(|&name| *name == context) {
            let message = "the context is lent to each update, and cannot be moved in; remove it";
            return Err(syn::Error::new(clash.span(), message));
        }
        let body = match *closure.body {
            Expr::Block(block) if block.label.is_none() => block.block.stmts,
            // Printing adds the parentheses that an expression may need to be one statement.
            other => Block::parse_within.parse2(Stmt::Expr(other, None).into_token_stream())?,
        };
        Ok(Self {
            carry_time: !attributes.is_empty(),
            moved,
            context,
            context_type,
            dt,
            body,
        })
    }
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

impl Invocation {
    fn expand(self, runtime: &TokenStream) -> TokenStream {
        let support = quote!(#runtime::__private::sequence);
        let (context, context_type) = (&self.context, &self.context_type);
        let dt_name = self.dt.as_ref().and_then(|pattern| match pattern {
            Pat::Type(typed) => name(&typed.pat),
            untyped => name(untyped),
        });
        let form = Form::Closure {
            context,
            dt: dt_name,
            moved: &self.moved,
        };
        let (items, body): (Vec<_>, Vec<_>) = self.body.into_iter().partition(is_unordered_item);
        let mut errors = Errors::default();
        let graph = build(body, form, &support, &mut errors);

        let (call, dt, progress) = (hidden("call"), hidden("dt"), hidden("progress"));
        let mut emitter = Emitter::new(
            &graph,
            &support,
            None,
            dt.to_token_stream(),
            self.carry_time,
        );
        (0..self.moved.len()).for_each(|id| emitter.prefill(id));
        let (advance, cancel) = (emitter.advance(), emitter.cancel());
        let registers = emitter.fields.registers().map(|field| {
            let (name, ty, start) = (field.name, field.ty, field.start);
            quote!(let mut #name: #ty = #start;)
        });
        let kept = emitter
            .fields
            .kept()
            .map(|(id, field)| match self.moved.get(id) {
                Some(name) => quote!(let mut #field = ::core::option::Option::Some(#name);),
                None => quote!(let mut #field = ::core::option::Option::None;),
            });
        let (named_dt, allowances) = (self.dt.iter(), allowances());
        let sequence = hidden("sequence");
        // Inlining gives `update` and `cancel` each its own half of the closure.
        quote!({
            #errors
            #allowances
            let #sequence = {
                #(#registers)*
                #(#kept)*
                #support::Script::new(
                    #[inline(always)]
                    move |#context: &mut (#context_type), #call: #support::Call| -> #runtime::Status {
                        #(#items)*
                        if let #support::Call::Update(#dt) = #call {
                            #(let #named_dt = #dt;)*
                            let #progress: #support::Progress = #advance;
                            #progress.status()
                        } else {
                            #cancel
                            #runtime::Status::Finished
                        }
                    }
                )
            };
            #support::Script::checked(#sequence)
        })
    }
}

fn name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(name) => Some(&name.ident),
        _ => None,
    }
}
