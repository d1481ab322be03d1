//! Arriving at each kind of wait, and checking it on later updates.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::piece::{Outcome, Piece};
use super::{Emitter, Register, local};
use crate::sequence::graph::{BlockId, PointId, Role, Statement, ThreadId, Wait, WaitKind};
use crate::sequence::{hidden, label};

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
                self.hurry(&mut piece, wait);
                outcome = Outcome::Running;
            }
            WaitKind::Until => outcome = Outcome::Running,
            WaitKind::Step => {
                let frames = self.register(Register::Frames);
                piece.tokens = quote!(#frames = 1;);
            }
            WaitKind::Over => {
                let (left, total) = (
                    self.register(Register::TimeLeft),
                    self.register(Register::TimeTotal),
                );
                let starting = local(self.thread, "starting");
                piece.tokens = quote!(#left = #amount; #total = #left; #starting = true;);
            }
            WaitKind::Run(holder) => {
                if let Some(holder) = holder {
                    let field = self.fields.fill(*holder);
                    piece.tokens = quote!(#field = ::core::option::Option::Some(#amount););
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

    /// Under `#[carry_time]`, counts the carried time toward `wait`, and checks it at once if that
    /// covers it.
    fn hurry(&mut self, piece: &mut Piece, wait: &Wait) {
        if self.carry_time {
            let (left, ahead) = (
                self.register(Register::TimeLeft),
                self.register(Register::TimeAhead),
            );
            let (clock, budget) = (local(self.thread, "clock"), hidden("budget"));
            let now = self.go(wait.stop, Outcome::Dispatch);
            let now = piece.absorb(now);
            let test = quote!(#clock.start(#left, &mut #ahead, &mut #budget));
            piece.tokens.extend(quote!(if #test { #now }));
        }
    }

    /// Counts this update's time, and says whether the timed wait is over.
    fn tick(&mut self) -> TokenStream {
        let (left, support) = (self.register(Register::TimeLeft), self.support);
        if self.carry_time {
            let (clock, ahead) = (
                local(self.thread, "clock"),
                self.register(Register::TimeAhead),
            );
            quote!(#clock.tick(&mut #left, &mut #ahead))
        } else {
            let dt = &self.dt;
            quote!(#support::tick(&mut #left, #dt))
        }
    }

    /// The arm that checks the wait at `stop`, which is statement `index` of `block`.
    pub(super) fn poll(&mut self, stop: PointId, block: BlockId, index: usize) -> TokenStream {
        let Some(wait) = self.graph.wait_at(stop) else {
            return TokenStream::new();
        };
        let support = self.support;
        let (argument, done) = (hidden("argument"), hidden("done"));
        let mut piece = self.code(&wait.poll);
        let code = std::mem::take(&mut piece.tokens);
        let (mut next, mut onward) = (wait.next, Outcome::Dispatch);
        // What follows the test when it fails, and when it succeeds.
        let (mut again, mut finish) = (Piece::default(), TokenStream::new());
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
            WaitKind::Until => code,
            WaitKind::Step => {
                let frames = self.register(Register::Frames);
                piece.tokens = quote!(let #argument = #support::count_up(&mut #frames););
                onward = Outcome::Running;
                if self.graph.points[next].role == Role::Inline
                    && let Statement::Wait(step) = &self.graph.blocks[block].statements[index + 1]
                {
                    (next, finish) = (step.stop, quote!(#frames = 1;));
                }
                code
            }
            WaitKind::Over => {
                let (left, total) = (
                    self.register(Register::TimeLeft),
                    self.register(Register::TimeTotal),
                );
                let (starting, first) = (local(self.thread, "starting"), hidden("first"));
                let tick = self.tick();
                piece.tokens = quote! {
                    let #first = ::core::mem::replace(&mut #starting, false);
                    let #done = !#first && #tick;
                    let #argument = #support::fraction(#left, #total, #done);
                    #code;
                };
                if self.carry_time {
                    self.hurry(&mut again, wait);
                    let hurry = &again.tokens;
                    again.tokens = quote!(if #first { #hurry });
                }
                quote!(#done)
            }
            WaitKind::Run(holder) => {
                let field = holder.map(|holder| self.fields.fill(holder));
                finish.extend(
                    field
                        .iter()
                        .map(|it| quote!(#it = ::core::option::Option::None;)),
                );
                let (field, dt) = (field.iter(), &self.dt);
                quote_spanned!(wait.span=> #support::update(#(#support::borrow(&mut #field),)* #code, #dt))
            }
        };
        again.append(self.go(stop, Outcome::Running));
        let next = self.go(next, onward);
        let (again, next) = (piece.absorb(again), piece.absorb(next));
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
        let (rest, stay) = (self.complete(rest), self.conclude(Outcome::Running));
        quote!(if !#test { #stay } #rest)
    }

    fn fork(&mut self, wait: &Wait, race: bool, branches: &[ThreadId]) -> TokenStream {
        let (graph, support) = (self.graph, self.support);
        let (at, clock) = (local(self.thread, "at"), local(self.thread, "clock"));
        let (running, least, over) = (hidden("running"), hidden("least"), label("fork"));
        let onward = match graph.points[wait.next].role {
            Role::Inline => self.fields.ended(self.thread),
            _ => self.number(wait.next),
        };
        let mut held = self.occupied[wait.stop].clone();
        let mut steps = TokenStream::new();
        for &branch in branches {
            let (ended, own_clock) = (self.fields.ended(branch), local(branch, "clock"));
            let position = self.fields.register(branch, Register::Position);
            let start_clock = self.clock(branch, &quote!(#clock.carried));
            let body = self.advance_thread(branch);
            let hand_over = self
                .carry_time
                .then(|| quote!(#clock.carried = #own_clock.carried;));
            let on_end = if race {
                quote!(#hand_over #at = #onward; break #over;)
            } else {
                let lessen = quote!(#least = ::core::cmp::Ord::min(#least, #own_clock.carried););
                self.carry_time.then_some(lessen).into_token_stream()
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
        let (start_least, take_least) = if self.carry_time && !race {
            let start = quote!(let mut #least = ::core::time::Duration::MAX;);
            (start, quote!(#clock.carried = #least;))
        } else {
            Default::default()
        };
        let (stay, cancel) = (
            self.conclude(Outcome::Running),
            self.cancel_branches(branches),
        );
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
