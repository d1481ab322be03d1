//! The machine's methods that run it.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::Signature;
use super::{Emitter, only_if};
use crate::machine::chart::{Entry, Node, ROOT, Recall, StateId};

/// Up to this many states, `update_each` gets a loop of its own for each.
const SPECIALISED_GROUPS: usize = 64;

/// Past this many, states share a group.
const GROUPS: usize = 256;

impl Emitter<'_> {
    pub(super) fn api(&self) -> TokenStream {
        let header = &self.chart.header;
        let (visibility, core) = (&header.visibility, &self.types.core);
        let (inherent, default) = (
            self.types.machine.implement(quote!()),
            self.types
                .machine
                .implement(quote!(::core::default::Default for)),
        );
        let methods = [
            self.constructors(),
            self.update_method(),
            self.update_each(),
            self.send(),
            self.stop_method(),
        ];
        let unstarted = only_if(header.new.is_none(), || {
            let (
                Signature {
                    lifetimes,
                    parameters,
                    arguments,
                    ..
                },
                implement,
            ) = (&self.hook, core.implement(quote!()));
            let settle = self.run_to_completion(quote!(Self));
            let visit = only_if(
                self.plan.tracks_visit,
                || quote!(__call.visit = __rt::Visit::WHOLE;),
            );
            quote! {
                #inherent {
                    /// A machine that enters its initial state on the first `update` or `send`, which then goes on.
                    #[allow(dead_code)]
                    #[inline]
                    #[must_use]
                    #visibility const fn unstarted() -> Self {
                        Self { core: <#core>::EMPTY }
                    }
                }
                #default {
                    #[inline]
                    fn default() -> Self {
                        Self::unstarted()
                    }
                }
                #implement {
                    #[cold]
                    #[inline]
                    fn wake #lifetimes(#parameters) {
                        if __core.top.leaves.is_unstarted() {
                            Self::start(#arguments 0);
                            #settle
                            #visit
                        }
                    }
                }
            }
        });
        quote! {
            #[allow(dead_code, clippy::missing_errors_doc)]
            #inherent { #(#methods)* }
            #unstarted
        }
    }

    /// The output type of a method that gives `ty`.
    fn output(&self, ty: TokenStream) -> TokenStream {
        match &self.chart.header.error {
            Some(error) => quote!(::core::result::Result<#ty, #error>),
            None => ty,
        }
    }

    /// `value`, or the call's first error.
    fn result(&self, value: TokenStream) -> TokenStream {
        match self.chart.header.error {
            Some(_) => quote!(__rt::first_error(#value, __call.error.take())),
            None => value,
        }
    }

    fn begin_call(&self, machine: TokenStream) -> TokenStream {
        let call = self
            .types
            .call
            .as_ref()
            .map(|call| quote!(let __call = &mut { <#call>::START };));
        quote!(let __core = &mut #machine.core; #call)
    }

    /// Begins a call of `update` or `send`, starting the machine if it has not been.
    fn begin_step(&self) -> TokenStream {
        let (begin, core, arguments) = (
            self.begin_call(quote!(self)),
            &self.types.core,
            &self.hook.arguments,
        );
        let wake = only_if(
            self.chart.header.new.is_none(),
            || quote!(if !__core.top.leaves.is_running() { <#core>::wake(#arguments); }),
        );
        quote!(#begin #wake)
    }

    fn constructors(&self) -> TokenStream {
        let (header, core, state) = (&self.chart.header, &self.types.core, &self.types.state);
        let visibility = &header.visibility;
        let own = header.new.as_deref().unwrap_or_default();
        let Signature {
            lifetimes, public, ..
        } = self.signature(own, None);
        // Unlike the context, `new`'s own arguments are moved.
        let (context, own) = (
            &self.hook.arguments,
            own.iter().map(|parameter| &parameter.name),
        );
        let arguments = quote!(#context #(#own,)*);
        let (begin, settle) = (
            self.begin_call(quote!(__machine)),
            self.run_to_completion(quote!(<#core>)),
        );
        let undo = header.error.as_ref().map(|_| {
            let arguments = &self.hook.arguments;
            quote!(if __call.error.is_some() { <#core>::stop(#arguments); #settle })
        });
        let start = |at: TokenStream| quote!(let mut __machine = Self { core: <#core>::EMPTY }; #begin <#core>::start(#arguments #at); #settle #undo);
        let (start_initial, start_in) = (start(quote!(0)), start(quote!(state as usize + 1)));
        let (machine, maybe_machine) = (
            self.output(quote!(Self)),
            self.output(quote!(__Option<Self>)),
        );
        let (whole, some) = (
            self.result(quote!(__machine)),
            self.result(quote!(__Some(__machine))),
        );
        let none = if header.error.is_some() {
            quote!(::core::result::Result::Ok(__None))
        } else {
            quote!(__None)
        };
        let can_start = self.can_start_in();
        let refuse = only_if(
            can_start.contains(&false),
            || quote!(if !const { &[#(#can_start),*] }[state as usize] { return #none; }),
        );
        quote! {
            /// Enters the initial state, running `enter` blocks.
            #[inline]
            #visibility fn new #lifetimes(#public) -> #machine {
                #start_initial
                #whole
            }

            /// Like `new`, but in `state`. Gives `None`, with no block run, if a state to enter would lack arguments.
            #[inline]
            #visibility fn start_in #lifetimes(#public state: #state) -> #maybe_machine {
                #refuse
                #start_in
                #some
            }
        }
    }

    /// For each state, whether `start_in` can enter it. A state with `back` would go to the initial one.
    fn can_start_in(&self) -> Vec<bool> {
        let chart = self.chart;
        if !chart.states.iter().any(|state| state.has_parameters()) {
            return Vec::new();
        }
        let is_stranded = |state: &StateId| {
            chart.back_targets.contains_key(state)
                && chart
                    .lacking(&chart.back_to_initial(*state).1, None)
                    .is_some()
        };
        let can_start = |entries: Vec<Entry>| {
            chart.lacking(&entries, None).is_none()
                && !chart
                    .entered(&entries, Recall::Nothing)
                    .iter()
                    .any(is_stranded)
        };
        chart
            .state_ids()
            .map(|state| can_start(chart.entries(ROOT, &[Node::State(state)])))
            .collect()
    }

    fn update_method(&self) -> TokenStream {
        let (visibility, core, runtime) = (
            &self.chart.header.visibility,
            &self.types.core,
            self.runtime,
        );
        let Signature {
            lifetimes,
            public,
            arguments,
            ..
        } = &self.updater;
        let (begin, output, result) = (
            self.begin_step(),
            self.output(quote!(#runtime::Status)),
            self.result(quote!(__core.top.leaves.status())),
        );
        quote! {
            /// Runs one frame. A finished machine does nothing.
            #[inline]
            #visibility fn update #lifetimes(&mut self, #public) -> #output {
                #begin
                <#core>::update(#arguments);
                #result
            }
        }
    }

    fn update_each(&self) -> TokenStream {
        let (visibility, states) = (&self.chart.header.visibility, self.chart.states.len() - 1);
        let keys = GROUPS.min(states + 1);
        let any = quote!(__group.visit(|_| true, &mut visit));
        let visit = if states <= SPECIALISED_GROUPS && self.plan.regions == 1 {
            let rows = self.chart.leaves().map(|leaf| leaf - 1);
            quote!(match __key {
                #(#rows => __group.visit(|__machine| __machine.core.top.leaves.row() == #rows, &mut visit),)*
                _ => #any,
            })
        } else {
            any
        };
        quote! {
            /// Calls `visit` once for each machine, with its index. Machines in the same state go together, which is
            /// faster than a plain loop, in an order that depends only on their states.
            #[inline]
            #visibility fn update_each(machines: &mut [Self], mut visit: impl ::core::ops::FnMut(usize, &mut Self)) {
                __rt::update_each::<Self, #keys>(
                    machines,
                    |__machine| ::core::cmp::min(__machine.core.top.leaves.row(), #states) % #keys,
                    |__key, __group| #visit,
                );
            }
        }
    }

    fn send(&self) -> TokenStream {
        let Some(event) = &self.types.event else {
            return TokenStream::new();
        };
        let (visibility, core, runtime) = (
            &self.chart.header.visibility,
            &self.types.core,
            self.runtime,
        );
        let Signature {
            lifetimes,
            public,
            arguments,
            ..
        } = &self.reactor;
        let outcome = if self.plan.deferred > 0 {
            quote!(outcome_deferring(&mut __core.deferred))
        } else {
            quote!(outcome())
        };
        let (begin, settle) = (self.begin_step(), self.run_to_completion(quote!(<#core>)));
        let (output, result) = (
            self.output(quote!(#runtime::Outcome<#event>)),
            self.result(quote!(__outcome)),
        );
        quote! {
            /// Offers an event to the active states, innermost first, and runs to completion.
            #[inline]
            #visibility fn send #lifetimes(&mut self, #public event: #event) -> #output {
                #begin
                let __outcome = <#core>::react(#arguments event).#outcome;
                #settle
                #result
            }
        }
    }

    fn stop_method(&self) -> TokenStream {
        let (header, core) = (&self.chart.header, &self.types.core);
        let (
            visibility,
            Signature {
                lifetimes,
                public,
                arguments,
                ..
            },
        ) = (&header.visibility, &self.hook);
        let (begin, settle) = (
            self.begin_call(quote!(self)),
            self.run_to_completion(quote!(<#core>)),
        );
        let (output, result) = (self.output(quote!(())), self.result(quote!(())));
        let (output, result) = header
            .error
            .as_ref()
            .map(|_| (quote!(-> #output), result))
            .unwrap_or_default();
        quote! {
            /// Exits every state and finishes.
            #[inline]
            #visibility fn stop #lifetimes(&mut self, #public) #output {
                #begin
                <#core>::stop(#arguments);
                #settle
                #result
            }
        }
    }
}
