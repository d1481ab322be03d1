//! The machine's methods that only read it: its states, data and deadline, and `Debug`.

use proc_macro2::TokenStream;
use quote::quote;

use super::views;
use crate::machine::chart::{ROOT, StateId};
use crate::machine::emit::base::{Context, only_if, types};
use crate::machine::emit::dispatch::time;
use crate::machine::emit::storage::access;
use crate::machine::emit::storage::access::Access;
use crate::machine::plan::RecordField;

pub fn methods(cx: &Context) -> TokenStream {
    let header = &cx.chart.header;
    let visibility = &header.visibility;
    let state = &cx.types.state;
    let inherent = cx.types.machine.implement(quote!());
    let debug = cx.types.machine.implement(quote!(::core::fmt::Debug for));
    let captured = header.generics.type_params().map(|it| &it.ident);
    let captured = captured.chain(header.generics.const_params().map(|it| &it.ident));
    let covered = match cx.plan.layout.layers {
        Some(_) => quote!(::core::iter::Iterator::map(
            self.core.covered.0.iter(),
            |__layer| __layer.leaves
        )),
        None => quote!(::core::iter::empty()),
    };
    let inner = cx.chart.states.enumerate().filter_map(|(id, state)| {
        let name = syn::ext::IdentExt::unraw(&state.inner.as_ref()?.name).to_string();
        let find = access::with_inner(
            cx,
            id,
            Access::Find { mutable: false },
            |inner| quote!(__Some(#inner.as_ref()? as &dyn ::core::fmt::Debug)),
        );
        let covered = if cx.plan.layout.layers.is_some() {
            quote!(self.core.covered.0.iter())
        } else {
            quote!(::core::iter::empty())
        };
        Some(quote!((#name, __rt::find_from_top(&self.core.top, #covered, |__layer| #find))))
    });
    let views = cx
        .plan
        .api
        .views
        .iter()
        .map(|&view| views::method(cx, view));
    let deadline = time::next_deadline(cx, true);
    let deadline = header.clock_parameter().map_or(
        deadline.clone(),
        |_| quote!(__core.reading.0.deadline(#deadline)),
    );
    let deadline = match cx.plan.listeners.explore() {
        true => quote!(__rt::explore::note_deadline(#deadline)),
        false => deadline,
    };
    let next_deadline = quote!(let __core = &self.core; #deadline.deadline());
    let impls = [views::overlays(cx)].into_iter();
    let impls = impls.chain(types::with_data(cx.chart).map(|state| data_of(cx, state)));
    quote! {
        #[allow(dead_code)]
        #inherent {
            /// The active leaf, of the first region in the top layer. Once finished, the last one.
            #[inline]
            #[must_use]
            #visibility fn state(&self) -> #state {
                self.core.top.leaves.state()
            }

            /// Whether `state` is active in the top layer.
            #[inline]
            #[must_use]
            #visibility fn is_in(&self, state: #state) -> bool {
                self.core.top.leaves.shown().is_active(state as usize + 1)
            }

            /// The active states of the top layer, in the order written.
            #[inline]
            #visibility fn active(&self) -> impl ::core::iter::Iterator<Item = #state> + use<#(#captured),*> {
                self.core.top.leaves.shown().active()
            }

            /// Whether the machine has reached a top-level `final` or been stopped.
            #[inline]
            #[must_use]
            #visibility fn is_finished(&self) -> bool {
                self.core.top.leaves.is_halted()
            }

            /// The data of an active or covered state, by the type of its struct.
            #[inline]
            #[must_use]
            #visibility fn data<__Data: __rt::DataOf<Self>>(&self) -> __Option<&__Data> {
                <__Data as __rt::DataOf<Self>>::of(self)
            }

            /// The same as `data`, for changing it.
            #[inline]
            #[must_use]
            #visibility fn data_mut<__Data: __rt::DataOf<Self>>(&mut self) -> __Option<&mut __Data> {
                <__Data as __rt::DataOf<Self>>::of_mut(self)
            }

            /// How long a host may sleep before anything timed is due.
            #[inline]
            #[must_use]
            #visibility fn next_deadline(&self) -> __Option<::core::time::Duration> {
                #next_deadline
            }

            #(#views)*
        }

        #debug {
            #[inline]
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                __rt::debug(self.core.top.leaves, #covered, &[#(#inner),*], __formatter)
            }
        }
        #(#impls)*


    }
}

fn data_of(cx: &Context, state: StateId) -> TokenStream {
    let machine = &cx.types.machine;
    let data = types::data_type(cx.chart, state);
    let (generics, _, bounds) = machine.generics.split_for_impl();
    let [shared, exclusive] = [false, true].map(|mutable| {
        let (reference, layers) = if mutable { (quote!(&mut), quote!(iter_mut)) } else { (quote!(&), quote!(iter)) };
        let find = access::with_field(cx, state, RecordField::Data, Access::Find { mutable }, |data| quote!(__Some(#data)));
        let found = match cx.plan.layout.layers {
            _ if state == ROOT => find,
            None => quote!(let __layer = #reference __core.top; #find),
            Some(_) => quote!(__rt::find_from_top(#reference __core.top, __core.covered.0.#layers(), |__layer| #find)),
        };
        // A panic leaves the data of states that are no longer active.
        let check = only_if(state != ROOT, || {
            quote!(if !__core.top.leaves.shows_data(#state) { return __None; })
        });
        quote!(let __core = #reference __machine.core; #check #found)
    });
    quote! {
        #[doc(hidden)]
        impl #generics __rt::DataOf<#machine> for #data #bounds {
            #[inline] fn of<'__m>(__machine: &'__m #machine) -> __Option<&'__m Self> { #shared }
            #[inline] fn of_mut<'__m>(__machine: &'__m mut #machine) -> __Option<&'__m mut Self> { #exclusive }
        }
    }
}
