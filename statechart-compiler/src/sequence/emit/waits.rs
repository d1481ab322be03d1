//! Arriving at each kind of wait, and checking it on later updates.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::piece::{Outcome, Piece};
use super::{Emitter, Register, local, rounds};
use crate::sequence::graph::{BlockId, PointId, Role, Run, ThreadId, Wait, WaitKind};
use crate::sequence::{hidden, label, located};

impl Emitter<'_> {
    fn register(&mut self, register: Register) -> TokenStream {
        self.fields.register(self.thread, register)
    }

    /// Sets up `wait` and leaves the arm.
    pub(super) fn arrive(&mut self, wait: &Wait) -> Piece {
        let mut piece = self.code(&wait.setup);
        let amount = std::mem::take(&mut piece.tokens);
        let mut outcome = Outcome::Dispatch;
        match &wait.kind {
            WaitKind::Frames => {
                let frames = self.register(Register::Frames);
                piece.tokens = quote!(#frames = #amount;);
                outcome = Outcome::Running;
            }
            WaitKind::Time => {
                let left = self.register(Register::TimeLeft);
                piece.tokens = quote!(#left = #amount;);
                self.catch_up(&mut piece, wait);
                outcome = Outcome::Running;
            }
            WaitKind::Until | WaitKind::UntilLet => outcome = Outcome::Running,
            WaitKind::Step => {
                let frames = self.register(Register::Frames);
                piece.tokens = quote!(#frames = 1;);
            }
            WaitKind::Over => {
                let left = self.register(Register::TimeLeft);
                let total = self.register(Register::TimeTotal);
                let starting = local(self.thread, "starting");
                piece.tokens = quote!(#left = #amount; #total = #left; #starting = true;);
            }
            WaitKind::Run(run) => {
                if let Some(holder) = run.holder {
                    let field = self.fields.fill(holder);
                    piece.tokens = quote!(#field = ::core::option::Option::Some(#amount););
                }
                // Sequences that end at once would let a loop around them spin for ever.
                if !run.loops.is_empty() {
                    let give_up = self.go(wait.stop, Outcome::Running);
                    let give_up = piece.absorb(give_up);
                    let support = &self.support;
                    let counters = run.loops.iter().map(|&head| rounds(head));
                    piece.tokens.extend(
                        quote!(if #(#counters > #support::ROUNDS_PER_UPDATE)||* { #give_up }),
                    );
                }
            }
            WaitKind::Fork { branches, .. } => {
                for &branch in branches {
                    let position = self.fields.register(branch, Register::Position);
                    piece.tokens.extend(quote!(#position = 0;));
                }
            }
        }
        piece.append(self.go(wait.stop, outcome));
        piece
    }

    /// Where time is carried, counts it toward `wait`, and checks the wait again if it must catch up.
    fn catch_up(&mut self, piece: &mut Piece, wait: &Wait) {
        if self.carry.is_some() {
            let left = self.register(Register::TimeLeft);
            let is_overdue = self.register(Register::IsOverdue);
            let is_tween = matches!(wait.kind, WaitKind::Over);
            let clock = local(self.thread, "clock");
            let carry = hidden("carry");
            let now = self.go(wait.stop, Outcome::Dispatch);
            let now = piece.absorb(now);
            let test = quote!(#clock.start(&mut #left, &mut #is_overdue, #is_tween, #carry));
            piece.tokens.extend(quote!(if #test { #now }));
        }
    }

    /// Counts this update's time, and says whether the timed wait is over.
    fn tick(&mut self) -> TokenStream {
        let left = self.register(Register::TimeLeft);
        if self.carry.is_some() {
            let clock = local(self.thread, "clock");
            let is_overdue = self.register(Register::IsOverdue);
            quote!(#clock.tick(&mut #left, &mut #is_overdue))
        } else {
            let support = &self.support;
            let dt = hidden("dt");
            quote!(#support::tick(&mut #left, #dt))
        }
    }

    /// Updates the inner sequence with `arguments`, and says whether it has ended.
    fn resume(&mut self, wait: &Wait, run: &Run, arguments: &TokenStream) -> TokenStream {
        let holder = run.holder.map(|holder| self.fields.fill(holder));
        let holder = holder.iter();
        let support = &self.support;
        let [carry, done, dt, step, result] = ["carry", "done", "dt", "step", "value"].map(hidden);
        let arguments = quote!(#(#support::borrow(&mut #holder),)* #arguments, #dt);
        let update = if run.is_named && self.carry.is_some() {
            let clock = local(self.thread, "clock");
            quote_spanned!(wait.span=> #clock.resume(#arguments, #carry))
        } else {
            quote_spanned!(wait.span=> #support::resume(#arguments))
        };
        let take = if let Some(taker) = &run.result {
            quote!(#taker = #step.result();)
        } else {
            let unused = located(quote!(#support::result_of_run(#result);), wait.span);
            quote!(if let #support::Step::Ended(#result) = #step { #unused })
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
        let mut piece = self.code(&wait.poll);
        let code = std::mem::take(&mut piece.tokens);
        let mut next = wait.next;
        let mut onward = Outcome::Dispatch;
        // What follows the test when it fails, and when it succeeds.
        let mut again = Piece::default();
        let mut finish = TokenStream::new();
        let test = match &wait.kind {
            WaitKind::Frames => {
                let frames = self.register(Register::Frames);
                let test = quote!(#support::count_down(&mut #frames));
                return self.countdown(&test, block, index);
            }
            WaitKind::Time => {
                let test = self.tick();
                return self.countdown(&test, block, index);
            }
            WaitKind::Fork { race, branches } => return self.fork(wait, *race, branches),
            WaitKind::UntilLet => {
                let rest = self.block(block, index + 1);
                return self.complete(rest);
            }
            WaitKind::Until => code,
            WaitKind::Step => {
                let frames = self.register(Register::Frames);
                piece.tokens = quote!(let #argument = #support::count_up(&mut #frames););
                onward = Outcome::Running;
                if self.graph.points[next].role == Role::Inline
                    && let Some(step) = self.graph.wait_in(block, index + 1)
                {
                    (next, finish) = (step.stop, quote!(#frames = 1;));
                }
                code
            }
            WaitKind::Over => {
                let left = self.register(Register::TimeLeft);
                let total = self.register(Register::TimeTotal);
                let starting = local(self.thread, "starting");
                let first = hidden("first");
                let tick = self.tick();
                piece.tokens = quote! {
                    let #first = ::core::mem::replace(&mut #starting, false);
                    let #done = !#first && #tick;
                    let #argument = #support::fraction(#left, #total, #done);
                    #code;
                };
                if self.carry.is_some() {
                    self.catch_up(&mut again, wait);
                    let catch_up = &again.tokens;
                    again.tokens = quote!(if #first { #catch_up });
                }
                quote!(#done)
            }
            WaitKind::Run(run) => {
                if let Some(holder) = run.holder {
                    let field = self.fields.fill(holder);
                    finish = quote!(#field = ::core::option::Option::None;);
                }
                self.resume(wait, run, &code)
            }
        };
        again.append(self.go(stop, Outcome::Running));
        let next = self.go(next, onward);
        let again = piece.absorb(again);
        let next = piece.absorb(next);
        piece.tokens.extend(quote! {
            let #done: ::core::primitive::bool = #test;
            if !#done { #again }
            #finish #next
        });
        self.complete(piece)
    }

    /// A wait that runs none of the user's code, and so leaves every local in its field till `test`.
    fn countdown(&mut self, test: &TokenStream, block: BlockId, index: usize) -> TokenStream {
        let rest = self.block(block, index + 1);
        let rest = self.complete(rest);
        let stay = self.conclude(Outcome::Running);
        quote!(if !#test { #stay } #rest)
    }

    fn fork(&mut self, wait: &Wait, race: bool, branches: &[ThreadId]) -> TokenStream {
        let graph = self.graph;
        let support = self.support.clone();
        let at = local(self.thread, "at");
        let clock = local(self.thread, "clock");
        let running = hidden("running");
        let least = hidden("least");
        let over = label("fork");
        let onward = match graph.points[wait.next].role {
            Role::Inline => self.fields.ended(self.thread),
            _ => self.number(wait.next),
        };
        let mut held = self.occupied[wait.stop].clone();
        let mut steps = TokenStream::new();
        for &branch in branches {
            let ended = self.fields.ended(branch);
            let own_clock = local(branch, "clock");
            let position = self.fields.register(branch, Register::Position);
            let start_clock = self.clock(branch, &quote!(#clock.carried));
            let body = self.advance_thread(branch);
            let hand_over = self
                .carry
                .is_some()
                .then(|| quote!(#clock.carried = #own_clock.carried;));
            let on_end = if race {
                quote!(#hand_over #at = #onward; break #over;)
            } else {
                let lessen = quote!(#least = ::core::cmp::Ord::min(#least, #own_clock.carried););
                self.carry.is_some().then_some(lessen).into_token_stream()
            };
            steps.extend(quote! {
                if #position != #ended {
                    #start_clock
                    match #body {
                        #support::Progress::Running => #running = true,
                        #support::Progress::Ended => { #on_end }
                        #support::Progress::Aborted => { #hand_over break #over; }
                    }
                }
            });
            held.extend(&graph.threads[branch].assigns);
        }
        let escapes = branches
            .iter()
            .flat_map(|&it| graph.threads[it].escapes.values());
        for &point in escapes.chain([&wait.stop, &wait.next]) {
            self.occupied[point].extend(&held);
        }
        let (start_least, take_least) = if self.carry.is_some() && !race {
            let start = quote!(let mut #least = ::core::time::Duration::MAX;);
            (start, quote!(#clock.carried = #least;))
        } else {
            Default::default()
        };
        let stay = self.conclude(Outcome::Running);
        let cancel = self.cancel_branches(branches);
        let dispatch = self.conclude(Outcome::Dispatch);
        quote! {
            #over: {
                let mut #running = false;
                #start_least
                #steps
                if #running { #stay }
                #take_least
                #at = #onward;
            }
            #cancel
            #dispatch
        }
    }
}
