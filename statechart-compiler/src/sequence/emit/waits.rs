//! Arriving at each kind of wait, and checking it on later updates.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::printed::{AfterArm, Printed};
use super::{Emitter, Register, hidden_of_thread, rounds};
use crate::sequence::graph::{BlockId, PointId, Role, Run, ThreadId, Wait, WaitKind};
use crate::sequence::{hidden, label, located};

impl Emitter<'_> {
    fn register(&mut self, register: Register) -> TokenStream {
        self.fields.register(self.thread, register)
    }

    /// Sets up `wait` and leaves the arm.
    pub(super) fn begin_wait(&mut self, wait: &Wait) -> Printed {
        let mut printed = self.code(&wait.setup);
        let amount = std::mem::take(&mut printed.tokens);
        let mut after = AfterArm::Dispatch;
        let (support, piece) = (self.support.clone(), hidden("piece"));
        let time = quote!(#piece.wait_for(#support::Nanos::new(#amount)));
        let starting = hidden_of_thread(self.thread, "starting");
        match &wait.kind {
            WaitKind::Frames => {
                let frames = self.register(Register::Frames);
                printed.tokens = quote!(#frames = #amount;);
                after = AfterArm::Running;
            }
            WaitKind::Time => {
                let left = self.register(Register::TimeLeft);
                printed.tokens = quote!(#left = #time;);
                after = AfterArm::Running;
            }
            WaitKind::Until | WaitKind::UntilLet => after = AfterArm::Running,
            WaitKind::Step => {
                let frames = self.register(Register::Frames);
                printed.tokens = quote!(#frames = 1;);
            }
            WaitKind::Over => {
                let left = self.register(Register::TimeLeft);
                let total = self.register(Register::TimeTotal);
                printed.tokens = quote!(#left = #time; #total = #left; #starting = true;);
            }
            WaitKind::Run(run) => {
                if let Some(holder) = run.holder {
                    let field = self.fields.field(holder);
                    printed.tokens = quote!(#field = ::core::option::Option::Some(#amount););
                }
                printed.tokens.extend(quote!(#starting = true;));
                // Sequences that end at once would let a loop around them spin for ever.
                if !run.loops.is_empty() {
                    let give_up = self.exit_to(wait.stop, AfterArm::Running);
                    let give_up = printed.absorb(give_up);
                    let counters = run.loops.iter().map(|&head| rounds(head));
                    printed.tokens.extend(
                        quote!(if #(#counters > #support::ROUNDS_PER_UPDATE)||* { #give_up }),
                    );
                }
            }
            WaitKind::Fork { branches, .. } => {
                for &branch in branches {
                    let position = self.fields.register(branch, Register::Position);
                    printed.tokens.extend(quote!(#position = 0;));
                }
            }
        }
        printed.append(self.exit_to(wait.stop, after));
        printed
    }

    /// Counts this update's time, and says whether the timed wait is over.
    fn tick(&mut self) -> TokenStream {
        let left = self.register(Register::TimeLeft);
        let (support, piece) = (&self.support, hidden("piece"));
        quote!(#support::tick(&mut #left, #piece))
    }

    /// Updates the inner sequence with `arguments`, and says whether it has ended.
    fn resume(&mut self, wait: &Wait, run: &Run, arguments: &TokenStream) -> TokenStream {
        let holder = run.holder.map(|holder| self.fields.field(holder));
        let holder = holder.iter();
        let support = &self.support;
        let [piece, done, dt, step, result] = ["piece", "done", "dt", "step", "value"].map(hidden);
        let starting = hidden_of_thread(self.thread, "starting");
        // The time of the update that reaches a `run!` is from before it.
        let piece = quote!(if ::core::mem::take(&mut #starting) { #piece.lasting(#support::Nanos::ZERO) } else { #piece });
        let arguments = quote!(#(#support::borrow(&mut #holder),)* #arguments, #dt, #piece);
        let update = quote_spanned!(wait.span=> #support::resume(#arguments));
        let take = if let Some(taker) = &run.result {
            quote!(#taker = #step.result();)
        } else {
            let unused = located(quote!(#support::result_of_run(#result);), wait.span);
            quote!(if let #support::Resumed::Ended(#result) = #step { #unused })
        };
        quote!({
            let #step = #update;
            let #done = #step.status().is_finished();
            #take
            #done
        })
    }

    /// The arm that checks the wait at `stop`, which is statement `index` of `block`.
    pub(super) fn poll(&mut self, stop: PointId, block: BlockId, index: usize) -> TokenStream {
        let Some(wait) = self.graph.wait_at(stop) else {
            return TokenStream::new();
        };
        let support = self.support.clone();
        let argument = hidden("argument");
        let done = hidden("done");
        let piece = hidden("piece");
        let mut printed = self.code(&wait.poll);
        let code = std::mem::take(&mut printed.tokens);
        let mut next = wait.next;
        let mut onward = AfterArm::Dispatch;
        // What follows the test when it succeeds.
        let mut finish = TokenStream::new();
        let test = match &wait.kind {
            WaitKind::Frames => {
                let frames = self.register(Register::Frames);
                let test = quote!((#piece.is_frame && #support::count_down(&mut #frames)));
                return self.countdown(&test, block, index);
            }
            WaitKind::Time => {
                let test = self.tick();
                return self.countdown(&test, block, index);
            }
            WaitKind::Fork { race, branches } => return self.fork(wait, *race, branches),
            WaitKind::UntilLet => {
                let rest = self.block(block, index + 1);
                return self.whole_arm(rest);
            }
            WaitKind::Until => code,
            WaitKind::Step => {
                let frames = self.register(Register::Frames);
                let test = quote!(#piece.is_frame && { let #argument = #support::count_up(&mut #frames); let #done: ::core::primitive::bool = #code; #done });
                onward = AfterArm::Running;
                if self.graph.points[next].role == Role::Inline
                    && let Some(step) = self.graph.wait_in(block, index + 1)
                {
                    (next, finish) = (step.stop, quote!(#frames = 1;));
                }
                test
            }
            WaitKind::Over => {
                let left = self.register(Register::TimeLeft);
                let total = self.register(Register::TimeTotal);
                let starting = hidden_of_thread(self.thread, "starting");
                let first = hidden("first");
                let tick = self.tick();
                printed.tokens = quote! {
                    let #first = ::core::mem::replace(&mut #starting, false);
                    let #done = !#first && #tick;
                    let #argument = #support::fraction(#left, #total, #done);
                    #code;
                };

                quote!(#done)
            }
            WaitKind::Run(run) => {
                if let Some(holder) = run.holder {
                    let field = self.fields.field(holder);
                    finish = quote!(#field = ::core::option::Option::None;);
                }
                self.resume(wait, run, &code)
            }
        };
        let again = self.exit_to(stop, AfterArm::Running);
        let next = self.exit_to(next, onward);
        let again = printed.absorb(again);
        let next = printed.absorb(next);
        printed.tokens.extend(quote! {
            let #done: ::core::primitive::bool = #test;
            if !#done { #again }
            #finish #next
        });
        self.whole_arm(printed)
    }

    /// A wait that runs none of the user's code, and so leaves every local in its field till `test`.
    fn countdown(&mut self, test: &TokenStream, block: BlockId, index: usize) -> TokenStream {
        let rest = self.block(block, index + 1);
        let rest = self.whole_arm(rest);
        let stay = self.leave_arm(AfterArm::Running);
        quote!(if !#test { #stay } #rest)
    }

    fn fork(&mut self, wait: &Wait, race: bool, branches: &[ThreadId]) -> TokenStream {
        let graph = self.graph;
        let support = self.support.clone();
        let at = hidden_of_thread(self.thread, "at");
        let running = hidden("running");
        let over = label("fork");
        let onward = match graph.points[wait.next].role {
            Role::Inline => self.fields.ended(self.thread),
            _ => self.number(wait.next),
        };
        let mut held = self.maybe_stored[wait.stop].clone();
        let mut steps = TokenStream::new();
        for &branch in branches {
            let ended = self.fields.ended(branch);
            let position = self.fields.register(branch, Register::Position);
            let body = self.advance_thread(branch);
            let on_end = race.then(|| quote!(#at = #onward; break #over;));
            steps.extend(quote! {
                if #position != #ended {
                    match #body {
                        #support::Progress::Running => #running = true,
                        #support::Progress::Ended => { #on_end }
                        #support::Progress::Aborted => break #over,
                    }
                }
            });
            held.extend(&graph.threads[branch].assigns);
        }
        let escapes = branches
            .iter()
            .flat_map(|&it| graph.threads[it].escapes.values());
        for &point in escapes.chain([&wait.stop, &wait.next]) {
            self.maybe_stored[point].extend(&held);
        }

        let stay = self.leave_arm(AfterArm::Running);
        let cancel = self.cancel_branches(branches);
        let dispatch = self.leave_arm(AfterArm::Dispatch);
        quote! {
            #over: {
                let mut #running = false;
                #steps
                if #running { #stay }
                #at = #onward;
            }
            #cancel
            #dispatch
        }
    }
}
