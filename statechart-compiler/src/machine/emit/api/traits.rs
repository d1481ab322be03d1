//! The trait `Machine`, and traits of machines.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::as_inner;
use crate::input::locate_generated;
use crate::machine::chart::{Header, Parameter};
use crate::machine::emit::base::{Context, Signature, around, only_if, types};
use crate::machine::emit::dispatch::calls;
use crate::machine::generics;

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
    let methods = methods.map(|method| {
        // With a default, rustc does not list it beside a missing `can_send`.
        let body = match method.name == "__can_send_inside" {
            true => quote!({ #runtime::__private::vacant() }),
            false => quote!(;),
        };
        TokenStream::from_iter([method.attributes.clone(), method.head(), body])
    });
    let types = declarations(header, runtime)
        .map(|(_, ty)| ty.unwrap_or(quote!(#runtime::__private::Generic)));
    quote! {
        #(#attributes)*
        #[allow(dead_code, clippy::missing_errors_doc, clippy::ptr_arg, clippy::too_many_arguments, clippy::type_complexity, clippy::unused_unit)]
        #visibility trait #name #generics: #runtime::traits::Machine #bounds { #(#methods)* }

        // A `use` of the trait brings along a function of the same name.
        #[doc(hidden)]
        #[inline]
        #[allow(dead_code, non_snake_case, clippy::must_use_candidate, clippy::type_complexity, clippy::unused_unit)]
        #visibility fn #name() -> (#(#types,)*) { #runtime::__private::vacant() }
    }
}

/// What a machine must repeat of its trait. Each part has the runtime's trait that compares it,
/// and is the type of a function, in which lifetimes may be hidden. A generic part has no type.
fn declarations(
    header: &Header,
    runtime: &TokenStream,
) -> [(&'static str, Option<TokenStream>); 6] {
    let part = |types: Vec<&syn::Type>, output: Option<TokenStream>| {
        let lifetimes = generics::free_lifetimes(&header.generics, types.iter().copied());
        let output = output.into_iter();
        let ty =
            quote!(::core::option::Option<for<#(#lifetimes),*> fn(#(#types),*) #(-> #output)*>);
        (!generics::is_generic(&header.generics, &ty)).then_some(ty)
    };
    let listed = |list: &[Parameter], output| part(list.iter().map(|it| &it.ty).collect(), output);
    let clock = header
        .clock
        .as_ref()
        .map(|_| quote!(#runtime::__private::Clock));
    [
        ("SameContext", listed(&header.context, None)),
        (
            "SameNew",
            listed(header.new.as_deref().unwrap_or_default(), None),
        ),
        ("SameUpdate", listed(header.given_to_update(), clock)),
        (
            "SameEvents",
            part(types::event_type(header).iter().collect(), None),
        ),
        ("SameError", part(header.error.iter().collect(), None)),
        (
            "SameCanSend",
            listed(&[], header.can_send.map(|_| quote!(bool))),
        ),
    ]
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
    let (root, names) = (path.leading_colon, path.segments.iter().map(|it| &it.ident));
    let of_trait = quote_spanned!(span=> #root #(#names)::*());
    let parts = (0..).zip(declarations(header, cx.runtime));
    let comparisons = parts.filter_map(|(index, (name, ty))| {
        let (name, index, ty) = (Ident::new(name, span), syn::Index { index, span }, ty?);
        Some(quote_spanned!(span=> <_ as __rt::#name<#ty>>::compare(&#of_trait.#index);))
    });
    let mut hidden = as_inner::hidden_methods(header, cx.runtime);
    hidden.retain(|method| header.can_send.is_some() || method.name != "__can_send_inside");
    let methods = public_methods(header, cx.runtime).into_iter().chain(hidden);
    let methods = methods.map(|mut method| {
        let output = &method.output;
        method.output = quote!(__rt::Checked<__IS_AS_TRAIT, #output>);
        let name = &method.name;
        let receiver = only_if(!method.receiver.is_empty(), || quote!(self,));
        let arguments = method.parameters.iter().map(|(name, _)| name);
        let head = method.head();
        let function =
            quote!(#[doc(hidden)] #[inline] #head { Self::#name(#receiver #(#arguments),*) });
        locate_generated(function, span)
    });
    let implement = cx.types.machine.implement(quote!(#path for));
    quote_spanned! {span=>
        #[allow(clippy::type_complexity, clippy::unused_unit)]
        const __IS_AS_TRAIT: ::core::primitive::usize = { let _ = || { #(#comparisons)* }; 0 };
        #[allow(clippy::type_complexity, clippy::unused_unit)]
        #implement { #(#methods)* }
    }
}
