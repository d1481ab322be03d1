//! Code that looks at the fields between updates, and runs none of the user's.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::sequence::emit::{Emitter, Register};
use crate::sequence::graph::{Locals, ROOT, Resume, Run, SequencePlace, ThreadId, Wait, WaitKind};
use crate::sequence::hidden;

impl<'a> Emitter<'a> {
    /// A `match` on where `thread` stands, with an arm for each wait that `arm` has code for, and
    /// then the arms `others`.
    pub(super) fn match_waits(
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

    /// The `Nanos` until the earliest timed wait of `thread` is over.
    pub(in crate::sequence) fn deadline(&mut self, thread: ThreadId) -> TokenStream {
        let support = self.support.clone();
        let never = quote!(#support::Nanos::NEVER);
        let others = quote!(0 => #support::Nanos::ZERO, _ => #never,);
        self.match_waits(thread, &others, |emitter, wait| match &wait.kind {
            WaitKind::Time | WaitKind::Over => Some(emitter.fields.register(thread, Register::TimeLeft)),
            WaitKind::Run(run) => {
                let inner = emitter.inner_sequence(run, false);
                Some(quote_spanned!(wait.span=> ::core::option::Option::map_or(#inner, #never, #support::Timed::__deadline)))
            }
            WaitKind::Fork { branches, .. } => {
                let each = branches.iter().map(|&it| emitter.deadline(it));
                Some(quote!(#never #(.earlier(#each))*))
            }
            _ => None,
        })
    }

    /// An `Option` of a reference to the sequence of a `run!`.
    pub(super) fn inner_sequence(&mut self, run: &Run, is_exclusive: bool) -> TokenStream {
        let reference = if is_exclusive {
            quote!(&mut)
        } else {
            quote!(&)
        };
        match &run.place {
            SequencePlace::Kept(id) => {
                let field = self.fields.field(*id);
                if is_exclusive {
                    quote!(#field.as_mut())
                } else {
                    quote!(#field.as_ref())
                }
            }
            SequencePlace::Outside(name) if self.form.is_stored() => {
                quote!(::core::option::Option::Some(#reference *#name))
            }
            SequencePlace::Outside(name) => quote!(::core::option::Option::Some(#reference #name)),
        }
    }

    pub(super) fn pass_time(&mut self, thread: ThreadId) -> TokenStream {
        let support = self.support.clone();
        let lap = &self.form.host.lap;
        self.match_waits(thread, &quote!(_ => {}), |emitter, wait| match &wait.kind {
            WaitKind::Time | WaitKind::Over => {
                let left = emitter.fields.register(thread, Register::TimeLeft);
                Some(quote!(#support::pass(&mut #left, #lap);))
            }
            WaitKind::Run(run) => {
                let (place, inner) = (emitter.inner_sequence(run, true), hidden("inner"));
                let pass = quote_spanned!(wait.span=> #support::Timed::__pass_time(#inner, #lap));
                Some(quote!(if let ::core::option::Option::Some(#inner) = #place { #pass; }))
            }
            WaitKind::Fork { branches, .. } => {
                Some(branches.iter().map(|&it| emitter.pass_time(it)).collect())
            }
            _ => None,
        })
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
        let fields = locals.iter().map(|&id| self.fields.field(id));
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
