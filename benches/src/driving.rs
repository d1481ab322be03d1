//! A task on tokio that takes numbers from a channel and has a periodic timer: under `drive`, and by hand.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_core::Stream;
use statechart_runtime::clock::TokioClock;
use statechart_runtime::state_machine;
use tokio::runtime::{Builder, Runtime};
use tokio::select;
use tokio::sync::mpsc::{Receiver, channel};
use tokio::time::{Instant, interval_at};

use crate::Run;

/// All events are in the channel before the timing begins.
pub const BURST: bool = true;
/// Another task sends each event once the last has been taken.
pub const PACED: bool = false;

/// So long that it never passes, since the contenders must agree.
const PERIOD: Duration = Duration::from_secs(86_400);

fn mix(sum: &mut u64, number: u32) {
    *sum = sum.wrapping_mul(31).wrapping_add(number.into());
}

state_machine! {
    async machine Adder(sum: &mut u64) {
        update(dt: Duration);
        events: u32;
        state Open {
            on 0 => Closed;
            on number { mix(sum, number); }
            every (PERIOD) { *sum = 0; }
        }
        final Closed;
    }
}

struct Numbers(Receiver<u32>);

impl Stream for Numbers {
    type Item = u32;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<u32>> {
        self.0.poll_recv(context)
    }
}

async fn drive(mut sum: u64, numbers: Receiver<u32>) -> u64 {
    Adder::unstarted()
        .drive(&mut sum, &mut TokioClock::new(), &mut Numbers(numbers))
        .await;
    sum
}

async fn select_in_a_loop(mut sum: u64, mut numbers: Receiver<u32>) -> u64 {
    let mut timer = interval_at(Instant::now() + PERIOD, PERIOD);
    loop {
        select! {
            Some(number) = numbers.recv() => match number {
                0 => return sum,
                _ => mix(&mut sum, number),
            },
            _ = timer.tick() => sum = 0,
        }
    }
}

struct Task<F> {
    runtime: Runtime,
    task: fn(u64, Receiver<u32>) -> F,
    is_burst: bool,
    numbers: Option<Receiver<u32>>,
    sum: u64,
    size: usize,
}

impl<F: Future<Output = u64> + Send + 'static> Run for Task<F> {
    fn prepare(&mut self, steps: usize) {
        let (sender, receiver) = channel(if self.is_burst { steps + 1 } else { 1 });
        let numbers = (0..=steps as u32).rev();
        if self.is_burst {
            numbers.for_each(|number| sender.try_send(number).expect("there is room"));
        } else {
            self.runtime.spawn(async move {
                for number in numbers {
                    sender
                        .send(number)
                        .await
                        .expect("the task reads to the end");
                }
            });
        }
        self.numbers = Some(receiver);
    }

    fn advance(&mut self, steps: usize) {
        if self.numbers.is_none() {
            self.prepare(steps);
        }
        let numbers = self.numbers.take().expect("it is prepared");
        let task = self.runtime.spawn((self.task)(self.sum, numbers));
        self.sum = self.runtime.block_on(task).expect("the task ends");
    }

    fn outcome(&self) -> u64 {
        self.sum
    }

    fn machine_size(&self) -> usize {
        self.size
    }
}

fn start<F: Future<Output = u64> + Send + 'static>(
    task: fn(u64, Receiver<u32>) -> F,
    is_burst: bool,
) -> Box<dyn Run> {
    let runtime = Builder::new_current_thread().enable_time().build();
    Box::new(Task {
        runtime: runtime.expect("a runtime can be made"),
        task,
        is_burst,
        numbers: None,
        sum: 0,
        size: size_of::<F>(),
    })
}

pub fn statechart<const IS_BURST: bool>() -> Box<dyn Run> {
    start(drive, IS_BURST)
}

pub fn hand_written<const IS_BURST: bool>() -> Box<dyn Run> {
    start(select_in_a_loop, IS_BURST)
}

/// The harness with no machine in it.
pub fn empty<const IS_BURST: bool>() -> Box<dyn Run> {
    start(|sum, _| std::future::ready(sum), IS_BURST)
}
