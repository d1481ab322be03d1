//! The names and generic parameters of the generated types.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Type;

use super::names;
use crate::machine::chart::{Chart, EdgeId, Events, Header, StateId};
use crate::machine::generics::Named;
use crate::machine::ids::IdVec;
use crate::machine::plan::{HolderId, LAYER_HOLDER, Plan, RecordField};
use crate::machine::runs::Runs;
use crate::machine::{derives, generics};
use crate::sorted::SortedMap;

/// The generated types, each with those of the machine's generic parameters that it needs.
pub struct Types {
    pub machine: Named,
    pub state: Ident,
    /// Declared or not.
    pub event: Option<Type>,
    pub core: Named,
    pub layer: Named,
    pub holders: IdVec<HolderId, Named>,
    /// `None` where nothing lives for one call.
    pub call: Option<Named>,
    /// The edge that a block has chosen, with its arguments.
    pub go: Named,
}

impl Types {
    pub fn new(chart: &Chart, plan: &Plan, runs: &Runs) -> Self {
        let header = &chart.header;
        let layout = &plan.layout;
        let whole = |name| Named {
            name,
            generics: header.generics.clone(),
        };
        let needing = |name, contents: &dyn ToTokens| Named::new(&header.generics, name, contents);
        // For each holder, the types within it that can be generic. Inner holders come later.
        let mut contents = layout.records.holders.map(|_, _| TokenStream::new());
        for (id, holder) in layout.records.holders.enumerate().rev() {
            for &state in &holder.states {
                let types = layout
                    .records
                    .fields(state)
                    .iter()
                    .map(|field| match field {
                        RecordField::Holder(inner) => {
                            needing(format_ident!("_"), &contents[*inner]).into_token_stream()
                        }
                        RecordField::Run(_) => {
                            runs.get(&state).map(|run| &run.ty).into_token_stream()
                        }
                        RecordField::Inner => chart.states[state]
                            .inner
                            .as_ref()
                            .map(|inner| &inner.ty)
                            .into_token_stream(),
                        RecordField::Data => data_type(chart, state).into_token_stream(),
                        _ => TokenStream::new(),
                    });
                let types = TokenStream::from_iter(types);
                contents[id].extend(types);
            }
        }
        let event = event_type(header);
        let queued = event
            .as_ref()
            .filter(|_| layout.raised + layout.deferred > 0);
        let error = &header.error;
        Self {
            machine: whole(header.name.clone()),
            state: header.item_name("State"),
            core: whole(names::hidden_type(header, "Core")),
            layer: needing(names::hidden_type(header, "Layer"), &contents[LAYER_HOLDER]),
            holders: contents
                .map(|holder, contents| needing(names::holder_type(header, holder), contents)),
            call: (!layout.call.is_empty())
                .then(|| needing(format_ident!("__Call"), &quote!(#queued #error))),
            go: needing(format_ident!("__Go"), &go_variants(chart, plan)),
            event,
        }
    }
}

pub fn go_variants(chart: &Chart, plan: &Plan) -> TokenStream {
    let mut variants = TokenStream::new();
    for (id, edge) in plan.edges.enumerate() {
        let arguments = chart.edge_arguments(id);
        if edge.is_chosen {
            let variant = names::chosen_variant(id);
            let types = edge.early.iter().map(|&index| arguments[index].ty);
            variants.extend(quote!(#variant(#(#types),*),));
        }
        if plan.layout.regions > 1 && !edge.late.is_empty() {
            let variant = names::ready_variant(id);
            let types = arguments.iter().map(|argument| argument.ty);
            variants.extend(quote!(#variant(#(#types),*),));
        }
    }
    variants
}

/// An edge that a block has chosen, with its early arguments, as a pattern or a value.
pub fn chosen(plan: &Plan, edge: EdgeId) -> TokenStream {
    let variant = names::chosen_variant(edge);
    let locals = names::arguments(plan.edges[edge].early.iter().copied());
    quote!(__Go::#variant(#locals))
}

/// The derives that need every type inside the machine to have them too.
pub const STRUCTURAL: [&str; 7] = [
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
pub struct SerdeAttributes {
    pub data: SortedMap<StateId, TokenStream>,
    pub events: TokenStream,
}

/// The machine's derives, for a type inside it.
pub fn inherited_derives(header: &Header) -> TokenStream {
    let is_structural = &mut |name: &syn::Ident| STRUCTURAL.iter().any(|known| name == known);
    let derives = header
        .attributes
        .iter()
        .filter_map(|it| derives::filter(&it.meta, false, is_structural));
    quote!(#(#[#derives])*)
}

pub fn with_data(chart: &Chart) -> impl Iterator<Item = StateId> {
    chart
        .states
        .ids()
        .filter(|&state| !chart.states[state].data.is_empty())
}

pub fn data_type(chart: &Chart, state: StateId) -> Named {
    let types = chart.states[state].data.iter().map(|datum| &datum.field.ty);
    Named::new(
        &chart.header.generics,
        names::data_type(chart, state),
        &quote!(#(#types)*),
    )
}

pub fn event_enum_type(header: &Header) -> Option<Named> {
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

pub fn event_type(header: &Header) -> Option<Type> {
    match header.events.as_ref()? {
        Events::Declared { .. } => syn::parse2(event_enum_type(header).into_token_stream()).ok(),
        Events::Existing(ty) => Some(generics::name_elided_lifetimes(ty)),
    }
}
