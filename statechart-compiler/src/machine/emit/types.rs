//! The public types: the machine, its state and event enums, and its data structs.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::names::Named;
use super::{Emitter, number, only_if};
use crate::machine::chart::{Entry, Events, Parameter, ROOT, StateId, StateKind};
use crate::machine::derives;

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

impl Emitter<'_> {
    /// The machine's derives, for a type inside it.
    pub(super) fn inherited_derives(&self) -> TokenStream {
        let attributes = self.chart.header.attributes.iter();
        let derives = attributes.filter_map(|a| {
            derives::filter(&a.meta, false, &mut |name| {
                STRUCTURAL.iter().any(|s| name == s)
            })
        });
        quote!(#(#[#derives])*)
    }

    pub(super) fn public_types(&self, picture: Option<TokenStream>) -> TokenStream {
        let header = &self.chart.header;
        let (visibility, head, core) = (
            &header.visibility,
            self.types.machine.head(),
            &self.types.core,
        );
        let lints = &self.chart.states[ROOT].attributes.lints;
        let is_generated =
            |name: &syn::Ident| name == "Debug" || name == "Default" && header.new.is_none();
        let attributes = (header.attributes.iter())
            .filter(|a| !a.path().is_ident("serde"))
            .filter_map(|a| {
                derives::filter(&a.meta, true, &mut |name| {
                    !is_generated(name) && !derives::is_serde(name)
                })
            });
        let with_data =
            (0..self.chart.states.len()).filter(|&state| !self.chart.states[state].data.is_empty());
        let others = [self.state_enum()]
            .into_iter()
            .chain(self.event_enum())
            .chain(with_data.map(|state| self.data_struct(state)));
        let others = others.map(|item| quote!(#(#lints)* #item));
        quote! {
            #(#[#attributes])*
            #picture
            #(#lints)*
            #visibility struct #head {
                core: #core,
            }
            #(#others)*
        }
    }

    fn state_enum(&self) -> TokenStream {
        let header = &self.chart.header;
        let (visibility, name) = (&header.visibility, &self.types.state);
        let is_extra =
            &mut |name: &syn::Ident| name != "Debug" && !STRUCTURAL.iter().any(|s| name == s);
        let attributes = header
            .state_attributes
            .iter()
            .filter_map(|meta| derives::filter(meta, true, is_extra));
        let variants = self.chart.states[1..].iter().map(|state| {
            let (docs, lints, name) =
                (&state.attributes.docs, &state.attributes.lints, &state.name);
            let aliases = self.state_aliases(&state.attributes.aliases);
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

    fn event_enum(&self) -> Option<TokenStream> {
        let header = &self.chart.header;
        let Some(Events::Declared {
            keyword,
            attributes,
            variants,
            ..
        }) = &header.events
        else {
            return None;
        };
        let Named { name, generics } = self.types.event_enum.as_ref()?;
        let (visibility, bounds) = (&header.visibility, &generics.where_clause);
        // rustc suggests a missing derive above these words, and the place for it is above `events`.
        let words = quote!(#visibility enum #name).into_iter().map(|mut word| {
            word.set_span(Span::call_site().located_at(*keyword));
            word
        });
        let doc = format!("The events of [`{}`].", header.name.unraw());
        let doc = only_if(
            !attributes.iter().any(|a| a.path().is_ident("doc")),
            || quote!(#[doc = #doc]),
        );
        let saved = self.event_attributes();
        // A rule that needs no payload is a table cell and not a pattern, so rustc sees no use of it.
        Some(quote! {
            #doc
            #saved
            #(#attributes)*
            #[allow(dead_code, missing_docs)]
            #(#words)* #generics #bounds { #(#variants),* }
        })
    }

    fn data_struct(&self, state: StateId) -> TokenStream {
        let (header, owner) = (&self.chart.header, &self.chart.states[state]);
        let fields = owner.data.iter().map(|datum| {
            let Parameter {
                attributes,
                visibility,
                name,
                ty,
            } = &datum.field;
            let attributes = attributes
                .iter()
                .filter(|attribute| self.is_saved() || !attribute.path().is_ident("serde"));
            quote!(#(#attributes)* #visibility #name: #ty)
        });
        let doc = match state {
            ROOT => format!("The data of the root of [`{}`].", header.name.unraw()),
            _ => format!(
                "The data of [`{}::{}`].",
                self.types.state,
                owner.name.unraw()
            ),
        };
        let (visibility, derives, head) = (
            &header.visibility,
            self.inherited_derives(),
            self.data_type(state).head(),
        );
        let (lints, saved) = (&owner.attributes.lints, self.data_attributes());
        quote! {
            #[doc = #doc]
            #derives
            #saved
            #[allow(dead_code, missing_docs, missing_debug_implementations, missing_copy_implementations, non_camel_case_types)]
            #(#lints)*
            #visibility struct #head { #(#fields),* }
        }
    }

    /// The state enum's methods and traits, and the tree that the runtime reads.
    pub(super) fn state_impls(&self) -> TokenStream {
        let (chart, runtime) = (self.chart, self.runtime);
        let (visibility, machine) = (
            &chart.header.visibility,
            chart.header.name.unraw().to_string(),
        );
        let states = &chart.states[1..];
        let (count, variants) = (states.len(), states.iter().map(|state| &state.name));
        let names = states.iter().map(|state| state.name.unraw().to_string());
        let nodes = chart
            .states
            .iter()
            .zip(&self.plan.states)
            .map(|(state, plan)| {
                let kind = match state.kind {
                    StateKind::State => quote!(State),
                    StateKind::Parallel => quote!(Parallel),
                    StateKind::Final => quote!(Final),
                };
                let numbers = [state.parent, state.last, plan.slot, plan.width].map(number);
                quote!(__rt::Node::new(__rt::Kind::#kind, #(#numbers),*))
            });
        // The top bit of an id is taken.
        let id = if count < 128 { quote!(u8) } else { quote!(u16) };
        let initial_leaf = chart.first_leaf(&[Entry::Default(ROOT)]).unwrap_or(1);
        let is_flat = states.iter().all(|state| state.children.is_empty());
        let ends = chart.state_ids().any(|state| chart.is_end(state));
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
}
