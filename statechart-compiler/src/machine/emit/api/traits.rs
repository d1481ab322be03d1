//! The trait `Machine`, and traits of machines.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::as_inner;
use crate::machine::chart::{Header, Parameter};
use crate::machine::emit::base::{Context, Signature, around, only_if, types};
use crate::machine::emit::dispatch::calls;
use crate::machine::emit::storage::clocks;

/// A method that a trait of machines has, and so does each machine with the same declarations.
pub struct Method {
    attributes: TokenStream,
    name: Ident,
    lifetimes: TokenStream,
    /// With its comma.
    receiver: TokenStream,
    /// Names and types.
    parameters: Vec<(TokenStream, TokenStream)>,
    output: TokenStream,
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
            receiver.is_empty(),
            || quote!(where Self: ::core::marker::Sized),
        );
        quote!(fn #name #lifetimes(#receiver #(#parameters),*) -> #output #sized)
    }
}

fn lifetimes(header: &Header, more: &[Parameter], later: Option<&syn::Type>) -> TokenStream {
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
            &header.update,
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

/// Start, update, send and stop, and with `#[can_send]` the question.
pub fn hidden_methods(header: &Header, runtime: &TokenStream) -> Vec<Method> {
    let private = quote!(#runtime::__private);
    let event_type = types::event_type(header);
    let event = event_type
        .as_ref()
        .map_or(quote!(#private::NoEvents), |ty| quote!(#ty));
    let error = header.error.as_ref().map_or(
        quote!(#private::NoError),
        |ty| quote!(::core::option::Option<#ty>),
    );
    let tuple = |name: TokenStream, list: &[Parameter]| {
        let types = list.iter().map(|parameter| &parameter.ty);
        (name, quote!((#(#types,)*)))
    };
    let context = tuple(quote!(__context), &header.context);
    let origin = (quote!(__origin), quote!(#private::Origin));
    let leaves = (quote!(__outer), quote!(&mut dyn #private::Halt));
    let method = |name: &str, lifetimes, own: Vec<_>, value| Method {
        attributes: quote!(#[doc(hidden)]),
        name: format_ident!("__{name}_inside"),
        lifetimes,
        receiver: only_if(name != "start", || quote!(&mut self,)),
        parameters: [vec![context.clone()], own, vec![origin.clone()]].concat(),
        output: quote!(#private::Called<#value, #error>),
    };
    let new = header.new.as_deref().unwrap_or_default();
    let arguments = |list| tuple(quote!(__arguments), list);
    let ask = header.can_send.map(|_| Method {
        parameters: vec![context.clone(), (quote!(__event), quote!(&#event))],
        output: quote!(#private::Verdict),
        ..method(
            "can_send",
            lifetimes(header, &[], event_type.as_ref()),
            Vec::new(),
            quote!(),
        )
    });
    let always = [
        method(
            "start",
            lifetimes(header, new, None),
            vec![arguments(new)],
            quote!(Self),
        ),
        method(
            "update",
            lifetimes(header, &header.update, None),
            vec![arguments(&header.update), leaves.clone()],
            quote!(()),
        ),
        method(
            "send",
            lifetimes(header, &[], event_type.as_ref()),
            vec![(quote!(__event), event.clone()), leaves],
            quote!(#runtime::Outcome<#event>),
        ),
        method("stop", lifetimes(header, &[], None), Vec::new(), quote!(())),
    ];
    always.into_iter().chain(ask).collect()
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
        .chain(hidden_methods(header, runtime));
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
    let sealed = cx.types.machine.implement(quote!(__rt::Sealed for));
    let machine = cx
        .types
        .machine
        .implement(quote!(#runtime::traits::Machine for));
    let advance = clocks::advance(cx);
    let inside = only_if(!header.is_async(), || as_inner::inside(cx));
    let named = header
        .implements
        .as_ref()
        .filter(|_| !header.is_async())
        .map(|path| implement_trait(cx, path));
    quote! {
        #[doc(hidden)] #sealed {}
        #machine {
            #[inline] fn name(&self) -> &'static ::core::primitive::str { <__State as __rt::Shape>::MACHINE }
            #[inline] fn state_name(&self) -> &'static ::core::primitive::str { self.core.top.leaves.state().name() }
            #[inline] fn is_finished(&self) -> bool { self.core.top.leaves.is_halted() }
            #[inline] fn next_deadline(&self) -> __Option<::core::time::Duration> { Self::next_deadline(self) }
            #[inline] #[allow(unused_variables)] fn advance(&mut self, __passed: ::core::time::Duration) { #advance }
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
        .chain(hidden_methods(header, cx.runtime));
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
