//! `can_send`: the tests of the rules for an event, with none of their effects.

use proc_macro2::TokenStream;
use quote::quote;

use crate::machine::emit::base::{Context, Extra, Signature, futures, only_if};
use crate::machine::emit::dispatch::calls;
use crate::machine::emit::storage::access;
use crate::machine::plan::{Function, Question, Verdict};

fn extra(cx: &Context) -> Extra {
    let event = &cx.types.event;
    Extra::giving(quote!(__rt::Verdict)).with(quote!(__event), quote!(&#event))
}

/// For each state, a function that gives the verdict of its first rule that matches.
pub fn functions(cx: &Context) -> TokenStream {
    let functions = cx.plan.questions.iter().map(|(&state, questions)| {
        let questions = questions.iter().map(|question| match *question {
            Question::Inner => {
                let ask = cx.call(Function::AskInner(state), quote!(__event));
                quote!(match #ask { __rt::Verdict::NoRule => {} __verdict => return __verdict })
            }
            Question::Rule { test, can_fail, verdict } => {
                let test = test.map_or(quote!(true), |rule| cx.call(Function::Test(rule), quote!(__event)));
                let verdict = match verdict {
                    Verdict::Block => quote!(__rt::Verdict::Block),
                    Verdict::Transition(None) => quote!(__rt::Verdict::Transition),
                    Verdict::Transition(Some(limit)) => {
                        let fault = access::stack_fault(limit);
                        quote!(if #fault.is_some() { __rt::Verdict::Refused } else { __rt::Verdict::Transition })
                    }

                    Verdict::Defer => quote!(if __core.deferred.has_room(__rt::Room::Queue) { __rt::Verdict::Defer } else { __rt::Verdict::NoRoom }),
                };
                let failed = only_if(can_fail, || quote!(if ::core::mem::take(&mut __call.guard_failed) { return __rt::Verdict::Failed; }));
                quote!(if #test { return #verdict; } #failed)
            }
        });
        cx.define(Function::Ask(state), &extra(cx), quote!(#(#questions)* __rt::Verdict::NoRule))
    });
    functions.collect()
}

/// Statements that end in the verdict of the whole machine on `event`. Errors are dropped with the call.
pub fn verdict(cx: &Context, event: TokenStream) -> TokenStream {
    only_if(cx.chart.header.can_send.is_some(), || {
        let call =
            TokenStream::from_iter([calls::declare_call(cx), calls::report_interruption(cx)]);
        let ask = cx.call_state(
            |state| cx.plan.questions.get(&state).map(|_| Function::Ask(state)),
            &extra(cx),
        );
        quote! {
            let __event = #event;
            let __core = &mut self.core;
            #call
            let mut __asking = __rt::Asking::new(__core.top.leaves);
            while let __Some(__state) = __asking.next_state() { let __verdict = #ask; __asking.answer(__verdict); }
            __asking.verdict()
        }
    })
}

pub fn method(cx: &Context) -> Option<TokenStream> {
    cx.chart.header.can_send?;
    let event = cx.types.event.as_ref()?;
    let visibility = &cx.chart.header.visibility;

    let Signature {
        lifetimes, public, ..
    } = &cx.with_event;
    let verdict = verdict(cx, quote!(event));
    let rest = futures::method(
        cx,
        quote!(bool),
        quote!(let __verdict = { #verdict }; __verdict == __rt::Verdict::Block),
    );
    Some(quote! {
        /// Whether `send` would now handle the event. It runs guards and nothing else.
        #[allow(unused_variables)]
        #visibility fn can_send #lifetimes(&mut self, #public event: &#event) #rest
    })
}
