//! The machine's methods that only read it: its states, data and deadline, its views and `Debug`.

use proc_macro2::TokenStream;
use quote::quote;

use super::blocks::Frame;
use super::names::{Signature, numbered, plain};
use super::scope::{Access, local};
use super::{Emitter, only_if};
use crate::machine::chart::{ROOT, StateId, Trigger};

impl Emitter<'_> {
    pub(super) fn queries(&self) -> TokenStream {
        let (chart, machine, state) = (self.chart, &self.types.machine, &self.types.state);
        let (visibility, generics) = (&chart.header.visibility, &chart.header.generics);
        let (inherent, debug) = (
            machine.implement(quote!()),
            machine.implement(quote!(::core::fmt::Debug for)),
        );
        let captured = generics
            .type_params()
            .map(|p| &p.ident)
            .chain(generics.const_params().map(|p| &p.ident));
        let covered = match self.plan.layers {
            Some(_) => quote!(::core::iter::Iterator::map(
                self.core.covered.0.iter(),
                |__layer| __layer.leaves
            )),
            None => quote!(::core::iter::empty()),
        };
        let views = (0..chart.header.views.len())
            .filter(|&view| chart.header.allows_view(view))
            .map(|view| self.view(view));
        let data = (0..chart.states.len())
            .filter(|&state| !chart.states[state].data.is_empty())
            .map(|state| self.data_of(state));
        let ((deadlines, next_deadline), overlays) = (self.next_deadline(), self.overlays());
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
                    self.core.top.leaves.shown().holds(state as usize + 1)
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

                /// How long a host may sleep before the next timer or timed wait is due.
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
                    __rt::debug(self.core.top.leaves, #covered, __formatter)
                }
            }
            #deadlines
            #overlays
            #(#data)*
        }
    }

    fn data_of(&self, state: StateId) -> TokenStream {
        let (machine, data) = (&self.types.machine, self.data_type(state));
        let (generics, _, bounds) = machine.generics.split_for_impl();
        let find = |mutable: bool| {
            let (reference, layers) = if mutable {
                (quote!(&mut), quote!(iter_mut))
            } else {
                (quote!(&), quote!(iter))
            };
            let (bind, local) = (
                self.bind_own(state, [plain("data")], Access::Find { mutable }),
                local(state, &plain("data")),
            );
            let found = match self.plan.layers {
                _ if state == ROOT => quote!(#bind __Some(#local)),
                None => quote!(let __layer = #reference __core.top; #bind __Some(#local)),
                Some(_) => quote! {
                    __rt::find_from_top(#reference __core.top, __core.covered.0.#layers(), |__layer| { #bind __Some(#local) })
                },
            };
            // A panic leaves the data of states that are no longer active.
            let check = only_if(
                state != ROOT,
                || quote!(if __core.top.leaves.is_halted() && !__core.top.leaves.shown().holds(#state) { return __None; }),
            );
            quote!(let __core = #reference __machine.core; #check #found)
        };
        let (shared, exclusive) = (find(false), find(true));
        quote! {
            #[doc(hidden)]
            impl #generics __rt::DataOf<#machine> for #data #bounds {
                #[inline]
                fn of<'__m>(__machine: &'__m #machine) -> __Option<&'__m Self> { #shared }
                #[inline]
                fn of_mut<'__m>(__machine: &'__m mut #machine) -> __Option<&'__m mut Self> { #exclusive }
            }
        }
    }

    /// What each timer and `run` of a state has left.
    fn times_left(&self, state: StateId) -> Vec<TokenStream> {
        let timers = self
            .chart
            .rules_of(state)
            .filter_map(|(id, rule)| match &rule.trigger {
                Trigger::After(time) if !time.in_frames => {
                    Some(self.ask_after(id, time, "left", Access::Read))
                }
                Trigger::Every(time) if !time.in_frames => {
                    let field = numbered("timer", id);
                    let (timer, bind) = (
                        local(state, &field),
                        self.bind_own(state, [field], Access::Read),
                    );
                    Some(quote!({ #bind #timer.time_left() }))
                }
                _ => None,
            });
        let run = self.runs.get(&state).map(|run| {
            let (bind, local, deadline) = (
                self.bind_own(state, [plain("run")], Access::Read),
                local(state, &plain("run")),
                &run.deadline,
            );
            quote!({ #bind let __run = #local; #deadline })
        });
        timers.chain(run).collect()
    }

    /// A function for each state with a deadline, and the body of `next_deadline`.
    fn next_deadline(&self) -> (TokenStream, TokenStream) {
        let (core, layer) = (&self.types.core, &self.types.layer);
        let times: Vec<_> = (0..self.chart.states.len())
            .map(|state| self.times_left(state))
            .collect();
        let timed = |state: &StateId| !times[*state].is_empty();
        if times.iter().all(Vec::is_empty) {
            return (TokenStream::new(), quote!(__None));
        }
        let left = quote!(__Option<::core::time::Duration>);
        let functions = (0..times.len()).filter(timed).map(|state| {
            let (name, times) = (self.function("deadline", state), &times[state]);
            quote!(fn #name(__core: &Self, __layer: &#layer) -> #left { __rt::earliest([#(#times),*]) })
        });
        let table = self.table(quote!(fn(&Self, &#layer) -> #left), ROOT, |state| {
            timed(&state).then(|| self.function("deadline", state))
        });
        // An unstarted machine has to be woken to set its timers going.
        let is_timed_at_first = timed(&ROOT) || self.chart.initial_states().iter().any(timed);
        let at_first = only_if(is_timed_at_first, || {
            quote!(if __leaves.is_unstarted() {
                return __Some(::core::time::Duration::ZERO);
            })
        });
        let implement = core.implement(quote!());
        let items = quote! {
            #[allow(dead_code)]
            #implement {
                #(#functions)*
                fn next_deadline(__core: &Self) -> #left {
                    let __leaves = __core.top.leaves;
                    #at_first
                    #table
                    __rt::next_deadline(__table, __leaves, |__function| __function(__core, &__core.top))
                }
            }
        };
        (items, quote!(<#core>::next_deadline(&self.core)))
    }

    fn overlays(&self) -> TokenStream {
        let overlays = self
            .chart
            .state_ids()
            .filter(|&state| self.chart.states[state].attributes.overlay.is_some());
        let implement = self.types.layer.implement(quote!(__rt::Layer for));
        only_if(self.plan.layers.is_some(), || {
            quote!(#implement {
                fn is_overlay(&self) -> bool {
                    false #(|| self.leaves.holds(#overlays))*
                }
            })
        })
    }

    fn view_signature(&self, view: usize) -> Signature {
        let (core, layer) = (&self.types.core, &self.types.layer);
        let own = [
            (quote!(__core), quote!(&#core)),
            (quote!(__layer), quote!(&#layer)),
        ];
        Signature::new(
            self.chart,
            &own,
            self.chart.header.views[view].parameters.iter(),
            None,
        )
    }

    pub(super) fn view_functions(&self, state: StateId) -> impl Iterator<Item = TokenStream> {
        self.chart.states[state]
            .views
            .iter()
            .map(move |(&view, block)| {
                let (signature, name) = (
                    self.view_signature(view),
                    self.function(&format!("view_{view}"), state),
                );
                let (scope, statement) = (
                    self.scope(state, &[block], Access::Read),
                    self.infallible_statement(block, Access::Read),
                );
                self.user_function(
                    Frame {
                        signature: &signature,
                        ..self.frame(name, state, &block.lints)
                    },
                    quote!(#scope #statement),
                )
            })
    }

    fn view(&self, id: usize) -> TokenStream {
        let (header, core) = (&self.chart.header, &self.types.core);
        let (visibility, view, signature) = (
            &header.visibility,
            &header.views[id],
            self.view_signature(id),
        );
        let (
            name,
            Signature {
                lifetimes,
                public,
                arguments,
                ..
            },
        ) = (&view.name, &signature);
        let (docs, default_doc) = (
            &view.attributes,
            format!("Runs the `{name}` blocks of the root and of each visible layer."),
        );
        let docs = if docs.is_empty() {
            quote!(#[doc = #default_doc])
        } else {
            quote!(#(#docs)*)
        };
        let functions = self.chart.states.iter().enumerate().map(|(state, owner)| {
            let function = self.function(&format!("view_{id}"), state);
            if owner.views.contains_key(&id) {
                quote!(__Some(<#core>::#function))
            } else {
                quote!(__None)
            }
        });
        let pointer = signature.pointer(quote!(), quote!());
        let layers = if self.plan.layers.is_some() {
            quote!(__core.covered.visible(&__core.top))
        } else {
            quote!([&__core.top])
        };
        quote! {
            #docs
            #visibility fn #name #lifetimes(&self, #public) {
                let (__core, __layer) = (&self.core, &self.core.top);
                if __layer.leaves.shown().is_unstarted() {
                    return;
                }
                let __table: &[__Option<#pointer>] = const { &[#(#functions),*] };
                __rt::call_state(__table, 0, |__function| __function(#arguments));
                for __layer in #layers {
                    for __state in __layer.leaves.outermost_first() {
                        __rt::call_state(__table, __state, |__function| __function(#arguments));
                    }
                }
            }
        }
    }
}
