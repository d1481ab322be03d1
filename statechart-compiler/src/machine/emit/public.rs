//! The public types: the machine, its state and event enums, and its data structs.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;
use syn::ext::IdentExt;

use super::{Context, around, names, number, only_if};
use crate::machine::chart::{Chart, Entry, Events, Header, Parameter, ROOT, StateId, StateKind};
use crate::machine::derives;
use crate::machine::generics::{self, Named};
use crate::machine::ids::Id;
use crate::sorted::SortedMap;

/// The derives that need every type inside the machine to have them too.
const STRUCTURAL: [&str; 7] = [
    "Clone",
    "Copy",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
];

/// What `#[snapshot]` adds to the public types.
#[derive(Default)]
pub(super) struct SerdeAttributes {
    pub data: SortedMap<StateId, TokenStream>,
    pub events: TokenStream,
}

/// The machine's derives, for a type inside it.
pub(super) fn inherited_derives(header: &Header) -> TokenStream {
    let is_structural = &mut |name: &syn::Ident| STRUCTURAL.iter().any(|known| name == known);
    let derives = header
        .attributes
        .iter()
        .filter_map(|it| derives::filter(&it.meta, false, is_structural));
    quote!(#(#[#derives])*)
}

pub(super) fn with_data(chart: &Chart) -> impl Iterator<Item = StateId> {
    chart
        .states
        .ids()
        .filter(|&state| !chart.states[state].data.is_empty())
}

pub(super) fn data_type(chart: &Chart, state: StateId) -> Named {
    let types = chart.states[state].data.iter().map(|datum| &datum.field.ty);
    Named::new(
        &chart.header.generics,
        names::data_type(chart, state),
        &quote!(#(#types)*),
    )
}

fn event_enum_type(header: &Header) -> Option<Named> {
    let Some(Events::Declared {
        lifetimes,
        variants,
        ..
    }) = &header.events
    else {
        return None;
    };
    let types = variants
        .iter()
        .flat_map(|variant| &variant.fields)
        .map(|field| &field.ty);
    let mut named = Named::new(
        &header.generics,
        header.item_name("Event"),
        &quote!(#(#types)*),
    );
    for lifetime in lifetimes.iter().rev() {
        named.generics.params.insert(
            0,
            syn::GenericParam::Lifetime(syn::LifetimeParam::new(lifetime.clone())),
        );
    }
    Some(named)
}

pub(super) fn event_type(header: &Header) -> Option<Type> {
    match header.events.as_ref()? {
        Events::Declared { .. } => syn::parse2(event_enum_type(header).into_token_stream()).ok(),
        Events::Existing(ty) => Some(generics::name_elided_lifetimes(ty)),
    }
}

pub(super) fn types(
    cx: &Context,
    picture: Option<TokenStream>,
    serde: &SerdeAttributes,
) -> TokenStream {
    let header = &cx.chart.header;
    let visibility = &header.visibility;
    let head = cx.types.machine.head();
    let core = &cx.types.core;
    let lints = &cx.chart.states[ROOT].attributes.lints;
    let is_generated =
        |name: &syn::Ident| name == "Debug" || name == "Default" && header.new.is_none();
    let attributes = (header.attributes.iter())
        .filter(|it| !it.path().is_ident("serde"))
        .filter_map(|it| {
            derives::filter(&it.meta, true, &mut |name| {
                !is_generated(name) && !derives::is_serde(name)
            })
        });
    let data = with_data(cx.chart).map(|state| data_struct(cx, state, serde.data.get(&state)));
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
    let is_extra =
        &mut |name: &syn::Ident| name != "Debug" && !STRUCTURAL.iter().any(|known| name == known);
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
    let Named { name, generics } = event_enum_type(header)?;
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
    let mut derives = inherited_derives(header);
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
                STRUCTURAL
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
    let head = data_type(cx.chart, state).head();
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
pub(super) fn state_impls(cx: &Context) -> TokenStream {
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
    // The top bit of an id is taken.
    let id = if count < 128 { quote!(u8) } else { quote!(u16) };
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
