//! `settle`: doing what the runtime's `Agenda` says until the machine has come to rest.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::plain;
use super::{Emitter, only_if};
use crate::machine::chart::{Rule, Trigger};

impl Emitter<'_> {
    /// A statement that runs to completion, where the machine has anything to complete.
    pub(super) fn run_to_completion(&self, on: TokenStream) -> TokenStream {
        let arguments = &self.hook.arguments;
        only_if(self.plan.settles(), || quote!(#on::settle(#arguments);))
    }

    pub(super) fn settle(&self) -> TokenStream {
        let plan = self.plan;
        if !plan.settles() {
            return TokenStream::new();
        }
        let is_done: fn(&Rule) -> bool = |rule| matches!(rule.trigger, Trigger::Done);
        let hearing = (0..plan.states.len()).filter(|&state| plan.states[state].hears_done);
        let dones = hearing.map(|state| {
            self.procedure(
                &self.function("done", state),
                self.try_counted(state, is_done, "spend", &quote!()),
            )
        });

        let always = only_if(plan.has_always, || {
            self.hook.call(&plain("always"), quote!())
        });
        let done = only_if(plan.dones > 0, || {
            self.call_state(|state| {
                plan.states[state]
                    .hears_done
                    .then(|| self.function("done", state))
            })
        });
        let deferred = if plan.deferred > 0 {
            quote!(&mut __core.deferred)
        } else {
            quote!(&mut __rt::List::<_, 0>::new())
        };
        let floor = if plan.deferred > 0 && plan.layers.is_some() {
            quote!(__core.top.floor)
        } else {
            quote!(0)
        };
        let event = only_if(plan.raised + plan.deferred > 0, || {
            let react = self.reactor.call(&plain("react"), quote!(__event));
            quote!(let __reply = #react; __call.agenda.answered(__reply, #deferred);)
        });
        let fault = self.report_fault(quote!(__core.top.leaves.leaf(0)));
        let body = quote! {
            while let __Some(__work) =
                __call.agenda.next(__core.top.leaves.is_halted(), __rt::Deferred { events: #deferred, floor: #floor })
            {
                match __work {
                    __rt::Work::Always => { #always }
                    __rt::Work::Done(__state) => { #done }
                    __rt::Work::Event(__event) => { #event }
                    __rt::Work::Fault(__fault) => { #fault }
                }
            }
        };
        dones
            .chain([self.procedure(&plain("settle"), body)])
            .collect()
    }
}
