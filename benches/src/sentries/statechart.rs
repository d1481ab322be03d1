use std::time::{Duration, Instant};

use statechart_runtime::state_machine;

use super::{Body, Clocked, Input, Simulated};

/// The same states under each way to get time.
macro_rules! sentry {
    ($me:ident, [$($header:tt)*], $($time:tt)*) => {
        state_machine! {
            $($header)* {
                $($time)*
                events: Input;

                state Alive {
                    let health: u32 = 100;
                    on Input::Hit(damage) {
                        *health = health.saturating_sub(damage);
                        if *health == 0 { goto!(Dead) }
                    }

                    state Calm {
                        on Input::Noise => Searching;
                        on Input::Sight => Fighting;
                        state Standing { after 800ms => Walking; }
                        state Walking {
                            let steps: u32 = 0;
                            execute { *steps += 1; $me.walk(); }
                            exit { $me.note(*steps); }
                            after 1500ms => Searching;
                        }
                    }
                    state Searching {
                        execute { $me.turn(); }
                        on Input::Sight => Fighting;
                        on Input::Lost => Calm;
                        after 600ms => Fighting;
                    }
                    state Fighting {
                        let shots: u32 = 0;
                        enter { $me.note(11); }
                        exit { $me.note(*shots); }
                        on Input::Lost => Searching;
                        every 400ms { $me.note(13); }
                        state Aiming { after 250ms => Firing; }
                        state Firing {
                            enter { *shots += 1; }
                            when *shots == 5 => Calm;
                            after 100ms => Aiming;
                        }
                    }
                }
                state Dead { enter { $me.note(17); } after 2s => Alive; }
            }
        }
    };
}

sentry!(me, [pub machine Plain(me: &mut Body)], update(dt: Duration););
sentry!(me, [#[carry_time] pub machine Carrying(me: &mut Body)], update(dt: Duration););
sentry!(me, [pub machine OnClock(me: &mut Body, now: Instant)], clock now;);

macro_rules! simulated {
    ($($machine:ty),*) => {$(
        impl Simulated for $machine {
            fn new(body: &mut Body) -> Self {
                Self::new(body)
            }

            #[inline(always)]
            fn send(&mut self, body: &mut Body, input: Input) {
                self.send(body, input);
            }

            #[inline(always)]
            fn update(&mut self, body: &mut Body, dt: Duration) {
                self.update(body, dt);
            }

            #[inline(always)]
            fn next_deadline(&self) -> Option<Duration> {
                self.next_deadline()
            }
        }
    )*};
}
simulated!(Plain, Carrying);

impl Clocked for OnClock {
    fn new(body: &mut Body, now: Instant) -> Self {
        Self::new(body, now)
    }

    #[inline(always)]
    fn send(&mut self, body: &mut Body, now: Instant, input: Input) {
        self.send(body, now, input);
    }

    #[inline(always)]
    fn update(&mut self, body: &mut Body, now: Instant) {
        self.update(body, now);
    }
}
