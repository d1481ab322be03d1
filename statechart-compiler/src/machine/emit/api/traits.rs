//! The trait `Machine`, and traits of machines.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::as_inner;
use crate::machine::chart::{Header, Parameter};
use crate::machine::emit::base::{Context, Signature, around, only_if, types};
use crate::machine::emit::dispatch::calls;

/// A method that a trait of machines has, and so does each machine with the same declarations.
pub struct Method {
    pub attributes: TokenStream,
    pub name: Ident,
    pub lifetimes: TokenStream,
    /// The receiver, with its comma.
    pub receiver: TokenStream,
    /// Names and types.
    pub parameters: Vec<(TokenStream, TokenStream)>,
    pub output: TokenStream,
}

impl Method {
    pub fn head(&self) -> TokenStream {
        let Self {
            name,
            lifetimes,
            receiver,
            output,
            ..
        } = self;
        let parameters = self.parameters.iter().map(|(name, ty)| quote!(#name: #ty));
        let sized = only_if(
            receiver.is_empty() || name.to_string().starts_with("__"),
            || quote!(where Self: ::core::marker::Sized),
        );
        quote!(fn #name #lifetimes(#receiver #(#parameters),*) -> #output #sized)
    }
}

pub fn lifetimes(header: &Header, more: &[Parameter], later: Option<&syn::Type>) -> TokenStream {
    Signature::new(&header.generics, &[], &[&header.context, more], later).lifetimes
}

fn public_methods(header: &Header, runtime: &TokenStream) -> Vec<Method> {
    let event = types::event_type(header);
    let listed = |list: &[Parameter]| {
        Vec::from_iter(
            list.iter()
                .map(|Parameter { name, ty, .. }| (quote!(#name), quote!(#ty))),
        )
    };
    let method = |name: &str, doc: &str, more: &[Parameter], output| Method {
        attributes: quote!(#[doc = #doc]),
        name: format_ident!("{name}"),
        lifetimes: lifetimes(header, more, None),
        receiver: quote!(&mut self,),
        parameters: [listed(&header.context), listed(more)].concat(),
        output: calls::output(header, output),
    };
    let taking_event = |mut method: Method, ty| {
        method.lifetimes = lifetimes(header, &[], event.as_ref());
        method.parameters.push((quote!(event), ty));
        method
    };
    let new = method(
        "new",
        "Enters the initial state.",
        header.new.as_deref().unwrap_or_default(),
        quote!(Self),
    );
    let mut methods = vec![
        Method {
            receiver: quote!(),
            ..new
        },
        method(
            "update",
            "Runs one frame.",
            header.given_to_update(),
            quote!(#runtime::Status),
        ),
        method("stop", "Exits every state and finishes.", &[], quote!(())),
    ];
    if event.is_some() {
        let send = method(
            "send",
            "Offers an event, and runs to completion.",
            &[],
            quote!(#runtime::Outcome<#event>),
        );
        methods.push(taking_event(send, quote!(#event)));
        let ask = Method {
            output: quote!(bool),
            ..method(
                "can_send",
                "Whether `send` would now handle the event.",
                &[],
                quote!(),
            )
        };
        methods.extend(header.can_send.map(|_| taking_event(ask, quote!(&#event))));
    }
    methods.extend(header.views.iter().map(|view| {
        let docs = &view.attributes;
        Method {
            attributes: if docs.is_empty() {
                quote!(#[doc = "Runs the blocks of this view."])
            } else {
                quote!(#(#docs)*)
            },
            name: view.name.clone(),
            lifetimes: Signature::new(&header.generics, &[], &[&view.parameters], None).lifetimes,
            receiver: quote!(&self,),
            parameters: listed(&view.parameters),
            output: quote!(()),
        }
    }));
    methods
}

pub fn machine_trait(header: &Header, runtime: &TokenStream) -> TokenStream {
    let Header {
        attributes,
        visibility,
        name,
        generics,
        ..
    } = header;
    let bounds = &generics.where_clause;
    let methods = public_methods(header, runtime)
        .into_iter()
        .chain(as_inner::hidden_methods(header, runtime));
    let methods =
        methods.map(|method| TokenStream::from_iter([method.attributes.clone(), method.head()]));
    quote! {
        #(#attributes)*
        #[allow(dead_code, clippy::missing_errors_doc, clippy::ptr_arg, clippy::too_many_arguments, clippy::type_complexity, clippy::unused_unit)]
        #visibility trait #name #generics: #runtime::traits::Machine #bounds { #(#methods;)* }
    }
}

pub fn impls(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let runtime = cx.runtime;
    let sealed = as_inner::sealed(cx);
    let machine = cx
        .types
        .machine
        .implement(quote!(#runtime::traits::Machine for));

    let inside = only_if(!header.is_async(), || as_inner::inside(cx));
    let named = header
        .implements
        .as_ref()
        .filter(|_| !header.is_async())
        .map(|path| implement_trait(cx, path));
    quote! {
        #sealed
        #machine {
            #[inline] fn name(&self) -> &'static ::core::primitive::str { <__State as __rt::Shape>::MACHINE }
            #[inline] fn state_name(&self) -> &'static ::core::primitive::str { self.core.top.leaves.state().name() }
            #[inline] fn is_finished(&self) -> bool { self.core.top.leaves.is_halted() }
            #[inline] fn next_deadline(&self) -> __Option<::core::time::Duration> { Self::next_deadline(self) }
        }
        #inside
        #named
    }
}

/// A mismatch with the trait's declarations is reported at its name.
fn implement_trait(cx: &Context, path: &syn::Path) -> TokenStream {
    let header = &cx.chart.header;
    let span = around(path.span());
    let methods = public_methods(header, cx.runtime)
        .into_iter()
        .chain(as_inner::hidden_methods(header, cx.runtime));
    let methods = methods.map(|mut method| {
        method.name.set_span(span);
        let name = &method.name;
        let head = method.head();
        let receiver = only_if(!method.receiver.is_empty(), || quote!(self,));
        let arguments = method.parameters.iter().map(|(name, _)| name);
        quote!(#[inline] #head { Self::#name(#receiver #(#arguments),*) })
    });
    let implement = cx.types.machine.implement(quote!(#path for));
    quote_spanned!(span=> #[allow(clippy::type_complexity, clippy::unused_unit)] #implement { #(#methods)* })
}
