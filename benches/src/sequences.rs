//! A chain of four steps, which end on their frames 10, 15, 72 and 1, played over and over. And a
//! patrol in a `run`, made of named sequences or of the same waits inline.

use std::hint::black_box;
use std::time::Duration;

use statechart_runtime::{Sequence, sequence, state_machine};

use crate::{Run, digest};

const FRAME: Duration = Duration::from_millis(16);

#[derive(Default)]
struct Actor {
    x: u32,
    y: u32,
    angle: u32,
    poses: u32,
}

impl Actor {
    fn walk(&mut self, speed: u32) {
        self.x = self.x.wrapping_add(speed);
    }

    fn climb(&mut self, speed: u32) {
        self.y = self.y.wrapping_add(2 * speed);
    }

    fn turn(&mut self) {
        self.angle = self.angle.wrapping_add(5);
    }

    fn pose(&mut self) {
        self.poses = self.poses.wrapping_add(1);
    }
}

struct Replay<S, Make, Update> {
    actor: Actor,
    speed: u32,
    chain: S,
    make: Make,
    /// Says whether the chain is still running.
    update: Update,
    heap_size: fn(&S) -> usize,
}

fn replay<S: 'static>(
    make: impl Fn(u32) -> S + 'static,
    update: impl Fn(&mut S, &mut Actor) -> bool + 'static,
    heap_size: fn(&S) -> usize,
) -> Box<dyn Run> {
    let speed = 3;
    Box::new(Replay {
        actor: Actor::default(),
        speed,
        chain: make(speed),
        make,
        update,
        heap_size,
    })
}

impl<S, Make, Update> Run for Replay<S, Make, Update>
where
    Make: Fn(u32) -> S,
    Update: Fn(&mut S, &mut Actor) -> bool,
{
    fn advance(&mut self, steps: usize) {
        for _ in 0..steps {
            if !(self.update)(&mut self.chain, &mut self.actor) {
                self.chain = (self.make)(self.speed);
            }
            // The rest of a frame: without it the compiler would merge the updates.
            black_box(&mut *self);
        }
    }

    fn outcome(&self) -> u64 {
        let Actor { x, y, angle, poses } = self.actor;
        digest([x, y, angle, poses])
    }

    fn machine_size(&self) -> usize {
        size_of::<S>() + (self.heap_size)(&self.chain)
    }
}

fn dance(speed: u32) -> impl Sequence<Actor> {
    sequence!(|actor: &mut Actor| {
        step!(|f| {
            actor.walk(speed);
            f == 10
        });
        step!(|f| {
            actor.climb(speed);
            f == 15
        });
        step!(|f| {
            actor.turn();
            f == 72
        });
        step!(|_| {
            actor.pose();
            true
        });
    })
}

pub fn statechart() -> Box<dyn Run> {
    replay(
        dance,
        |chain, actor| chain.update(actor, FRAME).is_running(),
        |_| 0,
    )
}

/// Where a chain stands.
#[derive(Default)]
struct Counter {
    step: u8,
    frame: u32,
}

impl Counter {
    fn next_step(&mut self) {
        self.step += 1;
        self.frame = 0;
    }
}

pub fn hand_written() -> Box<dyn Run> {
    let update = |(counter, speed): &mut (Counter, u32), actor: &mut Actor| {
        counter.frame += 1;
        let done = match counter.step {
            0 => {
                actor.walk(*speed);
                counter.frame == 10
            }
            1 => {
                actor.climb(*speed);
                counter.frame == 15
            }
            2 => {
                actor.turn();
                counter.frame == 72
            }
            3 => {
                actor.pose();
                true
            }
            _ => return false,
        };
        if done {
            counter.next_step();
        }
        true
    };
    replay(|speed| (Counter::default(), speed), update, |_| 0)
}

type Step = Box<dyn FnMut(&mut Actor, u32) -> bool>;

fn boxed_steps(speed: u32) -> Vec<Step> {
    vec![
        Box::new(move |actor, frame| {
            actor.walk(speed);
            frame == 10
        }),
        Box::new(move |actor, frame| {
            actor.climb(speed);
            frame == 15
        }),
        Box::new(|actor, frame| {
            actor.turn();
            frame == 72
        }),
        Box::new(|actor, _| {
            actor.pose();
            true
        }),
    ]
}

pub fn boxed_closures() -> Box<dyn Run> {
    let update = |(counter, steps): &mut (Counter, Vec<Step>), actor: &mut Actor| {
        let Some(step) = steps.get_mut(usize::from(counter.step)) else {
            return false;
        };
        counter.frame += 1;
        if step(actor, counter.frame) {
            counter.next_step();
        }
        true
    };
    replay(
        |speed| (Counter::default(), boxed_steps(speed)),
        update,
        |(_, steps)| {
            steps
                .iter()
                .map(|step| size_of::<Step>() + size_of_val(&**step))
                .sum()
        },
    )
}

sequence! {
    fn walk(speed: u32, frames: u32) |actor: &mut Actor| {
        step!(|f| { actor.walk(speed); f == frames });
    }

    fn look_around(time: Duration) |actor: &mut Actor| {
        over!(time, |t| actor.angle = (t * 360.0) as u32);
        wait!(100ms);
        actor.pose();
    }
}

const LOOK: Duration = Duration::from_millis(500);

state_machine! {
    machine NamedPatrol(actor: &mut Actor) {
        update(dt: Duration);
        state Patrolling {
            run {
                loop {
                    run!(walk(3, 40));
                    run!(look_around(LOOK));
                    run!(walk(5, 15));
                }
            }
        }
    }
}

state_machine! {
    machine InlinePatrol(actor: &mut Actor) {
        update(dt: Duration);
        state Patrolling {
            run {
                loop {
                    step!(|f| { actor.walk(3); f == 40 });
                    over!(LOOK, |t| actor.angle = (t * 360.0) as u32);
                    wait!(100ms);
                    actor.pose();
                    step!(|f| { actor.walk(5); f == 15 });
                }
            }
        }
    }
}

pub fn named() -> Box<dyn Run> {
    replay(
        |_| NamedPatrol::unstarted(),
        |patrol, actor| patrol.update(actor, FRAME).is_running(),
        |_| 0,
    )
}

pub fn inline() -> Box<dyn Run> {
    replay(
        |_| InlinePatrol::unstarted(),
        |patrol, actor| patrol.update(actor, FRAME).is_running(),
        |_| 0,
    )
}

/// The harness with no chain in it.
pub fn empty() -> Box<dyn Run> {
    replay(|_| (), |(), _| true, |()| 0)
}
