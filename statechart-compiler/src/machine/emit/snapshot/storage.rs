//! The runtime's view of what a machine stores outside its records.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::names::numbered;
use crate::machine::emit::{Emitter, only_if};
use crate::machine::plan::{CellId, LAYER_CELL, ROOT_CELL, StatePlan};

/// The cells from this one on are inside records.
const FIRST_INNER_CELL: CellId = LAYER_CELL + 1;

impl Emitter<'_> {
    /// Where a cell is while its layer is being loaded.
    pub(super) fn loading_place(&self, cell: CellId) -> TokenStream {
        match cell {
            ROOT_CELL => quote!(self.root),
            LAYER_CELL => quote!(self.top.cell),
            _ => {
                let index = syn::Index::from(cell - FIRST_INNER_CELL);
                quote!(__cells.#index)
            }
        }
    }

    pub(super) fn storage_impl(&self) -> TokenStream {
        let (types, regions) = (&self.types, self.plan.regions);
        let implement = types
            .core
            .implement(quote!(__snapshot::Storage<#regions> for));
        let (layer, event) = (&types.layer, self.saved_event().unwrap_or(quote!(())));
        let [root_cell, layer_cell] = [ROOT_CELL, LAYER_CELL].map(|cell| &types.cells[cell].name);
        let inner = &types.cells[FIRST_INNER_CELL..];
        let inner_names = inner.iter().map(|cell| &cell.name);
        let watched = self.states_that(|state| state.is_watched);
        let flags = watched.iter().map(|&state| numbered("is_in", state));
        let (schema, assemble) = (self.schema(), self.assemble());
        let parts = [
            self.memory_methods(),
            self.history_methods(),
            self.stack_methods(),
            self.queue_methods(),
        ];
        quote!(#implement {
            type State = __State;
            type Layer = #layer;
            type Event = #event;
            type Cells = (#(#inner,)*);
            const SCHEMA: __snapshot::Schema = #schema;
            const UNSTARTED: Self = Self::EMPTY;
            const VACANT: Self::Cells = (#(#inner_names::Vacant,)*);

            fn leaves(__layer: &#layer) -> __rt::Leaves<__State, #regions> {
                __layer.leaves
            }

            fn set_leaves(&mut self, __leaves: __rt::Leaves<__State, #regions>) {
                self.top.leaves = __leaves;
                #(self.top.#flags = __leaves.holds(#watched);)*
            }

            fn is_filled(&self, __root: bool) -> bool {
                if __root {
                    !::core::matches!(self.root, #root_cell::Vacant)
                } else {
                    !::core::matches!(self.top.cell, #layer_cell::Vacant)
                }
            }

            #[allow(unused_mut)]
            fn assemble(&mut self, mut __cells: Self::Cells) {
                #assemble
            }

            #(#parts)*
        })
    }

    fn states_that(&self, test: fn(&StatePlan) -> bool) -> Vec<usize> {
        let states = &self.plan.states;
        (0..states.len())
            .filter(|&state| test(&states[state]))
            .collect()
    }

    /// Innermost first, so that each cell is whole when it is moved.
    fn assemble(&self) -> TokenStream {
        let records = self.plan.storage.records.iter().rev();
        let moves = records.flat_map(|(&state, record)| {
            record.cells.iter().map(move |&cell| {
                let (variant, field) = (self.record_variant(state), numbered("cell", cell));
                let (home, source) = (self.loading_place(record.home), self.loading_place(cell));
                quote!(if let #variant { #field: __cell, .. } = &mut #home { *__cell = #source; })
            })
        });
        moves.collect()
    }

    fn memory_methods(&self) -> TokenStream {
        let layer = &self.types.layer;
        let (with_previous, with_back) = (
            self.states_that(|it| it.keeps_previous),
            self.states_that(|it| it.keeps_back),
        );
        let previous: Vec<_> = with_previous
            .iter()
            .map(|&state| numbered("previous", state))
            .collect();
        let back: Vec<_> = with_back
            .iter()
            .map(|&state| numbered("back", state))
            .collect();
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

    fn history_methods(&self) -> TokenStream {
        let regions = self.plan.regions;
        let ids: Vec<_> = (0..self.chart.histories.len()).collect();
        let fields: Vec<_> = ids.iter().map(|&id| numbered("history", id)).collect();
        quote! {
            fn history(&self, __id: usize) -> [usize; #regions] {
                match __id { #(#ids => __snapshot::resize(self.#fields.states()),)* _ => [0; #regions] }
            }

            fn set_history(&mut self, __id: usize, __states: [usize; #regions]) {
                match __id { #(#ids => self.#fields = __rt::Memory::of(__snapshot::resize(__states)),)* _ => {} }
            }
        }
    }

    fn stack_methods(&self) -> TokenStream {
        let (plan, layer) = (self.plan, &self.types.layer);
        if plan.layers.is_none() {
            return quote!(fn layer(&self, __index: usize) -> __Option<&#layer> {
                (__index == 0).then_some(&self.top)
            });
        }
        let set_floor = only_if(
            plan.deferred > 0,
            || quote!(self.top.floor = self.deferred.len() as u16;),
        );
        let floor = only_if(
            plan.deferred > 0,
            || quote!(fn floor(__layer: &#layer) -> usize { __layer.floor as usize }),
        );
        let dones = only_if(plan.dones > 0, || {
            quote! {
                fn pending_done(__layer: &#layer, __index: usize) -> __Option<usize> {
                    __layer.waiting.get(__index).map(|&__state| __state as usize)
                }

                fn add_pending_done(&mut self, __state: usize) {
                    let _ = self.top.waiting.push(__state as u16);
                }
            }
        });
        quote! {
            fn layer(&self, __index: usize) -> __Option<&#layer> {
                self.covered.0.get(__index).or((__index == self.covered.0.len()).then_some(&self.top))
            }

            fn cover(&mut self) {
                self.covered.cover(&mut self.top, <#layer>::EMPTY);
                #set_floor
            }

            #floor
            #dones
        }
    }

    fn queue_methods(&self) -> TokenStream {
        only_if(self.saved_event().is_some(), || {
            quote! {
                fn deferred(&self, __index: usize) -> __Option<&Self::Event> {
                    self.deferred.get(__index)
                }

                fn defer(&mut self, __event: Self::Event) {
                    let _ = self.deferred.push(__event);
                }
            }
        })
    }
}
