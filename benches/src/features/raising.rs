//! A vending machine that raises an event when it has enough coins, and another when it runs out of stock.

use std::collections::VecDeque;

use crate::trace::Trace;

statechart_runtime::state_machine! {
    machine Ours(trace: &mut Trace) {
        #[derive(Clone, Copy)]
        events { Coin, Take, Cancel, Paid, SoldOut }
        let stock: u64 = 4;

        state Counting {
            let coins: u64 = 0;
            on Coin { *coins += 1; if *coins == 2 { raise!(Paid); } }
            on Cancel => Counting { trace.add(0, 101); }
            on Paid => Serving;
            on SoldOut => Empty;
        }
        state Serving {
            enter { *stock -= 1; trace.flip(0, 103); }
            on Take => Counting { if *stock == 0 { raise!(SoldOut); } }
        }
        state Empty {
            exit { *stock = 4; trace.scale(0, 107); }
            on Coin => Counting { raise!(Coin); }
        }
    }
}

type Event = OursEvent;

enum State {
    Counting { coins: u64 },
    Serving,
    Empty,
}

struct Twin {
    state: State,
    stock: u64,
    raised: VecDeque<Event>,
}

impl Twin {
    fn new(_: &mut Trace) -> Self {
        Self {
            state: State::Counting { coins: 0 },
            stock: 4,
            raised: VecDeque::with_capacity(8),
        }
    }

    #[inline]
    fn send(&mut self, trace: &mut Trace, event: Event) {
        let mut next = Some(event);
        while let Some(event) = next {
            self.react(trace, event);
            next = self.raised.pop_front();
        }
    }

    #[inline]
    fn react(&mut self, trace: &mut Trace, event: Event) {
        match (&mut self.state, event) {
            (State::Counting { coins }, Event::Coin) => {
                *coins += 1;
                if *coins == 2 {
                    self.raised.push_back(Event::Paid);
                }
            }
            (State::Counting { coins }, Event::Cancel) => {
                trace.add(0, 101);
                *coins = 0;
            }
            (State::Counting { .. }, Event::Paid) => {
                self.stock -= 1;
                trace.flip(0, 103);
                self.state = State::Serving;
            }
            (State::Counting { .. }, Event::SoldOut) => self.state = State::Empty,
            (State::Serving, Event::Take) => {
                if self.stock == 0 {
                    self.raised.push_back(Event::SoldOut);
                }
                self.state = State::Counting { coins: 0 };
            }
            (State::Empty, Event::Coin) => {
                self.stock = 4;
                trace.scale(0, 107);
                self.raised.push_back(Event::Coin);
                self.state = State::Counting { coins: 0 };
            }
            _ => {}
        }
    }
}

super::contenders!(Coin, Coin, Take, Cancel);
