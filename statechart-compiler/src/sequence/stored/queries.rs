//! Code that looks at the fields between updates, and runs none of the user's.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::sequence::emit::{Emitter, Register};
use crate::sequence::graph::{Locals, ROOT, Resume, ThreadId, Wait, WaitKind};

impl<'a> Emitter<'a> {
    /// A `match` on where `thread` stands, with an arm for each wait that `arm` has code for, and
    /// then the arms `others`.
    fn match_waits(
        &mut self,
        thread: ThreadId,
        others: &TokenStream,
        mut arm: impl FnMut(&mut Self, &'a Wait) -> Option<TokenStream>,
    ) -> TokenStream {
        let graph = self.graph;
        let mut arms = TokenStream::new();
        for stop in graph.stops(thread) {
            let number = self.number(stop);
            let code = graph.wait_at(stop).and_then(|wait| arm(self, wait));
            arms.extend(code.map(|code| quote!(#number => { #code })));
        }
        let position = self.fields.register(thread, Register::Position);
        quote!(match #position { #arms #others })
    }

    pub(super) fn deadline(&mut self, thread: ThreadId) -> TokenStream {
        let support = self.support.clone();
        let others = quote! {
            0 => ::core::option::Option::Some(::core::time::Duration::ZERO),
            _ => ::core::option::Option::None,
        };
        self.match_waits(thread, &others, |emitter, wait| match &wait.kind {
            WaitKind::Time | WaitKind::Over => {
                let mut left = emitter.fields.register(thread, Register::TimeLeft);
                if emitter.carry.is_some() {
                    let is_overdue = emitter.fields.register(thread, Register::IsOverdue);
                    left = quote!(#support::time_left(#left, #is_overdue));
                }
                Some(quote!(::core::option::Option::Some(#left)))
            }
            WaitKind::Run(run) => {
                let inner = emitter.fields.fill(run.named()?);
                Some(quote!(#inner.as_ref().and_then(#support::Timed::deadline)))
            }
            WaitKind::Fork { branches, .. } => {
                let each = branches.iter().map(|&it| emitter.deadline(it));
                Some(quote!(#support::earliest(&[#(#each),*])))
            }
            _ => None,
        })
    }

    pub(super) fn pass_time(&mut self, thread: ThreadId) -> TokenStream {
        let support = self.support.clone();
        let passed = &self.form.host.passed;
        let mut is_needed = false;
        let code = self.match_waits(thread, &quote!(_ => {}), |emitter, wait| {
            let carry = emitter.carry.clone();
            let code = match &wait.kind {
                WaitKind::Time | WaitKind::Over => {
                    let left = emitter.fields.register(thread, Register::TimeLeft);
                    if carry.is_some() {
                        let is_overdue = emitter.fields.register(thread, Register::IsOverdue);
                        quote!(#support::pass::<#carry>(&mut #left, &mut #is_overdue, #passed);)
                    } else {
                        quote!(#support::tick(&mut #left, #passed);)
                    }
                }
                WaitKind::Run(run) => {
                    let inner = emitter.fields.fill(run.named()?);
                    let carry = carry.unwrap_or(quote!(false));
                    quote!(#support::Timed::pass_time::<#carry>(#support::borrow(&mut #inner), #passed);)
                }
                WaitKind::Fork { branches, .. } => {
                    branches.iter().map(|&it| emitter.pass_time(it)).collect()
                }
                _ => return None,
            };
            is_needed |= !code.is_empty();
            Some(code)
        });
        is_needed.then_some(code).into_token_stream()
    }

    pub(super) fn waiting_at(&mut self, thread: ThreadId) -> TokenStream {
        let graph = self.graph;
        let mut others = TokenStream::new();
        // A `step!` that is done rests at the statement after it.
        for stop in graph.stops(thread) {
            if let Resume::Block(block, after) = graph.points[stop].resume
                && let Some(step) = graph.wait_in(block, after - 1)
            {
                let number = self.number(stop);
                let index = step.index;
                others.extend(quote!(#number => ::core::option::Option::Some(#index),));
            }
        }
        others.extend(quote!(_ => ::core::option::Option::<::core::primitive::usize>::None,));
        self.match_waits(thread, &others, |emitter, wait| {
            let index = wait.index;
            Some(match &wait.kind {
                WaitKind::Fork { branches, .. } => {
                    let each = branches.iter().map(|&it| emitter.waiting_at(it));
                    quote!(::core::option::Option::None #(.or(#each))*)
                }
                _ => quote!(::core::option::Option::Some(#index)),
            })
        })
    }

    fn are_present(&mut self, locals: &Locals) -> TokenStream {
        let fields = locals.iter().map(|&id| self.fields.fill(id));
        quote!(true #(&& #fields.is_some())*)
    }

    pub(super) fn consistency(&mut self, thread: ThreadId) -> TokenStream {
        let graph = self.graph;
        let mut arms = TokenStream::new();
        // A branch starts within the update that reaches it.
        if thread == ROOT {
            let parameters = self.are_present(&graph.points[graph.threads[ROOT].points[0]].live);
            arms.extend(quote!(0 => #parameters,));
        }
        for stop in graph.stops(thread) {
            let point = &graph.points[stop];
            let mut needed = point.live.clone();
            let mut tests = Vec::new();
            match graph.wait_at(stop).map(|wait| &wait.kind) {
                // The branches answer for the locals that they name, since they may have consumed them.
                Some(WaitKind::Fork { race, branches }) => {
                    let mut running = Vec::new();
                    for &branch in branches {
                        needed = &needed - &graph.threads[branch].uses;
                        tests.push(self.consistency(branch));
                        let position = self.fields.register(branch, Register::Position);
                        let ended = self.fields.ended(branch);
                        running.push(quote!(#position != #ended));
                    }
                    needed.extend(graph.pending(point.scope));
                    tests.push(if *race {
                        quote!(#(#running)&&*)
                    } else {
                        quote!(#(#running)||*)
                    });
                }
                Some(WaitKind::Over) => {
                    let left = self.fields.register(thread, Register::TimeLeft);
                    let total = self.fields.register(thread, Register::TimeTotal);
                    let is_overdue = self.carry.is_some();
                    let is_overdue =
                        is_overdue.then(|| self.fields.register(thread, Register::IsOverdue));
                    let is_overdue = is_overdue.iter();
                    tests.push(quote!(#left <= #total #(|| #is_overdue)*));
                }
                Some(WaitKind::Run(run)) => needed.extend(run.holder),
                _ => {}
            }
            let number = self.number(stop);
            let present = self.are_present(&needed);
            arms.extend(quote!(#number => #present #(&& (#tests))*,));
        }
        let position = self.fields.register(thread, Register::Position);
        let at_end = self.are_present(&graph.threads[thread].live_at_end);
        let ended = self.fields.ended(thread);
        quote!(match #position { #arms position => position == #ended && #at_end })
    }
}
