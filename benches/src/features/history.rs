//! A player that comes back to the source and the station that it was on.

use crate::trace::Trace;

statechart_runtime::state_machine! {
    machine Ours(trace: &mut Trace) {
        #[derive(Clone, Copy)]
        events { Power, Source, Next }

        state On {
            deep history Last;
            enter { trace.add(0, 101); }
            exit { trace.flip(0, 103); }
            on Power => Standby;

            state Radio {
                history Band;
                enter { trace.scale(0, 107); }
                on Source => Disc;
                state Fm { enter { trace.fold(0, 109); } on Next => Am; }
                state Am { enter { trace.add(0, 113); } on Next => Fm; }
            }
            state Disc {
                exit { trace.fold(0, 127); }
                on Source => Band;
                state Playing { enter { trace.flip(0, 131); } exit { trace.scale(0, 137); } on Next => Paused; }
                state Paused { on Next => Playing; }
            }
        }
        state Standby { on Power => Last; }
    }
}

type Event = OursEvent;

#[derive(Clone, Copy)]
enum Leaf {
    Fm,
    Am,
    Playing,
    Paused,
}

struct Twin {
    is_on: bool,
    leaf: Leaf,
    band: Leaf,
}

impl Twin {
    fn new(trace: &mut Trace) -> Self {
        let mut twin = Self {
            is_on: false,
            leaf: Leaf::Fm,
            band: Leaf::Fm,
        };
        twin.send(trace, Event::Power);
        twin
    }

    #[inline]
    fn send(&mut self, trace: &mut Trace, event: Event) {
        match (self.is_on, self.leaf, event) {
            (false, leaf, Event::Power) => {
                self.is_on = true;
                trace.add(0, 101);
                if matches!(leaf, Leaf::Fm | Leaf::Am) {
                    trace.scale(0, 107);
                }
                self.enter(trace, leaf);
            }
            (false, ..) => {}
            (_, _, Event::Power) => {
                self.exit_source(trace);
                trace.flip(0, 103);
                self.is_on = false;
            }
            (_, Leaf::Fm | Leaf::Am, Event::Source) => {
                self.exit_source(trace);
                self.enter(trace, Leaf::Playing);
            }
            (_, _, Event::Source) => {
                self.exit_source(trace);
                trace.scale(0, 107);
                self.enter(trace, self.band);
            }
            (_, Leaf::Fm, Event::Next) => self.enter(trace, Leaf::Am),
            (_, Leaf::Am, Event::Next) => self.enter(trace, Leaf::Fm),
            (_, Leaf::Playing, Event::Next) => {
                trace.scale(0, 137);
                self.leaf = Leaf::Paused;
            }
            (_, Leaf::Paused, Event::Next) => self.enter(trace, Leaf::Playing),
        }
    }

    #[inline]
    fn enter(&mut self, trace: &mut Trace, leaf: Leaf) {
        self.leaf = leaf;
        match leaf {
            Leaf::Fm => trace.fold(0, 109),
            Leaf::Am => trace.add(0, 113),
            Leaf::Playing => trace.flip(0, 131),
            Leaf::Paused => {}
        }
    }

    #[inline]
    fn exit_source(&mut self, trace: &mut Trace) {
        match self.leaf {
            Leaf::Fm | Leaf::Am => self.band = self.leaf,
            Leaf::Playing => {
                trace.scale(0, 137);
                trace.fold(0, 127);
            }
            Leaf::Paused => trace.fold(0, 127),
        }
    }
}

super::contenders!(Power, Source, Next);
