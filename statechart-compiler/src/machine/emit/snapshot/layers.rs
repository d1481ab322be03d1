//! The runtime's view of what a machine stores outside its records.

use proc_macro2::TokenStream;
use quote::quote;

use super::{parts, schema, timers};
use crate::machine::chart::StateId;
use crate::machine::emit::base::{Context, only_if};
use crate::machine::emit::storage;
use crate::machine::emit::storage::access::{self, Access};
use crate::machine::generics::Named;
use crate::machine::ids::Id;
use crate::machine::plan::save::Save;
use crate::machine::plan::{
    CoreField, HolderId, LAYER_HOLDER, LayerField, Memo, ROOT_HOLDER, RecordField,
};

/// The holders from this index on are inside records.
const FIRST_INNER_HOLDER: usize = 2;

/// Where a holder is while its layer is being loaded.
pub fn loading_place(holder: HolderId) -> TokenStream {
    match holder {
        ROOT_HOLDER => quote!(self.root),
        LAYER_HOLDER => quote!(self.top.holder),
        _ => {
            let index = syn::Index::from(holder.index() - FIRST_INNER_HOLDER);
            quote!(__holders.#index)
        }
    }
}

pub fn implementation(cx: &Context, plan: &Save, draft: &Named) -> TokenStream {
    let regions = cx.plan.layout.regions;
    let implement = cx
        .types
        .core
        .implement(quote!(__snapshot::Storage<#regions> for));
    let layer = &cx.types.layer;
    let event = super::saved_event(cx).unwrap_or(quote!(()));
    let [vacant_root, vacant_layer] =
        [ROOT_HOLDER, LAYER_HOLDER].map(|holder| storage::vacant(cx, holder));
    let inner = cx.types.holders.iter().skip(FIRST_INNER_HOLDER);
    let vacant_inner = cx
        .types
        .holders
        .ids()
        .skip(FIRST_INNER_HOLDER)
        .map(|holder| storage::vacant(cx, holder));
    let (watched, flags) = memos(cx, Memo::IsActive);
    let schema = schema::schema(cx, plan);
    let assemble = assemble(cx);
    let timers = plan.states.iter().map(|state| state.timers.len()).max();
    let expiries = cx.plan.layout.deferred_slots * usize::from(cx.plan.layout.has_expiry);
    let save_clocks = timers::save(cx, plan);
    let parts = [
        memory_methods(cx),
        history_methods(cx),
        stack_methods(cx),
        queue_methods(cx),
        done_methods(cx),
        ended_method(cx, plan),
        load_methods(cx),
        parts::primitive_method(cx, plan),
    ];
    quote!(#implement {
        type State = __State;
        type Layer = #layer;
        type Event = #event;
        type Draft = #draft;
        type Timers = [__Option<__snapshot::Timer>; #timers];
        type Expiries = [__rt::Expiry; #expiries];
        type Holders = (#(#inner,)*);
        const SCHEMA: __snapshot::Schema = #schema;
        const UNSTARTED: Self = Self::empty();
        const VACANT: Self::Holders = (#(#vacant_inner,)*);
        const NO_TIMERS: Self::Timers = [__None; #timers];
        const NO_EXPIRIES: Self::Expiries = [__rt::Expiry::None; #expiries];

        fn save_clocks(&self, __layer: &#layer, __state: usize, __clocks: &mut __snapshot::Clocks<'_>) {
            let __core = self;
            #save_clocks
        }

        fn leaves(__layer: &#layer) -> __rt::Leaves<__State, #regions> {
            __layer.leaves
        }

        fn set_leaves(&mut self, __leaves: __rt::Leaves<__State, #regions>) {
            self.top.leaves = __leaves;
            #(self.top.#flags = __leaves.is_active(#watched);)*
        }

        fn is_filled(&self, __root: bool) -> bool {
            if __root {
                !::core::matches!(self.root, #vacant_root)
            } else {
                !::core::matches!(self.top.holder, #vacant_layer)
            }
        }

        #[allow(unused_mut)]
        fn assemble(&mut self, mut __holders: Self::Holders) {
            #assemble
        }

        #(#parts)*
    })
}

/// The states that keep `memo`, and their fields.
fn memos(cx: &Context, memo: Memo) -> (Vec<StateId>, Vec<LayerField>) {
    let keeping = cx
        .chart
        .states
        .ids()
        .filter(|&state| cx.plan.layout.keeps(state, memo));
    keeping
        .map(|state| (state, LayerField::Memo(state, memo)))
        .unzip()
}

/// Innermost first, so that each holder is whole when it is moved.
fn assemble(cx: &Context) -> TokenStream {
    let records = &cx.plan.layout.records;
    let moves = records.holders.enumerate().rev().filter_map(|(id, holder)| {
        let variant = storage::record_variant(cx, holder.owner?);
        let field = RecordField::Holder(id);
        let [home, source] = [records.of[&holder.owner?].home, id].map(loading_place);
        Some(quote!(if let #variant { #field: __holder, .. } = &mut #home { *__holder = #source; }))
    });
    moves.collect()
}

fn memory_methods(cx: &Context) -> TokenStream {
    let layer = &cx.types.layer;
    let (with_previous, previous) = memos(cx, Memo::Previous);
    let (with_back, back) = memos(cx, Memo::Back);
    quote! {
        fn memories(__layer: &#layer, __state: usize) -> __snapshot::Memories {
            __snapshot::Memories {
                previous: match __state { #(#with_previous => __layer.#previous.first(),)* _ => 0 },
                back: match __state { #(#with_back => __layer.#back.first(),)* _ => 0 },
            }
        }

        fn remember(&mut self, __state: usize, __memories: __snapshot::Memories) {
            match __state { #(#with_previous => self.top.#previous = __rt::Memory::of([__memories.previous]),)* _ => {} }
            match __state { #(#with_back => self.top.#back = __rt::Memory::of([__memories.back]),)* _ => {} }
        }
    }
}

fn history_methods(cx: &Context) -> TokenStream {
    let regions = cx.plan.layout.regions;
    let (ids, fields): (Vec<_>, Vec<_>) = cx
        .chart
        .histories
        .ids()
        .map(|id| (id, CoreField::History(id)))
        .unzip();
    quote! {
        fn history(&self, __id: usize) -> [usize; #regions] {
            match __id { #(#ids => __snapshot::resize(self.#fields.states()),)* _ => [0; #regions] }
        }

        fn set_history(&mut self, __id: usize, __states: [usize; #regions]) {
            match __id { #(#ids => self.#fields = __rt::Memory::of(__snapshot::resize(__states)),)* _ => {} }
        }
    }
}

fn stack_methods(cx: &Context) -> TokenStream {
    let layout = &cx.plan.layout;
    let layer = &cx.types.layer;
    if layout.layers.is_none() {
        return quote!(fn layer(&self, __index: usize) -> __Option<&#layer> {
            (__index == 0).then_some(&self.top)
        });
    }
    let set_floor = only_if(
        layout.deferred > 0,
        || quote!(self.top.floor = self.deferred.count() as u16;),
    );
    let floor = only_if(
        layout.deferred > 0,
        || quote!(fn floor(__layer: &#layer) -> usize { __layer.floor as usize }),
    );
    let dones = only_if(layout.layer.contains(&LayerField::PendingDones), || {
        quote! {
            fn pending_done(__layer: &#layer, __index: usize) -> __Option<usize> {
                __layer.pending_dones.get(__index).map(|&__state| __state as usize)
            }

            fn add_pending_done(&mut self, __state: usize) {
                let _ = self.top.pending_dones.push(__state as u16);
            }
        }
    });
    quote! {
        fn layer(&self, __index: usize) -> __Option<&#layer> {
            self.covered.0.get(__index).or((__index == self.covered.0.len()).then_some(&self.top))
        }

        fn cover(&mut self) {
            self.covered.cover(&mut self.top, <#layer>::empty());
            #set_floor
        }

        #floor
        #dones
    }
}

fn queue_methods(cx: &Context) -> TokenStream {
    only_if(super::saved_event(cx).is_some(), || {
        quote! {
            fn deferred(&self, __index: usize) -> __Option<(&Self::Event, __rt::Expiry)> {
                self.deferred.get(__index).map(|(__event, __expiry)| (__event, __rt::StoredExpiry::get(*__expiry)))
            }
            fn defer(&mut self, __event: Self::Event) {
                let _ = self.deferred.push(__event, __rt::Expiry::None, __rt::Room::Spare);
            }
            fn set_expiry(&mut self, __index: usize, __expiry: __rt::Expiry) {
                self.deferred.set_expiry(__index, __expiry);
            }
            fn offers(&self, __floor: usize) -> __Option<[usize; 2]> { self.deferred.offers(__floor) }
            fn set_offers(&mut self, __offers: [usize; 2]) { self.deferred.set_offers(__offers) }
        }
    })
}

fn done_methods(cx: &Context) -> TokenStream {
    only_if(cx.plan.layout.core.contains(&CoreField::Dones), || {
        quote! {
            fn is_done_next(&self, __state: usize) -> bool { self.dones.contains(__state) }
            fn set_done_next(&mut self, __state: usize) { self.dones.set(__state, true) }
        }
    })
}

fn ended_method(cx: &Context, plan: &Save) -> TokenStream {
    let (layer, runtime) = (&cx.types.layer, cx.runtime);
    let arms = cx
        .plan
        .layout
        .records
        .of
        .iter()
        .filter_map(|(&state, record)| {
            let run_counts = plan.states[state].run_completes
                && cx.runs.contains_key(&state)
                && !record.fields.contains(&RecordField::HasEnded);
            let asks = record.fields.iter().filter_map(|&field| {
                let ask = match field {
                    RecordField::Inner => {
                        quote!(__it.as_ref().is_some_and(#runtime::traits::Machine::is_finished))
                    }
                    RecordField::HasEnded => quote!(*__it),
                    RecordField::Run(_) if run_counts => quote!(__snapshot::has_ended(__it)),
                    _ => return None,
                };
                Some(access::with_field(
                    cx,
                    state,
                    field,
                    Access::Read,
                    |it| quote!(let __it = #it; #ask),
                ))
            });
            let asks = Vec::from_iter(asks);
            (!asks.is_empty() && !plan.left_when_done.is_empty())
                .then(|| quote!(#state => false #(|| #asks)*,))
        });
    quote!(fn has_ended(&self, __layer: &#layer, __state: usize) -> bool {
        let __core = self;
        match __state { #(#arms)* _ => false }
    })
}

fn load_methods(cx: &Context) -> TokenStream {
    let layer = &cx.types.layer;
    let loaded = only_if(cx.plan.layout.has_on_load(), || {
        quote!(
            fn set_loaded(&mut self) {
                self.is_loaded = true;
            }
        )
    });
    let changed = only_if(cx.plan.layout.has_on_changed(), || {
        quote! {
            fn is_changed(__layer: &#layer, __state: usize) -> bool { __layer.changes.contains(__state) }
            fn set_changed(&mut self, __state: usize) { self.top.changes.set(__state, true) }
        }
    });
    quote!(#loaded #changed)
}
