//! The hosts of a generated machine. Each calls it at random instants, and holds it to the oracle.

use std::time::Duration;

use fastrand::Rng;
use statechart_runtime::traits::Machine;

use super::oracle::{COVERED, Oracle, oracle};

#[derive(Clone, Copy, Debug)]
pub enum Event {
    A,
    B,
    C,
    Keep(u32),
}

/// A plain machine, which is given either the instant or the `dt`.
pub trait Subject: Machine {
    fn start(now: Duration) -> Self;
    fn update(&mut self, now: Duration, dt: Duration);
    fn send(&mut self, now: Duration, event: Event);
    fn stop(&mut self, now: Duration);
}

const RUNS: u64 = 8;
const CALLS: u32 = 300;
const NANOSECOND: Duration = Duration::from_nanos(1);

/// Runs `host` several times, each with a new oracle.
pub fn each_run(name: &str, mut host: impl FnMut(&mut Rng)) {
    for run in 0..RUNS {
        println!("{name}, run {run}");
        oracle(|it| *it = Oracle::default());
        host(&mut Rng::with_seed(run));
    }
}

/// The event of a call. A `Keep` has a number beyond those of any chart, and never fills the queue.
pub fn event(random: &mut Rng, call: u32) -> Event {
    match random.u8(..5) {
        0 | 1 if oracle(|it| it.kept_events()) < 6 => {
            oracle(|it| it.new_event = Some(10_000 + call));
            Event::Keep(10_000 + call)
        }
        choice => [Event::A, Event::B, Event::C][usize::from(choice % 3)],
    }
}

/// A time to let pass, which is often at or just short of the next deadline.
pub fn gap(random: &mut Rng) -> Duration {
    match (random.u8(..8), oracle(|it| it.deadline())) {
        (0 | 1, Some(deadline)) => deadline,
        (2, Some(deadline)) => deadline.saturating_sub(NANOSECOND),
        (3, _) => Duration::ZERO,
        (4, _) => Duration::from_millis(random.u64(..150)),
        _ => Duration::from_nanos(random.u64(..15_000_000)),
    }
}

fn check_deadline(machine: &impl Machine) {
    let deadline = machine.next_deadline();
    oracle(|it| {
        it.check(deadline == it.deadline(), || {
            format!("the deadline is {deadline:?}, and not {:?}", it.deadline())
        });
    });
}

fn plain<M: Subject>(random: &mut Rng, has_clock: bool) {
    oracle(|it| it.timers_beat_events = has_clock);
    let mut machine = M::start(Duration::ZERO);
    for call in 0..=CALLS {
        check_deadline(&machine);
        let is_update = call < CALLS && random.u8(..4) > 0;
        let dt = match is_update || has_clock {
            true => gap(random),
            false => Duration::ZERO,
        };
        oracle(|it| it.give(dt));
        let now = oracle(|it| it.now);
        if is_update {
            oracle(Oracle::begin_update);
            machine.update(now, dt);
            oracle(|it| it.end_update());
        } else if call < CALLS {
            machine.send(now, event(random, call));
        } else {
            machine.stop(now);
        }
    }
}

pub fn with_dt<M: Subject>(name: &str) {
    each_run(name, |random| plain::<M>(random, false));
}

pub fn with_clock<M: Subject>(name: &str) {
    each_run(name, |random| plain::<M>(random, true));
}

/// The log of the events that `story` draws, with the time between them cut as `cut` says.
///
/// The machine's root gives the oracle the `dt` of each piece.
fn carried<M: Subject>(mut story: Rng, mut cut: impl FnMut() -> Duration) -> Vec<String> {
    oracle(|it| {
        *it = Oracle::default();
        it.is_exact = true;
    });
    let (mut machine, mut now) = (M::start(Duration::ZERO), Duration::ZERO);
    for call in 0..CALLS / 10 {
        let next_event = now + Duration::from_millis(story.u64(1..120));
        while now < next_event {
            let dt = cut().min(next_event - now);
            now += dt;
            machine.update(now, dt);
            assert_eq!(oracle(|it| it.now), now, "the pieces add up");
            assert_ne!(machine.next_deadline(), Some(Duration::ZERO));
            check_deadline(&machine);
        }
        machine.send(now, event(&mut story, call));
    }
    oracle(|it| std::mem::take(&mut it.log))
}

pub fn with_carried_time<M: Subject>(name: &str) {
    each_run(name, |random| {
        let story = random.fork();
        let uncut = carried::<M>(story.clone(), || Duration::MAX);
        let cuttings = [
            carried::<M>(story.clone(), || Duration::from_secs(1) / 60),
            carried::<M>(story.clone(), || Duration::from_millis(5)),
            carried::<M>(story, || gap(random)),
        ];
        for (cutting, log) in cuttings.iter().enumerate() {
            let difference = log.iter().zip(&uncut).find(|(cut, uncut)| cut != uncut);
            assert_eq!((difference, log.len()), (None, uncut.len()), "{cutting}");
        }
    });
}

/// Checks that the runs so far have reached each of `words`.
pub fn assert_covered(words: &[&str]) {
    let covered = COVERED.take();
    let missed = Vec::from_iter(words.iter().filter(|&&word| !covered.contains(word)));
    assert!(missed.is_empty(), "never reached: {missed:?}");
}
