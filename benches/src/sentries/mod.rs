//! A sentry with data, timers and nesting, as a game would have it: alone, in a crowd, and on a clock.

pub mod hand_written;
pub mod on_instants;
pub mod statechart;

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::agents::CROWD;
use crate::{Run, digest};

const FRAME: Duration = Duration::from_millis(16);

/// Far more than a branch predictor can learn.
const INPUTS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub enum Input {
    Noise,
    Sight,
    Lost,
    Hit(u32),
}

#[derive(Default)]
pub struct Body {
    x: u32,
    angle: u32,
    log: u32,
}

impl Body {
    #[inline(always)]
    fn note(&mut self, mark: u32) {
        self.log = self.log.rotate_left(5) ^ mark;
    }

    #[inline(always)]
    fn walk(&mut self) {
        self.x = self.x.wrapping_add(3);
    }

    #[inline(always)]
    fn turn(&mut self) {
        self.angle = self.angle.wrapping_add(7);
    }

    fn bits(&self) -> [u32; 3] {
        [self.x, self.angle, self.log]
    }
}

/// A sentry whose time comes as a `dt`.
pub trait Simulated: Sized + 'static {
    fn new(body: &mut Body) -> Self;
    fn send(&mut self, body: &mut Body, input: Input);
    fn update(&mut self, body: &mut Body, dt: Duration);
    fn next_deadline(&self) -> Option<Duration>;
}

/// A sentry that is told the instant of each call.
pub trait Clocked: Sized + 'static {
    fn new(body: &mut Body, now: Instant) -> Self;
    fn send(&mut self, body: &mut Body, now: Instant, input: Input);
    fn update(&mut self, body: &mut Body, now: Instant);
}

/// The harness with no machine in it.
impl Simulated for () {
    fn new(_: &mut Body) {}

    fn send(&mut self, _: &mut Body, _: Input) {}

    fn update(&mut self, _: &mut Body, _: Duration) {}

    fn next_deadline(&self) -> Option<Duration> {
        None
    }
}

fn input(random: &mut Rng) -> Input {
    let hit = Input::Hit(random.u32(..8));
    [Input::Noise, Input::Sight, Input::Lost, hit][random.usize(..4)]
}

/// One sentry. `step` gets a random input, and a flag that is set once in 32 times.
struct Alone<M, Step> {
    sentry: M,
    body: Body,
    inputs: Vec<(Input, bool)>,
    next: usize,
    step: Step,
}

fn alone<M: 'static>(
    new: impl FnOnce(&mut Body) -> M,
    step: impl FnMut(&mut M, &mut Body, Input, bool) + 'static,
) -> Box<dyn Run> {
    let (mut random, mut body) = (Rng::with_seed(5), Body::default());
    let inputs = (0..INPUTS).map(|_| (input(&mut random), random.u8(..32) == 0));
    Box::new(Alone {
        sentry: new(&mut body),
        body,
        inputs: inputs.collect(),
        next: 0,
        step,
    })
}

impl<M, Step: FnMut(&mut M, &mut Body, Input, bool)> Run for Alone<M, Step> {
    fn advance(&mut self, mut steps: usize) {
        let inputs = self.inputs.as_slice();
        // No iterator, whose cost in a debug build would hide the machine's.
        while steps > 0 {
            let (input, is_rare) = inputs[self.next];
            (self.step)(&mut self.sentry, &mut self.body, input, is_rare);
            self.next = (self.next + 1) % INPUTS;
            steps -= 1;
            // The rest of a frame: without it the compiler would merge the steps.
            black_box((&mut self.sentry, &mut self.body));
        }
    }

    fn outcome(&self) -> u64 {
        digest(self.body.bits())
    }

    fn machine_size(&self) -> usize {
        size_of::<M>()
    }
}

/// A step is an update, and nothing else happens.
pub fn updated<M: Simulated>() -> Box<dyn Run> {
    alone(M::new, |sentry, body, _, _| sentry.update(body, FRAME))
}

/// A step is an event. The rare update brings a dead sentry back.
pub fn sent<M: Simulated>() -> Box<dyn Run> {
    alone(M::new, |sentry, body, input, is_rare| match is_rare {
        true => sentry.update(body, Duration::from_secs(2)),
        false => sentry.send(body, input),
    })
}

/// A step is an update or, rarely, an event, a frame after the last.
pub fn clocked<M: Clocked>() -> Box<dyn Run> {
    let start = Instant::now();
    let mut now = start;
    alone(
        move |body| M::new(body, start),
        move |sentry, body, input, is_rare| {
            now += FRAME;
            match is_rare {
                true => sentry.send(body, now, input),
                false => sentry.update(body, now),
            }
        },
    )
}

/// Sentries in all states, and what `visit` does with each in a frame.
struct Crowd<M, Visit> {
    members: Vec<(M, Body)>,
    visit: Visit,
}

fn crowd<M: Simulated>(visit: impl Fn(&mut M, &mut Body) + 'static) -> Box<dyn Run> {
    let mut random = Rng::with_seed(6);
    let member = |_| {
        let mut body = Body::default();
        let mut sentry = M::new(&mut body);
        for _ in 0..random.u8(..6) {
            sentry.send(&mut body, input(&mut random));
            sentry.update(&mut body, Duration::from_millis(random.u64(..900)));
        }
        (sentry, body)
    };
    let members = (0..CROWD).map(member).collect();
    Box::new(Crowd { members, visit })
}

impl<M, Visit: Fn(&mut M, &mut Body)> Run for Crowd<M, Visit> {
    fn advance(&mut self, steps: usize) {
        for _ in 0..steps {
            for (sentry, body) in &mut self.members {
                (self.visit)(sentry, body);
            }
        }
    }

    fn outcome(&self) -> u64 {
        digest(self.members.iter().flat_map(|(_, body)| body.bits()))
    }

    fn machine_size(&self) -> usize {
        size_of::<M>()
    }
}

/// A step asks each of a crowd for its deadline.
pub fn asked<M: Simulated>() -> Box<dyn Run> {
    crowd(|sentry: &mut M, body| {
        if let Some(deadline) = sentry.next_deadline() {
            body.note(deadline.subsec_nanos() ^ deadline.as_secs() as u32);
        }
    })
}

/// A step is a frame of a crowd.
pub fn crowded<M: Simulated>() -> Box<dyn Run> {
    crowd(|sentry: &mut M, body| sentry.update(body, FRAME))
}
