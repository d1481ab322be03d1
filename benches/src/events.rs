//! Feeds streams of events to the machines that `build.rs` writes.

use fastrand::Rng;

use crate::Run;
use crate::trace::Trace;

/// Far more than a branch predictor can learn.
const STREAM: usize = 1 << 20;

/// The period of a stream that is random to the processor.
pub const RANDOM: usize = STREAM;

/// The period of a stream that the processor learns.
pub const REPEATING: usize = 16;

pub struct Feed<M, E> {
    pub machine: M,
    pub trace: Trace,
    pub events: Vec<E>,
    pub position: usize,
    pub receive: fn(&mut M, &mut Trace, &[E]),
    pub outcome: fn(&M, &Trace) -> u64,
}

impl<M, E> Run for Feed<M, E> {
    fn advance(&mut self, mut steps: usize) {
        while steps > 0 {
            let count = steps.min(STREAM - self.position);
            let events = &self.events[self.position..][..count];
            (self.receive)(&mut self.machine, &mut self.trace, events);
            self.position = (self.position + count) % STREAM;
            steps -= count;
        }
    }

    fn outcome(&self) -> u64 {
        (self.outcome)(&self.machine, &self.trace)
    }

    fn machine_size(&self) -> usize {
        size_of::<M>()
    }
}

#[inline(never)]
pub fn stream(period: usize, kinds: usize) -> Vec<usize> {
    let mut rng = Rng::with_seed(2);
    let pattern: Vec<usize> = (0..period).map(|_| rng.usize(..kinds)).collect();
    pattern.repeat(STREAM / period)
}

/// Gives a module that has the items of `Library::module` its `feed`.
macro_rules! feed {
    () => {
        pub fn feed<const PERIOD: usize>() -> Box<dyn crate::Run> {
            let mut trace = Trace::default();
            let stream = crate::events::stream(PERIOD, EVENTS.len());
            Box::new(crate::events::Feed {
                machine: start(&mut trace),
                trace,
                events: stream.iter().map(|&kind| EVENTS[kind]).collect(),
                position: 0,
                receive,
                outcome,
            })
        }
    };
}
pub(crate) use feed;

macro_rules! machines {
    ($($name:ident)*) => {$(
        pub mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
            feed!();
        }
    )*};
}

machines! {
    flat_statechart flat_hand_written flat_statig flat_smlang flat_over_type
    second_statechart second_hand_written third_statechart third_hand_written
    bare_statechart bare_hand_written bare_rust_fsm
    nested_statechart nested_hand_written nested_statig nested_over_type
    nested_async_statechart nested_async_statig
    parallel_statechart parallel_hand_written parallel_sml
    guarded_statechart guarded_hand_written
    wide_statechart wide_hand_written
}

/// The harness with no machine in it.
pub mod empty {
    use crate::trace::Trace;

    const EVENTS: [u8; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

    fn start(_: &mut Trace) {}

    fn receive((): &mut (), _: &mut Trace, _: &[u8]) {}

    fn outcome((): &(), trace: &Trace) -> u64 {
        trace.digest()
    }

    feed!();
}
