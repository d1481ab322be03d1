//! A printer that keeps the jobs which come while it is busy or jammed.

use std::collections::VecDeque;

use crate::trace::Trace;

statechart_runtime::state_machine! {
    machine Ours(trace: &mut Trace) {
        #[derive(Clone, Copy)]
        events { Page, Photo, Printed, Jam }

        state Ready {
            on Page => Busy { trace.add(0, 101); }
            on Photo => Busy { trace.flip(0, 103); }
        }
        state Busy {
            defer Page | Photo;
            on Printed => Ready { trace.scale(0, 107); }
            on Jam => Jammed;
        }
        state Jammed {
            enter { trace.fold(0, 109); }
            defer Page | Photo;
            on Printed => Ready;
        }
    }
}

type Event = OursEvent;

#[derive(Clone, Copy)]
enum State {
    Ready,
    Busy,
    Jammed,
}

struct Twin {
    state: State,
    deferred: VecDeque<Event>,
}

impl Twin {
    const QUEUE: usize = 8;

    fn new(_: &mut Trace) -> Self {
        Self {
            state: State::Ready,
            deferred: VecDeque::with_capacity(Self::QUEUE),
        }
    }

    /// It knows that only `Ready` takes a deferred event, and then just the first.
    #[inline]
    fn send(&mut self, trace: &mut Trace, event: Event) {
        match (self.state, event) {
            (State::Ready, Event::Page | Event::Photo) => self.print(trace, event),
            (_, Event::Page | Event::Photo) if self.deferred.len() < Self::QUEUE => {
                self.deferred.push_back(event);
            }
            (State::Busy, Event::Printed) => {
                trace.scale(0, 107);
                self.get_ready(trace);
            }
            (State::Busy, Event::Jam) => {
                trace.fold(0, 109);
                self.state = State::Jammed;
            }
            (State::Jammed, Event::Printed) => self.get_ready(trace),
            _ => {}
        }
    }

    #[inline]
    fn get_ready(&mut self, trace: &mut Trace) {
        self.state = State::Ready;
        if let Some(job) = self.deferred.pop_front() {
            self.print(trace, job);
        }
    }

    #[inline]
    fn print(&mut self, trace: &mut Trace, job: Event) {
        match job {
            Event::Page => trace.add(0, 101),
            _ => trace.flip(0, 103),
        }
        self.state = State::Busy;
    }
}

super::contenders!(Page, Photo, Printed, Printed, Printed, Printed, Jam);
