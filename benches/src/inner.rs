//! A fighter whose attack is an inner machine, or the same states written in place. A step is an
//! update, and at random an event before it.

use std::hint::black_box;
use std::time::Duration;

use statechart_runtime::state_machine;

use crate::{Run, digest};

const FRAME: Duration = Duration::from_millis(16);

#[derive(Clone, Copy)]
enum Input {
    Attack,
    Cancel,
    Hit,
}

#[derive(Default)]
struct Body {
    x: u32,
    charge: u32,
    blows: u32,
    wounds: u32,
}

/// Puts the states of the attack into both machines that have them.
macro_rules! with_attack {
    ($me:ident, $($attack:tt)*) => {
        state_machine! {
            machine Swing($me: &mut Body) {
                update(dt: Duration);
                events: Input;
                $($attack)*
            }
        }
        fighter!(InPlace, $me, dt, $($attack)*);
        fighter!(Composed, $me, dt, machine swing: Swing($me) { update(dt); events; });
    };
}

macro_rules! fighter {
    ($name:ident, $me:ident, $dt:ident, $($attacking:tt)*) => {
        state_machine! {
            machine $name($me: &mut Body) {
                update($dt: Duration);
                events: Input;
                on Input::Hit => Staggered { $me.wounds = $me.wounds.wrapping_add(1); }

                state Walking {
                    execute { $me.x = $me.x.wrapping_add(1); }
                    on Input::Attack => Attacking;
                    after 100ms => Attacking;
                }
                state Attacking { $($attacking)* done => Walking; }
                state Staggered { after 4 frames => Walking; }
            }
        }
    };
}

with_attack! {
    me,
    state WindUp {
        execute { me.charge = me.charge.wrapping_add(3); }
        on Input::Cancel => Over;
        after 200ms => Striking;
    }
    state Striking {
        enter { me.blows = me.blows.wrapping_add(1); }
        execute { me.x = me.x.wrapping_add(2); }
        on Input::Hit {}
        after 6 frames => Recovering;
    }
    state Recovering {
        exit { me.charge /= 2; }
        on Input::Attack => Striking;
        after 150ms => Over;
    }
    final Over;
}

struct Bout<M, Step> {
    body: Body,
    fighter: M,
    inputs: Vec<Option<Input>>,
    next: usize,
    step: Step,
}

const INPUTS: usize = 1 << 16;

fn bout<M: 'static>(
    fighter: M,
    step: impl Fn(&mut M, &mut Body, Option<Input>) + 'static,
) -> Box<dyn Run> {
    let mut random = fastrand::Rng::with_seed(1);
    let kinds = [Input::Attack, Input::Cancel, Input::Hit];
    let inputs = (0..INPUTS).map(|_| kinds.get(random.usize(..24)).copied());
    Box::new(Bout {
        body: Body::default(),
        fighter,
        inputs: inputs.collect(),
        next: 0,
        step,
    })
}

impl<M, Step: Fn(&mut M, &mut Body, Option<Input>)> Run for Bout<M, Step> {
    fn advance(&mut self, steps: usize) {
        for _ in 0..steps {
            (self.step)(&mut self.fighter, &mut self.body, self.inputs[self.next]);
            self.next = (self.next + 1) % INPUTS;
            // The rest of a frame: without it the compiler would merge the updates.
            black_box(&mut *self);
        }
    }

    fn outcome(&self) -> u64 {
        let Body {
            x,
            charge,
            blows,
            wounds,
        } = self.body;
        digest([x, charge, blows, wounds])
    }

    fn machine_size(&self) -> usize {
        size_of::<M>()
    }
}

pub fn composed() -> Box<dyn Run> {
    bout(Composed::unstarted(), |fighter, body, input| {
        if let Some(input) = input {
            fighter.send(body, input);
        }
        fighter.update(body, FRAME);
    })
}

pub fn in_place() -> Box<dyn Run> {
    bout(InPlace::unstarted(), |fighter, body, input| {
        if let Some(input) = input {
            fighter.send(body, input);
        }
        fighter.update(body, FRAME);
    })
}

/// The harness with no machine in it.
pub fn empty() -> Box<dyn Run> {
    bout((), |(), _, _| {})
}
