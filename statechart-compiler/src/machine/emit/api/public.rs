//! The public types: the machine, its state and event enums, and its data structs.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use crate::machine::chart::{Entry, Events, Header, Parameter, ROOT, StateId, StateKind};
use crate::machine::derives;
use crate::machine::emit::base::{Context, around, number, only_if, types};
use crate::machine::generics::Named;
use crate::machine::ids::Id;

pub fn types(
    cx: &Context,
    picture: Option<TokenStream>,
    serde: &types::SerdeAttributes,
) -> TokenStream {
    let header = &cx.chart.header;
    let visibility = &header.visibility;
    let head = cx.types.machine.head();
    let core = &cx.types.core;
    let lints = &cx.chart.states[ROOT].attributes.lints;
    let is_generated =
        |name: &syn::Ident| name == "Debug" || name == "Default" && header.new.is_none();
    let attributes = (header.attributes.iter()).filter_map(|it| {
        derives::filter(&it.meta, true, &mut |name| {
            !is_generated(name) && !derives::is_serde(name)
        })
    });
    let data =
        types::with_data(cx.chart).map(|state| data_struct(cx, state, serde.data.get(&state)));
    let others = [state_enum(cx)]
        .into_iter()
        .chain(event_enum(header, &serde.events))
        .chain(data);
    let others = others.map(|item| quote!(#(#lints)* #item));
    quote! {
        #(#[#attributes])* #picture #(#lints)*
        #visibility struct #head { core: #core }
        #(#others)*
    }
}

fn state_enum(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let visibility = &header.visibility;
    let name = &cx.types.state;
    let is_extra = &mut |name: &syn::Ident| {
        name != "Debug" && !types::STRUCTURAL.iter().any(|known| name == known)
    };
    let attributes = header
        .state_attributes
        .iter()
        .filter_map(|meta| derives::filter(meta, true, is_extra));
    // Data that holds a state has the state enum's own `Deserialize`, which needs the aliases too.
    let mut derived = header
        .state_attributes
        .iter()
        .filter(|meta| meta.path().is_ident("derive"));
    let is_loaded = derived
        .any(|meta| derives::filter(meta, false, &mut |name| name == "Deserialize").is_some());
    let variants = cx.chart.states.iter().skip(1).map(|state| {
        let crate::machine::chart::Attributes {
            docs,
            lints,
            aliases,
            ..
        } = &state.attributes;
        let aliases = only_if(is_loaded, || quote!(#(#[serde(alias = #aliases)])*));
        let name = &state.variant;
        quote!(#(#docs)* #(#lints)* #aliases #name)
    });
    let doc = format!("The states of [`{}`].", header.name.unraw());
    quote! {
        #[doc = #doc]
        #[derive(
            ::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq,
            ::core::cmp::PartialOrd, ::core::cmp::Ord, ::core::hash::Hash,
        )]
        #(#[#attributes])*
        #[allow(missing_docs)]
        #visibility enum #name { #(#variants),* }
    }
}

fn event_enum(header: &Header, serde: &TokenStream) -> Option<TokenStream> {
    let Some(Events::Declared {
        keyword,
        attributes,
        variants,
        ..
    }) = &header.events
    else {
        return None;
    };
    let Named { name, generics } = types::event_enum_type(header)?;
    let visibility = &header.visibility;
    let bounds = &generics.where_clause;
    // rustc suggests a missing derive above these words, and the place for it is above `events`.
    let words = quote!(#visibility enum #name).into_iter().map(|mut word| {
        word.set_span(around(*keyword));
        word
    });
    let doc = format!("The events of [`{}`].", header.name.unraw());
    let doc = only_if(
        !attributes.iter().any(|a| a.path().is_ident("doc")),
        || quote!(#[doc = #doc]),
    );
    // A rule that needs no payload is a table cell and not a pattern, so rustc sees no use of it.
    Some(quote! {
        #doc
        #serde
        #(#attributes)*
        #[allow(dead_code, missing_docs)]
        #(#words)* #generics #bounds { #(#variants),* }
    })
}

fn data_struct(cx: &Context, state: StateId, serde: Option<&TokenStream>) -> TokenStream {
    let header = &cx.chart.header;
    let owner = &cx.chart.states[state];
    let fields = owner.data.iter().map(|datum| {
        let Parameter {
            attributes,
            visibility,
            name,
            ty,
        } = &datum.field;
        let attributes = attributes
            .iter()
            .filter(|it| serde.is_some() || !it.path().is_ident("serde"));
        quote!(#(#attributes)* #visibility #name: #ty)
    });
    let doc = match state {
        ROOT => format!("The data of the root of [`{}`].", header.name.unraw()),
        _ => format!(
            "The data of [`{}::{}`].",
            cx.types.state,
            owner.variant.unraw()
        ),
    };
    let visibility = &header.visibility;
    let mut derives = types::inherited_derives(header);
    // What the machine derives, or serde for a save, the data has already.
    let mut derived = Vec::from_iter(
        ["Serialize", "Deserialize"]
            .map(String::from)
            .into_iter()
            .filter(|_| serde.is_some()),
    );
    for attribute in header.attributes.iter() {
        derives::filter(&attribute.meta, false, &mut |name| {
            derived.extend(
                types::STRUCTURAL
                    .iter()
                    .find(|it| name == it)
                    .map(ToString::to_string),
            );
            false
        });
    }
    let own = owner.attributes.derives.iter().filter_map(|it| {
        derives::filter(&it.meta, false, &mut |name| {
            !derived.iter().any(|it| name == it)
        })
    });
    derives.extend(quote!(#(#[#own])*));
    // Every public type has the lints of the root already.
    let lints = owner.attributes.lints.iter().filter(|_| state != ROOT);
    let head = types::data_type(cx.chart, state).head();
    quote! {
        #[doc = #doc]
        #derives
        #serde
        #[allow(dead_code, missing_docs, missing_debug_implementations, missing_copy_implementations, non_camel_case_types)]
        #(#lints)*
        #visibility struct #head { #(#fields),* }
    }
}

/// The state enum's methods and traits, and the tree that the runtime reads.
pub fn state_impls(cx: &Context) -> TokenStream {
    let Context { chart, runtime, .. } = cx;
    let visibility = &chart.header.visibility;
    let machine = chart.header.name.unraw().to_string();
    let states = chart.states.iter().skip(1);
    let count = states.len();
    let variants = states.clone().map(|state| &state.variant);
    let names = states.clone().map(|state| &state.path);
    let nodes = chart.states.enumerate().map(|(id, state)| {
        let kind = match state.kind {
            StateKind::State => quote!(State),
            StateKind::Parallel => quote!(Parallel),
            StateKind::Final => quote!(Final),
        };
        let slots = &cx.plan.layout.slots[id];
        let numbers = [
            state.parent.index(),
            state.last.index(),
            slots.start,
            slots.len(),
        ]
        .map(number);
        quote!(__rt::Node::new(__rt::Kind::#kind, #(#numbers),*))
    });
    // The top bit of an id is taken, and with data the next one too.
    let has_data = states.clone().any(|state| !state.data.is_empty());
    let id = if count < 128 >> u8::from(has_data) {
        quote!(u8)
    } else {
        quote!(u16)
    };
    let initial_leaf = chart
        .first_leaf(&[Entry::Default(ROOT)])
        .map_or(1, Id::index);
    let is_flat = states.clone().all(|state| state.children.is_empty());
    let ends = chart
        .state_ids()
        .any(|state| chart.is_top_level_final(state));
    let formats = [quote!(Debug), quote!(Display)];
    quote! {
        #[doc(hidden)]
        impl __rt::Shape for __State {
            type Id = ::core::primitive::#id;
            const MACHINE: &'static ::core::primitive::str = #machine;
            const NODES: &'static [__rt::Node] = &[#(#nodes),*];
            const STATES: &'static [Self] = &Self::ALL;
            const NAMES: &'static [&'static ::core::primitive::str] = &[#(#names),*];
            const INITIAL_LEAF: usize = #initial_leaf;
            const FLAT: bool = #is_flat;
            const ENDS: bool = #ends;
            const HAS_DATA: bool = #has_data;
        }

        #[allow(dead_code)]
        impl __State {
            /// Every state, in the order written.
            #visibility const ALL: [Self; #count] = [#(Self::#variants),*];

            /// The state's identifier.
            #[inline]
            #[must_use]
            #visibility const fn name(self) -> &'static ::core::primitive::str {
                <Self as __rt::Shape>::NAMES[self as usize]
            }

            /// The state that this one is in, or `None` for a top-level state.
            #[inline]
            #[must_use]
            #visibility fn parent(self) -> __Option<Self> {
                <Self as __rt::Shape>::numbered(<Self as __rt::Shape>::parent_of(self as usize + 1))
            }
        }

        #(impl ::core::fmt::#formats for __State {
            #[inline]
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __formatter.pad(Self::name(*self))
            }
        })*

        impl ::core::str::FromStr for __State {
            type Err = #runtime::UnknownState;

            #[inline]
            fn from_str(__name: &::core::primitive::str) -> ::core::result::Result<Self, #runtime::UnknownState> {
                __rt::parse_state(__name)
            }
        }
    }
}
